// What the files of the planner share. All clusters move in rounds, since they may share the text of a
// version: each proposes its next step, and those steps that harm no cluster are made together.
#ifndef KC_UPGRADE_PLANNER_H
#define KC_UPGRADE_PLANNER_H

#include "upgrade/proposal.h"

typedef struct {
    Compilation *compilation; // NULL if the source is not text
    Diagnostics diagnostics;  // of its evaluation
    Map units;                // by label
} Evaluated;

// Every source, after some number of steps.
typedef struct {
    Arena *arena;
    Overlay overlay;
    LIST(Evaluated) sources; // as the planner has them
} Snapshot;

// One cluster on its way.
typedef struct {
    size_t source;
    const char *label;
    ClusterUpgrade *plan; // NULL if it was not asked for
    const Lock *lock;     // as the steps so far leave it
    Version minor;
    const char *exact;
    bool finishing;         // as in Proposal
    bool is_finishing_next; // after its next step it is that, and at its target
    bool is_stale;          // its source has changed since the last compile
    bool stopped;
    Strings kept_pools;

    // In the present round.
    UpgradeStep *step;   // its own, or NULL
    bool waits;          // that is held back, since it would harm another cluster
    UpgradeStep *shared; // what others' edits do to it, if it has no step of its own; or NULL
    const Lock *lock_after;
    Version minor_after;
} Track;

typedef LIST(Track) Tracks;

typedef struct {
    Arena *arena;
    UpgradeSources sources; // those that are asked for come first
    Tracks tracks;
    Snapshot *present;
    Map identities; // a path to its file's
} Planner;

static inline bool planner_moves(const Track *track) {
    return track->step && !track->waits;
}

// snapshot.c

// `reads` is as in Overlay. Free its arena when it is done with.
Snapshot *planner_snapshot(Planner *planner, Map *reads);
// The present one with the edits of the steps that move.
Snapshot *planner_snapshot_after(Planner *planner);

// The same for each path to one file, in the present snapshot.
const char *planner_place(Planner *planner, Arena *arena, const Track *track, Span span);

const Unit *planner_unit(Arena *arena, const Snapshot *snapshot, const Track *track,
                         const Lock *lock); // or NULL
const CompiledCluster *planner_compile(const Snapshot *snapshot, const Track *track, const Lock *lock,
                                       Diagnostics *diagnostics);

// locks.c

const Lock *planner_first_lock(Arena *arena, const Unit *unit, const char *label);
const Lock *planner_amended_lock(Arena *arena, const Lock *lock, const UpgradeStep *step);
const Lock *planner_lock_after(Arena *arena, const Lock *before, const CompiledCluster *compiled);
const Lock *planner_mark_unfinished(Arena *arena, const Lock *lock, const char *minor); // NULL unmarks it
// Adds an edit for each version that the lock holds and the step moves.
void planner_list_moves(const Track *track, UpgradeStep *step, const CompiledCluster *const sides[2]);

// changes.c

typedef LIST(const Span) Spans;

// Adds the place of each value of `old` that `new` has otherwise. Returns whether the two differ at all.
bool planner_compare(Arena *arena, const Block *old, const Block *new, Spans *places);

// trial.c

typedef enum {
    TRIAL_PASSED,
    TRIAL_NARROWED, // some steps are blocked or wait: try the rest
    TRIAL_OUTDATED, // some cluster would now propose another step
} TrialResult;

TrialResult planner_try(Planner *planner, const Snapshot *after);

// Holds back the step of `track`, because `edit` would reach `other`.
void planner_hold_back(Track *track, UpgradeEdit *edit, const Track *other);

#endif
