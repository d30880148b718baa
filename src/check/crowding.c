// The rule that the workloads which have only one pool fit on it together.
#include "check/report.h"
#include "check/sums/schedule.h"
#include "check/walk.h"

// In floating point, since replicas times bytes can pass 64 bits.
typedef struct {
    const Host *host;
    size_t workloads;
    double millicores, memory_bytes, pods;
} Booking;

// NULL if several fit, or if it does not fit even alone, which another rule reports.
static const Host *only_host(Arena *arena, const Schedule *schedule, const Tenant *tenant) {
    Hosts hosts = candidate_hosts(arena, schedule, tenant);
    const Host *only = NULL;
    EACH (const Host, host, hosts) {
        if (host_fit(tenant, host) != FIT_YES)
            continue;
        if (only)
            return NULL;
        only = host;
    }
    return runnable_replicas(arena, schedule, tenant) == tenant->replicas ? only : NULL;
}

// Negative where nothing bounds it.
static double room_for(const Host *host, int64_t each, int64_t limit) {
    return host->reachable_nodes < 0 || each < 0 ? (double)limit
                                                 : (double)host->reachable_nodes * (double)each;
}

static void judge_booking(Check *check, const Booking *booking) {
    const Host *host = booking->host;
    const Pool *pool = host->pool;
    const struct {
        const char *unit;
        double needed, room, scale;
        const Setting *limit;
    } sums[] = {
        {"m of CPU", booking->millicores, room_for(host, host->millicores, host->total_millicores), 1,
         &pool->limits.cpu},
        {"Mi of memory", booking->memory_bytes, room_for(host, host->memory_bytes, host->total_memory_bytes),
         1 << 20, &pool->limits.memory},
        {" pods", booking->pods, room_for(host, host->pods, -1), 1, &pool->size},
    };
    for (size_t i = 0; i < COUNT_OF(sums); i++) {
        if (sums[i].room < 0 || sums[i].needed <= sums[i].room)
            continue;
        add_help(warn_at(check, written_or(sums[i].limit, pool->size.span),
                         "the %zu workloads that can run only on pool \"%s\" ask for %.0f%s, and it has at "
                         "most %.0f%s",
                         booking->workloads, pool->head.label, sums[i].needed / sums[i].scale, sums[i].unit,
                         sums[i].room / sums[i].scale, sums[i].unit),
                 "raise the pool's `%s`, or ask for less", pool->is == POOL_KARPENTER ? "limits" : "size");
        return;
    }
}

static void pool_overbooked(Check *check) {
    const Cluster *cluster = check->cluster;
    if (cluster->workloads.count < 2 || doubted(check, &cluster->pools))
        return;
    const Schedule *schedule = schedule_of(check);
    bool other_nodes = has_unlisted_nodes(cluster);
    Map bookings = {0};
    EACH (const Tenant, tenant, schedule->tenants) {
        bool counts = tenant->kind == TENANT_WORKLOAD && tenant->replicas > 0 &&
                      !broken(tenant->pool_field) && (tenant->home || !other_nodes);
        const Host *host = counts ? only_host(check->arena, schedule, tenant) : NULL;
        if (!host || mistaken(check, &host->pool->size) || mistaken(check, &host->pool->desired))
            continue;
        Booking *booking = map_get(&bookings, host->pool->head.label);
        if (!booking)
            map_put(check->arena, &bookings, host->pool->head.label, booking = NEW(check->arena, Booking));
        double replicas = (double)tenant->replicas;
        *booking = (Booking){
            host, booking->workloads + 1, booking->millicores + replicas * (double)tenant->millicores,
            booking->memory_bytes + replicas * (double)tenant->memory_bytes, booking->pods + replicas};
    }
    EACH_ENTRY (entry, bookings)
        if (((const Booking *)entry->value)->workloads > 1)
            judge_booking(check, entry->value);
}

#define APPS(size)                                                                                           \
    "pool general { size = " size " }\nfor name in [\"web\", \"api\"] {\n  workload \"${name}\" { image = "  \
    "\"example.org/${name}:1.0\", cpu = 900m, replicas = 5 }\n}"

static const Rule rules[] = {
    {"pool-overbooked", LEVEL_WARNING, .check = pool_overbooked,
     .summary = "A pool cannot hold all of its workloads at once",
     .explanation = "Each fits alone, but together they request more CPU, memory or pods than the pool has "
                    "at its largest, so some replicas stay pending. Add-ons and charts are not counted, so "
                    "the real room is less.",
     .source = "Kubernetes, Resource management", .example = {APPS("2..4"), APPS("2..6")}},
    {0},
};

const Subject crowding_rules = {"Room for workloads", rules};
