#include "import/keys.h"

#include "base/unicode.h"

#include <string.h>

enum { LONGEST_STEP = 100 };

Key *key_named(const Key *map, const char *name) {
    if (!map || map->kind != VALUE_MAP)
        return NULL;
    EACH (Key, part, map->parts)
        if (map->any_case ? text_equal_ignoring_case(part->name, name) : text_equal(part->name, name))
            return part;
    return NULL;
}

static bool is_empty(const Key *key) {
    return key->text ? !*key->text : key->parts.count == 0;
}

Key *key_at(Key *map, const char *path) {
    if (!map)
        return NULL;
    Key *key = map;
    Strings steps = text_split(map->arena, path, ".");
    EACH (const char, step, steps) {
        key = key_entries(key).count > 0 ? key_named(key, step) : NULL;
        if (key && is_empty(key)) {
            key_agrees(key);
            return NULL;
        }
    }
    return key;
}

static Keys parts_of(Key *key, ValueKind kind, const char *wanted) {
    if (key && key->kind != kind && !is_empty(key))
        key_leave(key, "this should be %s", wanted);
    return key && key->kind == kind ? key->parts : (Keys){0};
}

Keys key_items(Key *list) {
    return parts_of(list, VALUE_LIST, "a list");
}

Keys key_entries(Key *map) {
    return parts_of(map, VALUE_MAP, "a map");
}

const char *key_text(Key *scalar) {
    if (scalar && !scalar->text)
        key_leave(scalar, "this should be a single value");
    return scalar ? scalar->text : NULL;
}

bool key_is(const Key *key, const char *words) {
    return key && key->text && text_among(text_lower(key->arena, key->text), text_lower(key->arena, words));
}

static bool departs(Key *key, const char *usual, const char *other) {
    if (key_is(key, usual))
        key_agrees(key);
    else if (key && has_placeholder(key->text))
        key_leave(key, "its value decides what to write; give it with --set NAME=VALUE");
    else if (!key_is(key, other))
        key_leave(key, "this should be true or false");
    return key_is(key, other);
}

bool key_enabled(Key *key) {
    return departs(key, "false", "true");
}

bool key_disabled(Key *key) {
    return departs(key, "true", "false");
}

void key_agrees(Key *key) {
    if (key)
        key->carried = true;
}

void key_agrees_if(Key *key, const char *words) {
    if (key_is(key, words))
        key_agrees(key);
}

void key_leave(Key *key, const char *format, ...) {
    if (!key || key->reason)
        return;
    va_list arguments;
    va_start(arguments, format);
    key->reason = text_vformat(key->arena, format, arguments);
    va_end(arguments);
}

void key_retire(Key *key, const char *reason) {
    key_leave(key, "%s", reason);
    if (key)
        key->retired = true;
}

static const char *document_title(const Key *document) {
    const Key *kind = key_named(document, "kind");
    const Key *name = key_named(key_named(document, "metadata"), "name");
    if (!kind || !kind->text)
        return "this document";
    return name && name->text ? text_format(document->arena, "%s \"%s\"", kind->text, name->text)
                              : kind->text;
}

const char *key_path(const Key *key) {
    if (!key->parent)
        return document_title(key);
    const char *above = key->parent->parent ? key_path(key->parent) : "";
    return key->name ? text_format(key->arena, "%s%s%s", above, *above ? "." : "",
                                   abridged(key->arena, key->name, LONGEST_STEP))
                     : text_format(key->arena, "%s[%zu]", above, key->index);
}
