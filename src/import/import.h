// kc import: eksctl's and Karpenter's YAML, or a Terraform state, as kc source. It reads no file, clock or
// environment.
//
//     YAML ─keys.c→ keys ─eksctl/, karpenter/→ draft ─repair.c→ draft ─leftovers.c, print.c→ text
//     state ─eks/, aks/, gke/→ draft ─state/→ draft ─print.c→ text
#ifndef KC_IMPORT_IMPORT_H
#define KC_IMPORT_IMPORT_H

#include "base/diagnostic.h"
#include "base/files.h"
#include "catalog/catalog.h"
#include "state/state.h"

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics; // they point into `sources`
    const Catalog *catalog;
    const char *today;            // YYYY-MM-DD
    const char *region, *version; // for files that name none; or NULL
    Map values;                   // the name of a ${PLACEHOLDER} to the text that replaces it
    LIST(const Source) sources;

    // For a state.
    Strings clusters; // the names of those to take over; all, if there are none
    Strings left;     // resources and modules to leave to the user
    bool as_module;
} ImportRequest;

// What becomes of the managed resources of a state.
typedef struct {
    size_t clusters, taken, left, helpers, updated;
} ImportTally;

// Formatted source, or NULL after reporting an error. Each key that it lacks has a comment in it, and a
// warning.
const char *import_yaml(const ImportRequest *request);

// The same, with a warning for all that the first apply does but move resources in the state.
const char *import_state(const ImportRequest *request, State *state, ImportTally *tally);

// For compiling a draft, which has no files beside it.
Files import_no_files(void);

#endif
