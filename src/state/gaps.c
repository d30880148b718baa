// Compares a node's arguments with its resource, as the provider's plan does.
#include "state/forecast.h"

#include "graph/finish.h"
#include "graph/provider_table.h"
#include "provider/plans.h"

#include <stdlib.h>

typedef struct {
    const Forecast *forecast;
    Arena *arena;
    Stored *resource; // NULL for an object
    Strings ignored;
    Gaps gaps;
    size_t changes; // how many of those are more than GAP_UNSURE
} Comparison;

// One argument on both sides.
typedef struct {
    const PathFacts *facts;
    const char *path;
    const char *whole; // NULL until a part is reached that can only be written as a whole
    const Term *old, *new;
    bool kept;       // it lies in a block that the provider keeps
    bool unrecorded; // the state has no such attribute
    bool leaves;     // it lies in a block that the output takes away
} Pair;

static void add_gap(Comparison *comparison, const Pair *pair, GapKind kind) {
    kind = pair->unrecorded ? GAP_UNRECORDED : kind;
    list_add(comparison->arena, &comparison->gaps,
             COPY(comparison->arena, Gap,
                  {kind, pair->path, pair->whole ? pair->whole : pair->path, pair->old, pair->new}));
    comparison->changes += kind > GAP_UNSURE;
}

bool forecast_touches(const Gap *gap, const char *path) {
    size_t shared = MIN(strlen(gap->path), strlen(path));
    return strncmp(gap->path, path, shared) == 0 && strchr(".", gap->path[shared]) &&
           strchr(".", path[shared]);
}

static bool same_scalar(const Comparison *comparison, const Term *old, const Term *new) {
    const char *was = term_scalar_text(old), *now = term_scalar_text(new);
    if (!was || !now)
        return false;
    if (old->kind == TERM_NUMBER && strtod(was, NULL) == strtod(now, NULL) &&
        text_is_all_of(now, "-.0123456789"))
        return true;
    const char *(*canonical)(Arena *, const char *) = comparison->forecast->cloud->canonical_id;
    return forecast_text_fits(now, was) ||
           forecast_text_fits(canonical(comparison->arena, now), canonical(comparison->arena, was));
}

static bool same_items(const Comparison *comparison, const Pair *pair) {
    size_t count = pair->old->items.count;
    bool *taken = arena_alloc(comparison->arena, count + 1);
    // What is known goes first, so that an unknown item takes no other's match.
    for (int open = 0; open <= 1; open++)
        EACH (const Term, item, pair->new->items) {
            if (forecast_is_open(item, FORECAST_UNKNOWN) != open)
                continue;
            size_t at = pair->facts->unordered ? 0 : item_index;
            while (pair->facts->unordered && at < count &&
                   !same_scalar(comparison, pair->old->items.items[at], item))
                at++;
            if (at >= count || !same_scalar(comparison, pair->old->items.items[at], item))
                return false;
            while (open && at + 1 < count && taken[at])
                at++;
            taken[at] = true;
        }
    return !memchr(taken, false, count);
}

static bool same_entries(const Pair *pair) {
    EACH_TERM_ENTRY (entry, pair->new) {
        const char *was = term_scalar_text(term_get(pair->old, entry->key)),
                   *now = term_scalar_text(entry->value);
        if (!was || !now || !forecast_text_fits(now, was))
            return false;
    }
    return pair->new->entries.entries.count == pair->old->entries.entries.count;
}

static bool same_value(const Comparison *comparison, const Pair *pair) {
    const Term *old = pair->old, *new = pair->new;
    if (text_equal(term_text(new), FORECAST_UNKNOWN))
        return true;
    if (state_is_blank(old) || state_is_blank(new))
        return state_is_blank(old) && state_is_blank(new);
    if (old->kind == TERM_LIST && new->kind == TERM_LIST)
        return same_items(comparison, pair);
    if (old->kind == TERM_MAP && new->kind == TERM_MAP)
        return same_entries(pair);
    return same_scalar(comparison, old, new);
}

// Whether both hold the same JSON. `*new` becomes the document, in which an unknown part can be seen.
static bool same_document(const Comparison *comparison, const Pair *pair, const Term **new) {
    const State *state = comparison->forecast->state;
    if (!text_starts_with(term_text(pair->new), "{") || !term_text(pair->old))
        return false;
    const Term *was = state_parsed(comparison->arena, state, pair->old->text),
               *now = state_parsed(comparison->arena, state, pair->new->text);
    *new = now;
    return was && now && forecast_documents_agree(now, was, text_ends_with(pair->path, "policy"));
}

static void compare_values(Comparison *comparison, const Pair *pair) {
    const Term *new = pair->new;
    bool same = same_value(comparison, pair);
    bool respelt = !same && same_document(comparison, pair, &new);
    if ((same || respelt) && forecast_is_open(new, FORECAST_UNKNOWN))
        add_gap(comparison, pair, GAP_UNSURE);
    else if (respelt && !text_ends_with(pair->path, "policy") && !text_ends_with(pair->path, "pattern"))
        add_gap(comparison, pair, GAP_RESPELT);
    else if (!same && !respelt)
        add_gap(comparison, pair, GAP_CHANGED);
}

static void compare_member(Comparison *comparison, Pair pair);

static void compare_members(Comparison *comparison, const Pair *block) {
    EACH_MEMBER (member, block->facts) {
        const char *name = path_terraform_name(member);
        if (!member->writable || member->pulumi_only ||
            (!*block->path &&
             (text_equal(name, "id") || text_equal(name, comparison->forecast->cloud->all_tags))))
            continue;
        Pair pair = *block;
        pair.facts = member;
        pair.old = state_inside(block->old, name);
        pair.new = state_inside(block->new, name);
        pair.unrecorded |= block->old && !term_get(block->old, name);
        if (!pair.old && !pair.new && (!block->new || shape_has_members(member->shape)))
            continue;
        pair.path = path_join(comparison->arena, block->path, name);
        compare_member(comparison, pair);
    }
}

// A block that only one side has is a change even if nothing is in it.
static void compare_block(Comparison *comparison, Pair pair) {
    size_t before = comparison->changes;
    bool comes_or_goes = !pair.kept && (!pair.old || !pair.new);
    pair.whole = pair.whole || !comes_or_goes ? pair.whole : pair.path;
    pair.leaves |= !pair.new && !pair.kept;
    compare_members(comparison, &pair);
    if (comes_or_goes && comparison->changes == before)
        add_gap(comparison, &pair, GAP_CHANGED);
}

static bool blocks_agree(const Comparison *comparison, Pair pair) {
    Comparison trial = *comparison;
    trial.gaps = (Gaps){0};
    compare_block(&trial, pair);
    return trial.changes == comparison->changes;
}

static void compare_blocks(Comparison *comparison, Pair pair) {
    Terms olds = state_items_inside(pair.old, ""), news = state_items_inside(pair.new, ""), unmatched = {0};
    bool *taken = arena_alloc(comparison->arena, olds.count + 1);
    pair.whole = pair.whole ? pair.whole : pair.path;
    EACH (Term, block, news) {
        pair.new = block;
        size_t at = 0;
        for (; pair.facts->unordered && at < olds.count; at++) {
            pair.old = olds.items[at];
            if (!taken[at] && blocks_agree(comparison, pair))
                break;
        }
        if (pair.facts->unordered && at < olds.count) {
            taken[at] = true;
            compare_block(comparison, pair);
        } else {
            list_add(comparison->arena, &unmatched, block);
        }
    }
    for (size_t old = 0, new = 0; old < olds.count || new < unmatched.count; old++) {
        if (old < olds.count && taken[old])
            continue;
        pair.old = old < olds.count ? olds.items[old] : NULL;
        pair.new = new < unmatched.count ? unmatched.items[new ++] : NULL;
        compare_block(comparison, pair);
    }
}

static Term *default_of(Arena *arena, const PathFacts *facts, const char *text) {
    return facts->shape == SHAPE_BOOL     ? term_bool(arena, text_equal(text, "true"))
           : facts->shape == SHAPE_NUMBER ? term_number(arena, text)
                                          : term_string(arena, text);
}

static void compare_member(Comparison *comparison, Pair pair) {
    if (strings_contain(&comparison->ignored, pair.path))
        return;
    bool has_members = shape_has_members(pair.facts->shape);
    if (has_members && pair.new &&pair.new->kind == TERM_LIST &&pair.new->items.count == 0 &&
        pair.facts->shape != SHAPE_OBJECTS)
        pair.new = NULL;
    // A plan makes no change for these alone.
    if (text_starts_with(pair.path, "timeouts")) {
        pair.kept |= !pair.new;
        if (!pair.old)
            return;
    }
    if (!pair.new && !pair.kept && !pair.leaves) {
        PlanFacts plan = plan_facts_of(comparison->arena, comparison->resource->type, pair.path);
        pair.kept = plan.kept;
        pair.new = plan.fallback ? default_of(comparison->arena, pair.facts, plan.fallback) : NULL;
        pair.unrecorded |= plan.fallback && !pair.old && !pair.whole;
    }
    if (!pair.kept &&
        comparison->forecast->cloud->overlooks(comparison->resource, pair.path, pair.old, pair.new))
        return;
    if (has_members && !term_text(pair.new)) {
        if (shape_repeats(pair.facts->shape))
            compare_blocks(comparison, pair);
        else if (pair.old || pair.new)
            compare_block(comparison, pair);
    } else if (!pair.kept) {
        compare_values(comparison, &pair);
    } else if (!state_is_blank(pair.old)) {
        add_gap(comparison, &pair, GAP_KEPT);
    }
}

// The provider's default tags lie under the resource's own.
static void compare_all_tags(Comparison *comparison, const Node *node, const Term *arguments) {
    const Forecast *forecast = comparison->forecast;
    const CloudState *cloud = forecast->cloud;
    Pair pair = {provider_member(node->facts, cloud->all_tags), cloud->all_tags};
    pair.old = pair.facts ? state_value(comparison->resource, cloud->all_tags) : NULL;
    const char *own_tags = state_own_tags(comparison->arena, node->type);
    if (!pair.old || !own_tags || strings_contain(&comparison->ignored, own_tags))
        return;
    const Term *defaults = NULL;
    EACH (const Node, provider, forecast->graph->nodes) {
        if (provider->kind == NODE_PROVIDER && text_equal(provider->type, cloud->provider)) {
            defaults = state_inside(forecast_arguments(forecast, provider), cloud->default_tags);
            break;
        }
    }
    EACH (const Gap, gap, comparison->gaps)
        if (text_equal(gap->path, own_tags))
            return;
    // In a child module, the root's provider gives them.
    pair.new = forecast->graph->child_module ? pair.old
                                             : term_merge((Term *)defaults, term_get(arguments, own_tags));
    if (!cloud->overlooks(comparison->resource, pair.path, pair.old, pair.new))
        compare_values(comparison, &pair);
}

// A release has its values as texts, which kc writes as Terraform's `yamlencode` spells them.
static void compare_release_values(Comparison *comparison, const Term *arguments) {
    Stored *release = comparison->resource;
    Pair pair = {provider_member(provider_type(comparison->arena, NODE_RESOURCE, release->type), "values"),
                 "values", .old = state_value(release, "values"), .new = state_inside(arguments, "values")};
    if (pair.new &&pair.new->kind == TERM_LIST) {
        compare_values(comparison, &pair);
        return;
    }
    const Term *was = state_release_values(comparison->arena, release);
    const Term *now = pair.new ? pair.new : term_map(comparison->arena);
    Terms files = state_items(release, "values");
    bool is_encoded = !state_has(release, "set") && !state_has(release, "set_list") &&
                      !state_has(release, "set_sensitive") && files.count <= 1U + term_is_secret(now);
    EACH (const Term, file, files)
        is_encoded &= text_starts_with(term_text(file), "\"");
    if (!was || !forecast_documents_agree(now, was, false))
        add_gap(comparison, &pair, GAP_CHANGED);
    else if (!is_encoded || forecast_is_open(now, FORECAST_UNKNOWN))
        add_gap(comparison, &pair, is_encoded ? GAP_UNSURE : GAP_RESPELT);
}

Gaps forecast_gaps(const Forecast *forecast, const Node *node, Stored *resource) {
    Arena *arena = forecast->arena;
    Comparison comparison = {forecast, arena, resource};
    const Term *arguments = forecast_arguments(forecast, node);
    list_add_all(arena, &comparison.ignored, deployment_lifecycle(node, TARGET_TERRAFORM).ignored);
    if (node->kind == NODE_CHART) {
        compare_release_values(&comparison, arguments);
        Strings apart = text_split(arena, "values set_wo_revision", " ");
        list_add_all(arena, &comparison.ignored, apart);
        Strings merged = text_split(arena, "set set_list set_sensitive", " ");
        EACH (const char, part, merged)
            if (!state_inside(arguments, part) && state_release_values(arena, resource))
                list_add(arena, &comparison.ignored, part);
    }
    compare_members(&comparison,
                    &(Pair){node->facts, "", .old = state_attributes(resource), .new = arguments});
    if (forecast->cloud->all_tags)
        compare_all_tags(&comparison, node, arguments);
    return comparison.gaps;
}

static void compare_objects(Comparison *comparison, Pair pair) {
    if (!pair.old || !pair.new || pair.old->kind != TERM_MAP || pair.new->kind != TERM_MAP) {
        if (!pair.old || !pair.new || !forecast_documents_agree(pair.new, pair.old, false))
            add_gap(comparison, &pair, GAP_CHANGED);
        else if (forecast_is_open(pair.new, FORECAST_UNKNOWN))
            add_gap(comparison, &pair, GAP_UNSURE);
        return;
    }
    for (int is_new = 0; is_new <= 1; is_new++)
        EACH_TERM_ENTRY (entry, (is_new ? pair.new : pair.old))
            if (!is_new || !term_get(pair.old, entry->key))
                compare_objects(comparison,
                                (Pair){.path = path_join(comparison->arena, pair.path, entry->key),
                                       .old = term_get(pair.old, entry->key),
                                       .new = term_get(pair.new, entry->key)});
}

Gaps forecast_object_gaps(const Forecast *forecast, const Node *node, const Term *object) {
    Comparison comparison = {forecast, forecast->arena};
    Term *arguments = forecast_arguments(forecast, node);
    if (node->retained)
        term_put(term_map_at(arguments, "metadata.annotations"), "helm.sh/resource-policy",
                 term_string(forecast->arena, "keep"));
    compare_objects(&comparison, (Pair){.path = "", .old = object, .new = arguments});
    return comparison.gaps;
}
