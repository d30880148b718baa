#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool text_equal(const char *left, const char *right) {
    return left && right && strcmp(left, right) == 0;
}

bool text_equal_ignoring_case(const char *left, const char *right) {
    return left && right && strcasecmp(left, right) == 0;
}

bool text_starts_with(const char *text, const char *prefix) {
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

const char *text_last_step(const char *text) {
    const char *slash = strrchr(text, '/');
    return slash ? slash + 1 : text;
}

bool text_ends_with(const char *text, const char *suffix) {
    if (!text)
        return false;
    size_t length = strlen(text);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

bool text_among(const char *word, const char *words) {
    if (!word || !words)
        return false;
    size_t wanted = strlen(word);
    while (*words) {
        size_t length = strcspn(words, " ");
        if (length == wanted && memcmp(words, word, length) == 0)
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

char *text_copy(Arena *arena, const char *text, size_t length) {
    char *copy = arena_alloc(arena, length + 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *text_vformat(Arena *arena, const char *format, va_list arguments) {
    char small[256];
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(small, sizeof small, format, arguments);
    if (length < 0)
        out_of_memory();
    char *text = arena_alloc(arena, (size_t)length + 1);
    if ((size_t)length < sizeof small)
        memcpy(text, small, (size_t)length);
    else
        (void)vsnprintf(text, (size_t)length + 1, format, again);
    va_end(again);
    return text;
}

char *text_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

static char *convert_case(Arena *arena, const char *text, int (*convert)(int)) {
    char *copy = text_copy(arena, text, strlen(text));
    for (char *at = copy; *at; at++)
        *at = (char)convert((unsigned char)*at);
    return copy;
}

char *text_lower(Arena *arena, const char *text) {
    return convert_case(arena, text, tolower);
}

char *text_upper(Arena *arena, const char *text) {
    return convert_case(arena, text, toupper);
}

char *text_replace(Arena *arena, const char *text, const char *from, const char *to) {
    Buffer out = {.arena = arena};
    for (const char *found = NULL; *from && (found = strstr(text, from)); text = found + strlen(from)) {
        buffer_add_bytes(&out, text, (size_t)(found - text));
        buffer_add(&out, to);
    }
    buffer_add(&out, text);
    return buffer_text(&out);
}

char *text_join(Arena *arena, const Strings *parts, const char *separator) {
    Buffer out = {.arena = arena};
    EACH (const char, part, *parts) {
        if (part_index > 0)
            buffer_add(&out, separator);
        buffer_add(&out, part);
    }
    return buffer_text(&out);
}

Strings text_split(Arena *arena, const char *text, const char *separator) {
    Strings parts = {0};
    for (const char *found = NULL; *separator && (found = strstr(text, separator));
         text = found + strlen(separator))
        list_add(arena, &parts, text_copy(arena, text, (size_t)(found - text)));
    list_add(arena, &parts, text);
    return parts;
}

char *text_alternatives(Arena *arena, const Strings *words) {
    Buffer out = {.arena = arena};
    EACH (const char, word, *words) {
        if (word_index > 0)
            buffer_add(&out, word_index + 1 == words->count ? " or " : ", ");
        buffer_format(&out, "\"%s\"", word);
    }
    return buffer_text(&out);
}

const char *text_shell_word(Arena *arena, const char *text) {
    const char *at = text;
    while (*at && (isalnum((unsigned char)*at) || strchr("_-+.,/:@", *at)))
        at++;
    return *text && !*at ? text : text_format(arena, "'%s'", text_replace(arena, text, "'", "'\\''"));
}

bool text_to_integer(const char *text, int64_t *number) {
    if (!isdigit((unsigned char)text[*text == '-']))
        return false;
    char *end = NULL;
    errno = 0;
    *number = strtoll(text, &end, 10);
    return errno == 0 && *end == '\0';
}

uint64_t text_hash(const char *text, size_t length) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)text[i]) * 0x100000001b3U;
    return hash;
}

const char *text_shorten(Arena *arena, const char *name, size_t limit) {
    enum { HASH_DIGITS = 6 };
    size_t length = strlen(name);
    if (length <= limit)
        return name;
    size_t kept = limit - HASH_DIGITS - 1;
    while (kept > 1 && !isalnum((unsigned char)name[kept - 1]))
        kept--;
    uint64_t hash = text_hash(name, length);
    return text_format(arena, "%.*s-%06x", (int)kept, name, (unsigned)((hash ^ (hash >> 32)) & 0xffffff));
}

// Makes room for `length` more bytes and a NUL, and returns where they go.
static char *buffer_extend(Buffer *buffer, size_t length) {
    if (buffer->length + length >= buffer->capacity) {
        buffer->capacity = (buffer->length + length) * 2 + 32;
        char *larger = arena_alloc(buffer->arena, buffer->capacity);
        buffer->bytes = buffer->length ? memcpy(larger, buffer->bytes, buffer->length) : larger;
    }
    char *place = buffer->bytes + buffer->length;
    buffer->length += length;
    place[length] = '\0';
    return place;
}

void buffer_add_bytes(Buffer *buffer, const char *bytes, size_t length) {
    if (length)
        memcpy(buffer_extend(buffer, length), bytes, length);
}

void buffer_add(Buffer *buffer, const char *text) {
    buffer_add_bytes(buffer, text, strlen(text));
}

void buffer_add_char(Buffer *buffer, char character) {
    *buffer_extend(buffer, 1) = character;
}

void buffer_repeat(Buffer *buffer, char character, size_t count) {
    memset(buffer_extend(buffer, count), character, count);
}

void buffer_format(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_add(buffer, text_vformat(buffer->arena, format, arguments));
    va_end(arguments);
}

char *buffer_text(Buffer *buffer) {
    return buffer_extend(buffer, 0) - buffer->length;
}

bool text_is_made_of(const char *text, const char *punctuation) {
    for (const char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr(punctuation, *at))
            return false;
    return true;
}
