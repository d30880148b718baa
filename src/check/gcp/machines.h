// What the rules on machines and on GPUs share.
#ifndef KC_CHECK_GCP_MACHINES_H
#define KC_CHECK_GCP_MACHINES_H

#include "check/report.h"

// NULL after a mistake, or if its name tells no series.
const Machine *gke_machine_of(const Check *check, const Pool *pool);

#endif
