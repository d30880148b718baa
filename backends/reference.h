// What a backend can know of the value behind a reference.
#ifndef KC_BACKENDS_REFERENCE_H
#define KC_BACKENDS_REFERENCE_H

#include "graph/graph.h"

// Whether the term's value is a string, rather than a number, a boolean, a list or a map.
bool gives_text(const Term *term);

#endif
