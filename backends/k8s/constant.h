// YAML has no functions, so calls are worked out as far as their arguments are known.
#ifndef KC_BACKENDS_K8S_CONSTANT_H
#define KC_BACKENDS_K8S_CONSTANT_H

#include "graph/term.h"

// A copy in which every call that is left holds a reference.
Term *fold_constants(const Term *term);

// For a term without references or calls.
const char *constant_json(const Term *term);

#endif
