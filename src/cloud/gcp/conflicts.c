// The fields that do not go together on Google Cloud.
#include "cloud/gcp/access.h"
#include "cloud/gcp/cloud.h"
#include "cloud/gcp/gke.h"

static bool has_no_zones(const ConflictSite *at) {
    const Setting *zones = schema_setting_at(at->block, "zones");
    return zones->written && setting_known(zones) && zones->items.count == 0 && zones->number == 0;
}

static bool is_zonal(const ConflictSite *at) {
    return at->cluster->zonal.flag || at->cluster->zonal.text;
}

static bool is_always_on_autopilot(const ConflictSite *at) {
    const GkeAddon *facts = gke_addon(at->addon);
    return facts && facts->on_autopilot == AUTOPILOT_ALWAYS;
}

static bool lacks_binding(const ConflictSite *at) {
    return !gke_has_binding(at->arena, at->cluster, at->access);
}

// A mistake in `rbac_group` may be all that keeps it from having one.
static bool surely_lacks_binding(const ConflictSite *at) {
    return !setting_broken(&at->cluster->rbac_group) && lacks_binding(at);
}

static bool group_lacks_binding(const ConflictSite *at) {
    const char *member = setting_outline(at->arena, &at->access->principal);
    return text_starts_with(member, "group:") && surely_lacks_binding(at);
}

static bool stores_on_filestore(const ConflictSite *at) {
    return gke_stores_on_filestore(at->storage);
}

static bool is_pod_range(const ConflictSite *at) {
    return at->subnet == gke_pod_subnet(at->network);
}

static bool exists_and_has_pod_cidr(const ConflictSite *at) {
    return at->subnet->id.written && !at->subnet->pods.flag;
}

// A name in a subnet that kc creates is another mistake, which a rule reports.
static bool could_have_its_pods(const ConflictSite *at) {
    return at->subnet->id.written || !at->subnet->pods.flag;
}

// NULL while a mistake hides the layout.
static const Subnet *own_subnet(const ConflictSite *at) {
    return at->network->subnets_unsure ? NULL : at->network->own_subnet;
}

static bool has_no_nodes(const ConflictSite *at) {
    return !setting_is(&at->subnet->purpose, "nodes");
}

static bool is_second_api_subnet(const ConflictSite *at) {
    const Subnet *own = own_subnet(at);
    return own && at->subnet != own && at->subnet != gke_api_subnet(at->network);
}

static bool has_api_subnet(const ConflictSite *at) {
    return own_subnet(at) && gke_api_subnet(at->network) != own_subnet(at);
}

// The provider takes two names or two CIDRs.
static bool names_pod_range(const ConflictSite *at) {
    const Subnet *own = own_subnet(at);
    return own && own->existing && setting_known(&at->network->pod_range);
}

// GKE, "Migrate nodes to Linux cgroupv2".
static bool lacks_cgroup_v1(const ConflictSite *at) {
    enum { FIRST_WITHOUT = 35 };
    const Setting *own = schema_setting_at(at->block, "version");
    const Setting *version = setting_absent(own) ? &at->cluster->version : own;
    return setting_known(version) && version->version.minor >= FIRST_WITHOUT;
}

static bool has_auto_subnet(const ConflictSite *at) {
    return !at->network->existing && own_subnet(at) && own_subnet(at)->existing;
}

static bool has_only_existing_subnets(const ConflictSite *at) {
    return (at->network->existing || has_auto_subnet(at)) && !network_has_new_subnet(at->network);
}

static bool adds_own_subnet(const ConflictSite *at) {
    const Subnet *own = own_subnet(at);
    return at->network->existing && own && !gke_makes_ranges(at->network) &&
           setting_absent(&at->network->pod_range);
}

static bool is_further_in_existing(const ConflictSite *at) {
    const Subnet *own = own_subnet(at);
    return at->network->existing && own && at->subnet != own && at->subnet->purposes & FOR_NODES &&
           setting_absent(&at->subnet->pod_range);
}

// Several subnets are another mistake, which a rule reports.
static bool is_in_subnet_without_nodes(const ConflictSite *at) {
    return own_subnet(at) && at->pool->subnets.items.count == 1 && at->pool->node_subnets.count > 0 &&
           !(at->pool->node_subnets.items[0]->purposes & FOR_NODES);
}

static bool is_written_for_a_machine(const ConflictSite *at) {
    const Pool *pool = (const Pool *)((const char *)at->gpu - offsetof(Pool, gpu));
    return at->gpu->head.written && pool->machines.count > 0;
}

static bool has_fixed_size(const ConflictSite *at) {
    const Pool *pool = at->pool;
    return setting_known(&pool->autoscale) && setting_known(&pool->desired) &&
           setting_wholly_known(&pool->zones) && !gke_has_autoscaler(pool);
}

static bool lacks_secret_manager(const ConflictSite *at) {
    return !cluster_addon(at->cluster, "secret-manager") && !at->cluster->head.incomplete;
}

static bool lacks_prometheus(const ConflictSite *at) {
    EACH (const Addon, addon, at->cluster->addons)
        if (addon_is(addon, "prometheus"))
            return setting_is_off(&addon->enabled);
    return false;
}

static bool makes_no_key(const ConflictSite *at) {
    const Setting *encryption = &at->cluster->encryption;
    return !setting_broken(encryption) &&
           !(setting_known(encryption) && encryption->flag && !encryption->text);
}

static bool makes_no_nodes_itself(const ConflictSite *at) {
    return !at->cluster->auto_provisioning.head.written && !at->cluster->head.incomplete;
}

static bool has_existing_own_subnet(const ConflictSite *at) {
    return own_subnet(at) && own_subnet(at)->existing;
}

static bool kc_makes_ranges(const ConflictSite *at) {
    return own_subnet(at) && !gke_makes_ranges(at->network) && !setting_broken(&at->network->managed_ranges);
}

static bool has_managed_ranges(const ConflictSite *at) {
    return at->subnet == own_subnet(at) && at->network->managed_ranges.flag;
}

static bool lacks_pod_range_name(const ConflictSite *at) {
    return own_subnet(at) && gke_makes_ranges(at->network) && setting_absent(&at->network->pod_range);
}

static bool lacks_service_range_name(const ConflictSite *at) {
    return own_subnet(at) && setting_absent(gke_makes_ranges(at->network) ? &at->network->service_range
                                                                          : &at->network->services);
}

static bool names_a_range(const ConflictSite *at) {
    return setting_present(&at->network->pod_range) || setting_present(&at->network->service_range);
}

static bool logs_no_flows(const ConflictSite *at) {
    EACH (const Subnet, subnet, at->network->subnets)
        if (subnet->flow_logs.flag || setting_broken(&subnet->flow_logs))
            return false;
    return true;
}

static bool has_reserved_addresses(const ConflictSite *at) {
    return setting_present(&at->network->nat.addresses) || setting_present(&at->network->nat.address_ids);
}

static bool has_named_or_further_ranges(const ConflictSite *at) {
    return setting_present(&at->network->pod_range) ||
           network_subnets_for(at->arena, at->network, FOR_NODES).count > 1;
}

static bool has_other_purpose(const ConflictSite *at) {
    return at->subnet->purposes & (FOR_NODES | FOR_API);
}

static bool has_blue_green(const ConflictSite *at) {
    return at->pool->blue_green.head.written;
}

static bool lacks_gpus(const ConflictSite *at) {
    return at->pool->machines.count > 0 && !text_equal(at->pool->accelerator, "nvidia");
}

static bool lacks_tpus(const ConflictSite *at) {
    return at->pool->machines.count > 0 && at->pool->machines.items[0]->listed &&
           !text_equal(at->pool->accelerator, "tpu");
}

#define REMOVE "remove it"
#define USE_STANDARD "remove it, or use mode = \"standard\""
#define NO_ZONES "every node on Google Cloud is in a zone", "remove zones, or name at least one"
#define NO_FREE_RANGE "where kc cannot see which ranges are free"

// The nodes' sets: one for each pool, or one for all of Autopilot's.
static size_t sets_without_own_tag(const ConflictSite *at) {
    const Cluster *cluster = at->cluster;
    size_t count = cluster->pools.count == 0 && setting_is_off(&cluster->kc_network_tags);
    EACH (const Pool, pool, cluster->pools)
        count += setting_is_off(&pool->kc_network_tags);
    return count > 0 && setting_is(&cluster->network_tags, gke_own_tag(at->arena, cluster)) ? 0 : count;
}

static bool some_nodes_lack_own_tag(const ConflictSite *at) {
    return sets_without_own_tag(at) > 0;
}

static bool routes_by_missing_tag(const ConflictSite *at) {
    return some_nodes_lack_own_tag(at) && at->route->tags.items.count == 1 &&
           setting_is(&at->route->tags, gke_own_tag(at->arena, at->cluster));
}

static bool guards_by_missing_tag(const ConflictSite *at) {
    return sets_without_own_tag(at) >= MAX(at->cluster->pools.count, 1) &&
           setting_is(&at->firewall->tags, gke_own_tag(at->arena, at->cluster));
}

static bool guards_by_tag(const ConflictSite *at) {
    return setting_absent(&at->firewall->tags) || at->firewall->tags.items.count > 0;
}

const Conflict gcp_conflicts[] = {
    {"cluster", "zones", NULL, NO_ZONES, has_no_zones, WRONG, .early = true},
    {"cluster", "vertical_autoscaling=false", "mode=auto", "on Autopilot, where it is always on",
     USE_STANDARD},
    {"cluster", "network.network_policy!=cilium", "mode=auto", "on Autopilot, which always runs Cilium",
     USE_STANDARD},
    {"cluster", "zonal", "mode=auto", "on Autopilot, which is always regional", USE_STANDARD, is_zonal},
    {"cluster", "autoscaler_profile!=optimize-utilization", "mode=auto",
     "on Autopilot, which always optimizes utilization", USE_STANDARD},
    {"cluster", "channel=none", "mode=auto", "on Autopilot, which is always in a release channel",
     USE_STANDARD},
    {"cluster", "channel support", "mode=auto channel=extended",
     "on Autopilot, which has no extended support", USE_STANDARD, .first_only = true},
    {"cluster", "horizontal_autoscaling=false", "mode=auto", "on Autopilot, where it is always on",
     USE_STANDARD},
    {"cluster", "network.control_plane", "public_nodes=true", "in a cluster that is not private",
     "remove it, or give each pool `public = true` in place of `public_nodes`"},
    {"maintenance", "days duration", "daily=true", "in a daily window, which lasts four hours",
     "remove it, or `daily`"},
    {"api", "allow", "authorized_networks=false", "without authorized networks",
     "remove it, or `authorized_networks`"},
    {"api", "authorized_networks=false", "public=false",
     "GKE gives an API without a public endpoint authorized networks", "remove it, or `public = false`",
     WRONG},
    {"cluster",
     "max_pods first_pool.* shielded_nodes workload_identity=false legacy_abac=true "
     "client_certificate=true "
     "default_compute_class network.intranode_visibility network.vpc_native=false network.cluster_dns.* "
     "auto_provisioning.*",
     "mode=auto", "on Autopilot, where Google decides it", USE_STANDARD, .first_only = true},
    {"cluster", "allow_net_admin", "mode=standard", "outside Autopilot, where every pod may ask for it",
     REMOVE},
    {"cluster", "cgroup_mode=v1", NULL, "GKE has only cgroups v2 from 1.35 on", "remove it", lacks_cgroup_v1,
     WRONG},
    {"pool", "cgroup_mode=v1", NULL, "GKE has only cgroups v2 from 1.35 on", "remove it", lacks_cgroup_v1,
     WRONG},
    {"cluster", "resource_tags cgroup_mode", "mode=standard", "where GKE makes no nodes by itself",
     "write it in the pools instead", makes_no_nodes_itself},
    {"cluster", "node_roles node_account_display_name node_account_description", "node_account",
     "on an existing account, which kc leaves alone", "remove it, or `node_account`"},
    {"cluster", "secrets_key.*", NULL, "where kc makes no key", "write `encryption = true`, or remove it",
     makes_no_key},
    {"secrets_key", "rotation_period", "rotation=false", "without rotation", "remove it, or `rotation`"},
    {"cluster", "apis", "enable_apis=false", "where kc switches on no API", "remove it, or `enable_apis`"},
    {"grant", "condition_title condition_description", "!condition", "without a condition", REMOVE},
    {"identity.grant", "condition_title condition_description", "!condition", "without a condition", REMOVE},
    {"cluster", "accelerated_patches=true", "channel=none", "outside a release channel",
     "remove it, or choose a `channel`"},
    {"cluster", "secret_rotation", NULL, "without the add-on", "add `addon secret-manager {}`, or remove it",
     lacks_secret_manager},
    {"cluster", "auto_monitoring", NULL, "without managed Prometheus", "remove it, or switch the add-on on",
     lacks_prometheus},
    {"cluster", "mesh_certificates=true pool.workload_identity=true", "workload_identity=false",
     "without the cluster's workload identity", "remove it, or `workload_identity = false`"},
    {"cluster", "pool.confidential=false", "confidential=true",
     "in a cluster whose nodes are all confidential", REMOVE},
    {"cluster", "network.vpc_native=false", "public_nodes=false", "a routes-based cluster cannot be private",
     "add `public_nodes = true` to the cluster, or remove this", WRONG},
    {"cluster",
     "max_pods pool.max_pods pool.pod_range pool.public=false network.services network.more_pod_ranges "
     "network.ip_family=dual network.network_policy=cilium",
     "network.vpc_native=false", "in a routes-based cluster", "remove it, or `vpc_native`"},
    {"maintenance", "first_day recurrence", "daily=true", "in a daily window", "remove it, or `daily`"},
    {"maintenance", "days", "recurrence", "beside `recurrence`", "remove one of them"},
    {"maintenance.exclusion", "scope", "end=end-of-support", "to last until the end of support", NULL, NULL,
     NEEDED},
    {"maintenance.exclusion", "scope=all", "end=end-of-support",
     "only minor upgrades can be held back until the end of support",
     "write `scope = \"minor\"`, or a date in `end`", WRONG},
    {"api", "ip_endpoints=false", "dns=false", "the API would have no endpoint", "add `dns = true`", WRONG},
    {"api", "ip_endpoints=false", "public=true", "the public endpoint is one of the IP endpoints",
     "add `public = false`", WRONG},
    {"api", "allow allow_names allow_google_cloud guard_private_endpoint global_access", "ip_endpoints=false",
     "without IP endpoints", "remove it, or `ip_endpoints`"},
    {"api", "allow_names allow_google_cloud guard_private_endpoint", "authorized_networks=false",
     "without authorized networks", "remove it, or `authorized_networks`"},
    {"api", "allow_google_cloud=true", "public=false", "without a public endpoint", REMOVE},
    {"api", "dns_tokens=true dns_certificates=true", "dns=false", "without the DNS endpoint",
     "add `dns = true`, or remove it"},
    {"address", "internal=true tier", "global=true", "on a global address", "remove it, or `global`"},
    {"address", "tier", "internal=true", "on an internal address", REMOVE},
    {"address", "ip shared", "internal=false", "on a public address", "add `internal = true`, or remove it"},
    {"address", "ip_family=ipv6", "global=false", "kc makes only global IPv6 addresses",
     "add `global = true`, or remove it", WRONG},
    {"addon", "enabled=false", "cluster.mode=auto", "on Autopilot, which always has this add-on",
     USE_STANDARD, is_always_on_autopilot},
    {"access", "name", "principal", "on access that IAM grants, which has no binding", REMOVE, lacks_binding},
    {"access", "namespaces", "principal", "on a group unless the cluster can see its members",
     "add rbac_group = \"gke-security-groups@DOMAIN\" to the cluster, and put this group in that one",
     group_lacks_binding},
    {"access", "namespaces", "principal", "on a principal that Kubernetes cannot be told of",
     "start the principal with \"user:\", \"serviceAccount:\" or \"group:\"", surely_lacks_binding},
    {"storage", "filesystem", NULL, "on Filestore, which serves NFS", REMOVE, stores_on_filestore},

    // Deriving takes the subnet for pods out of the network, and moves the name of a range aside.
    {"network.subnet", "name", "purpose=pods", "on the range of pods, which is no subnet on GKE", REMOVE,
     is_pod_range, .early = true},
    {"network.subnet", "pods", "purpose=pods", "in a subnet without nodes", REMOVE, is_pod_range,
     .early = true},
    {"network.subnet", "pods", NULL, "as a CIDR on an existing subnet, which kc leaves alone",
     "write the name of one of its secondary ranges", exists_and_has_pod_cidr, .early = true},
    {"network.subnet", "pods", "purpose!=nodes", "in a subnet without nodes",
     "remove it, or add \"nodes\" to the purpose", could_have_its_pods, .early = true},

    {"network.subnet", "purpose=pods", NULL, "on GKE, pods take a secondary range of their nodes' subnet",
     "keep one subnet for nodes, and give the pods one range: the network's pods, or one such subnet with a "
     "cidr",
     has_no_nodes, WRONG},
    {"network.subnet", "name", NULL, "on an existing subnet", "remove it, or id", conflicts_subnet_exists},
    {"network.subnet", "purpose=api", NULL, "the API has one private endpoint", "keep \"api\" on one subnet",
     is_second_api_subnet, WRONG},
    {"network.subnet", "pods", NULL, NO_FREE_RANGE, NULL, is_further_in_existing, NEEDED},
    {"network", "pods", NULL, NO_FREE_RANGE, NULL, adds_own_subnet, NEEDED},
    {"network", "control_plane", NULL, "beside a subnet for the API", "remove one of them", has_api_subnet},
    {"network", "services", NULL, "as a CIDR where pods names a range",
     "name a secondary range here too, or remove it and GKE uses a range of its own", names_pod_range},
    {"network", "flow_logs=true", NULL, "on existing subnets, which kc leaves alone",
     "remove it, and switch them on where the subnets are defined", has_only_existing_subnets},
    {"network", "builtin_route=true", NULL, "in an existing network, whose routes kc leaves alone", REMOVE,
     conflicts_network_exists},
    {"network", "builtin_route=true", "default_route=false", "in a network that is to have no default route",
     "remove one of them"},
    {"network", "default_route=false", NULL, "in an existing network, whose routes kc leaves alone", REMOVE,
     conflicts_network_exists},
    {"network", "project", NULL, "on a network that kc creates in the cluster's project",
     "name the Shared VPC with id, or remove it", conflicts_network_is_new},
    {"network", "description mtu routing_mode auto_subnets policies_first", NULL,
     "on an existing network, which kc leaves alone", REMOVE, conflicts_network_exists},
    {"network", "pods_name services_name", NULL, "in an existing subnet",
     "write the name in `pods` or `services`", has_existing_own_subnet},
    {"network", "services_name", "!services", "where services have GKE's own range",
     "add `services`, or remove it"},
    {"network", "vpc_native=false", NULL, "a routes-based cluster takes no range that kc makes",
     "add `managed_ranges = true`, or remove this", kc_makes_ranges, WRONG},
    {"network", "managed_ranges=true", NULL, "in an existing subnet, where GKE makes them anyway", REMOVE,
     has_existing_own_subnet},
    {"network", "pods_name services_name", "managed_ranges=true", "where GKE makes and names the ranges",
     "remove it, or `managed_ranges`"},
    {"network", "pods_prefix services_prefix", NULL, "where kc makes the ranges",
     "add `managed_ranges = true`, or remove it", kc_makes_ranges},
    {"network", "pods_prefix services_prefix", NULL, "beside a range that is named", REMOVE, names_a_range},
    {"network", "pods_prefix", "pods:written", "beside `pods`", "remove one of them"},
    {"network", "services_prefix", "services:written", "beside `services`", "remove one of them"},
    {"network", "pods_prefix services_prefix auto_pod_ranges tier", "vpc_native=false",
     "in a routes-based cluster", "remove it, or `vpc_native`"},
    {"network.subnet", "secondary_ranges", NULL, "the subnet would lose the ranges that GKE makes",
     "remove it, or `managed_ranges`", has_managed_ranges, WRONG},
    {"network", "ip_family=dual", NULL, "the subnets of an auto-mode network have no IPv6",
     "remove it, or `auto_subnets`", has_auto_subnet, WRONG},
    {"network", "external_ipv6=true", "ip_family=ipv4", "without IPv6",
     "add `ip_family = \"dual\"`, or remove it"},
    {"network", "external_ipv6=true", NULL, "on existing subnets, which kc leaves alone", REMOVE,
     has_only_existing_subnets},
    {"network", "vpc_native=false", NULL, "a routes-based cluster has one subnet, and no secondary ranges",
     "write `pods` as a CIDR, and keep one subnet for nodes", has_named_or_further_ranges, WRONG},
    {"network", "flow_log_interval flow_log_sampling flow_log_metadata flow_log_filter", "flow_logs=false",
     "without flow logs", "add `flow_logs = true`, or remove it", logs_no_flows},
    {"network",
     "fqdn_policies=true clusterwide_policies=true multi_networking=true transit_encryption=true "
     "dataplane_metrics dataplane_relay",
     "network_policy!=cilium", "without Dataplane V2", "add `network_policy = \"cilium\"`, or remove it"},
    {"network.cluster_dns", "scope domain network_domain", "provider=kube-dns", "with kube-dns",
     "remove it, or use provider = \"cloud-dns\""},
    {"network.cluster_dns", "network_domain", "scope=network", "where the network resolves `domain` already",
     REMOVE},
    {"network.cluster_dns", "domain", "scope=network", "so that its names differ from other clusters'", NULL,
     NULL, NEEDED},
    {"network.subnet",
     "secondary_ranges proxy_only=true service_connect=true flow_logs description private_google_access "
     "private_ipv6_google_access",
     NULL, "on an existing subnet, which kc leaves alone", "remove it, or id", conflicts_subnet_exists},
    {"network.subnet", "proxy_only=true service_connect=true", NULL, "no machine may be in such a subnet",
     "add `purpose = \"load-balancers\"`, and keep another subnet for nodes", has_other_purpose, WRONG},
    {"network.subnet",
     "secondary_ranges private_google_access private_ipv6_google_access flow_logs service_connect=true",
     "proxy_only=true", "in a subnet for proxies", REMOVE},
    {"network.subnet", "secondary_ranges private_ipv6_google_access flow_logs", "service_connect=true",
     "in a subnet for Private Service Connect", REMOVE},
    {"network.nat", "*", "gateways=none", "without a NAT gateway", "remove it, or gateways = \"none\""},
    {"network.nat", "address_ids", "addresses:written", "beside `addresses`", "remove one of them"},
    {"network.nat", "tier", NULL, "on addresses that are reserved", REMOVE, has_reserved_addresses},
    {"network.nat", "serves=all", "ranges=pods|services",
     "a secondary range is served only in subnets that are listed", "remove it, or `ranges`", WRONG},
    {"network.nat", "ranges=pods", NULL, "kc does not know the name of the range that GKE makes for pods",
     "remove it", lacks_pod_range_name, WRONG},
    {"network.nat", "ranges=services", NULL, "services have no range whose name kc knows", "remove it",
     lacks_service_range_name, WRONG},
    {"network.nat", "log_filter", "logging=false", "without logs", "add `logging = true`, or remove it"},
    {"network.nat", "max_ports_per_node", "dynamic_ports=false", "without dynamic ports",
     "add `dynamic_ports = true`, or remove it"},
    {"network.nat", "max_ports_per_node", "!dynamic_ports", "without dynamic ports",
     "add `dynamic_ports = true`, or remove it"},
    {"network.nat", "endpoint_independent_mapping=true", "dynamic_ports=true",
     "Cloud NAT takes this or `dynamic_ports`, and not both", "remove one of them", WRONG},
    {"firewall", "source_tags source_accounts", "direction=egress", "on outbound traffic", REMOVE},
    {"firewall", "cidrs", "!source_tags !source_accounts", "or \"source_tags\" or \"source_accounts\"", NULL,
     NULL, NEEDED, .early = true},
    {"firewall", "accounts", "tags", "beside `tags`", "remove one of them"},
    {"firewall", "accounts source_accounts", "source_tags", "beside `source_tags`", "remove one of them"},
    {"firewall", "source_accounts", "!accounts", "Google takes no service account beside a network tag",
     "say which machines it guards with `accounts`", guards_by_tag, WRONG},
    {"firewall", "also", "protocol=all", "beside every protocol", REMOVE},
    {"firewall", "log_metadata", "logging=false", "without logs", "add `logging = true`, or remove it"},

    {"firewall", "tags", "!accounts",
     "where nodes lack kc's own network tag, to say which machines it guards", NULL, some_nodes_lack_own_tag,
     NEEDED},
    {"network.route", "tags", NULL,
     "this is kc's own network tag, which `kc_network_tags = false` takes off nodes",
     "name a tag that is in `network_tags`, or write it there", routes_by_missing_tag, WRONG},
    {"firewall", "tags", NULL,
     "this is kc's own network tag, which no node has with `kc_network_tags = false`",
     "name a tag that is in `network_tags`, or write it there", guards_by_missing_tag, WRONG},

    {"pool", "zones", NULL, NO_ZONES, has_no_zones, WRONG},
    {"pool", "subnets", NULL, "this subnet is not for nodes",
     "add \"nodes\" to its purpose, and give it a pods range of its own", is_in_subnet_without_nodes, WRONG},
    {"pool", "name_prefix", "name:written", "beside `name`", "remove one of them"},
    {"pool", "per_zone=true", "autoscale=false", "on a pool of a fixed size",
     "remove it, or make `size` a range"},
    {"pool", "location_policy", NULL, "on a pool of a fixed size", "remove it, or make `size` a range",
     has_fixed_size},
    {"pool", "preemptible=true", "capacity!=spot", "preemptible machines are not on-demand ones",
     "remove it, or `capacity`", WRONG},
    {"pool", "surge unavailable", NULL, "in a blue-green upgrade", "remove it, or the `blue_green` block",
     has_blue_green},
    {"pool",
     "sysctls cgroup_mode hugepages_2m hugepages_1g transparent_hugepages kubelet_readonly_port sandbox=true "
     "image_streaming=true gvnic=true raw_disks confidential=true hugepage_defrag signed_modules swap "
     "writable_cgroups registry_certificates cache_disks",
     "os=windows", "on GKE's Windows nodes", REMOVE},
    {"pool", "sandbox=true", "image=ubuntu", "gVisor needs Container-Optimized OS", "remove it, or `image`",
     WRONG},
    {"pool", "raw_disks scsi_disks", "local_disks", "beside `local_disks`", "keep one kind of local SSD"},
    {"pool", "scsi_disks", "raw_disks", "beside `raw_disks`", "keep one kind of local SSD"},
    {"pool", "confidential_type", "!confidential", "on nodes that are not confidential",
     "add `confidential = true`, or remove it"},
    {"pool", "confidential_type", "confidential=false", "on nodes that are not confidential",
     "remove it, or `confidential = false`"},
    {"pool.disk", "storage_pools confidential=true", "type!=hyperdisk-balanced", "on a persistent disk",
     "remove it, or use type = \"hyperdisk-balanced\""},
    {"pool.disk", "key", "confidential=true", "for Confidential mode", NULL, NULL, NEEDED},
    {"pool", "flex_start=true", "capacity=spot", "flex-start machines are not Spot ones",
     "remove one of them", WRONG},
    {"pool", "fast_socket=true", NULL, "without GPUs", REMOVE, lacks_gpus},
    {"pool", "tpu_topology", NULL, "without TPUs", REMOVE, lacks_tpus},
    {"pool", "gpu.partition", NULL, "without GPUs", REMOVE, lacks_gpus},
    {"pool.gpu", "sharing_strategy", "!sharing", "where each container has a GPU to itself",
     "add `sharing = 2`, or remove it"},
    {"pool", "kubelet", "os=windows", "on GKE's Windows nodes", REMOVE},
    {"pool.disk", "iops throughput", "type!=hyperdisk-balanced",
     "on a persistent disk, whose speed follows its size", "remove it, or use type = \"hyperdisk-balanced\""},
    {"pool.gpu", "type", NULL, "on a machine that comes with no GPU", NULL, is_written_for_a_machine, NEEDED},
    {0},
};
