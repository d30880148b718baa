// The next step of one cluster, as far as that cluster alone tells it; and what a cloud adds to that.
#ifndef KC_UPGRADE_PROPOSAL_H
#define KC_UPGRADE_PROPOSAL_H

#include "upgrade/findings.h"

typedef struct {
    Arena *arena;
    const Catalog *catalog;
    const Cluster *cluster;
    const char *lock_path;
    ClusterUpgrade *plan;
    Diagnostics *blockers;
    const char *exact;         // the exact version that was asked for, or NULL
    bool finishing;            // the control plane came to its version in this upgrade
    const Strings *kept_pools; // the labels of those that cannot follow it

    // Set by proposal_next_step.
    Version minor, next; // of the control plane
    UpgradeStep *step;
} Proposal;

// NULL if there is nothing left to do. The step lives in the plan's arena.
UpgradeStep *proposal_next_step(Proposal *proposal);

// A chart's version that starts with these stays within its minor version.
#define PATCH_CONSTRAINT "~= "

// Of two exact versions. False if either is NULL.
bool proposal_is_older(const char *exact, const char *other);

// What the block's field was written as, or NULL.
const Value *proposal_written(const Head *block, const char *field);

// `field` may be a path into the block's values. A "v" or a "~" before the old version stays.
UpgradeEdit *proposal_edit(Proposal *proposal, const Head *block, const char *field, const Value *value,
                           const char *version);

// `name` is that of a `pin` line, such as "chart.karpenter", or of a `hold` line, which ends in ".version".
void proposal_edit_lock(Proposal *proposal, const char *name, const char *old, const char *version);

#define PROPOSAL_NOTE(proposal, ...) findings_add((proposal)->plan, &(proposal)->step->notes, __VA_ARGS__)

// The steps may be NULL.
typedef struct CloudUpgrade {
    // The commands that list exact versions, before the region; NULL if the cloud takes only minor ones.
    const char *exact_versions;
    bool names_builds;             // an exact version may end as in "-gke.100"
    const char *versioned_types;   // the resources in whose patches...
    const char *version_arguments; // ...these arguments would override a version
    unsigned matching_pools;       // the PoolKinds that must be at the control plane's minor before it moves
    const char *own_report;        // where the cloud tells of removed APIs that are still being called

    void (*tell_automatic)(const Proposal *proposal); // adds to the plan's `automatic`
    void (*find_blockers)(const Proposal *proposal);  // on the whole way, beyond the shared ones

    // Each adds edits and notes to the step. `prepare` and `finish` make a step only if they add an edit.
    void (*prepare)(Proposal *proposal);
    void (*raise_control_plane)(Proposal *proposal);
    void (*raise_pool)(Proposal *proposal, const Pool *pool,
                       Version minor); // also one that follows by itself
    void (*finish)(Proposal *proposal);

    // What the user must check of the value at `path`, which has followed from an edit; or NULL.
    const char *(*doubt)(Arena *arena, const Catalog *catalog, const Cluster *cluster, const char *path);
} CloudUpgrade;

#endif
