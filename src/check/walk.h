// Every block and setting of a cluster, by the schema table, for rules that hold wherever a type appears.
#ifndef KC_CHECK_WALK_H
#define KC_CHECK_WALK_H

#include "model/schema.h"

typedef LIST(const Setting) Settings;

// The cluster first, then each block before those inside it.
Heads all_blocks(Arena *arena, const Cluster *cluster);

// The written, known values of that type: the items of a list, else the setting itself.
Settings written_values(Arena *arena, const Cluster *cluster, FieldType type);

// Adds the known items of a list, or the setting itself if it is a known scalar.
void add_values(Arena *arena, Settings *values, const Setting *setting);

// What lies at "a.b.c" in an untyped value, or NULL. "" is the value itself.
const Value *value_at(Arena *arena, const Value *value, const char *path);

// Whether the apply that creates the cluster also installs charts or objects into it.
bool applies_objects(const Cluster *cluster);

// Whether nodes may come from what no pool describes: Autopilot, Auto Mode's built-in pools, or a NodePool in
// a manifest.
bool has_unlisted_nodes(const Cluster *cluster);

#endif
