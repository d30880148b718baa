// Compares a compiled cluster with its folder, and says what would have to change. It writes nothing.
#ifndef KC_OUTPUT_PLAN_H
#define KC_OUTPUT_PLAN_H

#include "compile/compile.h"
#include "output/folder.h"

typedef struct {
    const char *path;
    const char *before; // NULL if the file is new. It may hold anything
    size_t before_length;
    const char *after; // NULL if the file goes
    size_t after_length;
} Change;

typedef struct {
    const char *name;
    const char *from, *to;
} MovedVersion;

typedef struct {
    const char *output_folder;
    const char *folder;         // the cluster's
    LIST(const Change) changes; // not the lock
    const Change *lock;         // NULL if it is up to date

    // Lists the old files beside the new. While it stands in for the lock, a compile can stop anywhere and
    // leave no file that seems to be the user's, or to be edited. NULL if the new lock can do that job.
    const char *interim_lock;

    LIST(const MovedVersion) moved;
    const char *failure; // something could not be read
} Plan;

// Where it reports an error, the plan must not be carried out. The cluster has not failed.
const Plan *plan_output(Arena *arena, Diagnostics *diagnostics, const Owner *owner,
                        const CompiledCluster *compiled);

#endif
