// The one layout of kc source. It keeps every token and comment, and the writer's choice between one line and
// several for each block, map and list. Strings are left exactly as written.
#ifndef KC_SYNTAX_FORMAT_H
#define KC_SYNTAX_FORMAT_H

#include "base/diagnostic.h"

// NULL, after reporting them, if the source has syntax errors.
const char *format_source(Arena *arena, Diagnostics *diagnostics, const Source *source);

#endif
