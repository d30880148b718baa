// `${NAME}` in place of the values that are known only at deploy time, and the script that fills them in.
#ifndef KC_BACKENDS_K8S_PLACEHOLDER_H
#define KC_BACKENDS_K8S_PLACEHOLDER_H

#include "graph/graph.h"
#include "graph/term.h"

// A reference, whose value the reader exports under `name`, or a call that the script works out from those.
typedef struct {
    const char *name;
    const Term *term;
    const char *filter; // gives its value, in jq
    bool written;       // some file has it, rather than only a call
} Placeholder;

// Start with `Placeholders placeholders = {.arena = arena}`.
typedef struct {
    Arena *arena;
    Map all;     // a reference's travelling name, or a call's filter, to its Placeholder
    Map taken;   // names that cannot be given, each to the count of those derived from it
    Map in_file; // name to Placeholder, for the references that were used since it was last emptied
} Placeholders;

// A copy in which every call that is left holds a reference.
Term *placeholder_fold_constants(const Term *term);

// envsubst cannot tell the user's own `$NAME` from a placeholder, so no placeholder gets such a name.
void placeholder_avoid_names_in(Placeholders *placeholders, const Term *term);

// A StandInFor, for terms that have been through placeholder_fold_constants.
StandIn placeholder_stand_in(const Term *term, void *placeholders);

// Where the reader gets a reference's value, and its form if that is not text.
const char *placeholder_source(const Placeholder *placeholder);

// Everything after the script's opening comment.
void placeholder_add_script(Buffer *out, const Placeholders *placeholders);

#endif
