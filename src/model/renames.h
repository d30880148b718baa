// renamed_from. A renamed block keeps every name that it has in the cloud and the cluster: it is derived and
// lowered under its first label, and only its addresses follow the new one (see lower/lower.c).
#ifndef KC_MODEL_RENAMES_H
#define KC_MODEL_RENAMES_H

#include "model/bind.h"
#include "model/schema.h"

#define PRESENT_LABELS SIZE_MAX

// Fills `cluster->renamed`, with the blocks whose renamed_from is sound.
void renames_bind(Arena *arena, Diagnostics *diagnostics, const TopLevel *top, Cluster *cluster);

// Gives each renamed block the label that it had after so many renames. Their paths stay as they are written.
void renames_use_labels(Cluster *cluster, size_t renames);

// For a block that is not bound yet. Oldest first; what is not text is left out.
Strings renames_former_labels(Arena *arena, const Block *block);

#endif
