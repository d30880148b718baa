// The scheduler's filters (selector, taints, resources, pod count), applied to pools in place of nodes.
#include "check/sums/schedule.h"

#include "check/sums/aws_cni.h"
#include "check/sums/budget.h"
#include "check/sums/gcp_node.h"
#include "check/walk.h"
#include "model/azure.h"

enum { MIB = 1024 * 1024, EVICTION_MIB = 100, LEAST_RESERVED_MIB = 255, RESERVED_MIB_PER_POD = 11 };

typedef struct {
    Chooser *chooser;
    Cni cni;
    int64_t daemons;
    Schedule *schedule;
    Map hosts; // by the pool's label
} Planner;

// EKS and GKE keep 6% of the first core, 1% of the second, 0.5% of the next two and 0.25% of the rest.
static int64_t reserved_millicores(int64_t vcpus) {
    if (vcpus <= 2)
        return vcpus == 2 ? 70 : 60;
    return vcpus <= 4 ? 70 + 5 * (vcpus - 2) : 80 + 5 * (vcpus - 4) / 2;
}

static void keep_larger(int64_t *kept, int64_t figure) {
    if (*kept >= 0 && (figure < 0 || figure > *kept))
        *kept = figure;
}

// AKS keeps 60m of one core, 100m of two, 140m of four and 10m of each further one; and 50 MB and 20 MB a
// pod, up to a quarter of the memory (AKS, "Node resource reservations").
static void measure_aks_machine(const Planner *planner, Host *host, const Machine *machine) {
    int64_t pods = azure_max_pods(&planner->chooser->cluster->network, host->pool);
    int64_t cores = machine->vcpus;
    int64_t bytes = machine->memory_mib * MIB;
    int64_t for_pods = (20 * pods + 50) * 1000 * 1000;
    bool sized = machine->listed && cores > 0 && bytes > 0;
    keep_larger(&host->pods, pods);
    keep_larger(&host->millicores,
                sized ? cores * 1000 - (cores <= 2 ? 20 + 40 * cores : 100 + 10 * cores) : -1);
    keep_larger(&host->memory_bytes,
                sized ? bytes - (for_pods < bytes / 4 ? for_pods : bytes / 4) - (int64_t)EVICTION_MIB * MIB
                      : -1);
}

static void measure_machine(const Planner *planner, Host *host, const Machine *machine) {
    const Pool *pool = host->pool;
    bool aws = planner->chooser->cluster->on == CLOUD_AWS;
    int64_t pods = known(&pool->max_pods) ? pool->max_pods.number : -1;
    if (aws)
        pods = cni_pods_per_node(cni_on(planner->cni, planner->chooser->cluster, pool), pool, machine);

    keep_larger(&host->pods, pods < 0 ? -1 : pods > host->daemons ? pods - host->daemons : 0);

    bool reserves = absent(&pool->kubelet); // else its settings may keep less
    int64_t kept_mib = reserves ? EVICTION_MIB + LEAST_RESERVED_MIB : 0;
    int64_t counted_pods = pods < 0 ? 0 : cni_pod_limit((Cni){0}, pool, machine);
    if (reserves && aws && counted_pods > 0)
        kept_mib += RESERVED_MIB_PER_POD * (counted_pods < pods ? counted_pods : pods);
    int64_t kept_millicores = reserves ? reserved_millicores(machine->vcpus) : 0;
    if (planner->chooser->cluster->on == CLOUD_GCP) {
        kept_mib = gke_reserved_mib(pool, machine);
        kept_millicores = gke_reserved_millicores(machine, reserved_millicores(machine->vcpus));
    }
    bool sized = machine->listed && machine->vcpus > 0 && machine->memory_mib > 0;
    int64_t free_mib = machine->memory_mib > kept_mib ? machine->memory_mib - kept_mib : 0;
    keep_larger(&host->millicores, sized ? machine->vcpus * 1000 - kept_millicores : -1);
    keep_larger(&host->memory_bytes, sized ? free_mib * MIB : -1);
}

static bool keeps_pods_off(const Taint *taint) {
    return !text_equal(taint->effect, "PreferNoSchedule");
}

// Zero stops a pool on purpose, for a while.
static int64_t limit_of(const Setting *limit, int64_t unit) {
    return known(limit) && limit->number > 0 ? limit->number / unit : -1;
}

static void measure_host(Planner *planner, Host *host) {
    const Pool *pool = host->pool;
    Machines machines = pool_choice(planner->chooser, pool);
    host->total_millicores = limit_of(&pool->limits.cpu, 1);
    host->total_memory_bytes = limit_of(&pool->limits.memory, 1000);
    // The kubelet keeps a tenth of the disk free.
    bool plain_disk = known(&pool->disk.size) && absent(&pool->kubelet) && !pool->local_disks.written &&
                      absent(&pool->user_data) && pool->volumes.count == 0;
    host->disk_bytes =
        plain_disk && pool->disk.size.number < INT32_MAX ? pool->disk.size.number * 1024 * MIB / 10 * 9 : -1;
    if (planner->chooser->cluster->on == CLOUD_GCP)
        host->disk_bytes = gke_disk_mib_for_pods(pool) < 0 ? -1 : gke_disk_mib_for_pods(pool) * MIB;
    size_t measured = 0;
    EACH (const Machine, machine, machines) {
        if (host->total_millicores >= 0 && machine->vcpus * 1000 > host->total_millicores)
            continue;
        if (planner->chooser->cluster->on == CLOUD_AZURE)
            measure_aks_machine(planner, host, machine);
        else
            measure_machine(planner, host, machine);
        measured++;
    }
    if (measured == 0)
        host->millicores = host->memory_bytes = host->pods = -1;
}

// Each pod gets a machine of its own, of up to 16 cores, 120 GB and 175 GiB of disk.
static Host fargate_host(const Pool *pool) {
    return (Host){.pool = pool,
                  .starting_nodes = -1,
                  .reachable_nodes = -1,
                  .millicores = 16000,
                  .memory_bytes = (int64_t)120 * 1024 * MIB,
                  .disk_bytes = (int64_t)175 * 1024 * MIB,
                  .pods = 1,
                  .total_millicores = -1,
                  .total_memory_bytes = -1};
}

static void add_host(Planner *planner, const Pool *pool) {
    Arena *arena = planner->chooser->arena;
    Host *host = NEW(arena, Host);
    *host = (Host){.pool = pool, .daemons = pool->windows || pool->auto_mode ? 0 : planner->daemons};
    host->starting_nodes = pool->is == POOL_KARPENTER ? 0 : starting_nodes(pool);
    bool grows = pool->is == POOL_KARPENTER || pool->autoscale.flag || broken(&pool->autoscale);
    host->reachable_nodes = grows ? most_nodes(pool) : host->starting_nodes;
    if (pool->is == POOL_FARGATE)
        *host = fargate_host(pool);
    else
        measure_host(planner, host);

    bool open = true;
    EACH (const Taint, taint, pool->node_taints)
        open &= !keeps_pods_off(taint);
    list_add(arena, &planner->schedule->hosts, host);
    if (open)
        list_add(arena, &planner->schedule->open_hosts, host);
    map_put(arena, &planner->hosts, pool->head.label, host);
}

static Tenant *add_tenant(Planner *planner, TenantKind kind, const Head *block, const Setting *pool_field,
                          const Placement *runs) {
    Tenant *tenant = NEW(planner->chooser->arena, Tenant);
    *tenant = (Tenant){.kind = kind, .block = block, .pool_field = pool_field, .replicas = -1};
    tenant->home = runs->pool ? map_get(&planner->hosts, runs->pool->head.label) : NULL;
    list_add(planner->chooser->arena, &planner->schedule->tenants, tenant);
    return tenant;
}

static bool mentions_placement(const Value *value) {
    if (!value || value->kind != VALUE_MAP)
        return false;
    EACH_ENTRY (entry, value->fields) {
        const Field *field = entry->value;
        if (text_among(entry->key, "tolerations nodeSelector affinity tolerateAllTaints") ||
            mentions_placement(field->value))
            return true;
    }
    return false;
}

static int64_t addon_replicas(Arena *arena, const Addon *addon) {
    const char *paths[] = {"replicas", "replicaCount", "controller.replicaCount", "manager.replicas"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const Value *count = value_at(arena, addon->values.value, paths[i]);
        if (count)
            return count->kind == VALUE_INTEGER && count->integer <= INT32_MAX ? count->integer : -1;
    }
    return addon->facts->replicas;
}

static void add_addon(Planner *planner, const Addon *addon) {
    Tenant *tenant = add_tenant(planner, TENANT_ADDON, &addon->head, &addon->pool, &addon->runs);
    tenant->replicas = addon_replicas(planner->chooser->arena, addon);
    tenant->tolerates = addon->facts->tolerates;
    tenant->namespace = addon->namespace.text;
    tenant->one_per_node = addon->facts->one_per_node;
    tenant->avoids_karpenter = text_equal(addon->facts->name, "karpenter");
    tenant->scales_pools = text_equal(addon->facts->name, "autoscaler");
    tenant->self_placed =
        !(absent(&addon->values) || known(&addon->values)) || mentions_placement(addon->values.value);
}

static void add_chart(Planner *planner, const Chart *chart) {
    Tenant *tenant = add_tenant(planner, TENANT_CHART, &chart->head, &chart->pool, &chart->runs);
    tenant->namespace = chart->namespace.text;
    tenant->self_placed =
        !(absent(&chart->values) || known(&chart->values)) || mentions_placement(chart->values.value);
}

static void add_workload(Planner *planner, const Workload *workload) {
    Tenant *tenant = add_tenant(planner, TENANT_WORKLOAD, &workload->head, &workload->pool, &workload->runs);
    tenant->namespace = workload->namespace.text;
    tenant->replicas = known(&workload->replicas) ? workload->replicas.number : -1;
    tenant->millicores = known(&workload->cpu) ? workload->cpu.number : 0;
    tenant->memory_bytes = known(&workload->memory) ? workload->memory.number / 1000 : 0;
    tenant->disk_bytes = known(&workload->ephemeral_storage) ? workload->ephemeral_storage.number / 1000 : 0;
}

const Schedule *plan_schedule(Chooser *chooser) {
    Arena *arena = chooser->arena;
    const Cluster *cluster = chooser->cluster;
    Planner planner = {.chooser = chooser, .cni = cni_of(arena, cluster), .schedule = NEW(arena, Schedule)};
    EACH (const Addon, addon, cluster->addons)
        planner.daemons += addon->facts && addon->enabled.flag && addon->facts->on_every_node;
    EACH (const Pool, pool, cluster->pools)
        add_host(&planner, pool);
    EACH (const Addon, addon, cluster->addons)
        if (addon->facts && addon->enabled.flag && addon->facts->replicas > 0)
            add_addon(&planner, addon);
    EACH (const Chart, chart, cluster->charts)
        add_chart(&planner, chart);
    EACH (const Workload, workload, cluster->workloads)
        add_workload(&planner, workload);
    return planner.schedule;
}

const Taint *repelling_taint(const Tenant *tenant, const Host *host) {
    if (tenant->home == host || strings_contain(&tenant->tolerates, "*"))
        return NULL;
    EACH (const Taint, taint, host->pool->node_taints)
        if (keeps_pods_off(taint) && !strings_contain(&tenant->tolerates, taint->key))
            return taint;
    return NULL;
}

static int64_t at_most(int64_t count, int64_t supply, int64_t need) {
    if (supply < 0 || need <= 0)
        return count;
    return count >= 0 && count < supply / need ? count : supply / need;
}

// The host must fit, here and in nodes_for.
static int64_t replicas_per_node(const Tenant *tenant, const Host *host) {
    int64_t count = at_most(tenant->one_per_node ? 1 : -1, host->pods, 1);
    count = at_most(count, host->millicores, tenant->millicores);
    count = at_most(count, host->disk_bytes, tenant->disk_bytes);
    return at_most(count, host->memory_bytes, tenant->memory_bytes);
}

static int64_t nodes_for(const Tenant *tenant, const Host *host) {
    return tenant->scales_pools && host->pool->is != POOL_KARPENTER ? host->starting_nodes
                                                                    : host->reachable_nodes;
}

// A chart or a workload that names a Windows pool is taken to be a Windows program.
Fit host_fit(const Tenant *tenant, const Host *host) {
    if (tenant->home && tenant->home != host)
        return FIT_NOT_SELECTED;
    if (!tenant->home && host->pool->is == POOL_FARGATE && tenant->namespace &&
        !selects_some_in(host->pool, tenant->namespace))
        return FIT_NOT_SELECTED;
    if (host->pool->windows && (tenant->kind == TENANT_ADDON || !tenant->home))
        return FIT_WINDOWS;
    if (tenant->avoids_karpenter && host->pool->is == POOL_KARPENTER)
        return FIT_KARPENTER_NODES;
    if (repelling_taint(tenant, host))
        return FIT_TAINTED;
    if (nodes_for(tenant, host) == 0)
        return FIT_NO_NODES;
    return replicas_per_node(tenant, host) == 0 ? FIT_TOO_SMALL : FIT_YES;
}

Hosts candidate_hosts(Arena *arena, const Schedule *schedule, const Tenant *tenant) {
    if (!tenant->home)
        return tenant->tolerates.count > 0 ? schedule->hosts : schedule->open_hosts;
    Hosts home = {0};
    list_add(arena, &home, tenant->home);
    return home;
}

int64_t runnable_replicas(Arena *arena, const Schedule *schedule, const Tenant *tenant) {
    int64_t wanted = tenant->replicas < 0 ? 1 : tenant->replicas;
    int64_t room = 0;
    Hosts hosts = candidate_hosts(arena, schedule, tenant);
    EACH (const Host, host, hosts) {
        if (host_fit(tenant, host) != FIT_YES)
            continue;
        int64_t nodes = nodes_for(tenant, host);
        int64_t each = replicas_per_node(tenant, host);
        int64_t held = nodes < 0 || each < 0 || each >= wanted ? wanted : nodes * each;
        held = at_most(held, host->total_millicores, tenant->millicores);
        held = at_most(held, host->total_memory_bytes, tenant->memory_bytes);
        if ((room += held > 0 ? held : 1) >= wanted) // one fits, and a limit too low for it has its own rule
            return wanted;
    }
    return room;
}
