// Code points, to and from UTF-8.
#ifndef KC_BASE_UNICODE_H
#define KC_BASE_UNICODE_H

#include "base/text.h"

// The width of the character that `bytes` starts with, or 0 if it is not valid UTF-8.
size_t utf8_read(const char *bytes, size_t length, uint32_t *code);

void buffer_add_code_point(Buffer *buffer, uint32_t code);

bool is_surrogate(uint32_t code);

// The code point that two UTF-16 units stand for, or 0 if they are no pair.
uint32_t surrogate_pair(uint32_t high, uint32_t low);

#endif
