// What stands in the way of an upgrade though the cluster would compile after it, and what kc cannot see.
#ifndef KC_UPGRADE_BLOCKERS_H
#define KC_UPGRADE_BLOCKERS_H

#include "upgrade/proposal.h"

// For the whole way. They go to the proposal's `blockers`, where waivers can still drop them.
void blockers_find(Proposal *proposal);

// A step of it, in apis.c: the objects in manifests and in charts' folders.
void blockers_find_removed_apis(const Proposal *proposal);

// Steps of it, in applications.c. `chart` is a name in the catalogue, and `where` the version's place.
void blockers_find_applications(const Proposal *proposal);
void blockers_judge_application(const Proposal *proposal, const Head *block, const char *chart,
                                const char *version, Span where);

#endif
