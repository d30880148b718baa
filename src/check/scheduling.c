// Rules that every add-on, chart and workload has somewhere to run.
#include "check/report.h"
#include "check/sums/schedule.h"
#include "check/walk.h"

#include <inttypes.h>

static bool pool_is_mistaken(const Check *check, const Pool *pool) {
    const Setting *parts[] = {&pool->kind,    &pool->size,     &pool->desired,   &pool->autoscale,
                              &pool->machine, &pool->taints,   &pool->os,        &pool->image,
                              &pool->system,  &pool->max_pods, &pool->namespaces};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (mistaken(check, parts[i]))
            return true;
    return pool->head.incomplete;
}

typedef struct {
    Check *check;
    const Schedule *schedule;
    bool any_pool_mistaken, other_nodes;
} Judge;

static Judge judge_of(Check *check) {
    Judge judge = {check, schedule_of(check), check->cluster->head.incomplete,
                   has_unlisted_nodes(check->cluster)};
    EACH (const Pool, pool, check->cluster->pools)
        judge.any_pool_mistaken |= pool_is_mistaken(check, pool);
    return judge;
}

static bool can_judge(const Judge *judge, const Tenant *tenant) {
    if (tenant->self_placed || tenant->replicas == 0 || tenant->block->incomplete ||
        broken(tenant->pool_field) || doubted(judge->check, tenant->block))
        return false;
    if (tenant->home)
        return !pool_is_mistaken(judge->check, tenant->home->pool) &&
               !doubted(judge->check, tenant->home->pool);
    return !judge->any_pool_mistaken && !(judge->other_nodes && !tenant->avoids_karpenter) &&
           !doubted(judge->check, &judge->check->cluster->pools);
}

// The host that comes nearest to fitting; the verdicts are in the order of their tests.
static const Host *nearest_host(const Judge *judge, const Tenant *tenant) {
    const Host *nearest = tenant->home;
    Fit best = FIT_YES;
    EACH (const Host, host, judge->schedule->hosts) {
        if (tenant->home)
            break;
        Fit fit = host_fit(tenant, host);
        if (fit > best) {
            best = fit;
            nearest = host;
        }
    }
    return nearest;
}

typedef struct {
    Span span;
    const char *reason, *remedy;
} Obstacle;

static Obstacle size_obstacle(Arena *arena, const Tenant *tenant, const Host *host) {
    const Pool *pool = host->pool;
    if (host->pods == 0)
        return (Obstacle){written_or(&pool->max_pods, written_or(&pool->machine, pool->head.span)),
                          text_format(arena,
                                      "the %" PRId64 " DaemonSets fill every place for a pod on pool \"%s\"",
                                      host->daemons, pool->head.label),
                          "use larger machines, or raise `max_pods`"};
    const Workload *workload = (const Workload *)tenant->block; // only workloads have requests
    if (host->disk_bytes >= 0 && tenant->disk_bytes > host->disk_bytes)
        return (Obstacle){
            workload->ephemeral_storage.span,
            text_format(
                arena, "it asks for %s of disk, and a node of pool \"%s\" has at most %" PRId64 "Mi for pods",
                workload->ephemeral_storage.text, pool->head.label, host->disk_bytes >> 20),
            "ask for less, or give the pool a larger `disk`"};
    bool cpu = host->millicores >= 0 && tenant->millicores > host->millicores;
    const char *room = cpu ? text_format(arena, "%" PRId64 "m", host->millicores)
                           : text_format(arena, "%" PRId64 "Mi", host->memory_bytes >> 20);
    const Setting *request = cpu ? &workload->cpu : &workload->memory;
    return (Obstacle){
        request->span,
        text_format(arena, "it asks for %s of %s, and a node of pool \"%s\" has at most %s for pods",
                    request->text, cpu ? "CPU" : "memory", pool->head.label, room),
        text_format(arena,
                    "ask for well under %s, since DaemonSets take their share, or use larger machines%s",
                    room, host->total_millicores >= 0 ? " within the pool's `limits`" : "")};
}

static Obstacle obstacle_to(const Judge *judge, const Tenant *tenant, const Host *host) {
    Arena *arena = judge->check->arena;
    const char *add_pool =
        "add a Linux pool, such as `pool system { machine = ..., size = 2, system = true }`";
    if (!host)
        return (Obstacle){judge->check->cluster->head.span, "the cluster has no pool", add_pool};
    const Pool *pool = host->pool;
    const char *label = pool->head.label;
    Span chosen = written_or(tenant->pool_field, written_or(&pool->system, pool->head.span));
    const char *move = tenant->home ? "place it on a managed Linux pool" : add_pool;
    switch (host_fit(tenant, host)) {
    case FIT_NOT_SELECTED:
        return (Obstacle){
            tenant->kind == TENANT_ADDON ? written_or(&pool->namespaces, pool->head.span)
                                         : tenant->block->span,
            text_format(arena, "Fargate pool \"%s\" selects nothing in \"%s\"", label, tenant->namespace),
            tenant->kind == TENANT_ADDON
                ? "write `system = true` in that pool, or add a pool of nodes"
                : text_format(arena, "write `pool = \"%s\"` in it, or add its namespace to that pool",
                              label)};
    case FIT_WINDOWS:
        return (Obstacle){chosen, text_format(arena, "pool \"%s\" is Windows", label), move};
    case FIT_KARPENTER_NODES:
        return (Obstacle){
            chosen,
            text_format(arena, "the nodes of pool \"%s\" are Karpenter's own, and it never runs on those",
                        label),
            move};
    case FIT_TAINTED:
        return (Obstacle){
            tenant->kind == TENANT_ADDON ? repelling_taint(tenant, host)->span : tenant->block->span,
            text_format(arena, "pool \"%s\" has the taint \"%s\"", label, repelling_taint(tenant, host)->key),
            tenant->kind == TENANT_ADDON
                ? "write `system = true` in the pool that add-ons should tolerate, or add a pool without "
                  "taints"
                : text_format(arena, "write `pool = \"%s\"` in it, which adds the tolerations", label)};
    case FIT_NO_NODES:
        return (Obstacle){
            written_or(&pool->desired, pool->size.span),
            text_format(arena, "pool \"%s\" starts with no nodes, and nothing is running to add any", label),
            "give the pool at least one node: raise the least of `size`"};
    default:
        return size_obstacle(arena, tenant, host);
    }
}

static bool is_homeless(const Judge *judge, const Tenant *tenant) {
    return can_judge(judge, tenant) && runnable_replicas(judge->check->arena, judge->schedule, tenant) == 0;
}

// The add-ons that one obstacle keeps out are one mistake.
static void report_homeless_addons(const Judge *judge, const Tenant *first) {
    Check *check = judge->check;
    Strings names = {0};
    EACH (const Tenant, tenant, judge->schedule->tenants)
        if (tenant->kind == TENANT_ADDON && tenant->home == first->home && is_homeless(judge, tenant))
            list_add(check->arena, &names, tenant->block->label);
    Obstacle obstacle = obstacle_to(judge, first, nearest_host(judge, first));
    Severity severity = error_unless_patched(check, "helm_release.");
    Diagnostic *diagnostic = report_at(
        check, severity == SEVERITY_ERROR ? error_unless_patched(check, "aws_eks_") : severity, obstacle.span,
        "%s can run nowhere: %s", text_join(check->arena, &names, ", "), obstacle.reason);
    add_help(diagnostic, "%s", obstacle.remedy);
    if (first->block->written)
        add_related(diagnostic, first->block->span, "the add-on");
    doubt(check, first->home ? (const void *)first->home->pool : &check->cluster->pools);
}

static void judge_addons(Check *check, bool karpenter) {
    Judge judge = judge_of(check);
    EACH (const Tenant, tenant, judge.schedule->tenants) {
        if (tenant->kind != TENANT_ADDON || tenant->avoids_karpenter != karpenter)
            continue;
        if (is_homeless(&judge, tenant)) {
            report_homeless_addons(&judge, tenant);
            continue;
        }
        int64_t room = can_judge(&judge, tenant) && tenant->one_per_node
                           ? runnable_replicas(check->arena, judge.schedule, tenant)
                           : -1;
        if (room < 0 || room >= tenant->replicas)
            continue;
        Span span = tenant->block->span;
        EACH (const Host, host, judge.schedule->hosts)
            if (host_fit(tenant, host) == FIT_YES)
                span = host->pool->size.span;
        add_help(warn_at(check, span,
                         "%s runs %" PRId64 " replicas on different nodes, and can have %" PRId64 " node%s",
                         tenant->block->label, tenant->replicas, room, plural(room)),
                 "give its pool %" PRId64 " nodes, or write `addon %s { values = { replicas = %" PRId64
                 " } }`",
                 tenant->replicas, tenant->block->label, room);
    }
}

static void karpenter_needs_home(Check *check) {
    const Addon *addon = enabled_addon(check->cluster, "karpenter");
    if (!addon)
        return;
    size_t reported = check->diagnostics->all.count;
    judge_addons(check, true);
    const Pool *home = addon->runs.pool;
    if (home && reported == check->diagnostics->all.count && home->zones.written &&
        wholly_sound(check, &home->zones) && home->zones.items.count == 1)
        add_help(warn_at(check, home->zones.span,
                         "Karpenter runs in one zone, so nothing replaces the nodes if that zone fails"),
                 "give pool \"%s\" two zones", home->head.label);
}

static void addon_unschedulable(Check *check) {
    judge_addons(check, false);
}

static bool fits_only_within(const Judge *judge, const Tenant *inner, const Tenant *outer) {
    EACH (const Host, host, judge->schedule->hosts)
        if (host_fit(inner, host) == FIT_YES && host_fit(outer, host) != FIT_YES)
            return false;
    return true;
}

// The places for pods on the hosts of one add-on, against the replicas of all that can go nowhere else.
typedef struct {
    int64_t needed, at_start, at_most;
    const Host *host; // NULL if the places cannot be counted
} Places;

static Places count_places(const Judge *judge, const Tenant *tenant) {
    Places places = {0};
    EACH (const Host, host, judge->schedule->hosts) {
        if (host_fit(tenant, host) != FIT_YES)
            continue;
        if (host->pods < 0 || host->reachable_nodes < 0 || host->starting_nodes < 0)
            return (Places){0};
        places.at_start += host->starting_nodes * host->pods;
        places.at_most += host->reachable_nodes * host->pods;
        places.host = places.host ? places.host : host;
    }
    EACH (const Tenant, other, judge->schedule->tenants)
        if (other->kind == TENANT_ADDON && other->replicas > 0 && can_judge(judge, other) &&
            fits_only_within(judge, other, tenant))
            places.needed += other->one_per_node ? 1 : other->replicas;
    return places;
}

static void system_pods_do_not_fit(Check *check) {
    Judge judge = judge_of(check);
    EACH (const Tenant, tenant, judge.schedule->tenants) {
        Places places = tenant->kind == TENANT_ADDON && can_judge(&judge, tenant)
                            ? count_places(&judge, tenant)
                            : (Places){0};
        if (!places.host || places.needed <= places.at_start)
            continue;
        bool certain = places.needed > places.at_most;
        const Pool *pool = places.host->pool;
        Diagnostic *diagnostic = report_at(
            check, certain ? SEVERITY_ERROR : SEVERITY_WARNING, pool->size.span,
            "the add-ons need places for %" PRId64 " pods, and their nodes have %" PRId64 " %s",
            places.needed, certain ? places.at_most : places.at_start, certain ? "at most" : "at the start");
        add_label(diagnostic, "each node holds %" PRId64 " pods beside its %" PRId64 " DaemonSets",
                  places.host->pods, places.host->daemons);
        add_help(diagnostic, "start the pool with %" PRId64 " nodes, or use larger machines",
                 places.host->starting_nodes +
                     (places.needed - places.at_start + places.host->pods - 1) / places.host->pods);
        doubt(check, tenant->home ? (const void *)pool : &check->cluster->pools);
    }
}

// Finding the obstacle reads every pool, so a program with very many of both gets only the first reports.
enum { MOST_EXPLAINED = 200 };

// Until it has seen a node of a type, Karpenter takes 7.5% off its memory, and launches none that then falls
// short.
static void warn_of_overhead(Check *check, const Tenant *tenant) {
    const Host *host = tenant->home;
    if (!host || host->pool->is != POOL_KARPENTER || host->memory_bytes < 0)
        return;
    int64_t room = host->memory_bytes / 40 * 37;
    if (tenant->memory_bytes > room)
        add_help(warn_at(check, ((const Workload *)tenant->block)->memory.span,
                         "Karpenter expects under %" PRId64
                         "Mi for pods on the machines of pool \"%s\", so it may launch none for this",
                         room >> 20, host->pool->head.label),
                 "ask for less, or allow larger machines");
}

static void workload_unschedulable(Check *check) {
    if (check->cluster->workloads.count + check->cluster->charts.count == 0)
        return;
    Judge judge = judge_of(check);
    size_t explained = 0;
    EACH (const Tenant, tenant, judge.schedule->tenants) {
        if (tenant->kind == TENANT_ADDON || !can_judge(&judge, tenant))
            continue;
        const char *title = block_title(check->arena, tenant->block);
        int64_t room = runnable_replicas(check->arena, judge.schedule, tenant);
        if (room > 0 && room < tenant->replicas) {
            const Setting *replicas = &((const Workload *)tenant->block)->replicas;
            add_help(warn_at(check, replicas->span,
                             "%s has %" PRId64 " replicas, and its nodes hold at most %" PRId64, title,
                             tenant->replicas, room),
                     "write `replicas = %" PRId64
                     "` or fewer, ask for less, or raise the pool's `size` or `limits`",
                     room);
        } else if (room == 0) {
            const Host *nearest =
                explained++ < MOST_EXPLAINED || tenant->home ? nearest_host(&judge, tenant) : NULL;
            Obstacle obstacle =
                nearest || judge.schedule->hosts.count == 0
                    ? obstacle_to(&judge, tenant, nearest)
                    : (Obstacle){tenant->block->span, "no pool suits it", "name a `pool` for it"};
            // A chart has tolerations of its own, and an empty pool may be resized by hand.
            bool certain =
                tenant->kind == TENANT_WORKLOAD && !(nearest && host_fit(tenant, nearest) == FIT_NO_NODES);
            Diagnostic *diagnostic = report_at(
                check, certain ? error_unless_patched(check, "Deployment.") : SEVERITY_WARNING, obstacle.span,
                "%s %s: %s", title, certain ? "can run nowhere" : "may have nowhere to run", obstacle.reason);
            if (obstacle.span.start != tenant->block->span.start)
                add_related(diagnostic, tenant->block->span, "%s", title);
            add_help(diagnostic, "%s", obstacle.remedy);
        } else {
            warn_of_overhead(check, tenant);
        }
    }
}

static void chart_may_land_on_windows(Check *check) {
    if (check->cluster->charts.count == 0 || !has_windows_pool(check->cluster))
        return;
    Judge judge = judge_of(check);
    const Pool *open = NULL;
    EACH (const Host, host, judge.schedule->open_hosts)
        open = !open && host->pool->windows ? host->pool : open;
    EACH (const Tenant, tenant, judge.schedule->tenants) {
        if (!open || tenant->kind != TENANT_CHART || tenant->home || !can_judge(&judge, tenant))
            continue;
        Diagnostic *warning =
            warn_at(check, tenant->block->span, "%s names no pool, so its pods may land on Windows",
                    block_title(check->arena, tenant->block));
        add_related(warning, open->head.span, "this pool has no taint to keep them off");
        add_help(warning,
                 "give the chart a `pool`, or add `taints = \"os=windows:NoSchedule\"` to pool \"%s\"",
                 open->head.label);
    }
}

#define CHART_BESIDE_WINDOWS(taints)                                                                         \
    "pool win { os = \"windows\", machine = \"m6i.large\", size = 1" taints " }\n"                           \
    "chart web { repository = \"https://charts.example.org\", version = 1.2.3 }"

static const Rule rules[] = {
    {"karpenter-needs-home", LEVEL_EITHER, ON_AWS, .check = karpenter_needs_home,
     .summary = "Karpenter has no nodes to run on",
     .explanation =
         "Karpenter never runs on nodes that it made, so it needs a managed or self-managed Linux pool whose "
         "taints it tolerates. It runs two replicas on different nodes; a single node or zone is a warning.",
     .source = "Karpenter, charts/karpenter/values.yaml",
     .example = {"pool burst { kind = \"karpenter\", image_version = \"v20260801\", system = true }",
                 "pool burst { kind = \"karpenter\", image_version = \"v20260801\" }"}},
    {"addon-unschedulable", LEVEL_EITHER, .check = addon_unschedulable,
     .summary = "An add-on has no pool to run on",
     .explanation = "An add-on needs a Linux pool that has nodes, and whose taints it tolerates; otherwise "
                    "the apply waits "
                    "for it until it times out. Add-ons tolerate the pool that is marked `system`, or that "
                    "they name. An "
                    "add-on whose `values` place it is not judged, and a patch makes this a warning.",
     .source = "Kubernetes, Taints and tolerations; the add-ons' default values",
     .example = {"pool general { taints = \"dedicated=ci:NoSchedule\" }",
                 "pool general { taints = \"dedicated=ci:NoSchedule\", system = true }"}},
    {"system-pods-do-not-fit", LEVEL_EITHER, .check = system_pods_do_not_fit,
     .summary = "The nodes hold too few pods for the add-ons",
     .explanation = "Small machines hold few pods, and DaemonSets take their places first: a t3.micro holds "
                    "four. It is an "
                    "error if the add-ons do not fit when the pools are at their largest, and a warning if "
                    "they do not at the start.",
     .source = "amazon-vpc-cni-k8s, misc/eni-max-pods.txt",
     .example = {"pool general { machine = \"t3.micro\", size = 1 }",
                 "pool general { machine = \"t3.small\", size = 1 }"}},
    {"workload-unschedulable", LEVEL_EITHER, .check = workload_unschedulable,
     .summary = "A workload or chart has no pool to run on",
     .explanation =
         "Without `pool`, a workload needs a Linux pool with no taints. A node must also have room for its "
         "requests, after what the kubelet keeps. It is a warning for a chart, whose own tolerations kc "
         "cannot "
         "see, and when only some replicas fit.",
     .source = "Kubernetes, Scheduling; awslabs/amazon-eks-ami, nodeadm's reserved resources",
     .example = {"workload api { image = \"example.org/api:1.0\", cpu = 2 }",
                 "workload api { image = \"example.org/api:1.0\", cpu = 1500m }"}},
    {"chart-on-windows", LEVEL_WARNING, .check = chart_may_land_on_windows,
     .summary = "A chart's pods may be scheduled on Windows nodes",
     .explanation = "The scheduler does not know which system an image needs. kc adds no selector to a chart "
                    "that names no pool, and "
                    "many charts have none of their own, so a Linux pod can land on an untainted Windows "
                    "node and never start.",
     .source = "Kubernetes, Guide for running Windows containers: taints and tolerations",
     .example = {CHART_BESIDE_WINDOWS(""), CHART_BESIDE_WINDOWS(", taints = \"os=windows:NoSchedule\"")}},
    {0},
};

const Subject scheduling_rules = {"Scheduling", rules};
