// The address budget: what each range holds, and what its users take of it. The same on every cloud; each
// cloud's own file does the sums of its network plugin.
#ifndef KC_CHECK_SUMS_BUDGET_H
#define KC_CHECK_SUMS_BUDGET_H

#include "check/sums/choice.h"

typedef struct {
    const char *user;                 // `pool "batch"`, "the control plane"
    const Pool *pool;                 // or NULL
    int64_t least;                    // what it is certain to take
    int64_t most;                     // at its largest, with surge; `least` where nothing bounds it
    const char *least_sum, *most_sum; // how each comes about: "2 nodes x 10"
} Demand;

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
    LIST(const Demand) demands;
    int64_t least, most; // the demands' totals
} Supply;

typedef LIST(Supply) Supplies;

// Ranges whose size is not known are left out.
Supplies address_budget(Chooser *chooser);

// The length of the smallest range that holds `needed` beside what the cloud keeps.
int prefix_holding(const Supply *supply, int64_t needed);

// For the clouds' sums.
Supply *add_range_supply(Arena *arena, Supplies *supplies, const char *title, const Setting *range,
                         int64_t reserved, int widest_prefix);
void add_demand(Arena *arena, Supply *supply, Demand demand);
const char *nodes_times(Arena *arena, int64_t nodes, const char *note, int64_t each); // "2 nodesNOTE x 10"

// The nodes that a pool starts with, and the most that it reaches. -1 for Karpenter, or after a mistake.
int64_t starting_nodes(const Pool *pool);
int64_t most_nodes(const Pool *pool);

// `surge` or `unavailable` as a number of nodes, a percentage rounding up; `otherwise` if it is not known.
int64_t amount_of_nodes(const Setting *amount, int64_t nodes, int64_t otherwise);

void add_aws_budget(Chooser *chooser, Supplies *supplies);
void add_azure_budget(Chooser *chooser, Supplies *supplies);
void add_gcp_budget(Chooser *chooser, Supplies *supplies);

#endif
