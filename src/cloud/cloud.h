// The two things that a cloud does for a bound cluster. Each cloud is a folder here and a row in cloud.c.
#ifndef KC_CLOUD_CLOUD_H
#define KC_CLOUD_CLOUD_H

#include "base/diagnostic.h"
#include "base/pins.h"
#include "graph/graph.h"
#include "model/model.h"

// Fills in the defaults and the derived wiring. It copes with broken settings, and runs before the checks.
void derive_cluster(Arena *arena, Diagnostics *diagnostics, const Catalog *catalog, Pins *pins,
                    Cluster *cluster);

// For a cluster without errors. NULL after reporting one.
Graph *lower_cluster(Arena *arena, Diagnostics *diagnostics, const Catalog *catalog, Cluster *cluster);

#endif
