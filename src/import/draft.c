// The draft's values, made from keys, and its blocks and fields.
#include "import/draft.h"

#include "base/quantity.h"
#include "syntax/literal.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

Phrase *phrase_new(Arena *arena, PhraseKind kind, const char *text) {
    return COPY(arena, Phrase, {.arena = arena, .kind = kind, .text = text});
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

Phrase *phrase_text(Key *key) {
    return phrase_for(key, PHRASE_TEXT, key_text(key));
}

Phrase *phrase_bare(Key *key) {
    return phrase_for(key, PHRASE_BARE, key_text(key));
}

Phrase *phrase_list(Key *key, PhraseKind kind) {
    if (!key || key->text)
        return phrase_for(key, kind, key ? key->text : NULL);
    Phrase *list = phrase_new(key->arena, PHRASE_LIST, NULL);
    Keys items = key_items(key);
    EACH (Key, item, items)
        phrase_add(list, phrase_for(item, kind, key_text(item)));
    return list->parts.count == 1 ? list->parts.items[0] : phrase_if_any(list);
}

Phrase *phrase_text_map(Key *key) {
    if (!key)
        return NULL;
    Phrase *map = phrase_new(key->arena, PHRASE_MAP, NULL);
    Keys entries = key_entries(key);
    EACH (Key, entry, entries)
        phrase_put(map, entry->name,
                   entry->kind == VALUE_NULL ? phrase_for(entry, PHRASE_TEXT, "") : phrase_text(entry));
    return phrase_if_any(map);
}

// YAML reads 0644 as octal, and 2.50 as 2.5.
static const char *number_code(const Key *key) {
    const char *digits = key->text + (*key->text == '-');
    if (literal_is_integer(digits))
        return key->text;
    if (digits[strspn(digits, "01234567")] == '\0')
        return text_format(key->arena, "%lld", strtoll(key->text, NULL, 8));
    return text_format(
        key->arena, "%s%s", digits == key->text ? "" : "-",
        quantity_plain_decimal(
            key->arena, text_format(key->arena, "0%s%s", digits, text_ends_with(digits, ".") ? "0" : "")));
}

Phrase *phrase_data(Key *key) {
    if (!key || key->kind == VALUE_STRING)
        return phrase_text(key);
    if (key->kind != VALUE_LIST && key->kind != VALUE_MAP)
        return phrase_for(key, PHRASE_CODE,
                          key->kind == VALUE_NULL   ? "null"
                          : key->kind == VALUE_BOOL ? key->text
                                                    : number_code(key));
    Phrase *collection = phrase_new(key->arena, key->kind == VALUE_MAP ? PHRASE_MAP : PHRASE_LIST, NULL);
    EACH (Key, part, key->parts)
        phrase_put(collection, part->name, phrase_data(part));
    return phrase_citing(collection, key);
}

enum { LONGEST_LABEL = 63 };

static Draft *add_draft(Draft *parent, DraftKind kind, const char *name) {
    Draft *draft = NEW(parent->arena, Draft);
    *draft = (Draft){.arena = parent->arena, .kind = kind, .parent = parent, .name = name};
    list_add(parent->arena, &parent->items, draft);
    return draft;
}

Draft *draft_file(Arena *arena) {
    Draft *file = NEW(arena, Draft);
    file->arena = arena;
    return file;
}

// Fields and unlabelled blocks are indexed beside the labels, under their bare names.
Draft *draft_find(const Draft *block, const char *name) {
    return map_get(&block->labels, name);
}

static Draft *only_one(Draft *parent, DraftKind kind, const char *name) {
    Draft *draft = draft_find(parent, name);
    if (!draft)
        map_put(parent->arena, &parent->labels, name, draft = add_draft(parent, kind, name));
    return draft;
}

Draft *draft_part(Draft *parent, const char *kind) {
    return only_one(parent, DRAFT_BLOCK, kind);
}

static const char *label_like(Arena *arena, const char *wanted, const char *otherwise) {
    Buffer label = {.arena = arena};
    bool gap = false;
    for (const char *at = wanted ? wanted : ""; *at && label.length < LONGEST_LABEL; at++) {
        bool fits = isalnum((unsigned char)*at) || (strchr("-_", *at) && label.length > 0 && !gap);
        if (fits && gap && label.length > 0)
            buffer_add_char(&label, '-');
        if (fits)
            buffer_add_char(&label, *at);
        gap = !fits;
    }
    return label.length > 0 ? buffer_text(&label) : otherwise;
}

static const char *label_key(Arena *arena, const char *kind, const char *label) {
    return text_format(arena, "%s %s", kind, text_replace(arena, text_lower(arena, label), "_", "-"));
}

Draft *draft_block(Draft *parent, const char *kind, const char *wanted, Key *origin) {
    Arena *arena = parent->arena;
    const char *stem = label_like(arena, placeholder_in(wanted) ? text_lower(arena, wanted) : wanted, kind);
    Draft *first = map_get(&parent->labels, label_key(arena, kind, stem));
    const char *label = stem;
    while (map_get(&parent->labels, label_key(arena, kind, label)))
        label = text_format(arena, "%s-%zu", stem, ++first->namesakes + 1);
    Draft *block = add_draft(parent, DRAFT_BLOCK, kind);
    block->label = label;
    block->origin = origin;
    map_put(arena, &parent->labels, label_key(arena, kind, label), block);
    if (origin)
        origin->commented_item = block;
    return block;
}

void draft_name(Draft *block, Key *name) {
    if (text_equal(key_text(name), block->label))
        key_agrees(name);
    else
        draft_set(block, "name", phrase_text(name));
}

Draft *draft_set(Draft *block, const char *path, Phrase *value) {
    if (!value)
        return NULL;
    Strings steps = text_split(block->arena, path, ".");
    for (size_t i = 0; i + 1 < steps.count; i++)
        block = draft_part(block, steps.items[i]);
    Draft *field = only_one(block, DRAFT_FIELD, steps.items[steps.count - 1]);
    field->value = value;
    return field;
}

Draft *draft_code(Draft *block, const char *path, const char *code, Key *cited) {
    return draft_set(block, path, phrase_citing(phrase_new(block->arena, PHRASE_CODE, code), cited));
}

Draft *draft_text(Draft *block, const char *path, const char *text, Key *cited) {
    return draft_set(block, path,
                     text ? phrase_citing(phrase_new(block->arena, PHRASE_TEXT, text), cited) : NULL);
}

void draft_use(Draft *block, const char *template, Phrase *argument) {
    add_draft(block, DRAFT_USE, template)->value = argument;
}

void draft_comment(Draft *draft, const char *text) {
    if (draft)
        list_add(draft->arena, &draft->comments, text);
}

static Phrase *copied(Key *key, CopyShape shape) {
    switch (shape) {
    case COPY_TEXT:
        return phrase_text(key);
    case COPY_BARE:
        return phrase_bare(key);
    case COPY_FLAG:
        return key_enabled(key) ? phrase_for(key, PHRASE_CODE, "true") : NULL;
    case COPY_LIST:
        return phrase_list(key, PHRASE_TEXT);
    case COPY_MAP:
        return phrase_text_map(key);
    default:
        return phrase_data(key);
    }
}

void draft_copy(Draft *block, Key *map, const Copy *rows) {
    for (const Copy *row = rows; row->from; row++)
        draft_set(block, row->to, copied(key_at(map, row->from), row->shape));
}

Draft *draft_at(Draft *block, size_t offset) {
    EACH (Draft, item, block->items)
        if (item->start <= offset && offset < item->end)
            return draft_at(item, offset);
    return block;
}
