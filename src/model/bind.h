// Binding: from evaluated blocks to the typed model, by the schema table.
#ifndef KC_MODEL_BIND_H
#define KC_MODEL_BIND_H

#include "base/files.h"
#include "model/mismatch.h"

typedef struct {
    Inputs inputs;
    LIST(const Block) clusters; // bound one at a time, so that memory does not grow with a fleet
} TopLevel;

extern const BlockSchema file_schema;

const TopLevel *bind_top_level(Arena *arena, Diagnostics *diagnostics, const Block *root);

// NULL when the cloud is missing or wrong, since little else can be judged without it.
Cluster *bind_cluster(Arena *arena, Diagnostics *diagnostics, const Files *files, const TopLevel *top,
                      const Block *block);

// Which rows hold in `block`: a cluster decides the cloud, and a pool the kind. It reports nothing.
Context context_inside(Arena *arena, Context outer, const BlockSchema *schema, const Block *block);

// A block of that kind with only its defaults, added to `parent` of a cluster on `cloud`.
Head *bind_implied(Arena *arena, Cloud cloud, Head *parent, const char *kind, const char *label, Span span);

#endif
