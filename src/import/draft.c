// Blocks and fields of the draft.
#include "import/draft.h"

#include <ctype.h>
#include <string.h>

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
    const char *stem = label_like(arena, has_placeholder(wanted) ? text_lower(arena, wanted) : wanted, kind);
    Draft *first = map_get(&parent->labels, label_key(arena, kind, stem));
    const char *label = stem;
    while (map_get(&parent->labels, label_key(arena, kind, label)))
        label = text_format(arena, "%s-%zu", stem, ++first->namesakes + 1);
    Draft *block = add_draft(parent, DRAFT_BLOCK, kind);
    block->label = label;
    block->origin = origin;
    map_put(arena, &parent->labels, label_key(arena, kind, label), block);
    if (origin)
        origin->home = block;
    return block;
}

void draft_name(Draft *block, Key *name) {
    if (text_equal(key_text(name), block->label))
        key_agrees(name);
    else
        draft_set(block, "name", as_text(name));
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
        return as_text(key);
    case COPY_BARE:
        return as_bare(key);
    case COPY_FLAG:
        return key_enabled(key) ? phrase_for(key, PHRASE_CODE, "true") : NULL;
    case COPY_LIST:
        return as_list(key, PHRASE_TEXT);
    case COPY_MAP:
        return as_text_map(key);
    default:
        return as_data(key);
    }
}

void draft_copy(Draft *block, Key *map, const Copy *rows) {
    for (const Copy *row = rows; row->from; row++)
        draft_set(block, row->to, copied(key_at(map, row->from), row->shape));
}
