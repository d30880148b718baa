// Texts and documents of which a part is not known yet.
#include "state/forecast.h"

#include "base/json.h"

bool forecast_text_fits(const char *foreseen, const char *text) {
    const char *after_mark = NULL, *retry = NULL;
    while (*text) {
        if (*foreseen == *FORECAST_UNKNOWN) {
            after_mark = ++foreseen;
            retry = text;
        } else if (*foreseen == *text) {
            foreseen++;
            text++;
        } else if (after_mark) {
            foreseen = after_mark;
            text = ++retry;
        } else {
            return false;
        }
    }
    return !foreseen[strspn(foreseen, FORECAST_UNKNOWN)];
}

bool forecast_is_open(const Term *foreseen, const char *marks) {
    bool open = foreseen && foreseen->kind == TERM_STRING && strpbrk(foreseen->text, marks);
    if (foreseen && foreseen->kind == TERM_LIST)
        EACH (const Term, item, foreseen->items)
            open = open || forecast_is_open(item, marks);
    if (foreseen && foreseen->kind == TERM_MAP)
        EACH_TERM_ENTRY (entry, foreseen)
            open = open || strpbrk(entry->key, marks) || forecast_is_open(entry->value, marks);
    return open;
}

static bool maps_agree(const Term *foreseen, const Term *stored, bool is_policy) {
    size_t unmatched = stored->entries.entries.count;
    EACH_TERM_ENTRY (entry, foreseen) {
        const Term *other = term_get(stored, entry->key);
        EACH_TERM_ENTRY (candidate, stored)
            if (!other && forecast_text_fits(entry->key, candidate->key))
                other = candidate->value;
        if (!other || !forecast_documents_agree(entry->value, other, is_policy))
            return false;
        unmatched--;
    }
    // IAM stores a statement that has no id with an empty one.
    return unmatched ==
           (is_policy && !term_get(foreseen, "Sid") && text_equal(term_text(term_get(stored, "Sid")), ""));
}

static bool lists_agree(const Term *foreseen, const Term *stored, bool is_policy) {
    size_t count = stored->items.count;
    bool *taken = arena_alloc(foreseen->arena, count + 1);
    EACH (const Term, item, foreseen->items) {
        size_t at = is_policy ? 0 : item_index;
        while (is_policy && at < count &&
               (taken[at] || !forecast_documents_agree(item, stored->items.items[at], true)))
            at++;
        if (at >= count || (!is_policy && !forecast_documents_agree(item, stored->items.items[at], false)))
            return false;
        taken[at] = true;
    }
    return foreseen->items.count == count;
}

static const Term *lone_item(const Term *term) {
    return term->kind == TERM_LIST && term->items.count == 1 ? term->items.items[0] : term;
}

bool forecast_documents_agree(const Term *foreseen, const Term *stored, bool is_policy) {
    if (is_policy) {
        foreseen = lone_item(foreseen);
        stored = lone_item(stored);
    }
    if (text_equal(term_text(foreseen), FORECAST_UNKNOWN))
        return true;
    if (term_scalar_text(foreseen) && term_scalar_text(stored))
        return (is_policy || foreseen->kind == stored->kind) &&
               forecast_text_fits(term_scalar_text(foreseen), term_scalar_text(stored));
    if (foreseen->kind != stored->kind)
        return false;
    return foreseen->kind == TERM_MAP    ? maps_agree(foreseen, stored, is_policy)
           : foreseen->kind == TERM_LIST ? lists_agree(foreseen, stored, is_policy)
                                         : true;
}

static void add_json(Buffer *out, const Term *term) {
    if (term->kind == TERM_LIST) {
        buffer_add(out, "[");
        EACH (const Term, item, term->items) {
            buffer_add(out, item_index ? "," : "");
            add_json(out, item);
        }
        buffer_add(out, "]");
    } else if (term->kind == TERM_MAP) {
        Strings keys = map_sorted_keys(out->arena, &term->entries);
        buffer_add(out, "{");
        EACH (const char, key, keys) {
            buffer_add(out, key_index ? "," : "");
            json_add_string(out, key);
            buffer_add(out, ":");
            add_json(out, term_get(term, key));
        }
        buffer_add(out, "}");
    } else if (term->kind == TERM_STRING) {
        json_add_string(out, term->text);
    } else {
        buffer_add(out, term->kind == TERM_NULL ? "null" : term_scalar_text(term));
    }
}

const char *forecast_json(Arena *arena, const Term *term) {
    static const char *const escapes[][2] = {{"<", "\\u003c"}, {">", "\\u003e"}, {"&", "\\u0026"}};
    Buffer out = {.arena = arena};
    add_json(&out, term);
    const char *text = buffer_text(&out);
    for (size_t i = 0; i < COUNT_OF(escapes); i++)
        text = text_replace(arena, text, escapes[i][0], escapes[i][1]);
    return text;
}
