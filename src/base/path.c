#include "base/path.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *path_parent(Arena *arena, const char *path) {
    size_t length = (size_t)(text_last_step(path) - path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    return length ? text_copy(arena, path, length) : ".";
}

const char *path_below(Arena *arena, const char *folder, const char *name) {
    if (text_equal(folder, ".") || !*folder)
        return text_duplicate(arena, name);
    char *path = arena_alloc(arena, strlen(folder) + strlen(name) + 2);
    char *end = stpcpy(path, folder);
    stpcpy(end[-1] == '/' ? end : stpcpy(end, "/"), name);
    return path;
}

char *path_real(Arena *arena, const char *path) {
    char *resolved = realpath(path, NULL);
    if (!resolved)
        return NULL;
    char *copy = text_duplicate(arena, resolved);
    free(resolved);
    return copy;
}

// The parts of the absolute path: resolved as far as it exists, and taken as spelt from there on.
static Strings resolved_parts(Arena *arena, const char *path) {
    Strings missing = {0};
    char *real = NULL;
    for (; !(real = path_real(arena, path)) && !text_among(path, ". /"); path = path_parent(arena, path))
        list_add(arena, &missing, text_last_step(path));
    Strings spelt = text_split(arena, real ? real : "", "/");
    for (size_t i = missing.count; i > 0; i--)
        list_add(arena, &spelt, missing.items[i - 1]);

    Strings parts = {0};
    EACH (const char, part, spelt) {
        if (text_equal(part, ".."))
            parts.count -= parts.count > 0;
        else if (*part && !text_equal(part, "."))
            list_add(arena, &parts, part);
    }
    return parts;
}

const char *path_between(Arena *arena, const char *from, const char *to) {
    Strings start = resolved_parts(arena, from);
    Strings end = resolved_parts(arena, to);
    size_t shared = 0;
    while (shared < start.count && shared < end.count && text_equal(start.items[shared], end.items[shared]))
        shared++;
    Strings way = {0};
    for (size_t i = shared; i < start.count; i++)
        list_add(arena, &way, "..");
    for (size_t i = shared; i < end.count; i++)
        list_add(arena, &way, end.items[i]);
    return way.count ? text_join(arena, &way, "/") : ".";
}

const char *path_from_here(Arena *arena, const char *path) {
    return path_below(arena, path_between(arena, ".", path_parent(arena, path)), text_last_step(path));
}

const char *path_to_uri(Arena *arena, const char *path) {
    Buffer uri = {.arena = arena};
    buffer_add(&uri, *path == '/' ? "file://" : "");
    for (; *path; path++) {
        if (text_is_alphanumeric_or((char[]){*path, '\0'}, "/-._~"))
            buffer_add_char(&uri, *path);
        else
            buffer_format(&uri, "%%%02X", (unsigned char)*path);
    }
    return buffer_text(&uri);
}

bool path_leads_out(const char *path) {
    return text_equal(path, "..") || text_starts_with(path, "../");
}

bool path_is_within(const char *path, const char *folder) {
    if (text_equal(folder, "."))
        return !path_leads_out(path);
    return text_starts_with(path, folder) && strchr("/", path[strlen(folder)]);
}

// What follows the scheme and the host.
static const char *encoded_path(const char *uri) {
    static const char *const starts[] = {"file://localhost/", "file:///", "file:/"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        size_t length = strlen(starts[i]);
        if (strncasecmp(uri, starts[i], length) == 0)
            return uri[length] == '/' ? NULL : uri + length - 1;
    }
    return NULL;
}

const char *path_from_uri(Arena *arena, const char *uri) {
    const char *at = encoded_path(uri);
    if (!at)
        return NULL;
    Buffer path = {.arena = arena};
    for (; *at; at++) {
        char byte = *at;
        if (byte == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            byte = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        }
        if (!byte)
            return NULL;
        buffer_add_char(&path, byte);
    }
    return buffer_text(&path);
}
