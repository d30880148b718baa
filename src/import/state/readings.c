// Finds a field for each gap. A round tries one guess for every gap at once, and keeps those that close
// theirs.
#include "import/state/work.h"

#include "lower/binding.h"
#include "model/exact_names.h"

#include <fnmatch.h>

enum { MOST_ROUNDS = 40 };

// A Reading or a bound row of the schema table, with its field found in that table.
typedef struct {
    Reading reading;
    const char *kind;          // of the labelled block that has the field; "cluster" for none
    const char *path;          // of the field in that block
    const FieldSchema *schema; // of the field
    const Binding *binding;    // or NULL
} Row;

typedef LIST(const Row) Rows;

typedef struct {
    Draft *field;
    Phrase *before; // NULL if the field was absent
    const char *address, *path;
    size_t weight;
    bool latent;
} Attempt;

typedef struct {
    Takeover *takeover;
    Arena *arena;
    Map rows;  // by type
    Map tried; // for a block, a field and an attribute: how many guesses have been made, as a count
    Map busy;  // the fields that this round has set, by address
    LIST(Attempt) attempts;
    Drafts unneeded; // the fields that those have led to
    bool latent;     // the gaps to close are those of values that the provider would keep
} Search;

static const FieldSchema *field_named(const Search *search, const BlockSchema *block, const char *name) {
    EACH_FIELD (field, block)
        if (text_equal(field->name, name) && field->doc &&
            schema_admits(field->clouds, cloud_set_of(search->takeover->work->cloud)))
            return field;
    return NULL;
}

static void add_row(Search *search, Reading reading, const Binding *binding) {
    Row *row = COPY(search->arena, Row, {reading, "cluster", reading.field, .binding = binding});
    const BlockSchema *block = search->takeover->work->schema;
    const char *rest = reading.field;
    for (const char *dot = strchr(rest, '.'); dot; dot = strchr(rest, '.')) {
        block = schema_child(block, text_copy(search->arena, rest, (size_t)(dot - rest)));
        rest = dot + 1;
        row->kind = block->label ? block->kind : row->kind;
        row->path = block->label ? rest : row->path;
    }
    row->schema = field_named(search, block, rest);
    if (row->schema)
        list_add(search->arena, map_get_or_new(search->arena, &search->rows, reading.type, Rows), row);
}

static void add_bound_rows(Search *search, const BlockSchema *block, const char *prefix) {
    Arena *arena = search->arena;
    CloudSet cloud = cloud_set_of(search->takeover->work->cloud);
    EACH (const FieldSchema, row, block->bindings) {
        const char *place = row->to.place, *inner = strchr(place, '.');
        if (schema_admits(row->clouds, cloud))
            add_row(search,
                    (Reading){text_format(arena, "%s%s", prefix, row->name),
                              text_copy(arena, place, strcspn(place, ".")),
                              inner ? text_format(arena, "%s.%s", inner + 1, row->to.attribute)
                                    : row->to.attribute,
                              .only = row->to.only, .latent = true},
                    &row->to);
    }
    EACH_CHILD (child, block)
        if (schema_admits(child->clouds, cloud))
            add_bound_rows(search, child->schema, text_format(arena, "%s%s.", prefix, child->schema->kind));
}

static Phrase *value_phrase(Arena *arena, const Value *value) {
    if (value->kind == VALUE_BOOL || value->kind == VALUE_INTEGER)
        return phrase_new(arena, PHRASE_CODE,
                          value->kind == VALUE_BOOL ? (value->boolean ? "true" : "false")
                                                    : term_int(arena, value->integer)->text);
    if (value->kind == VALUE_STRING || value->kind == VALUE_BARE)
        return phrase_new(arena, value->kind == VALUE_BARE ? PHRASE_BARE : PHRASE_TEXT, value->text);
    if (value->kind != VALUE_LIST)
        return NULL;
    Phrase *list = phrase_new(arena, PHRASE_LIST, NULL);
    EACH (const Value, item, value->items)
        phrase_add(list, value_phrase(arena, item));
    return list->parts.count == 1 ? list->parts.items[0] : list;
}

// The field's word that the provider's text spells, or begins with; or NULL.
static const char *word_like(Arena *arena, const Strings *words, const char *text) {
    const char *bare = text ? text_squeezed(arena, text) : NULL, *best = NULL;
    EACH (const char, word, *words)
        if (text_starts_with(bare, text_squeezed(arena, word)) && (!best || strlen(word) > strlen(best)))
            best = word;
    return best;
}

// The likeliest first, and then each in turn.
static Phrase *guess_word(Arena *arena, const FieldSchema *field, const Term *value, int attempt) {
    Strings words = text_split(arena, field->words, " ");
    if ((field->flags & FIELD_LIST || field->type == TYPE_BOOL_OR_WORDS) &&
        (!value || value->kind == TERM_LIST)) {
        Phrase *list = phrase_new(arena, PHRASE_LIST, NULL);
        Terms items = state_items_inside(value, "");
        EACH (const Term, item, items)
            if (word_like(arena, &words, term_text(item)))
                phrase_add(list, phrase_new(arena, PHRASE_TEXT, word_like(arena, &words, item->text)));
        if (list->parts.count == 0 && field->type == TYPE_BOOL_OR_WORDS)
            list = phrase_new(arena, PHRASE_CODE, "false");
        return attempt > 0 ? NULL : list->parts.count == 1 ? list->parts.items[0] : list;
    }
    const char *likeliest = word_like(arena, &words, term_text(value));
    if (likeliest)
        list_insert(arena, &words, 0, likeliest);
    return (size_t)attempt < words.count ? phrase_new(arena, PHRASE_TEXT, words.items[attempt]) : NULL;
}

// The entries that the output does not have yet, beside those that the field has.
static Phrase *missing_entries(const Evidence *evidence, const Gap *gap, const Draft *field) {
    Takeover *takeover = evidence->takeover;
    bool is_set = field && !field->withdrawn && field->value->kind == PHRASE_MAP;
    Phrase *map = is_set ? work_copy(field->value) : phrase_new(takeover->arena, PHRASE_MAP, NULL);
    size_t before = map->parts.count;
    EACH_TERM_ENTRY (entry, evidence->value)
        if (!term_equal(entry->value, term_get(gap->new, entry->key)) && !work_part(map, entry->key))
            phrase_put(map, entry->key,
                       takeover_phrase(takeover, evidence->resource,
                                       text_format(takeover->arena, "%s.%s", gap->path, entry->key),
                                       entry->value));
    return map->parts.count > before ? map : NULL;
}

static Phrase *guess(const Row *row, const Evidence *evidence, const Gap *gap, const Draft *field) {
    Takeover *takeover = evidence->takeover;
    Arena *arena = takeover->arena;
    const Term *value = evidence->value;
    FieldType type = row->schema->type;
    if (row->reading.read)
        return row->reading.read(evidence);
    bool converts = row->binding &&
                    (row->binding->words || row->binding->unit || type == TYPE_INTEGER || type == TYPE_BOOL);
    if (!row->reading.code && type == TYPE_BOOL && (!row->binding || !value))
        return evidence->attempt < 2
                   ? phrase_new(arena, PHRASE_CODE,
                                state_is_blank(value) == evidence->attempt ? "true" : "false")
                   : NULL;
    if (!row->reading.code && !converts && (type == TYPE_WORD || type == TYPE_BOOL_OR_WORDS))
        return guess_word(arena, row->schema, value, evidence->attempt);
    if (evidence->attempt > 0)
        return NULL;
    if (row->reading.code)
        return phrase_new(arena, PHRASE_CODE, row->reading.code);
    if (!converts && term_text(value) && !*value->text)
        return NULL;
    if (value && value->kind == TERM_MAP && row->schema->flags & FIELD_MAP)
        return missing_entries(evidence, gap, field);
    if (converts && !(value && term_is_secret(value))) {
        const Value *read = binding_backwards(arena, row->binding, row->schema,
                                              term_text(value) && !*value->text ? NULL : value);
        return read ? value_phrase(arena, read) : NULL;
    }
    if (type == TYPE_DURATION && takeover_duration(arena, term_text(value)))
        return phrase_new(arena, PHRASE_BARE, takeover_duration(arena, value->text));
    if (type == TYPE_DISK_SIZE && !state_is_blank(value) && value->kind == TERM_NUMBER)
        return phrase_new(arena, PHRASE_BARE, text_format(arena, "%sGi", value->text));
    if (!value && row->schema->flags & FIELD_LIST)
        return phrase_new(arena, PHRASE_LIST, NULL);
    return takeover_field_value(takeover, evidence->resource, gap->path, value);
}

static Draft *field_at(Draft *block, const char *path) {
    Strings steps = text_split(block->arena, path, ".");
    EACH (const char, step, steps)
        block = block ? draft_find(block, step) : NULL;
    return block;
}

// A value that the provider would keep is worth a field only if it is not the cloud's default.
static bool says_nothing(const Takeover *takeover, const Row *row, const Term *value, const Phrase *phrase) {
    const char *written =
        text_format(phrase->arena, "%s=%s", row->reading.field, phrase->text ? phrase->text : "");
    Strings usual = text_split(phrase->arena, takeover->usual, " ");
    EACH (const char, pattern, usual)
        if (fnmatch(pattern, written, 0) == 0)
            return true;
    const char *fallback =
        row->schema->fallback ? text_replace(phrase->arena, row->schema->fallback, "\"", "") : NULL;
    return text_equal(phrase->text, fallback) ||
           (row->binding && text_equal(row->binding->off, term_scalar_text(value)));
}

static void note_attempt(Search *search, Draft *block, const char *path, Phrase *value,
                         const Outcome *outcome, const char *attribute) {
    Arena *arena = search->arena;
    Draft *field = field_at(block, path);
    Attempt *attempt = COPY(arena, Attempt,
                            {.before = field && !field->withdrawn ? field->value : NULL,
                             .address = text_duplicate(arena, outcome->address),
                             .path = text_duplicate(arena, attribute),
                             .weight = work_weight(outcome, attribute),
                             .latent = search->latent});
    attempt->field = draft_set(block, path, value);
    for (Draft *item = attempt->field; item != block; item = item->parent)
        item->withdrawn = false;
    map_put_by_address(arena, &search->busy, attempt->field, attempt->field);
    list_add(arena, &search->attempts, attempt);
}

static bool try_row(Search *search, const Row *row, Draft *block, const Outcome *outcome, const Gap *gap,
                    const char *attribute) {
    Arena *arena = search->arena;
    const Draft *field = field_at(block, row->path);
    bool is_set = field && !field->withdrawn;
    if ((is_set && !(row->schema->flags & FIELD_MAP)) || (field && map_get_by_address(&search->busy, field)))
        return false;
    const char *key = text_format(arena, "%p %p %s", (void *)block, (const void *)row,
                                  row->schema->flags & FIELD_MAP ? outcome->address : "");
    int *guesses = map_get_or_new(arena, &search->tried, key, int);
    const Term *value = text_equal(gap->path, attribute) && !text_equal(gap->path, SURPLUS)
                            ? gap->old
                            : state_value(outcome->resource, attribute);
    Evidence evidence = {search->takeover, outcome->resource, value, (*guesses)++};
    Phrase *phrase = guess(row, &evidence, gap, field);
    if (!phrase || (search->latent && says_nothing(search->takeover, row, value, phrase)))
        return false;
    note_attempt(search, block, row->path, phrase, outcome, outcome->resource ? attribute : "");
    return true;
}

// `prefix` leads from the resource to the pool that lies in it.
static bool try_rows(Search *search, const char *type, const char *prefix, Draft *origin,
                     const Outcome *outcome, const Gap *gap) {
    Takeover *takeover = search->takeover;
    const Rows *rows = map_get(&search->rows, type);
    for (size_t i = 0; rows && i < rows->count; i++) {
        const Row *row = rows->items[i];
        const char *attribute = *prefix ? text_format(search->arena, "%s.%s", prefix, row->reading.attribute)
                                        : row->reading.attribute;
        if (!forecast_touches(gap, attribute) || (search->latent && !row->reading.latent) ||
            (row->reading.only && !text_starts_with(outcome->node->name, row->reading.only)))
            continue;
        Draft *block = origin;
        while (block && !text_equal(block->name, row->kind))
            block = block->parent;
        if (block && try_row(search, row, block, outcome, gap, attribute))
            return true;
        // An add-on may be a part of the cluster's own resource.
        EACH (Draft, other, takeover->block->items)
            if (!block && text_equal(row->kind, "addon") && text_equal(other->name, "addon") &&
                !other->withdrawn && try_row(search, row, other, outcome, gap, attribute))
                return true;
    }
    return false;
}

static bool try_name(Search *search, const Outcome *outcome, const Gap *gap) {
    Takeover *takeover = search->takeover;
    const Naming *naming = exact_name_row(takeover->work->trial->compiled->cluster, outcome->address);
    if (!naming || !naming->attribute ||
        !(forecast_touches(gap, naming->attribute) ||
          forecast_touches(gap, text_format(search->arena, "%s_prefix", naming->attribute))))
        return false;
    const char *name = state_text(outcome->resource, naming->attribute);
    const char *key = text_format(search->arena, "name %s", outcome->address);
    if (!name ||
        (text_equal(naming->attribute, NAME_TAG) &&
         text_equal(term_text(term_get(gap->new, "Name")), name)) ||
        !map_put_new(search->arena, &search->tried, key, key))
        return false;
    Draft *owner = outcome->block;
    while (naming->block && owner && !text_equal(owner->name, naming->block))
        owner = owner->parent;
    if (naming->block && owner) {
        takeover_text(owner, "name", name)->withdrawn = false;
        return true;
    }
    Draft *names = draft_find(takeover->block, "names");
    names =
        names ? names : draft_set(takeover->block, "names", phrase_new(takeover->arena, PHRASE_MAP, NULL));
    work_put(names->value, text_duplicate(takeover->arena, outcome->address),
             phrase_new(takeover->arena, PHRASE_TEXT, name));
    return true;
}

// What kc would install unasked, and the state does not have.
static bool try_switching_off(Search *search, const Outcome *outcome) {
    Takeover *takeover = search->takeover;
    const char *path = outcome->node->origin.path;
    if (outcome->resource || !text_starts_with(path, "addon.") || text_equal(outcome->block->name, "addon"))
        return false;
    path = text_duplicate(takeover->arena, path);
    if (!map_put_new(search->arena, &search->tried, path, path))
        return false;
    takeover_flag(draft_block(takeover->block, "addon", path + strlen("addon."), NULL), "enabled", false);
    return true;
}

static bool try_outcome(Search *search, const Outcome *outcome) {
    const Service *service = search->takeover->service;
    const char *type = outcome->node->type;
    if (outcome->node->declared || outcome->node->kind == NODE_OBJECT)
        return false;
    if (!outcome->resource)
        return !search->latent &&
               (try_switching_off(search, outcome) ||
                try_rows(search, type, "", outcome->block, outcome, &(Gap){.path = SURPLUS}));
    bool tried = false;
    EACH (const Gap, gap, outcome->gaps) {
        if ((gap->kind == GAP_KEPT) != search->latent)
            continue;
        bool is_inner = search->takeover->inner_pool && outcome->resource == search->takeover->cluster &&
                        forecast_touches(gap, service->inner_pool);
        tried |= (!search->latent && try_name(search, outcome, gap)) ||
                 try_rows(search, type, "", outcome->block, outcome, gap) ||
                 (is_inner && try_rows(search, service->pool_type, service->inner_pool,
                                       search->takeover->inner_pool, outcome, gap));
    }
    return tried;
}

static bool has_helped(const Takeover *takeover, const Attempt *attempt) {
    const Outcome *outcome = map_get(&takeover->work->trial->by_address, attempt->address);
    if (attempt->field->withdrawn || !outcome)
        return !attempt->field->withdrawn;
    EACH (const Gap, gap, outcome->gaps)
        if (attempt->latent && forecast_touches(gap, attempt->path))
            return false;
    return attempt->latent || work_weight(outcome, attempt->path) < attempt->weight;
}

// Whether that changed the draft.
static bool take_back(Search *search, bool all) {
    bool changed = false;
    EACH (const Attempt, attempt, search->attempts) {
        if (!all && has_helped(search->takeover, attempt))
            continue;
        attempt->field->withdrawn = !attempt->before;
        attempt->field->value = attempt->before ? attempt->before : attempt->field->value;
        changed = true;
    }
    return changed;
}

static void run_rounds(Search *search) {
    Takeover *takeover = search->takeover;
    search->tried = (Map){0};
    for (int round = 0; round < MOST_ROUNDS; round++) {
        search->attempts.count = 0;
        search->busy = (Map){0};
        bool tried = false;
        EACH (const Outcome, outcome, takeover->work->trial->outcomes)
            tried |= try_outcome(search, outcome);
        if (!tried)
            return;
        if (take_back(search, !work_settle(takeover, NULL)))
            work_settle(takeover, NULL);
        EACH (Attempt, attempt, search->attempts)
            if (search->latent || search->unneeded.count > 0)
                list_add(search->arena, &search->unneeded, attempt->field);
    }
}

static void withdraw_all(const Drafts *fields, bool withdrawn) {
    EACH (Draft, field, *fields)
        field->withdrawn = withdrawn;
}

// A field that no plan needs must not bring a change with it, as it may by opening a block.
static void add_unneeded_fields(Search *search) {
    Takeover *takeover = search->takeover;
    size_t cost = takeover->work->trial->cost;
    takeover->work->waives_nothing = search->latent = true;
    run_rounds(search);
    search->latent = false;
    if (takeover->work->trial->cost > cost)
        run_rounds(search);
    takeover->work->waives_nothing = false;
    if (takeover->work->trial->cost <= cost)
        return;
    Map groups = {0};
    EACH (Draft, field, search->unneeded)
        if (!field->withdrawn)
            list_add(search->arena, map_get_or_new(search->arena, &groups, field->name, Drafts), field);
    withdraw_all(&search->unneeded, true);
    work_settle(takeover, NULL);
    EACH_ENTRY (group, groups) {
        withdraw_all(group->value, false);
        Trial *trial = work_try(takeover);
        if (trial->compiled && trial->cost <= takeover->work->trial->cost) {
            work_accept(takeover, trial);
            continue;
        }
        arena_free(trial->arena);
        withdraw_all(group->value, true);
    }
}

void work_read_fields(Takeover *takeover) {
    Search search = {takeover, takeover->arena};
    add_bound_rows(&search, takeover->work->schema, "");
    for (const Reading *reading = takeover->service->readings; reading->field; reading++)
        add_row(&search, *reading, NULL);
    run_rounds(&search);
    run_rounds(&search); // a field may have been refused for the lack of one that came later
    work_prune(takeover);
    add_unneeded_fields(&search);
}

const char *takeover_word_for(const Takeover *takeover, const char *field, const char *value) {
    const BlockSchema *block = takeover->work->schema;
    Strings steps = text_split(takeover->arena, field, ".");
    for (size_t i = 0; i + 1 < steps.count; i++)
        block = schema_child(block, steps.items[i]);
    EACH (const FieldSchema, row, block->bindings)
        if (value && text_equal(row->name, steps.items[steps.count - 1]) &&
            schema_admits(row->clouds, cloud_set_of(takeover->work->cloud)))
            return value_spelling(
                binding_backwards(takeover->arena, &row->to, row, term_string(takeover->arena, value)));
    return NULL;
}
