// The address budget: what each range holds, and what its users take of it. The same on every cloud; each
// cloud's capacity.c counts what its network plugin takes.
#ifndef KC_CAPACITY_ADDRESSES_H
#define KC_CAPACITY_ADDRESSES_H

#include "capacity/machines.h"

typedef struct {
    const char *user;                 // `pool "batch"`, "the control plane"
    const Pool *pool;                 // or NULL
    int64_t least;                    // what it is certain to take
    int64_t most;                     // at its largest, with surge; `least` where nothing bounds it
    const char *least_sum, *most_sum; // how each comes about: "2 nodes x 10"
    bool surges;                      // `most` counts extra nodes for a rolling update
} AddressDemand;

typedef struct {
    const char *title;      // `subnet "a"`, "the pod range"
    const char *unit;       // "addresses", "ports"
    const Setting *setting; // what sets its size
    bool is_range;          // `setting` is a CIDR
    bool counts_pods;       // a lower `max_pods` takes less of it
    int64_t usable;
    int64_t reserved;   // what the cloud keeps of a range, beside `usable`
    int widest_prefix;  // of the largest such range that the cloud takes
    const char *remedy; // how to enlarge what is not a range
    LIST(const AddressDemand) demands;
    int64_t least, most; // the demands' totals
} AddressBudget;

typedef LIST(AddressBudget) AddressBudgets;

// Ranges whose size is not known are left out.
AddressBudgets addresses_budgets(CapacityCache *cache);

// The length of the smallest range that holds `needed` beside what the cloud keeps.
int addresses_prefix_holding(const AddressBudget *budget, int64_t needed);

// For each cloud's capacity.c.
AddressBudget *addresses_add_range(Arena *arena, AddressBudgets *budgets, const char *title,
                                   const Setting *range, int64_t reserved, int widest_prefix);
AddressBudget *addresses_add_ports(Arena *arena, AddressBudgets *budgets, const char *title,
                                   const Setting *setting, int64_t ports);
void addresses_add_demand(Arena *arena, AddressBudget *budget, AddressDemand demand);
const char *addresses_product_text(Arena *arena, int64_t nodes, const char *note,
                                   int64_t each); // "2 nodesNOTE x 10"

// The nodes that a pool starts with, and the most that it reaches. -1 for Karpenter, or after a mistake.
int64_t addresses_starting_nodes(const Pool *pool);
int64_t addresses_most_nodes(const Pool *pool);

// `surge` or `unavailable` as a number of nodes, a percentage rounding up; `otherwise` if it is not known.
int64_t addresses_node_count(const Setting *amount, int64_t nodes, int64_t otherwise);

#endif
