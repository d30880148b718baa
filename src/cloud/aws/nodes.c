// A pool's nodes: their image, network, user data, and kubelet settings in the words of each image family.
#include "cloud/aws/nodes.h"
#include "cloud/aws/eks.h"

#include <inttypes.h>
#include <string.h>

enum { PODS_WITH_PREFIXES = 110, DNS_OFFSET = 10 };

// A node in a public subnet has no way out but its own address.
bool aws_pool_is_public(const Pool *pool) {
    EACH (const Subnet, subnet, pool->node_subnets)
        if (subnet->public.flag)
            return true;
    return pool->public.flag;
}

bool aws_adds_to_role(const Pool *pool) {
    return pool->policies.written || pool->presets.written || pool->boundary.written ||
           pool->role_name.written || pool->ssh.ssm.flag || pool->allows.count > 0 || pool->denies.count > 0;
}

// Instance refresh takes only percentages. A count becomes a share of the size that the pool starts with.
int64_t aws_refresh_share(const Pool *pool, const Setting *amount) {
    int64_t nodes = pool->desired.number > 0 ? pool->desired.number : 1;
    int64_t share = amount->flag              ? amount->number
                    : amount->number >= nodes ? 100
                                              : DIVIDE_UP(amount->number * 100, nodes);
    return MIN(share, 100);
}

const char *aws_driven_accelerator(const Pool *pool) {
    return setting_is(&pool->gpu.driver, "none") ? NULL : pool->accelerator;
}

bool aws_joins_by_itself(const Pool *pool) {
    return pool->is == POOL_SELF_MANAGED ||
           (pool->is == POOL_MANAGED &&
            (!setting_absent(&pool->image_id) || setting_is(&pool->image, "ubuntu")));
}

// The accelerated machines with several network cards, each of which takes an adapter. Source:
// pkg/providers/instancetype/zz_generated.vpclimits.go in github.com/aws/karpenter-provider-aws (Apache-2.0).
static const struct {
    int64_t cards;
    const char *machines;
} network_cards[] = {
    {2, "g6e.24xlarge g7.48xlarge g7e.24xlarge"},
    {4, "dl1.24xlarge g6e.48xlarge g7e.48xlarge p4d.24xlarge p4de.24xlarge"},
    {8, "p6-b200.48xlarge trn1.32xlarge"},
    {16, "p5en.48xlarge trn1n.32xlarge"},
    {32, "p5.48xlarge p5e.48xlarge"},
};

static int64_t cards_of(const Machine *machine) {
    for (size_t i = 0; i < COUNT_OF(network_cards); i++)
        if (text_among(machine->name, network_cards[i].machines))
            return network_cards[i].cards;
    return 1;
}

int64_t aws_network_cards(const Pool *pool) {
    int64_t least = 1;
    EACH (const Machine, machine, pool->machines)
        if (machine_index == 0 || cards_of(machine) < least)
            least = cards_of(machine);
    return least;
}

bool aws_is_public_key(const char *text) {
    return (text_starts_with(text, "ssh-") || text_starts_with(text, "ecdsa-")) && strstr(text, " AAAA");
}

bool aws_has_ssh_key(const Pool *pool) {
    return setting_present(&pool->ssh.key) || setting_present(&pool->ssh.public_key);
}

Devices aws_devices(const Pool *pool) {
    if (setting_known(&pool->root_device))
        return (Devices){.data = pool->root_device.text};
    if (setting_is(&pool->image, "bottlerocket"))
        return (Devices){.system = "/dev/xvda", .data = "/dev/xvdb"};
    return (Devices){.data = pool->windows || setting_is(&pool->image, "ubuntu") ? "/dev/sda1" : "/dev/xvda"};
}

// A deploy-time value is an IPv4 range unless it starts with "sg-".
SshSource aws_ssh_source(const Setting *source) {
    if (text_starts_with(setting_leading_text(source), "sg-"))
        return SSH_FROM_GROUP;
    if (!setting_known(source))
        return SSH_FROM_IPV4;
    if (strstr(source->text, ":") && strchr(source->text, '/') &&
        strspn(source->text, "0123456789abcdefABCDEF:/") == strlen(source->text))
        return SSH_FROM_IPV6;
    Cidr cidr = {0};
    bool is_range = cidr_parse(source->text, &cidr) && cidr_network(cidr).address == cidr.address;
    return is_range ? SSH_FROM_IPV4 : SSH_FROM_NOTHING;
}

static const char *without_leading_space(const char *text) {
    return text + strspn(text, " \t\r\n");
}

bool aws_is_mime(const char *user_data) {
    const char *start = without_leading_space(user_data);
    return text_starts_with(start, "MIME-Version:") || text_starts_with(start, "Content-Type:");
}

const char *aws_content_type(const char *script) {
    if (text_starts_with(script, "#cloud-config"))
        return "text/cloud-config";
    if (text_starts_with(script, "#cloud-boothook"))
        return "text/cloud-boothook";
    bool node_config = (text_starts_with(script, "---") || text_starts_with(script, "apiVersion:")) &&
                       strstr(script, "node.eks.aws/");
    return node_config ? "application/node.eks.aws" : "text/x-shellscript";
}

static const char *without_powershell_tags(Arena *arena, const char *script) {
    static const char opening[] = "<powershell>";
    const char *closing = strstr(script, "</powershell>");
    if (!text_starts_with(script, opening) || !closing || *without_leading_space(strchr(closing, '>') + 1))
        return script;
    const char *body = without_leading_space(script + strlen(opening));
    return text_copy(arena, body, (size_t)(closing - body));
}

const char *aws_user_script(Arena *arena, const Pool *pool) {
    if (!setting_known(&pool->user_data))
        return NULL;
    const char *script = pool->user_data.text;
    if (pool->windows) {
        script = without_powershell_tags(arena, without_leading_space(script));
    } else if (!setting_is(&pool->image, "bottlerocket")) {
        script = without_leading_space(script);
        if (!aws_is_mime(script) && text_equal(aws_content_type(script), "text/x-shellscript") &&
            !text_starts_with(script, "#!"))
            script = text_format(arena, "#!/bin/bash\n%s", script);
    }
    return text_ends_with(script, "\n") ? script : text_format(arena, "%s\n", script);
}

// The kubelet's names are those of Karpenter's pkg/providers/amifamily/bootstrap and of its own flags.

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
    bool bottlerocket = setting_is(&pool->image, "bottlerocket");
    Strings keys = {0};
    for (size_t i = 0; (karpenter || bottlerocket || pool->windows) && i < COUNT_OF(kubelet_keys); i++) {
        const KubeletKey *row = &kubelet_keys[i];
        if ((!karpenter || row->karpenter) && (!bottlerocket || row->bottlerocket) &&
            (!pool->windows || row->flag))
            list_add(arena, &keys, row->key);
    }
    return keys;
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
    if (setting_known(&pool->max_pods))
        return pool->max_pods.number;
    bool eks_works_it_out = pool->is == POOL_MANAGED && !aws_joins_by_itself(pool);
    if (eks_works_it_out || map_get(pool_kubelet_fields(pool), "maxPods"))
        return 0;
    if ((cluster->network.prefix_delegation.flag || aws_is_ipv6(cluster)) && takes_prefixes(pool))
        return PODS_WITH_PREFIXES;
    bool counts_every_interface = pool->is != POOL_KARPENTER && !pool->windows;
    return counts_every_interface && cluster_has_pod_subnets(cluster) ? pods_without_first_interface(pool)
                                                                      : 0;
}

const char *aws_scalar_text(Arena *arena, const Value *value) {
    if (value->kind == VALUE_BOOL)
        return value->boolean ? "true" : "false";
    if (value->kind == VALUE_INTEGER)
        return text_format(arena, "%" PRId64, value->integer);
    return value_spelling(value);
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
    EACH_ENTRY (entry, *pool_kubelet_fields(pool)) {
        const KubeletKey *row = aws_kubelet_key(entry->key);
        Strings parts = flag_parts(arena, ((const Field *)entry->value)->value, row->between);
        add_flag(arena, &flags, row->flag, &parts);
    }
    return flags;
}

const char *aws_dns_address(Arena *arena, const Cluster *cluster) {
    const Setting *services = &cluster->network.services;
    return setting_known(services) ? cidr_address_text(arena, services->cidr.address + DNS_OFFSET) : NULL;
}

bool aws_has_whole_user_data(const Pool *pool) {
    return setting_is(&pool->user_data_mode, "replace") || setting_is(&pool->user_data_mode, "verbatim");
}
