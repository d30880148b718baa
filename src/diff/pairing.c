// Finds what each cluster was. A label alone does not tell, since every environment's folder may have the
// same one, so the evidence is weighed from the surest down.
#include "diff/diff.h"

#include "model/display.h"
#include "output/state.h"

#include <inttypes.h>

// Old clusters times new ones, of one label. Past this, those that only likeness could pair are told as
// removed and added.
enum { MOST_LIKENESS_TRIALS = 10000 };

typedef enum {
    BY_FOLDER_AND_BACKEND, // nothing has moved
    BY_STATE,              // Terraform goes by this, wherever the folder is
    BY_FOLDER,
    BY_LOCK,     // the generated folder has moved with the source
    BY_IDENTITY, // the cloud has one cluster of a name in a region of an account
    BY_CONTENT,
    EVIDENCE_COUNT,
} Evidence;

typedef struct {
    const Candidate *candidate;
    const char *backend;
    const char *keys[EVIDENCE_COUNT]; // NULL where there is no such evidence
    Map lines;                        // "pool.web.size = 3", for each value that it writes
    bool names_account;
    bool paired;
} Profile;

typedef LIST(Profile) Profiles;

typedef struct {
    Arena *arena;
    Map pasts;
    Profiles sides[SIDE_COUNT];
} Pairing;

const char *diff_label(const Candidate *candidate) {
    return candidate->unit->block->label ? candidate->unit->block->label : "";
}

static const char *field_text(Arena *arena, const Block *block, const char *name) {
    const Field *field = map_get(&block->fields, name);
    return field ? display_text(arena, field->value, (Display){.sorted = true}) : "";
}

const char *diff_backend(Arena *arena, const Candidate *candidate) {
    EACH (const Block, inner, candidate->unit->block->blocks)
        if (text_equal(inner->kind, "terraform"))
            return field_text(arena, inner, "backend");
    return "";
}

static Profile *profile_of(Arena *arena, const Candidate *candidate) {
    Profile *profile = NEW(arena, Profile);
    profile->candidate = candidate;
    profile->backend = diff_backend(arena, candidate);
    profile->keys[BY_FOLDER] = candidate->folder;
    profile->keys[BY_FOLDER_AND_BACKEND] = text_format(arena, "%s\n%s", candidate->folder, profile->backend);
    return profile;
}

static void add_lines(Arena *arena, Map *lines, const char *path, const Block *block) {
    EACH_ENTRY (entry, block->fields) {
        const char *line =
            text_format(arena, "%s.%s = %s", path, entry->key, field_text(arena, block, entry->key));
        map_put(arena, lines, line, line);
    }
    EACH (const Block, inner, block->blocks)
        add_lines(arena, lines,
                  text_format(arena, "%s.%s.%s", path, inner->kind, inner->label ? inner->label : ""), inner);
}

static const char *state_of(Arena *arena, const Candidate *candidate) {
    Arena *scratch = arena_new();
    Diagnostics ignored = {.arena = scratch};
    const CompiledCluster *compiled =
        compile_aside(candidate->compilation, &ignored, candidate->unit, 1U << TARGET_TERRAFORM);
    const char *place = NULL;
    // A local state moves with its folder, so the folder is left out of its place.
    EACH (const OutputFile, file, compiled->files)
        if (!place && text_ends_with(file->path, "/" BACKEND_FILE))
            place = state_location(arena, "/", file->text);
    arena_free(scratch);
    return place;
}

static const char *locked_files(Arena *arena, const Candidate *candidate) {
    const Lock *lock = candidate->unit->lock;
    Buffer hashes = {.arena = arena};
    for (size_t i = 0; lock && i < lock->files.count; i++)
        buffer_format(&hashes, "%" PRIx64 " ", lock->files.items[i]->hash);
    return hashes.length ? buffer_text(&hashes) : NULL;
}

// This takes a compile, so it is done only for the clusters that may have moved.
static void complete_profile(Arena *arena, Profile *profile) {
    const Block *block = profile->candidate->unit->block;
    // The block is not bound, so it may have the fields of any cloud.
    Buffer account = {.arena = arena};
    Buffer scope = {.arena = arena};
    EACH_CLOUD (cloud) {
        buffer_add(&account, field_text(arena, block, cloud->diff->account_field));
        buffer_add(&scope,
                   cloud->diff->scope_field ? field_text(arena, block, cloud->diff->scope_field) : "");
    }
    profile->names_account = account.length > 0;
    profile->keys[BY_STATE] = state_of(arena, profile->candidate);
    profile->keys[BY_LOCK] = locked_files(arena, profile->candidate);
    profile->keys[BY_IDENTITY] = text_format(
        arena, "%s %s %s %s %s", field_text(arena, block, "cloud"), buffer_text(&account),
        buffer_text(&scope), field_text(arena, block, "region"), field_text(arena, block, "name"));
    add_lines(arena, &profile->lines, "", block);
    Strings lines = map_sorted_keys(arena, &profile->lines);
    profile->keys[BY_CONTENT] = text_join(arena, &lines, "\n");
}

// Its own, then its earlier ones.
static Strings labels_of(Arena *arena, const Profile *profile, Side side) {
    Strings labels = {0};
    Strings former =
        side == NEW ? renames_former_labels(arena, profile->candidate->unit->block) : (Strings){0};
    list_add(arena, &labels, diff_label(profile->candidate));
    EACH (const char, label, former)
        strings_add_once(arena, &labels, label);
    return labels;
}

static const char *key_of(Arena *arena, const Profile *profile, const char *label, Evidence evidence) {
    return text_format(arena, "%s\n%s", label, evidence < EVIDENCE_COUNT ? profile->keys[evidence] : "");
}

// Those of a side that are not paired, by label and evidence; by label alone for EVIDENCE_COUNT.
static Map group(const Pairing *pairing, Side side, Evidence evidence) {
    Arena *arena = pairing->arena;
    Map groups = {0};
    EACH (Profile, profile, pairing->sides[side]) {
        if (profile->paired || (evidence < EVIDENCE_COUNT && !profile->keys[evidence]))
            continue;
        Strings labels = labels_of(arena, profile, side);
        EACH (const char, label, labels) {
            const char *key = key_of(arena, profile, label, evidence);
            list_add(arena, map_get_or_new(arena, &groups, key, Profiles), profile);
        }
    }
    return groups;
}

static void pair(Pairing *pairing, Profile *old, Profile *new) {
    old->paired = new->paired = true;
    map_put_by_address(pairing->arena, &pairing->pasts, new->candidate, old->candidate);
}

// Another state in another folder is another cluster, unless the cloud could not hold both. An old one from
// outside the operands would not be told as removed, so it gets the benefit of the doubt.
static bool may_be_one(const Profile *old, const Profile *new) {
    return text_equal(old->backend, new->backend) || text_equal(old->keys[BY_STATE], new->keys[BY_STATE]) ||
           (old->names_account && text_equal(old->keys[BY_IDENTITY], new->keys[BY_IDENTITY])) ||
           old->candidate->unasked;
}

// Evidence that fits several clusters is none, unless they are in one folder.
static void pair_by(Pairing *pairing, Evidence evidence) {
    Map olds = group(pairing, OLD, evidence);
    Map news = group(pairing, NEW, evidence);
    bool in_place = evidence == BY_FOLDER || evidence == BY_FOLDER_AND_BACKEND;
    EACH_ENTRY (entry, news) {
        const Profiles *now = entry->value;
        const Profiles *then = map_get(&olds, entry->key);
        if (!then || (!in_place && then->count + now->count > 2))
            continue;
        EACH (Profile, new, *now)
            EACH (Profile, old, *then)
                if (!new->paired && !old->paired && (evidence <= BY_LOCK || may_be_one(old, new)))
                    pair(pairing, old, new);
    }
}

// How many bytes two paths share at their starts and at their ends.
static size_t shared_spelling(const char *left, const char *right) {
    size_t lengths[] = {strlen(left), strlen(right)};
    size_t shorter = MIN(lengths[0], lengths[1]);
    size_t start = 0;
    size_t end = 0;
    while (start < shorter && left[start] == right[start])
        start++;
    while (start + end < shorter && left[lengths[0] - 1 - end] == right[lengths[1] - 1 - end])
        end++;
    return start + end;
}

// The identity counts first, then the share of lines, then the folder's name. 0 if they are two clusters.
static size_t resemblance(const Profile *old, const Profile *new) {
    enum { RANK = 10000 };
    size_t shared = 0;
    EACH_ENTRY (line, new->lines)
        shared += map_get(&old->lines, line->key) != NULL;
    size_t percent = 200 * shared / (old->lines.entries.count + new->lines.entries.count + 1);
    size_t same_identity = text_equal(old->keys[BY_IDENTITY], new->keys[BY_IDENTITY]);
    if (!may_be_one(old, new) || (!same_identity && percent < LIKELY_RENAME && !old->candidate->unasked))
        return 0;
    return (same_identity * RANK + percent) * RANK +
           shared_spelling(old->candidate->folder, new->candidate->folder) + 1;
}

static bool pair_most_alike(Pairing *pairing, const Profiles *then, const Profiles *now) {
    Profile *best[SIDE_COUNT] = {0};
    size_t most = 0;
    EACH (Profile, new, *now)
        EACH (Profile, old, *then) {
            size_t alike = old->paired || new->paired ? 0 : resemblance(old, new);
            if (alike > most) {
                most = alike;
                best[OLD] = old;
                best[NEW] = new;
            }
        }
    if (most)
        pair(pairing, best[OLD], best[NEW]);
    return most > 0;
}

static void pair_by_likeness(Pairing *pairing) {
    Map olds = group(pairing, OLD, EVIDENCE_COUNT);
    Map news = group(pairing, NEW, EVIDENCE_COUNT);
    EACH_ENTRY (entry, news) {
        const Profiles *now = entry->value;
        const Profiles *then = map_get(&olds, entry->key);
        while (then && then->count * now->count <= MOST_LIKENESS_TRIALS &&
               pair_most_alike(pairing, then, now)) {
        }
    }
}

Map diff_pair_clusters(Arena *arena, const Candidates sides[SIDE_COUNT]) {
    Pairing pairing = {arena};
    for (Side side = OLD; side <= NEW; side++)
        EACH (const Candidate, candidate, sides[side])
            list_add(arena, &pairing.sides[side], profile_of(arena, candidate));
    pair_by(&pairing, BY_FOLDER_AND_BACKEND);
    for (Side side = OLD; side <= NEW; side++)
        EACH (Profile, profile, pairing.sides[side])
            if (!profile->paired)
                complete_profile(arena, profile);
    for (Evidence evidence = BY_STATE; evidence < EVIDENCE_COUNT; evidence++)
        pair_by(&pairing, evidence);
    pair_by_likeness(&pairing);
    return pairing.pasts;
}
