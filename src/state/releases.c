// The values of a Helm release, which a state has in several parts.
#include "state/state.h"

#include <stdlib.h>

// As Helm merges two values files. Unlike in a patch, a null stays, since it erases a default of the chart.
static void merge_into(Term *base, const Term *over) {
    EACH_TERM_ENTRY (entry, over) {
        Term *below = term_get(base, entry->key);
        if (below && below->kind == TERM_MAP && entry->value->kind == TERM_MAP)
            merge_into(below, entry->value);
        else
            term_put(base, entry->key, entry->value);
    }
}

// What `helm --set` makes of a value. NULL where it has a syntax of its own, as for several settings in one.
static Term *typed_value(Arena *arena, const Term *given, const char *type, bool secret) {
    if (given && given->kind == TERM_LIST) {
        Term *list = term_list(arena);
        EACH (const Term, item, given->items)
            term_append(list, typed_value(arena, item, type, secret));
        return list->items.count == given->items.count ? list : NULL;
    }
    const char *text = given && term_scalar_text(given) ? term_scalar_text(given) : "";
    if (*text == '{' && text_ends_with(text, "}") && !text_equal(type, "literal") &&
        !strpbrk(text + 1, "{\\") && strlen(text) > 2) {
        Strings items = text_split(arena, text_copy(arena, text + 1, strlen(text) - 2), ",");
        return typed_value(arena, term_strings(arena, &items), type, secret || given->secret);
    }
    bool is_typed = !type || text_equal(type, "auto");
    if (!text_equal(type, "literal")) {
        if (*text == '{' || strpbrk(text_replace(arena, text, "\\,", ""), ",\\"))
            return NULL;
        text = text_replace(arena, text, "\\,", ",");
    }
    int64_t number = 0;
    Term *value = is_typed && text_among(text, "true false") ? term_bool(arena, *text == 't')
                  : is_typed && text_equal(text, "null")     ? term_null(arena)
                  : is_typed && (*text != '0' || !text[1]) && text_to_integer(text, &number)
                      ? term_int(arena, number)
                      : term_string(arena, text);
    value->secret = secret || (given && given->secret);
    return value;
}

// `whole`, which may be NULL, with `value` at `path`. NULL for a path that leaves a hole in a list.
static Term *with_value_at(Arena *arena, Term *whole, const char *path, Term *value) {
    if (!*path)
        return value;
    if (*path != '[') {
        path += *path == '.';
        size_t length = strcspn(path, ".[");
        const char *key = text_replace(arena, text_copy(arena, path, length), "\n", ".");
        whole = whole && whole->kind == TERM_MAP ? whole : term_map(arena);
        Term *part = length > 0 ? with_value_at(arena, term_get(whole, key), path + length, value) : NULL;
        term_put(whole, key, part);
        return part ? whole : NULL;
    }
    char *end = NULL;
    size_t index = strtoul(path + 1, &end, 10);
    whole = whole && whole->kind == TERM_LIST ? whole : term_list(arena);
    if (*end != ']' || index > whole->items.count)
        return NULL;
    if (index == whole->items.count)
        term_append(whole, term_null(arena));
    Term *item = with_value_at(arena, whole->items.items[index], end + 1, value);
    whole->items.items[index] = item ? item : term_null(arena);
    return item ? whole : NULL;
}

// A name has dots between its steps, and "\." within one.
static bool apply_setting(Term *values, const Term *entry, bool secret) {
    enum { LONGEST_NAME = 256 }; // which bounds how deep it leads
    Arena *arena = values->arena;
    const char *name = term_text(state_inside(entry, "name"));
    Term *value = typed_value(arena, state_inside(entry, "value"), state_text_inside(entry, "type"), secret);
    return name && value && !strchr(name, '\n') && strlen(name) <= LONGEST_NAME &&
           with_value_at(arena, values, text_replace(arena, name, "\\.", "\n"), value) == values;
}

static Term *merged_files(Arena *arena, Stored *release) {
    Term *values = term_map(arena);
    Terms files = state_items(release, "values");
    EACH (const Term, file, files) {
        const Term *parsed = state_parsed(arena, release->state, term_text(file));
        if (!parsed || parsed->kind != TERM_MAP)
            return NULL;
        merge_into(values, parsed);
        values->secret |= file->secret;
    }
    return values;
}

Term *state_release_values(Arena *arena, Stored *release) {
    static const char *const parts[] = {"set", "set_list", "set_sensitive"}; // in the provider's order
    Term *values = state_has(release, "set_wo_revision") ? NULL : merged_files(arena, release);
    for (size_t i = 0; i < COUNT_OF(parts) && values; i++) {
        Terms settings = state_items(release, parts[i]);
        EACH (const Term, setting, settings)
            if (!apply_setting(values, setting, text_ends_with(parts[i], "sensitive")))
                return NULL;
    }
    return values;
}

Term *state_release_objects(Stored *release) {
    if (!text_equal(release->type, "helm_release") ||
        !text_ends_with(state_text(release, "chart"), "charts/objects"))
        return NULL;
    Arena *arena = release->state->arena;
    Term *objects = term_map(arena);
    Terms files = state_items(release, "values");
    EACH (const Term, file, files) {
        const Term *texts = term_get(state_parsed(arena, release->state, term_text(file)), "objects");
        if (!texts || texts->kind != TERM_MAP)
            continue;
        EACH_TERM_ENTRY (entry, texts) {
            Term *object = state_parsed(arena, release->state, term_text(entry->value));
            if (!object || object->kind != TERM_MAP)
                return NULL;
            object->secret = file->secret;
            term_put(objects, entry->key, object);
        }
    }
    return objects;
}
