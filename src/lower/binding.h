// Plain fields: the rows of the schema table that have `to` (model/schema.h), read forwards and backwards.
//
// Once a cloud has lowered a cluster, each resource and provider gets what the rows bind of the block that it
// comes from, and of the cluster. So a cloud calls binding_set only to put an argument in its place among the
// others, to fill a repeated block, or to fill a Kubernetes object.
#ifndef KC_LOWER_BINDING_H
#define KC_LOWER_BINDING_H

#include "lower/lowering.h"
#include "model/schema.h"

// Sets the attributes that the fields of `block`, and of its unlabelled blocks, are bound to at `place`. It
// sets the space-separated `attributes` and what lies below them, in that order; all, if that is NULL. An
// attribute that code has set stays, unless the program writes a field that has no member, which that code
// cannot have read.
void binding_set_at(Lowering *lowering, Term *target, const char *place, const Head *block,
                    const char *attributes);
void binding_set(Lowering *lowering, Node *node, const Head *block, const char *attributes);

void binding_set_remaining(Lowering *lowering);

const PathFacts *binding_attribute(Arena *arena, const Binding *binding); // NULL in a Kubernetes object

// The attribute's value for a setting; NULL sets nothing.
Term *binding_forwards(Lowering *lowering, const Binding *binding, const Setting *setting);

// What a program writes in `field` so that the attribute, which is literal or NULL, has this value. NULL
// leaves the field out.
const Value *binding_backwards(Arena *arena, const Binding *binding, const FieldSchema *field,
                               const Term *attribute);

#endif
