// Compiles the draft, holds it against the state, and answers each error. The cluster runs, so a rule that
// can be waived is; whatever else kc refuses is taken out, and comes back later as a patch or a resource.
#include "import/state/work.h"

#include "check/rule.h"

enum { MOST_ROUNDS = 24, SURPLUS_COST = 20, UNMATCHED_COST = 10, GAP_COST = 4 };

Draft *work_owner(Draft *item) {
    while (item->parent && (item->kind != DRAFT_BLOCK || !item->label))
        item = item->parent;
    return item;
}

static size_t differing_entries(const Term *old, const Term *new) {
    size_t count = 0;
    if (old && old->kind == TERM_MAP)
        EACH_TERM_ENTRY (entry, old)
            count += !text_equal(term_scalar_text(entry->value), term_scalar_text(term_get(new, entry->key)));
    if (new &&new->kind == TERM_MAP)
        EACH_TERM_ENTRY (entry, new)
            count += !term_get(old, entry->key);
    return count;
}

size_t work_weight(const Outcome *outcome, const char *path) {
    size_t weight = outcome->resource ? 0 : SURPLUS_COST;
    EACH (const Gap, gap, outcome->gaps)
        if (gap->kind > GAP_KEPT && (!*path || forecast_touches(gap, path)))
            weight += gap->kind == GAP_CHANGED ? GAP_COST + differing_entries(gap->old, gap->new) : 1;
    return weight;
}

static void weigh(const Takeover *takeover, Trial *trial) {
    EACH (Outcome, outcome, trial->outcomes) {
        if (outcome->resource && outcome->node->kind != NODE_OBJECT)
            outcome->gaps = forecast_gaps(&trial->forecast, outcome->node, outcome->resource);
        if (outcome->node->kind != NODE_OBJECT)
            trial->cost += work_weight(outcome, "");
    }
    EACH_ENTRY (entry, takeover->work->scope)
        trial->cost += map_get(&trial->takers, entry->key) ? 0 : UNMATCHED_COST;
}

// The other clusters of the file are left out, so that each costs the same however many there are.
static const char *print_alone(Takeover *takeover, Arena *arena) {
    const Import *import = takeover->work->import;
    Draft *file = draft_file(arena);
    file->is_dense = true;
    list_add(arena, &file->items, takeover->block);
    EACH_ENTRY (input, import->printed)
        list_add(arena, &file->items, input->value);
    work_refresh_mentions(takeover);
    return draft_print_trial(&(Placeholders){.arena = arena}, file);
}

static Trial *compile_draft(Takeover *takeover) {
    Arena *arena = arena_new();
    const ImportRequest *asked = takeover->work->import->request;
    Trial *trial = COPY(arena, Trial, {.arena = arena, .found = {.arena = arena}});
    const char *text = print_alone(takeover, arena);
    const CompileRequest request = {.diagnostics = &trial->found,
                                    .files = COPY(arena, Files, import_no_files()),
                                    .catalog = asked->catalog,
                                    .today = asked->today};
    Compilation *compilation =
        compile_start(arena, &request, source_new(arena, "imported.kc", text, strlen(text)));
    const CompiledCluster *compiled = compilation->units.count == 1
                                          ? compile_cluster(compilation, arena, compilation->units.items[0])
                                          : NULL;
    trial->compiled =
        compiled && !compiled->failed && diagnostic_error_count(&trial->found) == 0 ? compiled : NULL;
    return trial;
}

static Trial *try_draft(Takeover *takeover, bool afresh) {
    Work *work = takeover->work;
    Trial *trial = compile_draft(takeover);
    if (!trial->compiled)
        return trial;
    Arena *arena = trial->arena;
    const Deployment *deployment = trial->compiled->deployment;
    trial->forecast = (Forecast){arena,
                                 takeover->state,
                                 deployment->graph,
                                 work->cloud->state,
                                 takeover->cluster,
                                 .inputs = &work->import->inputs};
    EACH (const Node, node, deployment->roots.items[0]->nodes) {
        if (node->forgotten || (node->kind != NODE_RESOURCE && !node_is_in_cluster(node)))
            continue;
        Outcome *outcome = COPY(
            arena, Outcome, {node, node_address(node), draft_at(takeover->block, node->origin.span.start)});
        list_add(arena, &trial->outcomes, outcome);
        map_put(arena, &trial->by_address, outcome->address, outcome);
    }
    work_match(takeover, trial, afresh);
    weigh(takeover, trial);
    return trial;
}

Trial *work_try(Takeover *takeover) {
    return try_draft(takeover, false);
}

void work_accept(Takeover *takeover, Trial *trial) {
    if (takeover->work->trial)
        arena_free(takeover->work->trial->arena);
    takeover->work->trial = trial;
}

// What kc writes for a cluster depends on whether it is adopted. Whether that changed the draft.
static bool adopt_matches(Takeover *takeover, const Trial *trial) {
    Arena *arena = takeover->arena;
    Map *adoptions = &takeover->work->adoptions;
    bool changed = false;
    EACH (const Outcome, outcome, trial->outcomes) {
        Draft *adopt = map_get(adoptions, outcome->address);
        bool stays = outcome->resource && text_equal(outcome->resource->address, outcome->address) &&
                     !takeover->work->import->request->as_module;
        const char *from = outcome->resource && !stays ? outcome->resource->address : NULL;
        if (outcome->node->kind == NODE_OBJECT || (!adopt && !from) || (adopt && adopt->stuck))
            continue;
        if (!adopt) {
            adopt = draft_block(takeover->block, "adopt", NULL, NULL);
            adopt->label = text_duplicate(arena, outcome->address);
            adopt->withdrawn = true;
            map_put(arena, adoptions, adopt->label, adopt);
        }
        changed |=
            adopt->withdrawn != !from || (from && !text_equal(draft_find(adopt, "from")->value->text, from));
        adopt->withdrawn = !from;
        takeover_text(adopt, "from", from);
    }
    return changed;
}

static bool waive(Takeover *takeover, const Diagnostic *error) {
    Arena *arena = takeover->arena;
    Diagnostic *lasting = COPY(arena, Diagnostic,
                               {.rule = error->rule,
                                .message = text_duplicate(arena, error->message),
                                .help = text_duplicate(arena, error->help)});
    if (!map_put_new(arena, &takeover->work->waivers, error->rule, lasting))
        return false;
    draft_comment(takeover->block, text_format(arena, "kc:ignore %s as imported", error->rule));
    return true;
}

// Of a map, only the entry that has the error.
static bool withdraw_entry(Draft *field, size_t offset) {
    if (field->kind != DRAFT_FIELD || field->value->kind != PHRASE_MAP ||
        text_among(field->name, "object values"))
        return false;
    EACH (const Phrase, part, field->value->parts) {
        if (part->start <= offset && offset < part->end) {
            field->value = work_copy(field->value);
            work_put(field->value, part->name, NULL);
            return true;
        }
    }
    return false;
}

static bool relabel(Draft *block) {
    if (block->stuck || !text_equal(block->name, "resource"))
        return false;
    block->label = text_format(block->arena, "%s_imported", block->label);
    return block->stuck = true;
}

// Where an error concerns the cluster as a whole, a field that it points at beside that may be to blame.
static Draft *culprit(const Takeover *takeover, const Diagnostic *error) {
    Draft *item = draft_at(takeover->block, error->span.start);
    EACH (const Annotation, related, error->related)
        if (item == takeover->block)
            item = draft_at(takeover->block, related->span.start);
    return item;
}

// One of the blocks on it names the others by their ids instead. A `resource` block is the likeliest to
// blame.
static bool break_cycle(Takeover *takeover, const Diagnostic *error) {
    for (int any = 0; any <= 1; any++)
        for (size_t i = 0; i <= error->related.count; i++) {
            Span span = i == 0 ? error->span : error->related.items[i - 1]->span;
            Draft *block = work_owner(draft_at(takeover->block, span.start));
            if ((any || text_equal(block->name, "resource")) && work_refuse_mentions(takeover, block))
                return true;
        }
    return false;
}

// A `from` is refused if kc generates that address. A `resource` block then gives way to what kc generates;
// any other adoption would be refused again.
static bool withdraw_adoption(const Takeover *takeover, Draft *adopt, bool is_from_refused) {
    Draft *declared = map_get(&takeover->work->declared, draft_find(adopt, "from")->value->text);
    if (is_from_refused && declared && !declared->withdrawn)
        declared->withdrawn = true;
    else
        adopt->stuck = is_from_refused;
    return adopt->withdrawn = true;
}

// Whether that changed the draft.
static bool answer(Takeover *takeover, const Diagnostic *error) {
    Draft *item = culprit(takeover, error), *owner = work_owner(item);
    const Rule *rule = rule_named(error->rule);
    if (text_equal(owner->name, "adopt"))
        return withdraw_adoption(takeover, owner, item != owner);
    if (text_equal(error->rule, "dependency-cycle"))
        return break_cycle(takeover, error);
    if (rule && rule_can_be_waived(rule) && !takeover->work->waives_nothing && waive(takeover, error))
        return true;
    if (text_equal(error->rule, "address-clash") && relabel(owner))
        return true;
    if (item == takeover->block ||
        (owner == takeover->block && text_among(item->name, "cloud region version")))
        return false;
    if (work_refuse_mentions(takeover, item) || withdraw_entry(item, error->span.start))
        return true;
    // Without its contents, a `resource` block or an object would stand for something else.
    (text_among(owner->name, "resource manifest chart secret patch") ? owner : item)->withdrawn = true;
    return true;
}

// An error that several items have had their answer to is no longer there, so each item gets one a round.
static bool answer_all(Takeover *takeover, const Trial *trial) {
    Map answered = {0};
    bool changed = false;
    EACH (const Diagnostic, error, trial->found.all) {
        Draft *item = culprit(takeover, error);
        bool is_shared = item == takeover->block || (item->value && item->value->kind == PHRASE_MAP);
        if (error->severity != SEVERITY_ERROR || (map_get_by_address(&answered, item) && !is_shared))
            continue;
        if (map_get(&answered, error->rule)) // it has just been waived
            continue;
        map_put_by_address(trial->arena, &answered, item, item);
        size_t waivers = takeover->work->waivers.entries.count;
        changed |= answer(takeover, error);
        if (takeover->work->waivers.entries.count > waivers)
            map_put(trial->arena, &answered, error->rule, error);
    }
    return changed;
}

static const Diagnostic *first_error(Arena *arena, const Trial *trial) {
    EACH (const Diagnostic, error, trial->found.all)
        if (error->severity == SEVERITY_ERROR)
            return COPY(arena, Diagnostic,
                        {.rule = error->rule,
                         .message = text_duplicate(arena, error->message),
                         .help = text_duplicate(arena, error->help)});
    return NULL;
}

bool work_settle(Takeover *takeover, const Diagnostic **failure) {
    for (int round = 1;; round++) {
        Trial *trial = try_draft(takeover, round == 1 || !takeover->work->trial);
        if (trial->compiled) {
            work_accept(takeover, trial);
            if (!adopt_matches(takeover, trial) || round >= MOST_ROUNDS)
                return true;
            continue;
        }
        bool goes_on = round < MOST_ROUNDS && answer_all(takeover, trial);
        if (!goes_on && failure)
            *failure = first_error(takeover->arena, trial);
        arena_free(trial->arena);
        if (!goes_on)
            return false;
    }
}
