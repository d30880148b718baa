// Where the tables and keys of a TOML text are.
#include "cloud/aws/toml.h"

#include <string.h>

static const char BARE_KEY[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-";

static const char *after_blanks(const char *at) {
    return at + strspn(at, " \t\r");
}

// Each of these returns NULL where the text is not what it reads.

static const char *after_string(const char *at) {
    char quote = *at;
    bool multiline = at[1] == quote && at[2] == quote;
    for (at += multiline ? 3 : 1; *at && (multiline || *at != '\n'); at++) {
        if (quote == '"' && *at == '\\' && at[1])
            at++;
        else if (*at == quote && !multiline)
            return at + 1;
        else if (*at == quote && at[1] == quote && at[2] == quote && at[3] != quote)
            return at + 3;
    }
    return NULL;
}

static const char *read_key(const char *at, Buffer *path) {
    for (;; at++) {
        at = after_blanks(at);
        size_t quoted = *at == '"' || *at == '\'';
        const char *end = quoted ? after_string(at) : at + strspn(at, BARE_KEY);
        if (!end || end == at)
            return NULL;
        buffer_add_bytes(path, at + quoted, (size_t)(end - at) - 2 * quoted);
        buffer_add_char(path, '\n');
        at = after_blanks(end);
        if (*at != '.')
            return at;
    }
}

// The rest of a line, and of the lines that its strings and brackets span.
static const char *after_value(const char *at) {
    size_t depth = 0;
    while (at && *at && (*at != '\n' || depth > 0)) {
        if (*at == '"' || *at == '\'') {
            at = after_string(at);
        } else if (*at == '#') {
            at += strcspn(at, "\n");
        } else {
            depth += *at == '[' || *at == '{';
            depth -= depth > 0 && (*at == ']' || *at == '}');
            at++;
        }
    }
    return !at || depth > 0 ? NULL : at + (*at == '\n');
}

static const char *read_item(Arena *arena, const char *at, const char *table, TomlItem *item) {
    Buffer path = {.arena = arena};
    item->header = *at == '[';
    if (!item->header)
        buffer_add(&path, table);
    at = read_key(at + strspn(at, "["), &path);
    if (!at || *at != (item->header ? ']' : '='))
        return NULL;
    item->path = buffer_text(&path);
    item->table = item->header ? item->path : table;
    return after_value(at + 1);
}

static size_t line_of(const char *text, const char *place) {
    size_t line = 1;
    for (const char *at = text; at < place; at++)
        line += *at == '\n';
    return line;
}

TomlOutline toml_outline(Arena *arena, const char *text) {
    TomlOutline outline = {0};
    const char *table = "";
    for (const char *at = after_blanks(text); *at; at = after_blanks(at)) {
        if (*at == '#' || *at == '\n') {
            at = after_value(at);
            continue;
        }
        TomlItem *item = NEW(arena, TomlItem);
        const char *end = read_item(arena, at, table, item);
        if (!end) {
            outline.bad_line = line_of(text, at);
            break;
        }
        item->end = (size_t)(end - text);
        list_add(arena, &outline.items, item);
        table = item->table;
        at = end;
    }
    return outline;
}
