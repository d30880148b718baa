// The sketch of an AKS cluster, a file for each subject.
#ifndef KC_IMPORT_AKS_AKS_H
#define KC_IMPORT_AKS_AKS_H

#include "import/state/takeover.h"

#define AKS_CLUSTER "azurerm_kubernetes_cluster"
#define AKS_POOL "azurerm_kubernetes_cluster_node_pool"
#define AKS_DEFAULT_POOL "default_node_pool"

// network.c. It returns the blocks of the subnets, by their ids in lower case.
Map aks_sketch_network(Takeover *takeover);

// pools.c
void aks_sketch_pools(Takeover *takeover, const Map *subnets);

// roles.c
void aks_sketch_roles(Takeover *takeover);

// features.c
void aks_sketch_addons(Takeover *takeover);
void aks_sketch_logs(Takeover *takeover);
void aks_sketch_maintenance(Takeover *takeover);

#endif
