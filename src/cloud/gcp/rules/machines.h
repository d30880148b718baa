// What the rules on a pool's machine, disks and kubelet share.
#ifndef KC_CLOUD_GCP_RULES_MACHINES_H
#define KC_CLOUD_GCP_RULES_MACHINES_H

#include "check/report.h"

// NULL after a mistake, or if its name tells no series.
const Machine *gke_machine_of(const Check *check, const Pool *pool);

#endif
