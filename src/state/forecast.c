// The values that a node's references and calls come to.
#include "state/forecast.h"

#include "graph/finish.h"

Stored *forecast_resource(const Forecast *forecast, const Node *node) {
    return map_get(&forecast->resources, node_address(node));
}

Term *forecast_arguments(const Forecast *forecast, const Node *node) {
    return forecast_value(forecast, deployment_arguments(node, TARGET_TERRAFORM));
}

static Term *unknown(const Forecast *forecast) {
    return term_string(forecast->arena, FORECAST_UNKNOWN);
}

// What the node itself gives that attribute, or NULL.
static Term *written_value(const Forecast *forecast, const Node *node, const char *path) {
    const Term *written = state_inside(deployment_arguments(node, TARGET_TERRAFORM), path);
    return written ? forecast_value(forecast, written) : NULL;
}

static Term *input_value(const Forecast *forecast, const Node *input) {
    Term *known = forecast->inputs ? map_get(forecast->inputs, input->name) : NULL;
    if (known)
        return known;
    // A default is no answer, since the apply may give another value.
    Term *value = unknown(forecast);
    value->secret = input->secret;
    return value;
}

static bool answers(const Forecast *forecast, Stored *candidate, const Term *arguments) {
    EACH_TERM_ENTRY (entry, arguments) {
        const char *asked = term_scalar_text(entry->value);
        const char *held = state_text(candidate, entry->key);
        if (!asked || !held ||
            !text_equal(forecast->cloud->canonical_id(forecast->arena, asked),
                        forecast->cloud->canonical_id(forecast->arena, held)))
            return false;
    }
    return true;
}

// Only what a cloud never changes is taken from the state: a version or a size is looked up anew by each
// plan.
static Term *lookup_value(const Forecast *forecast, const Node *lookup, const char *path) {
    Term *own = written_value(forecast, lookup, path);
    if (own)
        return own;
    const Term *arguments = forecast_arguments(forecast, lookup);
    bool is_lasting = text_ends_with(path, "id") || text_ends_with(path, "arn") ||
                      text_among(path, "name location email member number self_link cidr_block dns_name");
    for (int is_data = 0; is_data <= 1 && is_lasting && !term_get(arguments, "filter"); is_data++) {
        StoredList alike = state_of_type(
            forecast->state, text_format(forecast->arena, "%s%s", is_data ? "data." : "", lookup->type));
        EACH (Stored, candidate, alike)
            if (state_value(candidate, path) && answers(forecast, candidate, arguments))
                return (Term *)state_value(candidate, path);
    }
    Term *told = forecast->cluster ? forecast->cloud->look_up(forecast, lookup->type, arguments, path) : NULL;
    return told ? told : unknown(forecast);
}

static bool changes(const Fate *fate, const char *path) {
    EACH (const Gap, gap, fate->changes)
        if (forecast_touches(gap, path))
            return true;
    return false;
}

static Term *resource_value(const Forecast *forecast, const Node *node, const char *path) {
    Stored *resource = forecast_resource(forecast, node);
    const Fate *fate = map_get(&forecast->fates, node_address(node));
    if (!resource ||
        (fate && (fate->replaced || changes(fate, text_replace(forecast->arena, path, "[0]", ""))))) {
        Term *written = written_value(forecast, node, path);
        bool is_unseen = !resource && (node->adoption || node->kind == NODE_OBJECT);
        return written ? written : term_string(forecast->arena, is_unseen ? FORECAST_UNKNOWN : FORECAST_NEW);
    }
    if (fate && fate->changes.count > 0 && forecast->follows &&
        forecast->follows(forecast->context, node, path))
        return term_string(forecast->arena, FORECAST_NEW);
    const Term *value = state_value(resource, path);
    return value ? (Term *)value : unknown(forecast);
}

static Term *reference_value(const Forecast *forecast, const Term *reference) {
    const Node *node = reference->node;
    if (node->kind == NODE_LOCAL)
        return written_value(forecast, node, "value");
    if (node->kind == NODE_INPUT)
        return input_value(forecast, node);
    return node->kind == NODE_LOOKUP ? lookup_value(forecast, node, reference->path)
                                     : resource_value(forecast, node, reference->path);
}

static const char *text_of(const Term *term) {
    return term_scalar_text(term) ? term_scalar_text(term) : FORECAST_UNKNOWN;
}

// The /64 of that number in a /56.
static const char *ipv6_subnet(Arena *arena, const char *range, const char *number) {
    const char *end = strstr(range, "00::/56");
    int64_t index = 0;
    return end && text_to_integer(number, &index)
               ? text_format(arena, "%.*s%02x::/64", (int)(end - range), range, (unsigned)index)
               : NULL;
}

// NULL where kc cannot tell.
static const char *text_call(Arena *arena, Function function, const Terms *parts) {
    const char *first = text_of(parts->items[0]);
    if (function == CALL_JSON)
        return forecast_json(arena, parts->items[0]);
    if (function == CALL_CONCAT) {
        Buffer joined = {.arena = arena};
        EACH (const Term, part, *parts)
            buffer_add(&joined, text_of(part));
        return buffer_text(&joined);
    }
    if (strpbrk(first, FORECAST_NEW FORECAST_UNKNOWN))
        return strstr(first, FORECAST_NEW) ? FORECAST_NEW : NULL;
    switch (function) {
    case CALL_BASE64:
        return text_base64(arena, first);
    case CALL_BASE64_DECODE:
        return text_from_base64(arena, first);
    case CALL_REPLACE:
        return text_replace(arena, first, text_of(parts->items[1]), text_of(parts->items[2]));
    case CALL_LAST_STEP:
        return text_last_step(first);
    case CALL_IPV6_SUBNET:
        return ipv6_subnet(arena, first, text_of(parts->items[1]));
    default:
        return NULL;
    }
}

static Term *collection_call(const Forecast *forecast, Function function, const Terms *parts) {
    Term *whole = function == CALL_MERGE ? term_map(forecast->arena) : term_list(forecast->arena);
    EACH (Term, part, *parts) {
        if (part->kind != whole->kind)
            return part->kind == TERM_STRING ? part : unknown(forecast);
        if (function == CALL_MERGE)
            EACH_TERM_ENTRY (entry, part)
                term_put(whole, entry->key, entry->value);
        else
            EACH (Term, item, part->items) {
                Term *block = function == CALL_BLOCK_EACH ? term_map(forecast->arena) : NULL;
                if (block)
                    term_put(block, text_of(parts->items[1]), item);
                term_append(whole, block ? block : item);
            }
        if (function == CALL_BLOCK_EACH)
            break;
    }
    return whole;
}

static Term *items_value(const Forecast *forecast, const Term *term) {
    Term *list = term_list(forecast->arena);
    EACH (const Term, item, term->items)
        term_append(list, forecast_value(forecast, item));
    return list;
}

static Term *call_value(const Forecast *forecast, const Term *call) {
    Term *parts = items_value(forecast, call);
    if (parts->items.count != call->items.count || parts->items.count == 0)
        return unknown(forecast);
    if (call->function == CALL_CONCAT_LISTS || call->function == CALL_MERGE ||
        call->function == CALL_BLOCK_EACH)
        return collection_call(forecast, call->function, &parts->items);
    if (call->function == CALL_FIRST_THERE)
        return parts->items.items[forecast_is_open(parts->items.items[0], FORECAST_UNKNOWN)];
    const char *text = text_call(forecast->arena, call->function, &parts->items);
    Term *value = text ? term_string(forecast->arena, text) : unknown(forecast);
    value->secret = call->secret || term_is_secret(parts);
    return value;
}

Term *forecast_value(const Forecast *forecast, const Term *term) {
    if (term->kind == TERM_REFERENCE)
        return reference_value(forecast, term);
    if (term->kind == TERM_CALL)
        return call_value(forecast, term);
    if (term->kind == TERM_LIST)
        return items_value(forecast, term);
    if (term->kind != TERM_MAP)
        return (Term *)term;
    Term *map = term_map(forecast->arena);
    EACH_TERM_ENTRY (entry, term)
        term_put(map,
                 entry->computed_key ? text_of(forecast_value(forecast, entry->computed_key)) : entry->key,
                 forecast_value(forecast, entry->value));
    return map;
}
