// https://docs.cloud.google.com/kubernetes-engine/docs/concepts/plan-node-sizes
#include "check/sums/gcp_node.h"

#include "base/quantity.h"
#include "model/gke.h"

enum { GIB = 1024, EVICTION_MIB = 100 };

int64_t gke_reserved_mib(const Pool *pool, const Machine *machine) {
    static const struct {
        int64_t gib, percent;
    } tiers[] = {{4, 25}, {4, 20}, {8, 10}, {112, 6}, {INT32_MAX, 2}};
    int64_t left = machine->memory_mib;
    int64_t kept = 0;
    for (size_t i = 0; i < COUNT_OF(tiers) && left > 0; left -= tiers[i++].gib * GIB)
        kept += lesser(left, tiers[i].gib * GIB) * tiers[i].percent / 100;
    if (machine->memory_mib < GIB)
        kept = 255;
    if (!known(&pool->version) || pool->version.version.minor >= 37)
        kept = lesser(kept, 15 * (known(&pool->max_pods) ? pool->max_pods.number : GKE_DEFAULT_PODS) + 500);
    return kept + EVICTION_MIB;
}

// From 1.37 it keeps no more than a core.
int64_t gke_reserved_millicores(const Machine *machine, int64_t usual) {
    return text_among(machine->name, "e2-micro e2-small e2-medium") ? 1060 : lesser(usual, 1000);
}

int64_t gke_disk_mib_for_pods(const Pool *pool) {
    if (!known(&pool->disk.size) || !absent(&pool->local_disks) || pool->machines.count != 1 ||
        gke_has_own_ssds(pool->machines.items[0]))
        return -1;
    int64_t mib = pool->disk.size.number * GIB;
    int64_t kept = mib / 10 + lesser(lesser(mib / 2, (int64_t)6 * GIB + mib * 35 / 100), (int64_t)100 * GIB);
    return mib - kept;
}
