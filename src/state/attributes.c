// A resource's JSON as terms, and the ways to read those.
#include "state/state.h"

#include "base/limits.h"
#include "base/unicode.h"
#include "eval/documents.h"
#include "graph/provider_table.h"
#include "provider/provider.h"

#include <jansson.h>
#include <stdlib.h>

// Arguments that hold whatever their writer likes. So does every map, and all that the provider table lacks.
static const char FREE_TEXT[] = "user_data configuration_values description policy template_content "
                                "parameters_content input value records http_proxy https_proxy endpoint";

// These hold YAML, which is searched for secrets once it is parsed.
static const char DOCUMENTS[] = "values yaml_body_parsed";

typedef struct {
    const char *key;
    const PathFacts *facts; // or NULL
    bool secret, free;
    int depth;
} Place;

static bool is_public_id(const Stored *resource, const char *text) {
    const Cloud *cloud = state_cloud_of(resource->type);
    const char *prefix = cloud ? cloud->state->public_prefixes : NULL;
    return prefix && text_starts_with(text, prefix) &&
           text_is_all_of(text + strlen(prefix), "0123456789abcdef");
}

static bool is_secret_text(const Stored *resource, const json_t *value, Place place) {
    const State *state = resource->state;
    const char *text = json_string_value(value);
    if (place.secret || map_get_by_address(&state->marked, value) || strlen(text) < json_string_length(value))
        return *text && !is_public_id(resource, text);
    if (text_equal(place.key, "user_data")) {
        const char *script = text_from_base64(state->arena, text);
        return !script || !text_equal(script, utf8_mended(state->arena, script)) ||
               state_hides_secret(state->arena, state, place.key, script);
    }
    if (place.depth <= 2 && text_among(place.key, DOCUMENTS) && !state_cloud_of(resource->type))
        return false;
    return (place.free || text_among(place.key, FREE_TEXT)) &&
           state_hides_secret(state->arena, state, place.free ? place.key : NULL, text);
}

static const char *real_text(Arena *arena, double number) {
    const char *text = text_format(arena, "%.15g", number);
    return strchr(text, 'e') ? text_format(arena, "%.0f", number) : text;
}

static Term *term_of(const Stored *resource, json_t *value, Place place);

static Term *map_of(const Stored *resource, json_t *object, Place place) {
    Arena *arena = resource->state->arena;
    Term *map = term_map(arena);
    const char *key = NULL, *name = json_string_value(json_object_get(object, "name"));
    json_t *value = NULL;
    bool has_members = place.facts && shape_has_members(place.facts->shape);
    json_object_foreach(object, key, value) {
        Place inner = {key, has_members ? provider_member(place.facts, key) : NULL, place.secret,
                       .depth = place.depth + 1};
        inner.secret |= inner.facts && path_takes_secret(inner.facts);
        inner.free = !inner.facts;
        if (name && text_equal(key, "value")) // as in a pod's `env`, and a release's `set`
            inner = (Place){name, inner.facts, inner.secret, true, inner.depth};
        term_put(map, text_duplicate(arena, key), term_of(resource, value, inner));
    }
    return map;
}

static Term *term_of(const Stored *resource, json_t *value, Place place) {
    Arena *arena = resource->state->arena;
    if (place.depth > MAX_NESTING || json_is_null(value))
        return term_null(arena);
    if (json_is_object(value))
        return map_of(resource, value, place);
    if (json_is_boolean(value))
        return term_bool(arena, json_is_true(value));
    if (json_is_string(value)) {
        Term *text = term_string(arena, text_duplicate(arena, json_string_value(value)));
        text->secret = is_secret_text(resource, value, place);
        return text;
    }
    if (json_is_number(value)) {
        Term *number = json_is_integer(value) ? term_int(arena, json_integer_value(value))
                                              : term_number(arena, real_text(arena, json_real_value(value)));
        number->secret = place.secret || map_get_by_address(&resource->state->marked, value);
        return number;
    }
    place.depth++;
    bool is_single = place.facts && (place.facts->shape == SHAPE_BLOCK || place.facts->shape == SHAPE_OBJECT);
    if (is_single && json_array_size(value) == 0)
        return term_null(arena);
    Term *list = term_list(arena);
    for (size_t i = 0; i < json_array_size(value); i++) {
        json_t *item = json_array_get(value, i);
        // A block with nothing in it is stored as null.
        bool is_bare = json_is_null(item) && place.facts && shape_has_members(place.facts->shape);
        term_append(list, is_bare ? term_map(arena) : term_of(resource, item, place));
    }
    return is_single ? list->items.items[0] : list;
}

static void rename_former(const Stored *resource, const CloudState *cloud) {
    Term *attributes = resource->attributes;
    for (const FormerAttribute *row = cloud->former_attributes; row->types; row++) {
        Term *value = text_among(resource->type, row->types) ? term_at(attributes, row->former) : NULL;
        if (!value || value->kind == TERM_NULL || !state_is_blank(state_inside(attributes, row->name)))
            continue;
        if (row->inverted)
            value = term_bool(value->arena, state_is_blank(value));
        Strings steps = text_split(value->arena, row->name, ".");
        Term *block = attributes;
        for (size_t i = 0; block && i + 1 < steps.count; i++) {
            const Term *inner = term_get(block, steps.items[i]);
            if ((!inner || inner->kind != TERM_MAP) && !state_is_blank(value))
                term_put(block, steps.items[i], term_map(value->arena));
            block = term_get(block, steps.items[i]);
        }
        if (block && block->kind == TERM_MAP)
            term_put(block, steps.items[steps.count - 1], value);
    }
}

const Term *state_attributes(Stored *resource) {
    if (!resource || resource->attributes)
        return resource ? resource->attributes : NULL;
    const PathFacts *facts = provider_type(resource->state->arena,
                                           resource->is_lookup ? NODE_LOOKUP : NODE_RESOURCE, resource->type);
    resource->attributes = map_of(resource, resource->json, (Place){.facts = facts});
    const Cloud *cloud = state_cloud_of(resource->type);
    if (cloud)
        rename_former(resource, cloud->state);
    return resource->attributes;
}

static const Term *item_of(const Term *term, size_t index) {
    if (!term || term->kind != TERM_LIST)
        return index == 0 ? term : NULL;
    return index < term->items.count ? term->items.items[index] : NULL;
}

const Term *state_inside(const Term *term, const char *path) {
    char step[128];
    while (term && *path) {
        size_t length = strcspn(path, ".[");
        (void)snprintf(step, sizeof step, "%.*s", (int)length, path);
        term = term_get(item_of(term, 0), step);
        if (path[length] == '[')
            term = item_of(term, strtoul(path + length + 1, NULL, 10));
        path += strcspn(path, ".");
        path += *path == '.';
    }
    return term && term->kind != TERM_NULL ? term : NULL;
}

const Term *state_value(Stored *resource, const char *path) {
    return state_inside(state_attributes(resource), path);
}

bool state_is_blank(const Term *term) {
    switch (term ? term->kind : TERM_NULL) {
    case TERM_NULL:
        return true;
    case TERM_BOOL:
        return !term->boolean;
    case TERM_NUMBER:
        return text_equal(term->text, "0");
    case TERM_STRING:
        return !*term->text;
    case TERM_MAP:
        return term->entries.entries.count == 0;
    case TERM_LIST:
        return term->items.count == 0;
    default:
        return false;
    }
}

const char *state_text_inside(const Term *term, const char *path) {
    const Term *value = item_of(state_inside(term, path), 0);
    return state_is_blank(value) || value->secret ? NULL : term_scalar_text(value);
}

const char *state_text(Stored *resource, const char *path) {
    return state_text_inside(state_attributes(resource), path);
}

Terms state_items_inside(const Term *term, const char *path) {
    const Term *value = state_inside(term, path);
    if (value && value->kind == TERM_MAP)
        value = term_list_of(value->arena, (Term *)value);
    return value && value->kind == TERM_LIST ? value->items : (Terms){0};
}

Terms state_items(Stored *resource, const char *path) {
    return state_items_inside(state_attributes(resource), path);
}

int64_t state_number(Stored *resource, const char *path) {
    const char *text = state_text(resource, path);
    int64_t number = 0;
    return text && text_to_integer(text, &number) && llabs(number / 2) < INT32_MAX ? number : 0;
}

bool state_has(Stored *resource, const char *path) {
    return !state_is_blank(state_value(resource, path));
}

bool state_lists(Stored *resource, const char *path, const char *item) {
    Terms items = state_items(resource, path);
    EACH (const Term, each, items)
        if (text_equal(term_text(each), item))
            return true;
    return false;
}

bool state_mentions(const Stored *resource, const char *attribute, const char *part) {
    const char *text = json_string_value(json_object_get(resource->json, attribute));
    return text && part && strstr(text, part);
}

static Term *term_of_value(Arena *arena, const State *state, const Value *value, const char *key,
                           bool secret);

static Term *term_of_fields(Arena *arena, const State *state, const Value *value, bool secret) {
    Term *map = term_map(arena);
    const Value *kind = value_member(value, "kind"), *name = value_member(value, "name");
    bool is_secret_object = kind && text_equal(value_spelling(kind), "Secret");
    EACH_ENTRY (entry, value->fields) {
        const char *key =
            name && value_is_text(name) && text_equal(entry->key, "value") ? name->text : entry->key;
        bool is_data = is_secret_object && text_among(key, "data stringData");
        term_put(map, entry->key,
                 term_of_value(arena, state, ((const Field *)entry->value)->value, key, secret || is_data));
    }
    return map;
}

static Term *term_of_value(Arena *arena, const State *state, const Value *value, const char *key,
                           bool secret) {
    if (value->kind == VALUE_MAP)
        return term_of_fields(arena, state, value, secret);
    if (value->kind == VALUE_BOOL)
        return term_bool(arena, value->boolean);
    if (value->kind == VALUE_LIST) {
        Term *list = term_list(arena);
        EACH (const Value, item, value->items)
            term_append(list, term_of_value(arena, state, item, NULL, secret));
        return list;
    }
    Term *scalar = value->kind == VALUE_INTEGER  ? term_int(arena, value->integer)
                   : value->kind == VALUE_BARE   ? term_number(arena, value->text)
                   : value->kind == VALUE_STRING ? term_string(arena, value->text)
                                                 : NULL;
    if (scalar)
        scalar->secret = secret || state_hides_secret(arena, state, key, scalar->text);
    return scalar ? scalar : term_null(arena);
}

Term *state_parsed(Arena *arena, const State *state, const char *text) {
    Diagnostics ignored = {.arena = arena};
    const Value *documents =
        text ? documents_parse(arena, &ignored, source_new(arena, "", text, strlen(text)), YAML_AS_KUBERNETES)
             : NULL;
    if (!documents || documents->kind != VALUE_LIST || documents->items.count > 1 || ignored.all.count > 0)
        return NULL;
    return documents->items.count == 0 ? term_map(arena)
                                       : term_of_value(arena, state, documents->items.items[0], NULL, false);
}
