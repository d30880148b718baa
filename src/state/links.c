// The ids by which the resources of a state name each other.
#include "state/state.h"

#include <jansson.h>

// The attributes by which a resource can be named, the best first.
static const char *const IDENTIFIERS[] = {
    "arn",          "id",        "self_link", "email", "member",
    "principal_id", "client_id", "url",       "name",  "node_group_name"};

static const char *canonical(const Stored *resource, const char *text) {
    const Cloud *cloud = state_cloud_of(resource->type);
    return cloud ? cloud->state->canonical_id(resource->state->arena, text) : text;
}

static const char *own_text(const Stored *resource, const char *attribute) {
    const char *text = json_string_value(json_object_get(resource->json, attribute));
    return text && *text ? text : NULL;
}

// A grant holds the ids of others, and an association has the id of what it joins.
static bool is_identified_by(const Stored *resource, const char *attribute) {
    if (text_among(attribute, "member principal_id client_id"))
        return text_ends_with(resource->type, "_identity") ||
               text_ends_with(resource->type, "_service_account");
    return !text_ends_with(resource->type, "_association") &&
           !text_ends_with(resource->type, "_policy_attachment");
}

static void index_identifiers(State *state) {
    Arena *arena = state->arena;
    map_get_or_new(arena, &state->by_identifier, "", StoredList);
    EACH (Stored, resource, state->resources) {
        for (size_t i = 0; i < COUNT_OF(IDENTIFIERS) && !resource->deposed && state_cloud_of(resource->type);
             i++) {
            const char *text = own_text(resource, IDENTIFIERS[i]);
            if (!text || !is_identified_by(resource, IDENTIFIERS[i]))
                continue;
            StoredList *named =
                map_get_or_new(arena, &state->by_identifier, canonical(resource, text), StoredList);
            if (named->count == 0 || named->items[named->count - 1] != resource)
                list_add(arena, named, resource);
        }
    }
}

// An ARN, a path, an email, a GUID, or a word and a long hexadecimal number.
static bool is_global(const char *text) {
    const char *last = strrchr(text, '-');
    return strpbrk(text, "/:@") || (last && strlen(last) > 8 && text_is_all_of(last + 1, "0123456789abcdef"));
}

// Names are unique only within these.
static bool shares_scope(const Stored *left, const Stored *right) {
    static const char *const scopes[] = {"resource_group_name", "project", "region"};
    for (size_t i = 0; i < COUNT_OF(scopes); i++)
        if (own_text(left, scopes[i]) && own_text(right, scopes[i]) &&
            !text_equal_ignoring_case(text_last_step(own_text(left, scopes[i])),
                                      text_last_step(own_text(right, scopes[i]))))
            return false;
    return true;
}

static bool is_called_after(Arena *arena, const char *attribute, const char *type) {
    const char *word = text_replace(arena, text_replace(arena, attribute, "_name", ""), "_id", "");
    return text_ends_with(type, text_format(arena, "_%s", word)) ||
           text_ends_with(type, text_format(arena, "_%s_pair", word)) ||
           (text_ends_with(word, "s") && text_ends_with(type, text_copy(arena, word, strlen(word) - 1)));
}

static const char *attribute_with(const Stored *resource, const char *text, const char *wanted) {
    if (text_ends_with(wanted, "name") && text_equal(own_text(resource, "name"), text))
        return "name";
    for (int exact = 1; exact >= 0; exact--)
        for (size_t i = 0; i < COUNT_OF(IDENTIFIERS); i++) {
            const char *own = own_text(resource, IDENTIFIERS[i]);
            if (own && (exact ? text_equal(own, text)
                              : text_equal(canonical(resource, own), canonical(resource, text))))
                return IDENTIFIERS[i];
        }
    return NULL;
}

Link state_link(Stored *from, const char *attribute, const char *text) {
    if (!from || !text)
        return (Link){0};
    State *state = from->state;
    if (state->by_identifier.entries.count == 0)
        index_identifiers(state);
    const StoredList *named = map_get(&state->by_identifier, canonical(from, text));
    Stored *best = NULL;
    for (size_t i = 0; named && i < named->count; i++) {
        Stored *target = named->items[i];
        bool by_word = is_called_after(state->arena, attribute, target->type) && shares_scope(from, target);
        // Two calls of one module may give their resources the same names.
        if (best && text_equal(best->type, target->type) && !text_equal(target->module, from->module))
            continue;
        // A policy or a setting may have the id of what it belongs to, whose type has the shorter name.
        if (target != from && (by_word || is_global(text)) &&
            (!best || (by_word && !is_called_after(state->arena, attribute, best->type)) ||
             text_starts_with(best->type, target->type) ||
             (strlen(target->type) < strlen(best->type) &&
              !is_called_after(state->arena, attribute, best->type))))
            best = target;
    }
    return (Link){best, best ? attribute_with(best, text, attribute) : NULL};
}

const char *state_attribute_at(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot ? dot + 1 : path;
}

Stored *state_linked(Stored *from, const char *path) {
    return state_link(from, state_attribute_at(path), state_text(from, path)).resource;
}

// All that name anything at that path are gathered at once, so that many targets cost no more than one.
StoredList state_naming(Stored *target, const char *type, const char *path) {
    if (!target)
        return (StoredList){0};
    State *state = target->state;
    Arena *arena = state->arena;
    const char *key = text_format(arena, "%s %s", type, path);
    bool known = map_get(&state->namings, key);
    Map *by_target = map_get_or_new(arena, &state->namings, key, Map);
    StoredList all = known ? (StoredList){0} : state_of_type(state, type);
    EACH (Stored, resource, all) {
        Stored *named = state_linked(resource, path);
        if (named)
            list_add(arena, map_get_or_new(arena, by_target, named->address, StoredList), resource);
    }
    const StoredList *found = map_get(by_target, target->address);
    return found ? (StoredList){found->items, found->count, found->count} : (StoredList){0};
}
