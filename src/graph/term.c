#include "graph/term.h"

#include <inttypes.h>
#include <string.h>

static Term *new_term(Arena *arena, TermKind kind) {
    Term *term = NEW(arena, Term);
    term->kind = kind;
    term->arena = arena;
    return term;
}

Term *term_null(Arena *arena) {
    return new_term(arena, TERM_NULL);
}

Term *term_bool(Arena *arena, bool boolean) {
    Term *term = new_term(arena, TERM_BOOL);
    term->boolean = boolean;
    return term;
}

static Term *new_text(Arena *arena, TermKind kind, const char *text) {
    Term *term = new_term(arena, kind);
    term->text = text;
    return term;
}

Term *term_number(Arena *arena, const char *decimal) {
    return new_text(arena, TERM_NUMBER, decimal);
}

Term *term_int(Arena *arena, int64_t number) {
    return term_number(arena, text_format(arena, "%" PRId64, number));
}

Term *term_string(Arena *arena, const char *text) {
    return text ? new_text(arena, TERM_STRING, text) : NULL;
}

Term *term_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Term *term = term_string(arena, text_vformat(arena, format, arguments));
    va_end(arguments);
    return term;
}

Term *term_list(Arena *arena) {
    return new_term(arena, TERM_LIST);
}

Term *term_list_from(Arena *arena, Term *const *items, size_t count) {
    Term *list = term_list(arena);
    for (size_t i = 0; i < count; i++)
        term_append(list, items[i]);
    return list;
}

Term *term_strings(Arena *arena, const Strings *strings) {
    Term *list = term_list(arena);
    EACH (const char, text, *strings)
        term_append(list, term_string(arena, text));
    return list;
}

Term *term_words(Arena *arena, const char *words) {
    Strings split = text_split(arena, words, " ");
    return term_strings(arena, &split);
}

Term *term_map(Arena *arena) {
    return new_term(arena, TERM_MAP);
}

Term *term_call(Function function, Term *first) {
    Term *call = new_term(first->arena, TERM_CALL);
    call->function = function;
    term_append(call, first);
    return call;
}

Term *term_call_from(Function function, Term *const *arguments, size_t count) {
    Term *call = term_call(function, arguments[0]);
    for (size_t i = 1; i < count; i++)
        term_append(call, arguments[i]);
    return call;
}

Term *term_replace(Term *text, const char *part, const char *by) {
    return term_call_of(CALL_REPLACE, text, term_string(text->arena, part), term_string(text->arena, by));
}

static void end_literal(Term *joined, Buffer *literal) {
    if (literal->length > 0)
        term_append(joined, term_string(literal->arena, buffer_text(literal)));
    *literal = (Buffer){.arena = literal->arena};
}

static void add_part(Term *joined, Buffer *literal, Term *part) {
    joined->secret |= part->secret;
    if (part->kind == TERM_CALL && part->function == CALL_CONCAT) {
        EACH (Term, inner, part->items)
            add_part(joined, literal, inner);
    } else if (term_scalar_text(part)) {
        buffer_add(literal, term_scalar_text(part));
    } else {
        end_literal(joined, literal);
        term_append(joined, part);
    }
}

Term *term_join(Arena *arena, const Term *parts) {
    Term *joined = new_term(arena, TERM_CALL);
    joined->function = CALL_CONCAT;
    Buffer literal = {.arena = arena};
    EACH (Term, part, parts->items)
        add_part(joined, &literal, part);
    if (joined->items.count == 0) {
        Term *text = term_string(arena, buffer_text(&literal));
        text->secret = joined->secret;
        return text;
    }
    end_literal(joined, &literal);
    return joined;
}

Term *term_concat(Arena *arena, const char *pattern, ...) {
    Term *parts = term_list(arena);
    Strings pieces = text_split(arena, pattern, "{}");
    va_list arguments;
    va_start(arguments, pattern);
    EACH (const char, piece, pieces) {
        if (piece_index > 0)
            term_append(parts, va_arg(arguments, Term *));
        term_append(parts, term_string(arena, piece));
    }
    va_end(arguments);
    return term_join(arena, parts);
}

void term_append(Term *list, Term *item) {
    if (item)
        list_add(list->arena, &list->items, item);
}

static void put_entry(Term *map, Entry entry) {
    map_put(map->arena, &map->entries, entry.key, COPY(map->arena, Entry, entry));
}

void term_put(Term *map, const char *key, Term *value) {
    if (value)
        put_entry(map, (Entry){.key = key, .value = value});
}

void term_put_computed(Term *map, Term *key, Term *value) {
    if (key->kind == TERM_STRING) {
        term_put(map, key->text, value);
    } else if (value) {
        const char *stand_in = text_format(map->arena, "(computed key %zu)", map->entries.entries.count);
        put_entry(map, (Entry){.key = stand_in, .computed_key = key, .value = value});
    }
}

Term *term_get(const Term *map, const char *key) {
    const Entry *entry = map && map->kind == TERM_MAP ? map_get(&map->entries, key) : NULL;
    return entry ? entry->value : NULL;
}

Term *term_at(const Term *map, const char *path) {
    const char *dot = strchr(path, '.');
    if (!dot || !map)
        return term_get(map, path);
    return term_at(term_get(map, text_copy(map->arena, path, (size_t)(dot - path))), dot + 1);
}

void term_set(Term *map, const char *path, Term *value) {
    if (!value)
        return;
    const char *dot = strrchr(path, '.');
    if (dot)
        map = term_map_at(map, text_copy(map->arena, path, (size_t)(dot - path)));
    term_put(map, dot ? dot + 1 : path, value);
}

static Term *made_at(Term *map, const char *path, TermKind kind) {
    Term *term = term_at(map, path);
    if (!term || term->kind != kind) {
        term = new_term(map->arena, kind);
        term_set(map, path, term);
    }
    return term;
}

Term *term_map_at(Term *map, const char *path) {
    return made_at(map, path, TERM_MAP);
}

Term *term_list_at(Term *map, const char *path) {
    return made_at(map, path, TERM_LIST);
}

Term *term_merge(Term *base, Term *over) {
    if (!over || !base || base->kind != TERM_MAP || over->kind != TERM_MAP)
        return over ? over : base;
    Term *merged = term_map(base->arena);
    EACH_ENTRY (slot, base->entries) {
        Entry entry = *(const Entry *)slot->value;
        Term *other = term_get(over, entry.key);
        entry.value = term_merge(entry.value, other);
        if (!other || other->kind != TERM_NULL)
            put_entry(merged, entry);
    }
    EACH_TERM_ENTRY (entry, over)
        if (!term_get(base, entry->key))
            put_entry(merged, *entry);
    return merged;
}

const char *term_text(const Term *term) {
    return term && term->kind == TERM_STRING ? term->text : NULL;
}

const char *term_scalar_text(const Term *term) {
    if (term && term->kind == TERM_BOOL)
        return term->boolean ? "true" : "false";
    return term && (term->kind == TERM_STRING || term->kind == TERM_NUMBER) ? term->text : NULL;
}

const char *term_first_difference(const Term *left, const Term *right) {
    EACH_ENTRY (entry, left->entries)
        if (!term_equal(term_get(left, entry->key), term_get(right, entry->key)))
            return entry->key;
    EACH_ENTRY (entry, right->entries)
        if (!term_get(left, entry->key))
            return entry->key;
    return NULL;
}

bool term_equal(const Term *left, const Term *right) {
    if (!left || !right || left->kind != right->kind)
        return left == right;
    switch (left->kind) {
    case TERM_MAP:
        return !term_first_difference(left, right);
    case TERM_REFERENCE:
        return left->node == right->node && text_same(left->path, right->path);
    case TERM_LIST:
    case TERM_CALL: {
        bool same = left->function == right->function && left->items.count == right->items.count;
        EACH (const Term, item, left->items)
            same = same && term_equal(item, right->items.items[item_index]);
        return same;
    }
    default:
        return text_same(term_scalar_text(left), term_scalar_text(right));
    }
}

bool term_is_secret(const Term *term) {
    if (term->secret)
        return true;
    if (term->kind == TERM_LIST || term->kind == TERM_CALL) {
        EACH (const Term, item, term->items)
            if (term_is_secret(item))
                return true;
    } else if (term->kind == TERM_MAP) {
        EACH_TERM_ENTRY (entry, term)
            if (term_is_secret(entry->value))
                return true;
    }
    return false;
}

bool term_is_literal(const Term *term) {
    if (term->kind == TERM_LIST) {
        EACH (const Term, item, term->items)
            if (!term_is_literal(item))
                return false;
    } else if (term->kind == TERM_MAP) {
        EACH_TERM_ENTRY (entry, term) {
            if (entry->computed_key || !term_is_literal(entry->value))
                return false;
        }
    }
    return term->kind != TERM_REFERENCE && term->kind != TERM_CALL;
}

void term_each_reference(Term *term, void (*visit)(Term *reference, void *context), void *context) {
    if (term->kind == TERM_REFERENCE) {
        visit(term, context);
    } else if (term->kind == TERM_LIST || term->kind == TERM_CALL) {
        EACH (Term, item, term->items)
            term_each_reference(item, visit, context);
    } else if (term->kind == TERM_MAP) {
        EACH_TERM_ENTRY (entry, term) {
            if (entry->computed_key)
                term_each_reference(entry->computed_key, visit, context);
            term_each_reference(entry->value, visit, context);
        }
    }
}
