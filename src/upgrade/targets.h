// Where each cluster is, and where it is to go.
#ifndef KC_UPGRADE_TARGETS_H
#define KC_UPGRADE_TARGETS_H

#include "upgrade/planner.h"

// Gives each plan its `from` and `to`, and what holds for its whole way. A track that has none is stopped.
void targets_set(Planner *planner, const char *to);

// For the cluster as it is in the present snapshot. It and the blockers are in the arena of `blockers`.
Proposal targets_proposal(const Planner *planner, Track *track, Diagnostics *blockers);

#endif
