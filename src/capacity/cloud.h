// A cloud's part of the capacity model, which src/cloud/CLOUD/capacity.c defines.
#ifndef KC_CAPACITY_CLOUD_H
#define KC_CAPACITY_CLOUD_H

#include "capacity/addresses.h"
#include "capacity/schedule.h"

// What a node leaves for pods. The first two count only if the catalogue has the machine's figures.
typedef struct {
    int64_t millicores, memory_bytes;
    int64_t pods; // -1 if it is not known
} Allocatable;

typedef struct CloudCapacity {
    const KarpenterLabels *karpenter; // NULL if the cloud has no Karpenter pools
    void (*add_budgets)(CapacityCache *cache, AddressBudgets *budgets);
    Allocatable (*allocatable)(CapacityCache *cache, const NodeSet *node_set, const Machine *machine);
    void (*adjust_pool)(NodeSet *node_set); // sets what does not follow from its machines; or NULL
} CloudCapacity;

#endif
