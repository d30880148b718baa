#include "base/base64.h"

#include <stdint.h>
#include <string.h>

const char *base64_encode(Arena *arena, const char *text) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t length = strlen(text);
    char *encoded = arena_alloc(arena, (length + 2) / 3 * 4 + 1);
    char *end = encoded;
    for (size_t start = 0; start < length; start += 3) {
        uint32_t group = 0;
        for (size_t i = start; i < start + 3; i++)
            group = group << 8 | (i < length ? (unsigned char)text[i] : 0U);
        for (size_t i = 0; i < 4; i++)
            *end++ = (char)(start + i <= length ? DIGITS[group >> (18 - 6 * i) & 0x3f] : '=');
    }
    return encoded;
}
