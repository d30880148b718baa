// The sketch of a GKE cluster, a file for each subject.
#ifndef KC_IMPORT_GKE_GKE_H
#define KC_IMPORT_GKE_GKE_H

#include "cloud/gcp/gke.h"
#include "import/state/takeover.h"

// network.c
void gke_sketch_network(Takeover *takeover);

// pools.c
StoredList gke_sketch_pools(Takeover *takeover);
void gke_sketch_auto_provisioning(Takeover *takeover);

// accounts.c
void gke_sketch_accounts(Takeover *takeover, const StoredList *pools);

#endif
