// What the edits of a round do to one cluster, and how that goes into its step.
#ifndef KC_UPGRADE_HEARING_H
#define KC_UPGRADE_HEARING_H

#include "diff/diff.h"
#include "upgrade/planner.h"

typedef struct {
    Track *track;
    UpgradeEdit *edit;
} Author;

typedef LIST(const Author) Authors;

typedef struct {
    Arena *arena;
    Track *track;
    bool moves;
    const Catalog *catalog;
    Authors foreign; // of the edits that reach it, and that it has not asked for
    const CompiledCluster *sides[SIDE_COUNT];
    Diagnostics found[SIDE_COUNT];
    Differences differences;
} Hearing;

typedef LIST(const Diagnostic) Warnings;

// Both take a hearing that found no error.
Warnings hearing_new_warnings(const Hearing *hearing);
void hearing_record(Hearing *hearing, const Warnings *warnings);

#endif
