// A pool's kubelet settings, in the words of each image family. The names are those of Karpenter's
// pkg/providers/amifamily/bootstrap and of the kubelet's own flags.
#include "cloud/aws/kubelet.h"

#include "cloud/aws/aws.h"

#include <inttypes.h>

enum { PODS_WITH_PREFIXES = 110, DNS_OFFSET = 10 };

static const KubeletKey kubelet_keys[] = {
    {"allowedUnsafeSysctls", "allowed-unsafe-sysctls", NULL, NULL, false},
    {"clusterDNS", "cluster-dns-ip", "cluster-dns", NULL, true},
    {"clusterDomain", "cluster-domain", "cluster-domain", NULL, false},
    {"containerLogMaxFiles", "container-log-max-files", "container-log-max-files", NULL, false},
    {"containerLogMaxSize", "container-log-max-size", "container-log-max-size", NULL, false},
    {"cpuCFSQuota", "cpu-cfs-quota-enforced", "cpu-cfs-quota", NULL, true},
    {"cpuManagerPolicy", "cpu-manager-policy", NULL, NULL, false},
    {"cpuManagerReconcilePeriod", "cpu-manager-reconcile-period", NULL, NULL, false},
    {"eventBurst", "event-burst", "event-burst", NULL, false},
    {"eventRecordQPS", "event-qps", "event-qps", NULL, false},
    {"evictionHard", "eviction-hard", "eviction-hard", "<", true},
    {"evictionMaxPodGracePeriod", "eviction-max-pod-grace-period", "eviction-max-pod-grace-period", NULL,
     true},
    {"evictionSoft", "eviction-soft", "eviction-soft", "<", true},
    {"evictionSoftGracePeriod", "eviction-soft-grace-period", "eviction-soft-grace-period", "=", true},
    {"imageGCHighThresholdPercent", "image-gc-high-threshold-percent", "image-gc-high-threshold", NULL, true},
    {"imageGCLowThresholdPercent", "image-gc-low-threshold-percent", "image-gc-low-threshold", NULL, true},
    {"kubeAPIBurst", "kube-api-burst", "kube-api-burst", NULL, false},
    {"kubeAPIQPS", "kube-api-qps", "kube-api-qps", NULL, false},
    {"kubeReserved", "kube-reserved", "kube-reserved", "=", true},
    {"maxPods", "max-pods", "max-pods", NULL, true},
    {"memoryManagerPolicy", "memory-manager-policy", NULL, NULL, false},
    {"podPidsLimit", "pod-pids-limit", NULL, NULL, false},
    {"podsPerCore", NULL, "pods-per-core", NULL, true},
    {"registryBurst", "registry-burst", "registry-burst", NULL, false},
    {"registryPullQPS", "registry-qps", "registry-qps", NULL, false},
    {"seccompDefault", "seccomp-default", NULL, NULL, false},
    {"serverTLSBootstrap", "server-tls-bootstrap", NULL, NULL, false},
    {"shutdownGracePeriod", "shutdown-grace-period", NULL, NULL, false},
    {"shutdownGracePeriodCriticalPods", "shutdown-grace-period-for-critical-pods", NULL, NULL, false},
    {"singleProcessOOMKill", "single-process-oom-kill", NULL, NULL, false},
    {"systemReserved", "system-reserved", "system-reserved", "=", true},
    {"topologyManagerPolicy", "topology-manager-policy", NULL, NULL, false},
    {"topologyManagerScope", "topology-manager-scope", NULL, NULL, false},
};

const KubeletKey *aws_kubelet_key(const char *key) {
    for (size_t i = 0; i < COUNT_OF(kubelet_keys); i++)
        if (text_equal(kubelet_keys[i].key, key))
            return &kubelet_keys[i];
    return NULL;
}

Strings aws_kubelet_keys(Arena *arena, const Pool *pool) {
    bool karpenter = pool->is == POOL_KARPENTER;
    bool bottlerocket = is(&pool->image, "bottlerocket");
    Strings keys = {0};
    for (size_t i = 0; (karpenter || bottlerocket || pool->windows) && i < COUNT_OF(kubelet_keys); i++) {
        const KubeletKey *row = &kubelet_keys[i];
        if ((!karpenter || row->karpenter) && (!bottlerocket || row->bottlerocket) &&
            (!pool->windows || row->flag))
            list_add(arena, &keys, row->key);
    }
    return keys;
}

const Map *aws_kubelet_fields(const Pool *pool) {
    static const Map none = {0};
    return known(&pool->kubelet) ? &pool->kubelet.value->fields : &none;
}

// Custom networking gives pods nothing of a node's first interface.
static int64_t pods_without_first_interface(const Pool *pool) {
    int64_t least = 0;
    EACH (const Machine, machine, pool->machines) {
        if (machine->interfaces < 1 || machine->addresses_per_interface < 1)
            continue;
        int64_t pods = (machine->interfaces - 1) * (machine->addresses_per_interface - 1) + 2;
        if (least == 0 || pods < least)
            least = pods;
    }
    return least;
}

static bool takes_prefixes(const Pool *pool) {
    EACH (const Machine, machine, pool->machines)
        if (machine->listed && !machine->nitro)
            return false;
    return true;
}

int64_t aws_max_pods(const Cluster *cluster, const Pool *pool) {
    if (known(&pool->max_pods))
        return pool->max_pods.number;
    bool eks_works_it_out = pool->is == POOL_MANAGED && !aws_joins_by_itself(pool);
    if (eks_works_it_out || map_get(aws_kubelet_fields(pool), "maxPods"))
        return 0;
    if ((cluster->network.prefix_delegation.flag || aws_is_ipv6(cluster)) && takes_prefixes(pool))
        return PODS_WITH_PREFIXES;
    bool counts_every_interface = pool->is != POOL_KARPENTER && !pool->windows;
    return counts_every_interface && has_pod_subnets(cluster) ? pods_without_first_interface(pool) : 0;
}

const char *aws_scalar_text(Arena *arena, const Value *value) {
    if (value->kind == VALUE_BOOL)
        return value->boolean ? "true" : "false";
    if (value->kind == VALUE_INTEGER)
        return text_format(arena, "%" PRId64, value->integer);
    return value_spelling(value);
}

// The kubelet wants text in its maps of quantities, even for `cpu = 1`.
static Term *setting_term(Lowering *lowering, const Field *field) {
    const KubeletKey *row = aws_kubelet_key(field->name);
    if (!row || !row->between || field->value->kind != VALUE_MAP)
        return lower_value(lowering, field->value);
    Term *map = term_map(lowering->arena);
    EACH_ENTRY (entry, field->value->fields) {
        const Field *inner = entry->value;
        term_put(map, entry->key,
                 term_string(lowering->arena, aws_scalar_text(lowering->arena, inner->value)));
    }
    return map;
}

Term *aws_kubelet_config(Lowering *lowering, const Pool *pool) {
    Term *config = term_map(lowering->arena);
    int64_t max_pods = aws_max_pods(lowering->cluster, pool);
    if (max_pods > 0)
        set_int(config, "maxPods", max_pods);
    EACH_ENTRY (entry, *aws_kubelet_fields(pool)) {
        const Field *field = entry->value;
        if (field->value->kind != VALUE_NULL)
            term_put(config, entry->key, setting_term(lowering, field));
    }
    return config->entries.entries.count > 0 ? config : NULL;
}

static void add_flag(Arena *arena, Strings *flags, const char *name, const Strings *parts) {
    if (parts->count > 0)
        list_add(arena, flags, text_format(arena, "--%s=%s", name, text_join(arena, parts, ",")));
}

Strings aws_registration_flags(Arena *arena, const Pool *pool) {
    Strings labels = {0};
    EACH (const Setting, label, pool->node_labels.items)
        list_add(arena, &labels, text_format(arena, "%s=%s", label->key, label->text));
    Strings taints = {0};
    EACH (const Taint, taint, pool->node_taints)
        list_add(arena, &taints, text_format(arena, "%s=%s:%s", taint->key, taint->value, taint->effect));
    // Any change to user data rolls the nodes, so the order of the source must not show.
    strings_sort(&labels);
    strings_sort(&taints);
    Strings flags = {0};
    add_flag(arena, &flags, "node-labels", &labels);
    add_flag(arena, &flags, "register-with-taints", &taints);
    return flags;
}

static Strings flag_parts(Arena *arena, const Value *value, const char *between) {
    Strings parts = {0};
    if (value->kind == VALUE_MAP) {
        EACH_ENTRY (entry, value->fields) {
            const char *text = aws_scalar_text(arena, ((const Field *)entry->value)->value);
            list_add(arena, &parts, text_format(arena, "%s%s%s", entry->key, between, text));
        }
    } else if (value->kind == VALUE_LIST) {
        EACH (const Value, item, value->items)
            list_add(arena, &parts, aws_scalar_text(arena, item));
    } else if (value->kind != VALUE_NULL) {
        list_add(arena, &parts, aws_scalar_text(arena, value));
    }
    return parts;
}

Strings aws_kubelet_flags(Arena *arena, const Cluster *cluster, const Pool *pool) {
    Strings flags = aws_registration_flags(arena, pool);
    int64_t max_pods = aws_max_pods(cluster, pool);
    if (max_pods > 0)
        list_add(arena, &flags, text_format(arena, "--max-pods=%" PRId64, max_pods));
    EACH_ENTRY (entry, *aws_kubelet_fields(pool)) {
        const KubeletKey *row = aws_kubelet_key(entry->key);
        Strings parts = flag_parts(arena, ((const Field *)entry->value)->value, row->between);
        add_flag(arena, &flags, row->flag, &parts);
    }
    return flags;
}

const char *aws_dns_address(Arena *arena, const Cluster *cluster) {
    const Setting *services = &cluster->network.services;
    return known(services) ? address_text(arena, services->cidr.address + DNS_OFFSET) : NULL;
}
