// The values of a Helm release, which a state has in several parts.
#include "state/state.h"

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

// What `helm --set` makes of a value. NULL where it has a syntax of its own, as for a list.
static Term *typed_value(Arena *arena, const Term *entry, bool secret) {
    const Term *given = state_inside(entry, "value");
    const char *text = given && term_scalar_text(given) ? term_scalar_text(given) : "";
    const char *type = state_text_inside(entry, "type");
    bool is_typed = !type || text_equal(type, "auto");
    int64_t number = 0;
    if (!text_equal(type, "literal") && (*text == '{' || strpbrk(text, ",\\")))
        return NULL;
    Term *value = is_typed && text_among(text, "true false") ? term_bool(arena, *text == 't')
                  : is_typed && text_equal(text, "null")     ? term_null(arena)
                  : is_typed && (*text != '0' || !text[1]) && text_to_integer(text, &number)
                      ? term_int(arena, number)
                      : term_string(arena, text);
    value->secret = secret || (given && given->secret);
    return value;
}

// A name has dots between its steps, and "\." within one.
static bool apply_setting(Term *values, const Term *entry, bool secret) {
    Arena *arena = values->arena;
    const char *name = term_text(state_inside(entry, "name"));
    Term *value = typed_value(arena, entry, secret);
    if (!name || !value || strpbrk(name, "[\n"))
        return false;
    Strings steps = text_split(arena, text_replace(arena, name, "\\.", "\n"), ".");
    for (size_t i = steps.count; i-- > 0;) {
        Term *outer = term_map(arena);
        term_put(outer, text_replace(arena, steps.items[i], "\n", "."), value);
        value = outer;
    }
    merge_into(values, value);
    return true;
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
    Term *values = state_has(release, "set_list") ? NULL : merged_files(arena, release);
    for (int secret = 0; secret <= 1 && values; secret++) {
        Terms settings = state_items(release, secret ? "set_sensitive" : "set");
        EACH (const Term, setting, settings)
            if (!apply_setting(values, setting, secret))
                return NULL;
    }
    return values;
}

Term *state_release_objects(Stored *release) {
    if (!text_equal(release->type, "helm_release") || !text_ends_with(state_text(release, "chart"), "charts/objects"))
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
