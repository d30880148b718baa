// The fields that do not go together on AWS. What a row refuses is broken for the rows below it.
#include "cloud/aws/cloud.h"
#include "cloud/aws/eks.h"
#include "cloud/aws/nodes.h"
#include "model/schema.h"

// ---- The network ----

static bool joins_existing_network(const ConflictSite *at) {
    return at->network->existing && !at->subnet->existing;
}

static bool creates_no_subnet(const ConflictSite *at) {
    return at->network->existing && !at->network->subnets_unsure && !network_has_new_subnet(at->network);
}

static bool exists_without_pod_subnets(const ConflictSite *at) {
    return at->network->existing && !at->network->subnets_unsure &&
           network_subnets_for(at->arena, at->network, FOR_PODS).count == 0;
}

static bool exists_without_gateways(const ConflictSite *at) {
    const Setting *gateways = &at->network->nat.gateways;
    return at->network->existing && (!setting_known(gateways) || setting_is(gateways, "none"));
}

static bool lacks_private_subnet(const ConflictSite *at) {
    return !at->network->subnets_unsure && !aws_has_subnet(at->network, false, NULL);
}

static bool is_new_without_public_subnet(const ConflictSite *at) {
    return !at->network->existing && !at->network->subnets_unsure && !aws_has_subnet(at->network, true, NULL);
}

static bool is_default_route_to_gateway(const ConflictSite *at) {
    return aws_is_default_route(at->route) && aws_route_target(at->route);
}

static bool is_not_egress(const ConflictSite *at) {
    return !setting_is(&at->firewall->direction, "egress");
}

static bool has_managed_public_nodes(const ConflictSite *at) {
    EACH (const Pool, pool, at->cluster->pools)
        EACH (const Subnet, subnet, pool->node_subnets)
            if (subnet == at->subnet && pool->is == POOL_MANAGED && subnet->public.flag)
                return true;
    return false;
}

static bool takes_nodes_or_pods(const ConflictSite *at) {
    return at->subnet->purposes & (FOR_NODES | FOR_PODS);
}

static bool names_zone_without_gateway(const ConflictSite *at) {
    size_t used = 0;
    EACH (const Subnet, subnet, at->network->nat_subnets)
        used += setting_entry(&at->network->nat.address_ids, subnet->zone.text) != NULL;
    return !at->network->subnets_unsure && used < at->network->nat.address_ids.items.count;
}

static bool has_no_public_subnet(const ConflictSite *at) {
    return !at->network->subnets_unsure && !aws_has_subnet(at->network, true, NULL);
}

static bool has_only_gateway_endpoints(const ConflictSite *at) {
    EACH (const char, service, at->network->endpoint_services)
        if (!aws_has_gateway_endpoint(service))
            return false;
    return !setting_broken(&at->network->private_apis.services);
}

static bool repeats_eks_tag(const ConflictSite *at) {
    EACH (const Setting, tag, at->network->security_group.builtin_tags.items)
        if (text_equal(tag->key, "Name") || text_starts_with(tag->key, "kubernetes.io/cluster/"))
            return true;
    return false;
}

static bool has_name_tag(const ConflictSite *at) {
    return setting_entry(schema_setting_at(at->block, "tags"), "Name") != NULL;
}

static bool has_pool_on_eks_firewall(const ConflictSite *at) {
    return aws_has_pool_on_eks_firewall(at->cluster);
}

static bool has_efa(const ConflictSite *at) {
    return aws_has_efa(at->cluster);
}

// ---- Pools ----

static bool is_auto_pool(const ConflictSite *at) {
    return at->pool->auto_mode;
}

static bool is_linux(const ConflictSite *at) {
    return !at->pool->windows;
}

static bool has_no_tenants(const ConflictSite *at) {
    bool unsure = at->cluster->head.incomplete || at->pool->head.incomplete;
    EACH (const Addon, addon, at->cluster->addons)
        unsure |= setting_broken(&addon->pool) || !addon->facts;
    EACH (const Chart, chart, at->cluster->charts)
        unsure |= setting_broken(&chart->pool);
    EACH (const Workload, workload, at->cluster->workloads)
        unsure |= setting_broken(&workload->pool);
    return !unsure && !at->pool->has_tenants && at->pool->selectors.count == 0;
}

static bool reserves_without_on_demand(const ConflictSite *at) {
    return !at->pool->on_demand.head.written && !setting_is(&at->pool->reservation, "none");
}

static bool is_linux_without_gpus(const ConflictSite *at) {
    bool listed = at->pool->machines.count > 0 && setting_wholly_known(&at->pool->machine);
    EACH (const Machine, machine, at->pool->machines)
        listed &= machine->listed;
    return listed && !at->pool->accelerator && !at->pool->windows;
}

static bool is_linux_with_gpus(const ConflictSite *at) {
    return !at->pool->windows && !is_linux_without_gpus(at);
}

static bool lacks_device_plugin(const ConflictSite *at) {
    return setting_is(&at->pool->gpu.driver, "none") ||
           (at->pool->machines.count > 0 && !text_equal(at->pool->accelerator, "nvidia"));
}

static bool needs_driver(const ConflictSite *at) {
    return aws_driven_accelerator(at->pool) != NULL;
}

static bool eks_starts_kubelet(const ConflictSite *at) {
    return at->pool->is == POOL_MANAGED && !aws_joins_by_itself(at->pool) &&
           (at->pool->windows || setting_is(&at->pool->image, "al2"));
}

static bool builds_no_array(const ConflictSite *at) {
    return at->pool->windows || setting_is(&at->pool->image, "ubuntu") || eks_starts_kubelet(at);
}

static bool is_public_with_several_cards(const ConflictSite *at) {
    return aws_network_cards(at->pool) > 1 && aws_pool_is_public(at->pool);
}

static bool links_no_groups(const ConflictSite *at) {
    return !aws_uses_eks_firewall(at->cluster) || setting_is(&at->network->security_group.id, EKS_GROUP);
}

static bool eks_comes_after_user_data(const ConflictSite *at) {
    return !aws_joins_by_itself(at->pool) &&
           (setting_is(&at->pool->user_data_mode, "replace") ||
            (at->pool->windows && setting_is(&at->pool->user_data_mode, "after")));
}

static bool joins_by_itself(const ConflictSite *at) {
    return aws_joins_by_itself(at->pool);
}

static bool user_data_is_no_script(const ConflictSite *at) {
    const char *script = aws_user_script(at->arena, at->pool);
    return script && !at->pool->windows &&
           (setting_is(&at->pool->image, "bottlerocket") || !text_starts_with(script, "#!"));
}

static bool lacks_own_role(const ConflictSite *at) {
    return !aws_adds_to_role(at->pool);
}

static bool has_several_machines(const ConflictSite *at) {
    return at->pool->machine.items.count > 1;
}

static bool admits_logins_from_ranges(const ConflictSite *at) {
    const Setting *from = &at->pool->ssh.from;
    EACH (const Setting, source, from->items)
        if (setting_known(source) && aws_ssh_source(source) != SSH_FROM_GROUP)
            return from->items.count > 1 || !setting_is(source, "0.0.0.0/0");
    return false;
}

static bool lacks_ssh_key(const ConflictSite *at) {
    return setting_absent(&at->pool->ssh.key) && setting_absent(&at->pool->ssh.public_key);
}

static bool has_no_release_to_look_up(const ConflictSite *at) {
    return at->pool->windows || aws_joins_by_itself(at->pool);
}

static bool repeats_group_tag(const ConflictSite *at) {
    const char *name = at->cluster->head.name.text;
    EACH (const Setting, tag, at->pool->group_tags.items)
        if (text_starts_with(tag->key, "kubernetes.io/cluster/") || text_starts_with(tag->key, "eks:") ||
            (at->pool->is == POOL_MANAGED && text_starts_with(tag->key, "k8s.io/cluster-autoscaler/") &&
             (text_equal(text_last_step(tag->key), name) ||
              text_equal(tag->key, "k8s.io/cluster-autoscaler/enabled"))))
            return true;
    return false;
}

// ---- Add-ons and storage ----

static bool is_unlisted(const ConflictSite *at) {
    return aws_addon_is_unlisted(at->arena, at->catalog, at->addon);
}

static bool is_chart(const ConflictSite *at) {
    return at->addon->facts && at->addon->facts->chart;
}

static bool needs_no_permissions(const ConflictSite *at) {
    return at->addon->facts && !at->addon->facts->service_account;
}

static bool names_unknown_event(const ConflictSite *at) {
    EACH (const Setting, rule, at->addon->event_rules.items)
        if (!text_among(rule->key, INTERRUPTIONS))
            return true;
    return false;
}

static bool describes_event_at_length(const ConflictSite *at) {
    enum { LONGEST = 512 }; // EventBridge's API reference, PutRule
    EACH (const Setting, rule, at->addon->event_rules.items)
        if (setting_known(rule) && strlen(rule->text) > LONGEST)
            return true;
    return false;
}

static bool has_no_queue(const ConflictSite *at) {
    return at->addon->facts && !addon_is(at->addon, "karpenter") &&
           at->addon != aws_queue_handler(at->cluster);
}

static bool is_not_karpenter(const ConflictSite *at) {
    return at->addon->facts && !addon_is(at->addon, "karpenter");
}

// Its permissions name what kc makes.
static bool needs_own_role(const ConflictSite *at) {
    return text_among(at->addon->head.label, "karpenter " TERMINATION_HANDLER);
}

static bool has_another_account(const ConflictSite *at) {
    const Addon *addon = at->addon;
    return addon_is_managed(addon) && addon->facts->service_account &&
           setting_known(&addon->service_account) &&
           !setting_is(&addon->service_account, text_format(at->arena, "%s/%s", addon->facts->namespace,
                                                            addon->facts->service_account));
}

static bool is_outside_namespace(const ConflictSite *at) {
    const Addon *addon = at->addon;
    return addon->namespace.written && setting_known(&addon->namespace) &&
           setting_known(&addon->service_account) &&
           !text_starts_with(addon->service_account.text,
                             text_format(at->arena, "%s/", addon->namespace.text));
}

static bool has_written_identity(const ConflictSite *at) {
    return at->addon->runs.identity && at->addon->runs.identity->head.written;
}

static bool cannot_be_placed(const ConflictSite *at) {
    return at->addon->facts && at->addon->facts->placement.count == 0;
}

static bool identity_goes_another_way(const ConflictSite *at) {
    const Identity *identity = at->addon->runs.identity;
    return identity && setting_known(&identity->via) && !setting_is(&at->addon->via, identity->via.text);
}

static bool serves_managed_addon(const ConflictSite *at) {
    EACH (const Addon, addon, at->cluster->addons)
        if (addon->runs.identity == at->identity && addon_is_managed(addon))
            return true;
    return false;
}

static bool lacks_cni(const ConflictSite *at) {
    return aws_disabled_addon(at->cluster, "vpc-cni") != NULL;
}

// Charts are installed after the pools that they may need, so none can bring the pools' CRDs.
static bool gives_way_to_karpenter_chart(const ConflictSite *at) {
    bool has_chart = false;
    EACH (const Chart, chart, at->cluster->charts)
        has_chart |= setting_is(&chart->chart, "karpenter");
    return has_chart && at->addon == aws_disabled_addon(at->cluster, "karpenter") &&
           cluster_has_pool_of_kind(at->cluster, POOL_KARPENTER);
}

static bool is_managed_on_karpenter(const ConflictSite *at) {
    const Pool *pool = at->addon->runs.pool;
    return pool && pool->is == POOL_KARPENTER && addon_is_managed(at->addon);
}

static bool is_cloudwatch_on_fargate(const ConflictSite *at) {
    const Pool *pool = cluster_block(at->arena, at->cluster, "pool", at->addon->pool.text);
    return at->addon == cluster_addon(at->cluster, "amazon-cloudwatch-observability") && pool &&
           pool->is == POOL_FARGATE;
}

static bool names_file_system(const ConflictSite *at) {
    return setting_entry(&at->storage->parameters, "fileSystemId") != NULL;
}

// ---- The cluster ----

static bool lacks_node_groups(const ConflictSite *at) {
    return !cluster_has_node_groups(at->cluster) && !at->cluster->head.incomplete;
}

static bool lacks_own_nodes(const ConflictSite *at) {
    return lacks_node_groups(at) && !cluster_has_pool_of_kind(at->cluster, POOL_KARPENTER);
}

static bool needs_no_node_role(const ConflictSite *at) {
    return lacks_own_nodes(at) && at->cluster->builtin_pools.items.count == 0 &&
           !map_get(&at->cluster->references, "cluster.node_role");
}

static bool makes_no_node_role(const ConflictSite *at) {
    const Cluster *cluster = at->cluster;
    bool auto_mode = setting_is(&cluster->mode, "auto");
    bool makes = cluster->head.incomplete ||
                 (auto_mode ? cluster->builtin_pools.items.count > 0 && setting_absent(&cluster->node_role)
                            : aws_has_karpenter(cluster));
    EACH (const Pool, pool, cluster->pools)
        makes |= pool->is != POOL_FARGATE && !setting_present(&pool->node_role) &&
                 !setting_present(&pool->instance_profile) &&
                 !(pool->auto_mode && setting_present(&cluster->node_role) && !aws_adds_to_role(pool));
    return !makes;
}

static bool makes_no_key(const ConflictSite *at) {
    return !setting_broken(&at->cluster->encryption) && !aws_makes_secrets_key(at->cluster);
}

static bool gives_deployer_an_entry(const ConflictSite *at) {
    const Access *deployer = cluster_deployer(at->cluster);
    const Setting *role = &at->cluster->assume_role;
    return deployer &&
           (deployer->deployer.written ||
            (setting_known(role) && setting_is(&deployer->principal, role->text))) &&
           !cluster_block(at->arena, at->cluster, "adopt", "aws_eks_cluster.this");
}

static bool shares_eks_firewall(const ConflictSite *at) {
    return aws_uses_eks_firewall(at->cluster);
}

static bool lacks_autoscaler(const ConflictSite *at) {
    bool unsure = at->cluster->head.incomplete;
    EACH (const Pool, pool, at->cluster->pools)
        unsure |= !pool->is || setting_broken(&pool->size) || setting_broken(&pool->autoscale);
    return !unsure && !cluster_addon(at->cluster, "autoscaler");
}

#define STATEMENTS "allow.actions deny.actions"
#define ROLE_ADDITIONS "node_role instance_profile role_name boundary policies presets ssh.ssm " STATEMENTS

static const char OWN_ROUTES[] = "in an existing network, whose routes kc leaves alone";
static const char OWN_PREFIX[] = "in an IPv6 cluster, where each node gets a prefix of its own subnet";
static const char OWN_CLASS[] = "on a pool whose node class kc does not create";
static const char OWN_ROLE[] = "on an existing role, which kc leaves alone";
static const char NAME_THE_ROLE[] = "name the role's ARN in node_role, or leave the role to kc";
static const char JOIN_BY_ITSELF[] = "use kind = \"self-managed\", or name the image in image_id";
static const char UNLISTED[] = "on an add-on that kc's catalogue lacks";
static const char WITHOUT_CNI[] = "without the vpc-cni add-on";
static const char SWITCH_ON[] = "remove it, or switch the add-on on";

static const char NO_TEMPLATE[] = "without a launch template";
static const char MAKE_TEMPLATE[] = "remove it, or create = false from launch_template";
static const char NOT_KCS_GROUP[] = "on a security group that kc does not make";
static const char NAME_BY_FIELD[] = "the tag Name is the block's `name`";

const Conflict aws_conflicts[] = {
    {"cluster", "builtin_pools", "mode=standard", "outside Auto Mode", "add mode = \"auto\", or remove it",
     .early = true},
    {"cluster", "node_role", "mode=standard", "outside Auto Mode",
     "write it in each pool, or add mode = \"auto\"", .early = true},
    {"cluster", "log_retention", "logs=false network.flow_logs=false", "without logs",
     "turn on logs or flow_logs, or remove it"},
    {"cluster", "log_key", "logs=false", "without the control plane's logs",
     "turn on logs, or remove it; the flow logs' key is the network's flow_log_key"},
    {"network", "flow_log_key", "flow_logs=false", "without flow logs", "add flow_logs = true, or remove it"},
    {"network",
     "flow_log_bucket flow_log_files flow_log_traffic flow_log_interval flow_log_format flow_log_retention "
     "flow_log_hive flow_log_hourly flow_log_tags",
     "flow_logs=false", "without flow logs", "add flow_logs = true, or remove it"},
    {"network", "flow_log_key flow_log_retention", "flow_log_bucket", "on flow logs that go to a bucket",
     "set it on the bucket"},
    {"network", "flow_log_files flow_log_hive flow_log_hourly", "!flow_log_bucket", "without flow_log_bucket",
     "add that, or remove it"},
    {"cluster", "log_group log_class log_tags", "logs=false", "without the control plane's logs",
     "turn on logs, or remove it"},
    {"cluster", "log_key log_class log_tags", "log_group=false", "on the log group that EKS makes",
     "remove it, or log_group = false"},
    {"cluster", "log_retention", "log_group=false network.flow_logs=false", "on the log group that EKS makes",
     "remove it, or log_group = false"},
    {"cluster", "secrets_key.*", NULL, "where kc makes no key", "remove it, or use encryption = true",
     makes_no_key},
    {"secrets_key", "rotation_period", "rotation=false", "on a key that does not rotate",
     "remove one of them"},
    {"cluster", "account", "secrets_key.admins", "so that the key's policy can name it", NEEDED},
    {"cluster", "account", "secrets_key.users", "so that the key's policy can name it", NEEDED},
    {"cluster", "oidc_audiences oidc_thumbprints", "oidc=false", "without the OIDC provider",
     "add oidc = true, or remove it"},
    {"cluster", "bootstrap_addons=true", "mode=auto", "Auto Mode takes no unmanaged add-ons", "remove it",
     WRONG},
    {"cluster", "creator_admin=true", NULL,
     "EKS then gives the deployer an access entry, with which its access block clashes",
     "remove it, or the deployer's access block", gives_deployer_an_entry, WRONG},
    {"cluster", "node_policies node_role_tags", NULL, "where kc makes no role for nodes",
     "attach them where the nodes' role is defined", makes_no_node_role},
    {"cluster", "cluster_policies role_tags", "cluster_role", "on an existing role",
     "attach them where that role is defined"},
    {"cluster", "autoscaler_profile", NULL, "without the cluster autoscaler",
     "give a pool a range for its size, or remove it", lacks_autoscaler},

    // IPv6
    {"network", "ipv6_ranges", NULL, "in an existing network, whose ranges kc leaves alone", "remove it",
     conflicts_network_exists},
    {"network", "ipv6_ranges=false", "ip_family=ipv6", "in an IPv6 cluster, which needs them", "remove it"},
    {"network", "ipv6_egress", NULL, "in an existing network, whose routes kc leaves alone", "remove it",
     conflicts_network_exists},
    {"network", "ipv6_egress=false", "ip_family=ipv6", "in an IPv6 cluster, whose pods need that way out",
     "remove it"},
    {"network", "ipv6_egress", "ip_family ipv6_ranges=false", "in a network without IPv6 ranges",
     "add ipv6_ranges = true, or remove it", conflicts_network_is_new},
    {"network", "services", "ip_family=ipv6", "in an IPv6 cluster, where EKS chooses the range", "remove it"},
    {"network", "pods", "ip_family=ipv6", OWN_PREFIX, "remove it", .early = true},
    {"network", "prefix_delegation=false", "ip_family=ipv6", OWN_PREFIX, "remove it"},
    {"network", "subnet.purpose=pods", "ip_family=ipv6 !pods", OWN_PREFIX, "remove the pods' subnets",
     .first_only = true},
    {"network.subnet", "ipv6_index", NULL, "on an existing subnet", "remove it", conflicts_subnet_exists},
    {"network.subnet", "ipv6_index", "cidr cluster.network.ip_family=ipv6",
     "since kc cannot tell which /64s of the network are free", NULL, joins_existing_network, NEEDED},
    {"network", "subnet.ipv6_index", "ip_family ipv6_ranges=false", "in a network without IPv6 ranges",
     "add ipv6_ranges = true, or remove it", conflicts_network_is_new},

    // Subnets, routes and firewalls
    {"network", "pods", NULL, "in an existing network, where kc carves no subnets",
     "name the pods' subnets, each with purpose = \"pods\"", exists_without_pod_subnets},
    {"network", "hostnames", NULL, "on existing subnets", "remove it", creates_no_subnet},
    {"network.subnet", "route_table", NULL, "on an existing subnet, whose routes kc leaves alone",
     "remove it", conflicts_subnet_exists},
    {"network.subnet", "route_table", "isolated=true", "on an isolated subnet, whose table kc makes",
     "remove one of them"},
    {"network.subnet", "route_table", "public=true cidr",
     "so that it is public: one that routes to the internet gateway", NULL, joins_existing_network, NEEDED},
    {"network.nat", "addresses", NULL, OWN_ROUTES, "remove it", exists_without_gateways},
    {"network.nat", "gateways!=none", NULL, OWN_ROUTES, "remove the nat block", conflicts_network_exists},
    {"network.nat", "addresses", "gateways=none", "without a NAT gateway", "remove it"},
    {"network.nat", "gateways!=none", NULL, "without a private subnet", "remove it", lacks_private_subnet},
    {"network.route", "to", NULL, OWN_ROUTES, "remove the route, and add it where the network is defined",
     conflicts_network_exists},
    {"network.route", "via=internet", NULL, "without a public subnet", "add one, or name a gateway",
     is_new_without_public_subnet},
    {"network.route", "to", "cluster.network.nat.gateways!=none",
     "beside the default route to the NAT gateway", "add nat { gateways = \"none\" }",
     is_default_route_to_gateway},
    {"network.subnet", "isolated", NULL, "on an existing subnet", "set it where the subnet is defined",
     conflicts_subnet_exists},
    {"network.subnet", "isolated", NULL, OWN_ROUTES, "name such a table in route_table",
     joins_existing_network},
    {"network.subnet", "isolated=true", "public=true", "on a public subnet", "remove one of them"},
    {"network.subnet", "isolated=true", NULL, "nodes and pods may use this subnet, and would have no way out",
     "give it purpose = \"api\", or purpose = []", takes_nodes_or_pods, WRONG},
    {"network.subnet", "public_ips=false", NULL,
     "EKS refuses a managed pool in a public subnet that gives no addresses",
     "remove it, or move the pool to private subnets", has_managed_public_nodes, WRONG},
    {"network",
     "tags default_security_group gateway_tags route_table_tags private_route_tables public_route_tables "
     "dns_servers dns_domain ntp_servers nat.tags",
     NULL, "in an existing network", "set it where the network is defined", conflicts_network_exists},
    {"network", "tags", NULL, NAME_BY_FIELD, "write `name` in the network", has_name_tag, WRONG},
    {"network.subnet", "tags", "!id", NAME_BY_FIELD, "write `name` in the subnet", has_name_tag, WRONG},
    {"network.nat", "address_ids", NULL, "one of these zones has no NAT gateway that kc makes",
     "name only zones that have one: `kc show` lists them", names_zone_without_gateway, WRONG},
    {"network", "nat.tags", "nat.gateways=none", "without a NAT gateway", "remove it"},
    {"network", "gateway_tags public_route_tables", NULL, "without a public subnet", "remove it",
     has_no_public_subnet},
    {"network", "private_route_tables=single", "nat.gateways=per-zone",
     "one route table leads to one NAT gateway", "remove it, or use nat { gateways = \"single\" }", WRONG},
    {"network",
     "private_apis.security_groups private_apis.security_group.id private_apis.security_group.description "
     "private_apis.security_group.tags",
     NULL, "without an interface endpoint", "remove it", has_only_gateway_endpoints},
    {"network", "remote_pods", "!remote_nodes", "without remote_nodes", "add those, or remove it"},
    {"network", "remote_nodes", "ip_family=ipv6", "hybrid nodes need an IPv4 cluster",
     "remove it, or ip_family", WRONG},
    {"network.security_group", "eks_tags", NULL,
     "one of these tags is EKS's own, and would be deleted with the field",
     "remove Name, and the tags that start with kubernetes.io/cluster/", repeats_eks_tag, WRONG},
    {"api", "open_to_network", "private=false", "without a private endpoint", "remove it"},
    {"api.security_group", "description tags", "id", NOT_KCS_GROUP, "remove it, or id"},
    {"network.private_apis.security_group", "description tags", "id", NOT_KCS_GROUP, "remove it, or id"},
    {"network.security_group", "description tags", "id", NOT_KCS_GROUP, "remove it, or id"},
    {"network.security_group", "with_eks", "id=eks", "where that is the nodes' only group", "remove it"},
    {"network.security_group", "id!=eks", "cluster.mode=auto",
     "Auto Mode may not open an existing group to its load balancers",
     "use \"eks\", or add the group to each pool's security_groups", WRONG},
    {"network.security_group", "id=eks", NULL,
     "Elastic Fabric Adapters need a rule that kc adds only to its own group",
     "remove it, or use with_eks = true", has_efa, WRONG},
    {"network", "default_egress=false default_ingress=false", "security_group.id", NOT_KCS_GROUP,
     "remove it, or the group's id"},
    {"network", "default_egress=false default_ingress=false", "security_group.with_eks=true",
     "on nodes that also carry EKS's own security group", "remove it, or with_eks"},
    {"network", "default_egress=false default_ingress=false", NULL,
     "on a pool without a launch template, whose security group is EKS's own",
     "remove it, or give each pool a template", has_pool_on_eks_firewall},
    {"network", "default_ingress=false", NULL,
     "beside Fargate and Auto Mode's built-in pools, which share a security group with the control plane",
     "remove it, or do without those", shares_eks_firewall},
    {"network", "security_group.open_to_eks", NULL,
     "without Fargate or built-in pools beside a group of the nodes' own", "remove it", links_no_groups},
    {"firewall", "on=pool-nodes", NULL, "on nodes that carry only EKS's own security group",
     "use on = \"nodes\"", has_pool_on_eks_firewall},
    {"firewall", "on=endpoints peers=endpoints", NULL, "the network has no interface endpoint",
     "add private_apis to the network, or remove it", has_only_gateway_endpoints, WRONG},
    {"firewall", "cidrs", "!peers", "or \"peers\"", NEEDED, .early = true},
    {"network", "default_egress=false", NULL,
     "on Fargate and Auto Mode's built-in pools, whose security group is EKS's own",
     "remove it, or do without those", shares_eks_firewall},
    {"firewall", "on=api", "direction=ingress cluster.api.private=false", "without a private endpoint",
     "list the ranges in api.allow", is_not_egress},

    // Add-ons and storage
    {"addon", "pool", "enabled=true", UNLISTED, "place its pods through its `values`", is_unlisted,
     .early = true},
    {"addon", "namespace", "enabled=true", UNLISTED, "remove it: EKS chooses the namespace", is_unlisted,
     .early = true},
    {"addon", "via=node", NULL, "this add-on needs a role of its own", "use \"pod-identity\" or \"irsa\"",
     needs_own_role, WRONG, .early = true},
    {"addon", "identity service_account policies", "via=node", "on an add-on that uses the role of its node",
     "remove it; the cluster's node_policies add to that role", .early = true},
    {"addon", "via policies", "enabled=true !identity !service_account",
     "without the service account of an add-on that kc's catalogue lacks",
     "add service_account = \"NAMESPACE/NAME\", as the add-on's documents give it", is_unlisted,
     .early = true, .first_only = true},
    {"addon", "service_account policies", "identity", "beside identity", "write it in that identity",
     .early = true},
    {"addon", "latest=true", NULL, "on a chart", "remove it; `kc compile --update` moves a chart on",
     is_chart},
    {"addon", "latest=true", "version version:written", "beside version", "keep one of them",
     conflicts_addon_is_managed},
    {"addon", "via identity service_account policies", NULL, "on an add-on that needs no cloud permissions",
     "remove it", needs_no_permissions},
    {"addon", "service_account", NULL, "EKS runs this add-on under another service account",
     "remove it: kc's catalogue has the right one", has_another_account, WRONG},
    {"addon", "service_account", NULL, "this is not in the add-on's namespace",
     "remove `namespace`, which then follows the service account", is_outside_namespace, WRONG},
    {"addon", "policies", NULL, "where an identity block has the add-on's service account",
     "write it in that identity", has_written_identity},
    {"addon", "queue event_rules", NULL, "on any add-on but karpenter", "remove it", is_not_karpenter},
    {"addon", "queue_key event_rules", "queue=false", "without the queue", "remove one of them"},
    {"addon", "event_rules", NULL, "one of these is no event that Karpenter hears of",
     "use health, spot, rebalance, state-change or reservation", names_unknown_event, WRONG},
    {"addon", "event_rules", NULL, "a rule's description has at most 512 characters", "shorten it",
     describes_event_at_length, WRONG},
    {"addon", "queue_key", NULL, "on an add-on for which kc makes no queue", "remove it", has_no_queue},
    {"addon", "via", NULL, "against the identity's own", "remove it", identity_goes_another_way},
    {"addon", "pool", NULL, "on an add-on that runs wherever it is needed", "remove it", cannot_be_placed},
    {"addon", "pool", NULL, "for this add-on on Fargate",
     "remove it, and name \"amazon-cloudwatch\" in the pool's namespaces", is_cloudwatch_on_fargate},
    {"pool", "namespaces", "kind=fargate system", "or a select block, since nothing is placed on it", NULL,
     has_no_tenants, NEEDED},
    {"addon", "pool", "cluster.in_cluster!=together",
     "when EKS installs the add-on before Karpenter is applied",
     "place it on a managed pool, or use in_cluster = \"together\"", is_managed_on_karpenter},
    {"addon", "tags", NULL, "on an add-on that is a chart", "remove it", is_chart},
    {"addon", "enabled=false", "cluster.mode=standard cluster.in_cluster!=gitops",
     "beside Karpenter pools, which cannot wait for a chart",
     "remove it and the chart, and give the add-on its version and values", gives_way_to_karpenter_chart},
    {"network", "prefix_delegation=true", NULL, WITHOUT_CNI, SWITCH_ON, lacks_cni},
    {"network", "network_policy=vpc-cni pods", "cluster.mode=standard", WITHOUT_CNI, SWITCH_ON, lacks_cni},
    {"network", "subnet.purpose=pods", "cluster.mode=standard !pods", WITHOUT_CNI, SWITCH_ON, lacks_cni},
    {"storage", "protect", "driver!=file", "where kc makes no file system",
     "remove it; `reclaim = \"retain\"` keeps a volume when its claim is deleted"},
    {"storage", "protect", "driver=file", "where kc makes no file system",
     "remove it; `reclaim = \"retain\"` keeps a volume when its claim is deleted", names_file_system},
    {"storage", "filesystem per_zone=true", "driver=file", "on EFS, which serves every zone over NFS",
     "remove it"},
    {"storage", "type", "driver=file", "on an existing file system", "remove it", names_file_system},
    {"storage", "type!=elastic|bursting", "driver=file", "the type of a file system is its throughput mode",
     "use \"elastic\" or \"bursting\"", WRONG},

    // Auto Mode
    {"network", "prefix_delegation", "cluster.mode=auto",
     "in Auto Mode, which manages pods' addresses itself", "remove it", lacks_node_groups},
    {"network", "pods", "cluster.mode=auto", "on Auto Mode's built-in pools",
     "add a pool of kind \"karpenter\", or remove it", lacks_own_nodes},
    {"cluster", "node_role", "mode=auto builtin_pools", "without a pool of Auto Mode's", "remove it",
     needs_no_node_role},
    {"pool", "os=windows", "!image", "Auto Mode runs only Linux", "use kind = \"managed\"", is_auto_pool,
     WRONG},

    // A pool's node class and role
    {"pool",
     "node_class.subnets node_class.security_groups node_class.images node_class.annotations "
     "node_class.labels node_class.spec image_version image_id subnets public tags max_pods kubelet "
     "user_data security_groups local_disks metadata_hops metadata_v1 windows_edition detailed_monitoring "
     "root_device metadata_ipv6 "
     "disk.* volume.device",
     "kind node_class.create=false", OWN_CLASS, "set it in that class, or remove create = false"},
    {"pool", ROLE_ADDITIONS, "kind node_class.create=false", OWN_CLASS, NAME_THE_ROLE},
    {"pool", "node_class.images", NULL, "in Auto Mode, which chooses the image", "remove it", is_auto_pool},
    {"pool", "subnets", "kind node_class.subnets", "beside node_class's subnets", "keep one of them"},
    {"pool", "security_groups", "kind node_class.security_groups", "beside node_class's security_groups",
     "keep one of them"},
    {"pool", "image_id image_version", "kind node_class.images", "beside node_class's images",
     "keep one of them"},
    {"pool", ROLE_ADDITIONS, "kind node_class.role", "beside node_class's role", NAME_THE_ROLE},
    {"pool", STATEMENTS, "kind node_role", OWN_ROLE, "remove the block, or node_role"},
    {"pool", "policies presets boundary role_name", "kind node_role", OWN_ROLE, "remove it, or node_role"},
    {"pool", STATEMENTS, "instance_profile", OWN_ROLE, "remove the block, or instance_profile"},
    {"pool", "policies presets boundary role_name", "instance_profile", OWN_ROLE,
     "remove it, or instance_profile"},
    {"pool", "ssh.ssm=true", "kind node_role", OWN_ROLE,
     "remove it, and give that role AmazonSSMManagedInstanceCore"},
    {"pool", "ssh.ssm=true", "instance_profile", OWN_ROLE,
     "remove it, and give that role AmazonSSMManagedInstanceCore"},

    // Its launch template and its group
    {"pool",
     "image_id root_device user_data kubelet max_pods security_groups local_disks metadata_hops metadata_v1 "
     "cpu_credits efa=true placement_group reservation kc_tags=true gpu.sharing volume.device disk.type "
     "disk.iops disk.throughput disk.encrypted=true disk.key launch_template.holds_machine "
     "launch_template.tags launch_template.tagged launch_template.leave_out licenses capacity_block=true",
     "launch_template.create=false", NO_TEMPLATE, MAKE_TEMPLATE, .early = true},
    {"pool",
     "disk.size disk.type disk.iops disk.throughput disk.encrypted disk.key disk.keep root_device volume.*",
     "launch_template.leave_out=disks", "in a launch template that leaves out the disks",
     "remove it, or \"disks\" from leave_out", .early = true},
    {"pool", "launch_template.leave_out=security-groups", "cluster.network.security_group.id!=eks",
     "the nodes would get only EKS's own security group, and not the one that the program has rules for",
     "write security_group { id = \"eks\" } in the network, or remove it from leave_out", WRONG},
    {"pool", "launch_template.leave_out=security-groups", "kind=self-managed",
     "only EKS gives nodes a security group by itself", "remove it from leave_out", WRONG},
    {"pool", "security_groups ssh.from efa=true", "launch_template.leave_out=security-groups",
     "in a launch template that leaves out the security groups",
     "remove it, or \"security-groups\" from leave_out"},
    {"pool", "efa=true", "launch_template.leave_out=interfaces",
     "in a launch template that leaves out the interfaces", "remove it, or \"interfaces\" from leave_out"},
    {"pool", "metadata_hops metadata_v1 metadata_ipv6", "launch_template.leave_out=metadata",
     "in a launch template that leaves out the metadata", "remove it, or \"metadata\" from leave_out",
     .early = true},
    {"pool", "image=ubuntu", "launch_template.create=false", "EKS starts Ubuntu only from a launch template",
     MAKE_TEMPLATE, WRONG, .early = true},
    {"pool", "ssh.from", "launch_template.create=false", "without a key or a launch template",
     "add key, or remove it", lacks_ssh_key},
    {"pool", "ssh.from", "launch_template.create=false",
     "without a launch template, EKS admits logins from security groups or from anywhere",
     "name only security groups, or only 0.0.0.0/0", admits_logins_from_ranges, WRONG},
    {"pool", "launch_template.holds_machine=true", NULL, "a launch template holds one machine type",
     "name one in machine, or remove it", has_several_machines, WRONG},
    {"pool",
     "surge unavailable refresh_warmup skip_matching refresh_checkpoints refresh_pause refresh_protected",
     "refresh=false", "with refresh = false", "remove one of them"},
    {"pool", "refresh_pause", "!refresh_checkpoints", "without refresh_checkpoints",
     "add those, or remove it"},
    {"pool", "cores", "threads_per_core", "since EC2 takes the two only together", NEEDED},
    {"pool", "threads_per_core", "cores", "since EC2 takes the two only together", NEEDED},
    {"pool", "reservation", "capacity_block=true", "to name the Capacity Block", NEEDED},
    {"pool", "capacity_block=true", "reservation=open|none", "a Capacity Block must be named",
     "write its id in reservation", WRONG},
    {"pool", "role_tags", NULL, "on a pool without a role of its own",
     "give it one with policies = [], or use the cluster's node_role_tags", lacks_own_role},
    {"pool", "group_tags", NULL, "one of these tags marks the group as this cluster's, and is set for you",
     "remove the tags that start with kubernetes.io/cluster/ or eks:, and on a managed pool those by which "
     "the autoscaler finds it",
     repeats_group_tag, WRONG},

    // Its machines
    {"pool.ssh", "public_key", "key", "beside key", "keep one of them"},
    {"pool", "on_demand.base on_demand.percent spot_strategy spot_pools capacity_rebalance",
     "kind capacity!=spot", "without Spot machines", "add capacity = \"spot\", or remove it"},
    {"pool", "spot_pools", "capacity=spot spot_strategy!=lowest-price", "with this spot_strategy",
     "use \"lowest-price\", or remove it"},
    {"pool", "reservation", "capacity!=on-demand", "on Spot machines",
     "remove it, or use capacity = \"on-demand\"", reserves_without_on_demand},
    {"pool", "capacity", "kind=managed capacity=spot capacity=on-demand",
     "a managed pool has either Spot or on-demand machines",
     "make a pool for each, or use kind = \"self-managed\" or \"karpenter\"", WRONG},
    {"pool", "repair_parallel repair_threshold", "repair=false", "with repair = false", "remove one of them"},
    {"pool", "repair_rule.condition", "repair=false", "with repair = false", "remove that, or this block"},
    {"pool", "drain_timeout", "drain=false", "with `drain = false`", "remove one of them", .early = true},
    {"pool", "gpu.sharing gpu.driver=none", "kind os=windows",
     "on Windows, for which kc installs no device plugin", "remove the gpu block", .first_only = true},
    {"pool", "gpu.sharing gpu.driver=none", NULL, "on machines without GPUs", "remove the gpu block",
     is_linux_without_gpus, .first_only = true},
    {"pool", "gpu.driver=none", "kind=karpenter !image_id",
     "where Karpenter chooses the image that has the driver", "name one without in image_id",
     is_linux_with_gpus},
    {"pool", "gpu.sharing", "kind gpu.driver", "without NVIDIA's device plugin", "remove it",
     lacks_device_plugin},
    {"pool", "efa=true", "image os=windows", "on Windows, for which there is no device plugin", "remove it"},
    {"pool", "efa=true", NULL, "on public nodes with several network cards, to which EC2 gives no address",
     "put the pool in a private subnet", is_public_with_several_cards},
    {"pool.disk", "key", "encrypted=false", "on a disk that is not encrypted",
     "remove encrypted = false, or the key", .early = true},
    {"pool.volume", "size", "!snapshot", "or \"snapshot\"", NEEDED},
    {"pool.volume", "key", "encrypted=false", "on a disk that is not encrypted",
     "remove encrypted = false, or the key"},

    // Its image and user data
    {"pool", "windows_edition", "kind image", "on Linux", "remove it", is_linux},
    {"pool", "windows_edition", "kind image image_id", "beside image_id", "remove it"},
    {"pool", "local_disks=true", "kind image", "on this image, which builds no array for kc",
     "use \"al2023\" or \"bottlerocket\", or mount the disks in user_data", builds_no_array},
    {"pool", "latest_image=true", "image_version", "beside image_version", "keep one of them"},
    {"pool", "latest_image=true", "image", "on Windows, Ubuntu or an image of your own", "remove it",
     has_no_release_to_look_up},
    {"pool", "root_device", "!image_id !node_class.images", "without an image of your own", "remove it"},
    {"pool", "root_device", "image=bottlerocket", "on Bottlerocket, whose two disks are fixed", "remove it"},
    {"pool", "image_version", "image_id", "beside image_id", "keep one of them"},
    {"pool", "image=al2", "kind arch=arm64 !image_id",
     "on Arm machines with GPUs, for which it has no drivers", "use \"al2023\" or \"bottlerocket\"",
     needs_driver},
    {"pool", "image=ubuntu", "kind=karpenter", "on a Karpenter pool, since Karpenter cannot boot Ubuntu",
     "use \"al2023\" or \"bottlerocket\", or another kind of pool"},
    {"pool", "image=ubuntu", "kind !image_id", "on accelerated machines, since Ubuntu's image has no drivers",
     "use \"al2023\" or \"bottlerocket\", or name an image with drivers in image_id", needs_driver},
    {"pool", "user_data_mode!=before", "image !user_data", "without user_data", "add that, or remove it"},
    {"pool", "user_data_mode!=before", "image",
     "on a managed pool whose image EKS chooses, since EKS then adds its own part last", JOIN_BY_ITSELF,
     eks_comes_after_user_data},
    {"pool", "user_data_mode=after", "image", "on user data that is not a script", "remove it",
     user_data_is_no_script},
    {"pool", "kubelet max_pods local_disks", "image user_data_mode=replace",
     "when user_data replaces kc's own", "set it in user_data"},
    {"pool", "gpu.sharing", "image=bottlerocket user_data_mode=replace", "when user_data replaces kc's own",
     "set it in user_data"},
    {"pool", "user_data_mode=verbatim", "image", "where EKS adds nothing that would join the node",
     "use \"replace\"", joins_by_itself},
    {"pool", "kubelet max_pods local_disks", "image user_data_mode=verbatim",
     "when kc adds nothing to user_data", "set it in user_data"},
    {"pool", "gpu.sharing", "image=bottlerocket user_data_mode=verbatim", "when kc adds nothing to user_data",
     "set it in user_data"},
    {"pool", "kubelet max_pods", "image",
     "on a managed pool of this image, where EKS alone starts the kubelet", JOIN_BY_ITSELF,
     eks_starts_kubelet},

    // Access, identities and capabilities
    {"access", "groups", "service_account", "on a service account",
     "give it a level, or bind it in a manifest", .early = true},
    {"access", "policies", "service_account", "on a service account", "give it a level", .early = true},
    {"access", "tags", "service_account", "on a service account", "remove it", .early = true},
    {"access", "node_type", "service_account", "on a service account", "name a role in principal",
     .early = true},
    {"access", "level groups policies name", "node_type", "on the role of nodes, whose rights EKS fixes",
     "remove it, or node_type"},
    {"access", "deployer=true", "node_type", "on the role of nodes, whose rights EKS fixes",
     "mark the principal that runs the apply"},
    {"identity", "create_service_account=true", NULL,
     "for an add-on that the cloud manages, which makes its own", "remove it", serves_managed_addon},
    {"identity", "target_role", "via=irsa", "with IRSA",
     "remove it, and have that role trust the cluster's OIDC provider"},
    {"identity", "trusts", "via=pod-identity", "with Pod Identity",
     "add via = \"irsa\", or give each service account an identity"},
    {"identity", "session_tags", "via=irsa", "with IRSA, which tags no sessions", "remove it"},
    {"identity", STATEMENTS, "id", OWN_ROLE, "remove the block, or id"},
    {"identity", "presets policies boundary trusts", "id", OWN_ROLE, "remove it, or id"},
    {"identity", "tags", "id via=irsa", OWN_ROLE, "remove it, or id"},
    {"capability", "identity_center", "type=argocd", "for Argo CD to sign users in", NEEDED},
    {"capability", "namespace identity_center identity_center_region endpoints admins editors viewers",
     "type!=argocd", "on anything but Argo CD", "remove it"},
    {"capability", STATEMENTS, "role", OWN_ROLE, "remove the block, or role"},
    {"capability", "policies boundary", "role", "on an existing role", "set it where that role is defined"},
    {0},
};
