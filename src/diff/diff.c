// Pairs the clusters of two sides, and tells what concerns a cluster as a whole.
#include "diff/diff.h"

#include "base/hash.h"

// Every added cluster is held against every removed one, so only this many are.
enum { MOST_RENAME_CANDIDATES = 8 };

typedef struct {
    Differences *differences;
    Arena *arena;
    ImpactTables tables;
    const char *revision;
    Map olds;  // by folder and label, and by label alone: Candidates
    Map taken; // the old ones that have a partner
    Candidates added;
} Matching;

static const char *label_of(const Candidate *candidate) {
    return candidate->unit->block->label ? candidate->unit->block->label : "";
}

static const char *place_key(Arena *arena, const char *folder, const char *label) {
    return text_format(arena, "%s/%s", folder, label);
}

static void index_old(Matching *matching, const char *key, Candidate *candidate) {
    Candidates *alike = map_get(&matching->olds, key);
    if (!alike)
        map_put(matching->arena, &matching->olds, key, alike = NEW(matching->arena, Candidates));
    list_add(matching->arena, alike, candidate);
}

static Candidate *take(Matching *matching, const char *key) {
    Candidates *alike = map_get(&matching->olds, key);
    for (; alike && alike->count > 0; alike->items++, alike->count--) {
        Candidate *old = alike->items[0];
        if (!map_get_by_address(&matching->taken, old)) {
            map_put_by_address(matching->arena, &matching->taken, old, old);
            return old;
        }
    }
    return NULL;
}

// For a cluster that has none of its label in its folder: one that it is renamed from, or that has moved.
static Candidate *take_elsewhere(Matching *matching, const Candidate *candidate) {
    Strings labels = former_labels_of(matching->arena, candidate->unit->block);
    Candidate *old = NULL;
    EACH (const char, label, labels)
        old = old ? old : take(matching, place_key(matching->arena, candidate->folder, label));
    list_add(matching->arena, &labels, label_of(candidate));
    EACH (const char, label, labels)
        old = old ? old : take(matching, label);
    return old;
}

static Difference *add_whole(Matching *matching, const Candidate *candidate, EditKind kind, Verdict verdict) {
    Edit edit = {.kind = kind, .path = "cluster", .span = candidate->unit->block->kind_span};
    if (kind != EDIT_DERIVED)
        edit.values[kind == EDIT_ADDED ? NEW : OLD] = label_of(candidate);
    return add_difference(matching->differences, label_of(candidate), &edit, verdict);
}

// A target that was never written is not held against the lock.
static bool gives_locked_files(Arena *arena, const CompiledCluster *compiled) {
    const Lock *lock = compiled->unit->lock;
    Map locked = {0};
    for (size_t i = 0; lock && i < lock->files.count; i++) {
        const LockedFile *file = lock->files.items[i];
        map_put(arena, &locked, file->path, file);
        map_put(arena, &locked, text_split(arena, file->path, "/").items[0], file);
    }
    EACH (const OutputFile, file, compiled->files) {
        const LockedFile *listed = map_get(&locked, file->path);
        if (listed ? listed->hash != text_hash(file->text, file->length)
                   : map_get(&locked, text_split(arena, file->path, "/").items[0]) != NULL)
            return false;
    }
    return true;
}

// A chart's version shows in the graph; a provider's does not.
static void compare_providers(Matching *matching, const CompiledCluster *const clusters[SIDE_COUNT]) {
    const Head *head = &clusters[NEW]->cluster->head;
    EACH_ENTRY (pin, clusters[NEW]->pins.resolved) {
        const char *was = map_get(&clusters[OLD]->pins.resolved, pin->key);
        if (!was || text_equal(was, pin->value) ||
            !(text_starts_with(pin->key, "terraform.") || text_starts_with(pin->key, "pulumi.")))
            continue;
        Edit edit = {.kind = EDIT_DERIVED, .path = pin->key, .values = {was, pin->value}, .span = head->span};
        add_difference(
            matching->differences, head->label, &edit,
            (Verdict){IMPACT_UNKNOWN, "another release of a provider may plan changes of its own"});
    }
}

static const CompiledCluster *compile(Arena *arena, const Candidate *candidate) {
    return compile_cluster(candidate->compilation, arena, candidate->unit);
}

static void diff_pair(Matching *matching, const Candidate *old, const Candidate *new) {
    Arena *arena = arena_new();
    const CompiledCluster *clusters[SIDE_COUNT] = {compile(arena, old), compile(arena, new)};
    const char *doubt = clusters[OLD]->failed                       ? "has errors"
                        : !gives_locked_files(arena, clusters[OLD]) ? "does not give the files in its kc.lock"
                                                                    : NULL;
    if (doubt && matching->revision)
        add_whole(matching, new, EDIT_DERIVED,
                  (Verdict){IMPACT_UNKNOWN,
                            text_format(arena,
                                        "with this kc, the source at %s %s, so kc cannot tell all that "
                                        "changes: read the diff of the generated files",
                                        matching->revision, doubt)});
    if (!clusters[OLD]->failed && !clusters[NEW]->failed) {
        explain_effects(matching->differences, arena, &matching->tables, (const Candidate *[]){old, new},
                        clusters);
        compare_providers(matching, clusters);
    }
    arena_free(arena);
}

static void add_new_cluster(Matching *matching, Candidate *candidate) {
    Arena *arena = arena_new();
    compile(arena, candidate);
    arena_free(arena);
    add_whole(matching, candidate, EDIT_ADDED, (Verdict){IMPACT_ADDS, "the cluster is new"});
    if (matching->added.count < MOST_RENAME_CANDIDATES)
        list_add(matching->arena, &matching->added, candidate);
}

static void add_removed_cluster(Matching *matching, const Candidate *candidate) {
    Difference *difference = add_whole(
        matching, candidate, EDIT_REMOVED,
        (Verdict){IMPACT_REMOVES,
                  "the cluster is no longer described; kc leaves its folder, for you to destroy it from"});
    difference->line = 0;
    Arena *arena = arena_new();
    const Cluster *gone = compile(arena, candidate)->cluster;
    EACH (const Candidate, other, matching->added) {
        const Cluster *added = gone && !difference->help ? compile(arena, other)->cluster : NULL;
        if (added && added->on == gone->on && text_equal(added->region.text, gone->region.text) &&
            likeness(arena, &gone->head, &added->head) >= LIKELY_RENAME)
            difference->help = rename_help(matching->differences->arena, &added->head, label_of(candidate));
    }
    arena_free(arena);
}

void diff_clusters(Differences *differences, const Candidates sides[SIDE_COUNT], const char *revision) {
    Arena *arena = arena_new();
    Matching matching = {differences, arena, {.arena = arena}, revision};
    EACH (Candidate, old, sides[OLD]) {
        index_old(&matching, place_key(arena, old->folder, label_of(old)), old);
        index_old(&matching, label_of(old), old);
    }
    Candidates partners = {0};
    EACH (const Candidate, new, sides[NEW])
        list_add(arena, &partners, take(&matching, place_key(arena, new->folder, label_of(new))));
    EACH (Candidate, new, sides[NEW]) {
        const Candidate *old =
            partners.items[new_index] ? partners.items[new_index] : take_elsewhere(&matching, new);
        if (old)
            diff_pair(&matching, old, new);
        else
            add_new_cluster(&matching, new);
    }
    EACH (const Candidate, old, sides[OLD])
        if (!old->unasked && !map_get_by_address(&matching.taken, old))
            add_removed_cluster(&matching, old);
    arena_free(arena);
}

Impact worst_impact(const Differences *differences) {
    Impact worst = IMPACT_NONE;
    EACH (const Difference, difference, differences->all)
        worst = difference->verdict.impact > worst ? difference->verdict.impact : worst;
    return worst;
}
