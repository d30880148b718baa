// JSON text.
#ifndef KC_BASE_JSON_H
#define KC_BASE_JSON_H

#include "base/text.h"

// `text` in double quotes. The result is also a string literal of JavaScript, and of TOML.
void json_add_string(Buffer *out, const char *text);

// For reports: NULL is `null`, and `text` need not be valid UTF-8.
void json_add_nullable(Buffer *out, const char *text);

#endif
