// Places for diagnostics about secrets. A diagnostic quotes the line that it points at, and ends up in logs.
#ifndef KC_EVAL_CONCEAL_H
#define KC_EVAL_CONCEAL_H

#include "base/map.h"
#include "base/source.h"

// A twin of kc or YAML text in which only names can be read. It has the same path, and every offset has the
// same line and column. It is one byte longer, which is how diagnostic_copy_all tells the two apart.
const Source *concealed_source(Arena *arena, const Source *source);

// The same place in such a twin. `twins` keeps those that have been made, by the address of their source.
Span concealed_span(Arena *arena, Map *twins, Span span);

#endif
