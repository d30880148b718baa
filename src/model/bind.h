// Binding: from evaluated blocks to the typed model, by the schema table.
#ifndef KC_MODEL_BIND_H
#define KC_MODEL_BIND_H

#include "base/files.h"
#include "model/schema.h"

typedef struct {
    const BlockSchema *schema; // of the file
    Inputs inputs;
    LIST(const Block) clusters; // bound one at a time, so that memory does not grow with a fleet
} TopLevel;

const TopLevel *bind_top_level(Arena *arena, Diagnostics *diagnostics, const BlockSchema *schema,
                               const Block *root);

// NULL when the cloud is missing or wrong, since little else can be judged without it.
Cluster *bind_cluster(Arena *arena, Diagnostics *diagnostics, const Files *files, const TopLevel *top,
                      const Block *block);

// Where a block stands. Each set has several members while a mistake hides which it is.
typedef struct {
    unsigned clouds, kinds;
} Context;

static inline bool context_fits(Context context, unsigned clouds, unsigned kinds) {
    return schema_admits(clouds, context.clouds) && schema_admits_kinds(kinds, context.kinds);
}

// The first row of that name which may hold in the context, or NULL.
const FieldSchema *bind_field_row(const BlockSchema *schema, Context context, const char *name);
const ChildSchema *bind_child_row(const BlockSchema *schema, Context context, const char *kind);

// Which rows hold in `block`: a cluster decides the cloud, and a pool the kind. It reports nothing.
Context bind_context_inside(Arena *arena, Context outer, const BlockSchema *schema, const Block *block);

// A block of that kind with only its defaults, added to `parent` of a cluster on `cloud`.
Head *bind_implied(Arena *arena, const Cloud *cloud, Head *parent, const char *kind, const char *label,
                   Span span);

#endif
