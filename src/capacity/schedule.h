// What can run where: each pool as a set of like nodes, each add-on, chart and workload as a set of like
// pods, and the scheduler's verdict on each pair. Figures err towards fitting, and -1 is unknown or
// unbounded.
#ifndef KC_CAPACITY_SCHEDULE_H
#define KC_CAPACITY_SCHEDULE_H

#include "capacity/machines.h"

typedef struct {
    const Pool *pool;
    int64_t starting_nodes;
    int64_t reachable_nodes; // with the autoscaler or Karpenter at work
    // What the largest of its machines leaves for pods. `pods` is net of the add-ons' DaemonSets.
    int64_t millicores, memory_bytes, pods;
    int64_t disk_bytes;
    int64_t total_millicores, total_memory_bytes; // a Karpenter pool's limits
    int64_t daemons;
    // Whether it may take pods of a namespace that do not ask for it. NULL if it takes those of any.
    bool (*selects_namespace)(const Pool *pool, const char *namespace);
} NodeSet;

typedef LIST(const NodeSet) NodeSets;

typedef enum { POD_SET_ADDON, POD_SET_CHART, POD_SET_WORKLOAD } PodSetKind;

typedef struct {
    PodSetKind kind;
    const Head *block;
    const Setting *pool_field;
    const char *namespace; // NULL if a mistake hides it
    const NodeSet *home;   // the pool that it selects and tolerates; NULL if it may run anywhere
    int64_t replicas;
    int64_t millicores, memory_bytes, disk_bytes; // that each replica requests; 0 if not known
    Strings tolerates;                            // taint keys, beside those of `home`; "*" is all
    bool one_per_node;
    bool avoids_karpenter; // it never runs on Karpenter's nodes
    bool scales_pools;     // it is the autoscaler, so it needs a node that is there without it
    bool self_placed;      // its values say where it runs, so no verdict is certain
} PodSet;

typedef struct {
    NodeSets node_sets;
    NodeSets open_node_sets; // those with no taint that keeps pods off
    LIST(const PodSet) pod_sets;
} Schedule;

const Schedule *schedule_plan(CapacityCache *cache);

// For each cloud's capacity.c: what the DaemonSets leave of a node's `pods`, and the usual reserve of CPU.
int64_t schedule_pods_left(const NodeSet *node_set, int64_t pods);
int64_t schedule_reserved_millicores(int64_t vcpus);

typedef enum {
    FIT_YES,
    FIT_NOT_SELECTED,
    FIT_WINDOWS,
    FIT_KARPENTER_NODES,
    FIT_TAINTED,
    FIT_NO_NODES,
    FIT_TOO_SMALL,
} Fit;

Fit schedule_fit(const PodSet *pod_set, const NodeSet *node_set);

// The first taint that keeps the pods off, or NULL.
const Taint *schedule_repelling_taint(const PodSet *pod_set, const NodeSet *node_set);

// A short list that holds every set of nodes that may fit.
NodeSets schedule_candidates(Arena *arena, const Schedule *schedule, const PodSet *pod_set);

// How many of the set's replicas can run if nothing else does, counting no further than it has.
int64_t schedule_runnable_replicas(Arena *arena, const Schedule *schedule, const PodSet *pod_set);

#endif
