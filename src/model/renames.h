// renamed_from. A renamed block keeps every name that it has in the cloud and the cluster, since those come
// from its first label; only its addresses follow the new one.
#ifndef KC_MODEL_RENAMES_H
#define KC_MODEL_RENAMES_H

#include "model/schema.h"

// For a block that is not bound yet. Oldest first; what is not text is left out.
Strings former_labels_of(Arena *arena, const Block *block);

#endif
