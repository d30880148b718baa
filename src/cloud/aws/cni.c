// From amazon-vpc-cni-k8s (README.md, misc/eni-max-pods.txt) and the Amazon EKS User Guide (Windows support).
#include "cloud/aws/cni.h"

enum { PREFIX_ADDRESSES = 16, HOST_NETWORK_PODS = 2, AUTO_MODE_PODS = 110 };

static bool turned_on(Arena *arena, const Addon *addon, const char *path) {
    const Value *value = value_at_path(arena, addon->values.value, path);
    return value && (value->deferred || text_equal(value_spelling(value), "true") ||
                     (value->kind == VALUE_BOOL && value->boolean));
}

Cni cni_of(Arena *arena, const Cluster *cluster) {
    const Addon *addon = cluster_addon(cluster, "vpc-cni");
    bool ipv6 =
        setting_is(&cluster->network.ip_family, "ipv6") || setting_broken(&cluster->network.ip_family);
    if (!addon || ipv6)
        return (Cni){.replaced = !addon, .ipv6 = ipv6};
    Cni cni = {.prefixes = cluster->network.prefix_delegation.flag ||
                           setting_broken(&cluster->network.prefix_delegation) ||
                           turned_on(arena, addon, "env.ENABLE_PREFIX_DELEGATION"),
               .tuned = value_at_path(arena, addon->values.value, "env.WARM_IP_TARGET") ||
                        value_at_path(arena, addon->values.value, "env.MINIMUM_IP_TARGET") ||
                        turned_on(arena, addon, "env.AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG")};
    cni.custom_networking = cluster_has_pod_subnets(cluster);
    return cni;
}

Cni cni_on(Cni cni, const Cluster *cluster, const Pool *pool) {
    if (!pool->auto_mode)
        return cni;
    return (Cni){.ipv6 = cni.ipv6, .prefixes = true, .custom_networking = cluster_has_pod_subnets(cluster)};
}

static bool has_figures(const Machine *machine) {
    return machine->listed && machine->interfaces > 0 && machine->addresses_per_interface > 1;
}

static bool uses_prefixes(Cni cni, const Machine *machine) {
    return cni.prefixes && machine->nitro;
}

static int64_t pod_interfaces(Cni cni, const Machine *machine) {
    return machine->interfaces - (cni.custom_networking ? 1 : 0);
}

int64_t cni_advised_pods(const Machine *machine) {
    return machine->vcpus > 30 ? 250 : 110;
}

int64_t cni_pod_limit(Cni cni, const Pool *pool, const Machine *machine) {
    if (cni.replaced || cni.ipv6 || !has_figures(machine))
        return -1;
    int64_t per_interface =
        (machine->addresses_per_interface - 1) * (uses_prefixes(cni, machine) ? PREFIX_ADDRESSES : 1);
    return pool->windows ? per_interface : pod_interfaces(cni, machine) * per_interface + HOST_NETWORK_PODS;
}

int64_t cni_pods_per_node(Cni cni, const Pool *pool, const Machine *machine) {
    if (!setting_absent(&pool->max_pods))
        return setting_known(&pool->max_pods) ? pool->max_pods.number : -1;
    const Value *own = value_member(pool->kubelet.value, "maxPods");
    if (own)
        return own->kind == VALUE_INTEGER ? MIN(own->integer, INT32_MAX) : -1;
    int64_t limit = cni_pod_limit(cni, pool, machine);
    if (pool->auto_mode)
        return MIN(limit, AUTO_MODE_PODS);
    bool capped = pool->is == POOL_MANAGED || uses_prefixes(cni, machine);
    return capped ? MIN(limit, cni_advised_pods(machine)) : limit;
}

// By default the plugin keeps one whole interface, or one prefix, beyond what the pods use.
NodeAddresses cni_node_addresses(Cni cni, const Pool *pool, const Machine *machine, int64_t most_pods) {
    if (cni.replaced || cni.ipv6)
        return (NodeAddresses){1, 1};
    if (!has_figures(machine))
        return (NodeAddresses){-1, -1};
    int64_t limit = cni_pod_limit(cni, pool, machine);
    int64_t pods = cni_pods_per_node(cni, pool, machine);
    pods = MIN(pods < 0 ? limit : MIN(pods, limit), most_pods);
    if (pool->windows)
        return (NodeAddresses){1, pods + 1};
    pods = pods > HOST_NETWORK_PODS ? pods - HOST_NETWORK_PODS : 0;

    int64_t slots = machine->addresses_per_interface - 1;
    int64_t own = cni.custom_networking ? 1 : 0; // else it is on an interface that pods use too
    if (uses_prefixes(cni, machine)) {
        int64_t prefixes = MIN(DIVIDE_UP(pods, PREFIX_ADDRESSES) + 1, pod_interfaces(cni, machine) * slots);
        return (NodeAddresses){cni.tuned ? 1 : own + 1 + PREFIX_ADDRESSES,
                               own + DIVIDE_UP(prefixes, slots) + prefixes * PREFIX_ADDRESSES};
    }
    if (cni.tuned)
        return (NodeAddresses){1, 1 + DIVIDE_UP(pods, slots) + pods};
    int64_t interfaces = MIN(DIVIDE_UP(pods, slots) + 1, pod_interfaces(cni, machine));
    return (NodeAddresses){own + MIN(interfaces, 1) * machine->addresses_per_interface,
                           own + interfaces * machine->addresses_per_interface};
}
