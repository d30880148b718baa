// Finds the resource that each node stands for. It starts from those that the sketch has named, and follows
// ids both ways: to what a matched resource names, and to what names the matched ones.
#include "import/state/work.h"

#include "graph/provider_table.h"
#include "model/exact_names.h"
#include "provider/plans.h"

typedef struct {
    Takeover *takeover;
    Trial *trial;
    Arena *arena;
    LIST(Outcome) fresh; // matched, and not yet followed
    bool is_hasty;       // nothing else matches, so a node need not wait for all that it names
} Matching;

static bool is_available(const Matching *matching, const Stored *resource) {
    return !map_get(&matching->trial->takers, resource->address);
}

// One that has a block of its own is no other node's.
static bool is_open_to_search(const Matching *matching, const Stored *resource) {
    const Draft *declared = map_get(&matching->takeover->work->declared, resource->address);
    return is_available(matching, resource) && (!declared || declared->withdrawn);
}

static void pair(Matching *matching, Outcome *outcome, Stored *resource) {
    Trial *trial = matching->trial;
    outcome->resource = resource;
    map_put(matching->arena, &trial->takers, resource->address, outcome);
    map_put(matching->arena, &trial->forecast.resources, outcome->address, resource);
    list_add(matching->arena, &matching->fresh, outcome);
}

static StoredList candidates_for(const Matching *matching, const Node *node) {
    const StoredList *alike = map_get(&matching->takeover->work->scope_by_type, node->type);
    return alike ? *alike : (StoredList){0};
}

static size_t distance(const Matching *matching, const Outcome *outcome, Stored *resource) {
    Outcome tried = {.resource = resource,
                     .gaps = forecast_gaps(&matching->trial->forecast, outcome->node, resource)};
    return 2 * work_weight(&tried, "") + !text_equal(resource->name, outcome->node->name);
}

static bool pair_nearest(Matching *matching, Outcome *outcome, const StoredList *candidates) {
    Stored *nearest = NULL;
    size_t least = SIZE_MAX;
    EACH (Stored, candidate, *candidates) {
        size_t far = candidates->count == 1 ? 0 : distance(matching, outcome, candidate);
        nearest = far < least ? candidate : nearest;
        least = MIN(far, least);
    }
    if (nearest)
        pair(matching, outcome, nearest);
    return nearest != NULL;
}

static void match_seed(Matching *matching, Outcome *outcome) {
    Takeover *takeover = matching->takeover;
    const StoredList *seeds = map_get_by_address(&takeover->work->seeds, outcome->block);
    if (text_equal(outcome->node->type, takeover->cluster->type))
        pair(matching, outcome, takeover->cluster);
    for (size_t i = 0; seeds && i < seeds->count && !outcome->resource; i++)
        if (text_equal(seeds->items[i]->type, outcome->node->type) && is_available(matching, seeds->items[i]))
            pair(matching, outcome, seeds->items[i]);
}

static bool mentions(const Matching *matching, const Term *value, const char *id) {
    const CloudState *cloud = matching->trial->forecast.cloud;
    bool found = value->kind == TERM_STRING && (text_equal(cloud->canonical_id(matching->arena, value->text),
                                                           cloud->canonical_id(matching->arena, id)) ||
                                                text_equal(text_last_step(value->text), id) ||
                                                text_equal(value->text, text_last_step(id)) ||
                                                (strpbrk(id, "/:@") && strstr(value->text, id)));
    if (value->kind == TERM_LIST)
        EACH (const Term, item, value->items)
            found = found || mentions(matching, item, id);
    if (value->kind == TERM_MAP)
        EACH_TERM_ENTRY (entry, value)
            found = found || mentions(matching, entry->value, id);
    return found;
}

// An argument of a matched node, and what its resource has there.
typedef struct {
    Matching *matching;
    const Term *value;
} Lead;

static void follow_reference(Term *reference, void *context) {
    const Lead *lead = context;
    Matching *matching = lead->matching;
    Outcome *target = reference->node->kind == NODE_RESOURCE
                          ? map_get(&matching->trial->by_address, node_address(reference->node))
                          : NULL;
    if (!target || target->resource)
        return;
    StoredList all = candidates_for(matching, target->node), named = {0};
    EACH (Stored, candidate, all) {
        const char *id =
            is_open_to_search(matching, candidate) ? state_text(candidate, reference->path) : NULL;
        if (id && mentions(matching, lead->value, id))
            list_add(matching->arena, &named, candidate);
    }
    pair_nearest(matching, target, &named);
}

static void follow_arguments(Matching *matching, Term *arguments, const Term *value) {
    if (arguments->kind != TERM_MAP || value->kind != TERM_MAP) {
        term_each_reference(arguments, follow_reference, &(Lead){matching, value});
        return;
    }
    EACH_TERM_ENTRY (entry, arguments)
        if (term_get(value, entry->key))
            follow_arguments(matching, entry->value, term_get(value, entry->key));
}

static void follow_fresh(Matching *matching) {
    EACH (const Outcome, outcome, matching->fresh)
        follow_arguments(matching, deployment_arguments(outcome->node, TARGET_TERRAFORM),
                         state_attributes(outcome->resource));
    matching->fresh.count = 0;
}

static bool has_identity(const Matching *matching, const Outcome *outcome, Stored *candidate,
                         const Term *arguments, const Strings *paths) {
    const CloudState *cloud = matching->trial->forecast.cloud;
    // Most candidates name another resource, which is quick to see.
    EACH (const char, path, *paths) {
        const char *wanted = term_text(term_get(arguments, path)),
                   *held = term_text(state_value(candidate, path));
        if (wanted && held && *wanted != '{' && !strstr(wanted, FORECAST_UNKNOWN) &&
            !text_ends_with(path, "protocol") &&
            !text_equal_ignoring_case(text_last_step(cloud->canonical_id(matching->arena, wanted)),
                                      text_last_step(cloud->canonical_id(matching->arena, held))) &&
            !text_equal(path, "location"))
            return false;
    }
    Gaps gaps = forecast_gaps(&matching->trial->forecast, outcome->node, candidate);
    EACH (const Gap, gap, gaps) {
        if (gap->kind != GAP_CHANGED || forecast_is_open(gap->new, FORECAST_NEW))
            continue;
        bool is_key = outcome->node->grant_keys || !state_has(candidate, "name");
        EACH (const char, path, *paths)
            if (forecast_touches(gap, path))
                return false;
        if (is_key && !text_starts_with(gap->path, "condition.") && !text_equal(gap->path, "name") &&
            !text_equal(gap->path, "description") &&
            plan_facts_of(matching->arena, candidate->type, gap->path).replaces)
            return false;
    }
    return true;
}

// The arguments that tell its resource from others: those that name a resource, and if there are none its
// name. False while one of them names what has no match yet, unless the others are enough.
static bool identifying_paths(const Matching *matching, const Outcome *outcome, const Term *foreseen,
                              Strings *paths) {
    bool waits = false;
    const Node *node = outcome->node;
    const Naming *naming = exact_name_row(matching->trial->compiled->cluster, outcome->address);
    const Term *written = deployment_arguments(node, TARGET_TERRAFORM);
    bool is_anchored = false;
    EACH_TERM_ENTRY (entry, written) {
        bool replaces = plan_facts_of(matching->arena, node->type, entry->key).replaces;
        bool refers = !term_is_literal(entry->value) && entry->value->kind != TERM_MAP;
        bool is_name =
            text_among(entry->key, "name description") ||
            (naming && (text_equal(naming->attribute, entry->key) || text_equal(naming->prefix, entry->key)));
        bool is_id = entry->value->kind == TERM_REFERENCE && entry->value->node->kind == NODE_RESOURCE;
        if ((is_id || (replaces && refers)) && !is_name &&
            forecast_is_open(term_get(foreseen, entry->key), FORECAST_NEW)) {
            waits = true;
            continue;
        }
        if (!is_name && (replaces || is_id || (node->grant_keys && text_among(entry->key, node->grant_keys))))
            list_add(matching->arena, paths, entry->key);
        is_anchored |= refers && (replaces || is_id) &&
                       !text_among(entry->key, "resource_group_name location project vpc_id");
    }
    // Several of these may have the same owner, and differ in nothing else that is fixed.
    bool needs_name =
        !is_anchored ||
        text_among(node->type, "aws_iam_role_policy azurerm_route azurerm_network_security_rule "
                               "google_compute_firewall google_compute_route");
    if (needs_name && term_get(written, "name") &&
        !forecast_is_open(term_get(foreseen, "name"), FORECAST_NEW))
        list_add(matching->arena, paths, "name");
    return paths->count > 0 && (!waits || (is_anchored && matching->is_hasty));
}

static bool match_by_identity(Matching *matching, Outcome *outcome) {
    StoredList all = candidates_for(matching, outcome->node), open = {0}, fitting = {0};
    EACH (Stored, candidate, all)
        if (is_open_to_search(matching, candidate))
            list_add(matching->arena, &open, candidate);
    const Term *foreseen =
        open.count > 0 ? forecast_arguments(&matching->trial->forecast, outcome->node) : NULL;
    Strings paths = {0};
    if (!foreseen || !identifying_paths(matching, outcome, foreseen, &paths))
        return false;
    EACH (Stored, candidate, open)
        if (has_identity(matching, outcome, candidate, foreseen, &paths))
            list_add(matching->arena, &fitting, candidate);
    return pair_nearest(matching, outcome, &fitting);
}

// What only its network tells from others, such as a route table, is first sought through what names it.
static bool is_vague(const Node *node) {
    return text_among(node->type, "aws_route_table aws_security_group aws_eip");
}

static void match_same_address(Matching *matching, Outcome *outcome) {
    const Takeover *takeover = matching->takeover;
    Stored *same = state_at_address(
        takeover->state, text_format(matching->arena, "%s%s", takeover->cluster->module, outcome->address));
    if (takeover_is_free(takeover, same) && is_open_to_search(matching, same))
        pair(matching, outcome, same);
}

void work_match(Takeover *takeover, Trial *trial, bool afresh) {
    Matching matching = {takeover, trial, trial->arena};
    const Trial *last = afresh ? NULL : takeover->work->trial;
    EACH (Outcome, outcome, trial->outcomes)
        if (outcome->node->kind != NODE_OBJECT)
            match_seed(&matching, outcome);
    EACH (Outcome, outcome, trial->outcomes) {
        const Outcome *before =
            last && !outcome->resource ? map_get(&last->by_address, outcome->address) : NULL;
        if (before && before->resource && !before->node->declared == !outcome->node->declared &&
            is_available(&matching, before->resource))
            pair(&matching, outcome, before->resource);
        else if (takeover->is_own && !outcome->resource && outcome->node->kind == NODE_RESOURCE)
            match_same_address(&matching, outcome);
    }
    for (bool progress = true; progress || matching.is_hasty;) {
        follow_fresh(&matching);
        progress = false;
        EACH (Outcome, outcome, trial->outcomes)
            if (!outcome->resource && outcome->node->kind == NODE_RESOURCE && !is_vague(outcome->node))
                progress |= match_by_identity(&matching, outcome);
        matching.is_hasty = !progress && !matching.is_hasty;
    }
}
