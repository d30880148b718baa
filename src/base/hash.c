#include "base/hash.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>

uint64_t hash_of(const char *text, size_t length) {
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)text[i]) * UINT64_C(0x100000001b3);
    return hash;
}

const char *hash_text(Arena *arena, const char *text) {
    return text_format(arena, "%016" PRIx64, hash_of(text, strlen(text)));
}
