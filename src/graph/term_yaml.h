// Terms as YAML text that every reader types alike.
#ifndef KC_GRAPH_TERM_YAML_H
#define KC_GRAPH_TERM_YAML_H

#include "graph/term.h"

// The scalar that is written in place of a reference or a call.
typedef struct {
    const char *text;
    bool quoted; // in double quotes and on one line; otherwise bare
} StandIn;

typedef StandIn (*StandInFor)(const Term *term, void *context);

// Adds one document, without "---". `stand_in` may be NULL if the term holds no reference or call.
void yaml_add_term(Buffer *out, const Term *term, StandInFor stand_in, void *context);

#endif
