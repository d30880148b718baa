// What the catalogue knows of Kubernetes on any cloud: the APIs that it removes, and the minors that some
// applications support.
#ifndef KC_CATALOG_KUBERNETES_H
#define KC_CATALOG_KUBERNETES_H

#include "catalog/catalog.h"

typedef struct {
    Version removed;       // the first minor that does not serve it
    const char *successor; // an apiVersion, or NULL
    bool planned;          // that minor was not out yet, so the removal may be put off
} RemovedApi;

// NULL if it is not known to go.
const RemovedApi *catalog_removed_api(Arena *arena, const Catalog *catalog, const char *api_version,
                                      const char *kind);

// One minor version of a chart.
typedef struct {
    Version chart;
    const char *release;    // of the application that it installs
    Version oldest, newest; // of Kubernetes, both included
} ChartRange;

typedef LIST(const ChartRange) ChartRanges;

// Oldest first. Empty if the chart is not listed.
ChartRanges catalog_chart_ranges(Arena *arena, const Catalog *catalog, const char *chart);

#endif
