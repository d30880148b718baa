// Code points: to and from UTF-8, and what other programs make of them.
#ifndef KC_BASE_UNICODE_H
#define KC_BASE_UNICODE_H

#include "base/text.h"

// Whether the byte is in a character, and not its first.
static inline bool utf8_continues_character(char byte) {
    return (byte & 0xc0) == 0x80;
}

// The width of the character that `bytes` starts with, or 0 if it is not valid UTF-8.
size_t utf8_read(const char *bytes, size_t length, uint32_t *code);

void utf8_add(Buffer *buffer, uint32_t code);

bool utf8_is_surrogate(uint32_t code);

// The code point that two UTF-16 units stand for, or 0 if they are no pair.
uint32_t utf8_surrogate_pair(uint32_t high, uint32_t low);

// The code point at `*text`, which is valid UTF-8. Moves `*text` past it.
uint32_t utf8_next(const char **text);

// A control character (tab and newline too), or another that breaks a line, reorders it or has no glyph.
bool utf8_is_invisible(uint32_t point);

// Certain to be visible, to join neither neighbour, and to be left alone by normalisation. False for the
// scripts where that takes a table to tell.
bool utf8_stands_alone(uint32_t point);

// With U+FFFD for each byte that is not UTF-8, as a file's name may hold.
const char *utf8_mended(Arena *arena, const char *text);

// The start of the character that holds `offset`.
size_t utf8_character_start(const char *text, size_t offset);

size_t utf8_character_count(const char *text);

// A copy of the text, cut short after about `limit` bytes.
const char *utf8_abridged(Arena *arena, const char *text, size_t limit);

#endif
