// What GKE keeps of a node for itself.
#ifndef KC_CHECK_SUMS_GCP_NODE_H
#define KC_CHECK_SUMS_GCP_NODE_H

#include "model/model.h"

int64_t gke_reserved_mib(const Pool *pool, const Machine *machine);
int64_t gke_reserved_millicores(const Machine *machine, int64_t usual);
int64_t gke_disk_mib_for_pods(const Pool *pool); // -1 if it is not known

#endif
