// FNV-1a. It tells a changed text from an unchanged one, and is no defence against a forger.
#ifndef KC_BASE_HASH_H
#define KC_BASE_HASH_H

#include "base/arena.h"

#include <stddef.h>
#include <stdint.h>

uint64_t hash_of(const char *text, size_t length);
const char *hash_text(Arena *arena, const char *text); // its hash, as 16 hexadecimal digits

#endif
