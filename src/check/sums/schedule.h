// Who can run where: the pools as hosts, the add-ons, charts and workloads as tenants, and the scheduler's
// verdict on each pair. Figures err towards fitting, and -1 is unknown or unbounded.
#ifndef KC_CHECK_SUMS_SCHEDULE_H
#define KC_CHECK_SUMS_SCHEDULE_H

#include "check/sums/choice.h"

typedef struct {
    const Pool *pool;
    int64_t starting_nodes;
    int64_t reachable_nodes; // with the autoscaler or Karpenter at work
    // What the largest of its machines leaves for pods. `pods` is net of the add-ons' DaemonSets.
    int64_t millicores, memory_bytes, pods;
    int64_t disk_bytes;
    int64_t total_millicores, total_memory_bytes; // a Karpenter pool's limits
    int64_t daemons;
} Host;

typedef LIST(const Host) Hosts;

typedef enum { TENANT_ADDON, TENANT_CHART, TENANT_WORKLOAD } TenantKind;

typedef struct {
    TenantKind kind;
    const Head *block;
    const Setting *pool_field;
    const char *namespace; // NULL if a mistake hides it
    const Host *home;      // the pool that it selects and tolerates; NULL if it may run anywhere
    int64_t replicas;
    int64_t millicores, memory_bytes, disk_bytes; // that each replica requests; 0 if not known
    Strings tolerates;                            // taint keys, beside those of `home`; "*" is all
    bool one_per_node;
    bool avoids_karpenter; // it never runs on Karpenter's nodes
    bool scales_pools;     // it is the autoscaler, so it needs a node that is there without it
    bool self_placed;      // its values say where it runs, so no verdict is certain
} Tenant;

typedef struct {
    Hosts hosts;
    Hosts open_hosts; // those with no taint that keeps pods off
    LIST(const Tenant) tenants;
} Schedule;

const Schedule *plan_schedule(Chooser *chooser);

typedef enum {
    FIT_YES,
    FIT_NOT_SELECTED,
    FIT_WINDOWS,
    FIT_KARPENTER_NODES,
    FIT_TAINTED,
    FIT_NO_NODES,
    FIT_TOO_SMALL,
} Fit;

Fit host_fit(const Tenant *tenant, const Host *host);

// The first taint that keeps the tenant off, or NULL.
const Taint *repelling_taint(const Tenant *tenant, const Host *host);

// A short list that holds every host that may fit.
Hosts candidate_hosts(Arena *arena, const Schedule *schedule, const Tenant *tenant);

// How many of the tenant's replicas can run if nothing else does, counting no further than it has.
int64_t runnable_replicas(Arena *arena, const Schedule *schedule, const Tenant *tenant);

#endif
