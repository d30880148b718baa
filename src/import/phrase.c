// Values for the draft, made from keys.
#include "import/draft.h"

#include "base/quantity.h"
#include "syntax/literal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

Phrase *phrase_new(Arena *arena, PhraseKind kind, const char *text) {
    Phrase *phrase = NEW(arena, Phrase);
    *phrase = (Phrase){.arena = arena, .kind = kind, .text = text};
    return phrase;
}

Phrase *phrase_citing(Phrase *phrase, Key *key) {
    if (phrase && key)
        list_add(phrase->arena, &phrase->keys, key);
    return phrase;
}

void phrase_add(Phrase *list, Phrase *item) {
    if (item)
        list_add(list->arena, &list->parts, item);
}

void phrase_put(Phrase *map, const char *name, Phrase *value) {
    if (value)
        value->name = name;
    phrase_add(map, value);
}

Phrase *phrase_if_any(Phrase *collection) {
    return collection && collection->parts.count > 0 ? collection : NULL;
}

Phrase *phrase_for(Key *key, PhraseKind kind, const char *text) {
    return key && text ? phrase_citing(phrase_new(key->arena, kind, text), key) : NULL;
}

Phrase *as_text(Key *key) {
    return phrase_for(key, PHRASE_TEXT, key_text(key));
}

Phrase *as_bare(Key *key) {
    return phrase_for(key, PHRASE_BARE, key_text(key));
}

Phrase *as_list(Key *key, PhraseKind kind) {
    if (!key || key->text)
        return phrase_for(key, kind, key ? key->text : NULL);
    Phrase *list = phrase_new(key->arena, PHRASE_LIST, NULL);
    Keys items = key_items(key);
    EACH (Key, item, items)
        phrase_add(list, phrase_for(item, kind, key_text(item)));
    return list->parts.count == 1 ? list->parts.items[0] : phrase_if_any(list);
}

Phrase *as_text_map(Key *key) {
    if (!key)
        return NULL;
    Phrase *map = phrase_new(key->arena, PHRASE_MAP, NULL);
    Keys entries = key_entries(key);
    EACH (Key, entry, entries)
        phrase_put(map, entry->name,
                   entry->kind == VALUE_NULL ? phrase_for(entry, PHRASE_TEXT, "") : as_text(entry));
    return phrase_if_any(map);
}

// YAML reads 0644 as octal, and 2.50 as 2.5.
static const char *number_code(const Key *key) {
    const char *digits = key->text + (*key->text == '-');
    if (is_integer_literal(digits))
        return key->text;
    if (digits[strspn(digits, "01234567")] == '\0')
        return text_format(key->arena, "%lld", strtoll(key->text, NULL, 8));
    return text_format(key->arena, "%s%s", digits == key->text ? "" : "-",
                       plain_decimal(key->arena, text_format(key->arena, "0%s%s", digits,
                                                             text_ends_with(digits, ".") ? "0" : "")));
}

Phrase *as_data(Key *key) {
    if (!key || key->kind == VALUE_STRING)
        return as_text(key);
    if (key->kind != VALUE_LIST && key->kind != VALUE_MAP)
        return phrase_for(key, PHRASE_CODE,
                          key->kind == VALUE_NULL   ? "null"
                          : key->kind == VALUE_BOOL ? key->text
                                                    : number_code(key));
    Phrase *collection = phrase_new(key->arena, key->kind == VALUE_MAP ? PHRASE_MAP : PHRASE_LIST, NULL);
    EACH (Key, part, key->parts)
        phrase_put(collection, part->name, as_data(part));
    return phrase_citing(collection, key);
}
