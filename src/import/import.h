// kc import: eksctl's and Karpenter's YAML as kc source. It reads no file, clock or environment.
//
//     YAML ─keys.c→ keys ─eksctl/, karpenter/→ draft ─repair.c→ draft ─leftovers.c, print.c→ text
#ifndef KC_IMPORT_IMPORT_H
#define KC_IMPORT_IMPORT_H

#include "base/diagnostic.h"
#include "catalog/catalog.h"

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics; // they point into `sources`
    const Catalog *catalog;
    const char *today;            // YYYY-MM-DD
    const char *region, *version; // for files that name none; or NULL
    Map values;                   // the name of a ${PLACEHOLDER} to the text that replaces it
    LIST(const Source) sources;
} ImportRequest;

// Formatted source, or NULL after reporting an error. Each key that it lacks has a comment in it, and a
// warning.
const char *import_yaml(const ImportRequest *request);

#endif
