// Default versions (charts, providers), held from one compile to the next so that a newer kc upgrades
// nothing.
#ifndef KC_BASE_PINS_H
#define KC_BASE_PINS_H

#include "base/map.h"

typedef struct {
    Arena *arena;
    Map held;     // name to version, from the lock; empty when the versions are free to move
    Map resolved; // name to version, for the next lock
} Pins;

// The version held under `name` ("chart.karpenter", "terraform.aws"), else `current`. Records the answer.
const char *pin_version(Pins *pins, const char *name, const char *current);

#endif
