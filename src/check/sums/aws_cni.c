// From amazon-vpc-cni-k8s (README.md, misc/eni-max-pods.txt) and the Amazon EKS User Guide (Windows support).
#include "check/sums/aws_cni.h"

#include "base/quantity.h"
#include "check/walk.h"

enum { PREFIX_ADDRESSES = 16, HOST_NETWORK_PODS = 2, AUTO_MODE_PODS = 110 };

static bool turned_on(Arena *arena, const Addon *addon, const char *path) {
    const Value *value = value_at(arena, addon->values.value, path);
    return value && (value->deferred || text_equal(value_spelling(value), "true") ||
                     (value->kind == VALUE_BOOL && value->boolean));
}

Cni cni_of(Arena *arena, const Cluster *cluster) {
    const Addon *addon = enabled_addon(cluster, "vpc-cni");
    bool ipv6 = is(&cluster->network.ip_family, "ipv6") || broken(&cluster->network.ip_family);
    if (!addon || ipv6)
        return (Cni){.replaced = !addon, .ipv6 = ipv6};
    Cni cni = {.prefixes = cluster->network.prefix_delegation.flag ||
                           broken(&cluster->network.prefix_delegation) ||
                           turned_on(arena, addon, "env.ENABLE_PREFIX_DELEGATION"),
               .tuned = value_at(arena, addon->values.value, "env.WARM_IP_TARGET") ||
                        value_at(arena, addon->values.value, "env.MINIMUM_IP_TARGET") ||
                        turned_on(arena, addon, "env.AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG")};
    cni.custom_networking = has_pod_subnets(cluster);
    return cni;
}

Cni cni_on(Cni cni, const Cluster *cluster, const Pool *pool) {
    if (!pool->auto_mode)
        return cni;
    return (Cni){.ipv6 = cni.ipv6, .prefixes = true, .custom_networking = has_pod_subnets(cluster)};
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

int64_t advised_pods(const Machine *machine) {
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
    if (!absent(&pool->max_pods))
        return known(&pool->max_pods) ? pool->max_pods.number : -1;
    const Field *own = pool->kubelet.value && pool->kubelet.value->kind == VALUE_MAP
                           ? map_get(&pool->kubelet.value->fields, "maxPods")
                           : NULL;
    if (own)
        return own->value->kind == VALUE_INTEGER ? lesser(own->value->integer, INT32_MAX) : -1;
    int64_t limit = cni_pod_limit(cni, pool, machine);
    if (pool->auto_mode)
        return lesser(limit, AUTO_MODE_PODS);
    bool capped = pool->is == POOL_MANAGED || uses_prefixes(cni, machine);
    return capped ? lesser(limit, advised_pods(machine)) : limit;
}

// By default the plugin keeps one whole interface, or one prefix, beyond what the pods use.
Appetite cni_appetite(Cni cni, const Pool *pool, const Machine *machine, int64_t most_pods) {
    if (cni.replaced || cni.ipv6)
        return (Appetite){1, 1};
    if (!has_figures(machine))
        return (Appetite){-1, -1};
    int64_t limit = cni_pod_limit(cni, pool, machine);
    int64_t pods = cni_pods_per_node(cni, pool, machine);
    pods = lesser(pods < 0 ? limit : lesser(pods, limit), most_pods);
    if (pool->windows)
        return (Appetite){1, pods + 1};
    pods = pods > HOST_NETWORK_PODS ? pods - HOST_NETWORK_PODS : 0;

    int64_t slots = machine->addresses_per_interface - 1;
    int64_t own = cni.custom_networking ? 1 : 0; // else it is on an interface that pods use too
    if (uses_prefixes(cni, machine)) {
        int64_t prefixes =
            lesser(divide_up(pods, PREFIX_ADDRESSES) + 1, pod_interfaces(cni, machine) * slots);
        return (Appetite){cni.tuned ? 1 : own + 1 + PREFIX_ADDRESSES,
                          own + divide_up(prefixes, slots) + prefixes * PREFIX_ADDRESSES};
    }
    if (cni.tuned)
        return (Appetite){1, 1 + divide_up(pods, slots) + pods};
    int64_t interfaces = lesser(divide_up(pods, slots) + 1, pod_interfaces(cni, machine));
    return (Appetite){own + lesser(interfaces, 1) * machine->addresses_per_interface,
                      own + interfaces * machine->addresses_per_interface};
}
