// Plans the way to a newer Kubernetes. Each step is found from the source and the lock alone, is made on a
// copy of the files, and is compiled and compared before the next one is sought. Nothing here writes to the
// disk.
#ifndef KC_UPGRADE_UPGRADE_H
#define KC_UPGRADE_UPGRADE_H

#include "base/overlay.h"
#include "compile/compile.h"
#include "graph/impact.h"

typedef struct {
    const char *path; // "pool.web.version"; in the lock, the name of its line
    const char *old, *new;
    const char *file;
    uint32_t line;       // 0 in the lock
    const char *by_hand; // what to do, if kc cannot make it; else NULL
    bool follows;        // from another edit, so its own text stays
    bool to_look_up;     // `new` only shows the form of a version that kc does not know

    // Only while its step is tried.
    Span value, replaced;    // nowhere for a line of the lock
    const char *replacement; // NULL for a line of the lock that the compile moves by itself
} UpgradeEdit;

typedef enum { STEP_COMPILE, STEP_BEFORE, STEP_CONTROL_PLANE, STEP_POOLS_AFTER, STEP_AFTER } StepKind;

// One pull request and one apply.
typedef struct {
    StepKind kind;
    const char *title, *why;
    LIST(UpgradeEdit) edits;
    Verdict verdict; // its `why` is not used
    Strings effects; // what `kc diff` says of it
    Strings notes;
    bool is_next; // --write takes it; a cluster's first step is not, if it waits for another cluster
} UpgradeStep;

typedef struct {
    const char *rule, *message, *help;
    const char *file;
    Position at; // zeroed for a whole file
} Blocker;

typedef struct {
    Arena *arena;
    const char *name, *source;
    const Cloud *cloud;
    Version from, to;
    LIST(UpgradeStep) steps;
    bool cut_short; // there may be further steps, which can be planned only after the last one
    LIST(const Blocker) blockers;
    Supports support;  // of each minor on the way
    Strings automatic; // what the cloud does by itself
    Strings notes;
    Strings unseen;        // what kc cannot see
    const Lock *next_lock; // to compile the next step with; NULL if it has none
} ClusterUpgrade;

typedef struct {
    const char *path, *identity;
    CompileRequest request;
    bool asked; // else it is only watched, since it may read a file that is edited

    // Of a watched one that stands only for the clusters whose locks are in this folder; else NULL.
    const char *output_folder;
    bool is_usual_folder; // this run would write the source there
} UpgradeSource;

typedef LIST(const UpgradeSource) UpgradeSources;

typedef struct {
    UpgradeSources sources; // those that are asked for have no errors
    Strings clusters;       // empty for all
    const char *to;         // a minor version or an exact one; NULL for each cluster's next minor
} UpgradeRequest;

typedef struct {
    LIST(ClusterUpgrade) clusters;
    Overlay next_edits; // of the steps that are next
} Upgrade;

Upgrade *upgrade_plan(Arena *arena, const UpgradeRequest *request);

bool upgrade_is_by_hand(const UpgradeStep *step);

#endif
