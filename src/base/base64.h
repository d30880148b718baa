// Base64 with padding, as in RFC 4648, section 4.
#ifndef KC_BASE_BASE64_H
#define KC_BASE_BASE64_H

#include "base/arena.h"

const char *base64_encode(Arena *arena, const char *text);

#endif
