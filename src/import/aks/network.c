// The virtual network, the cluster's ranges and its way out.
#include "import/aks/aks.h"

#define PROFILE "network_profile."

static const char NAT_LINK[] = "azurerm_subnet_nat_gateway_association";

typedef struct {
    Takeover *takeover;
    Draft *network;
    Map blocks; // by a subnet's id in lower case
    Map uses;   // the same, to its purpose
} Layout;

static void note_use(Layout *layout, Stored *user, const char *path, const char *purpose) {
    const char *id = state_text(user, path);
    if (id)
        map_put_new(layout->takeover->arena, &layout->uses, id, purpose);
}

static void copy_ipv4(Takeover *takeover, Draft *block, const char *field, Stored *resource,
                      const char *path) {
    Strings ranges = {0};
    Terms all = state_items(resource, path);
    EACH (const Term, range, all)
        if (term_text(range) && !strchr(range->text, ':'))
            list_add(takeover->arena, &ranges, range->text);
    if (ranges.count > 0)
        takeover_words(block, field, &ranges);
}

static void attach(Takeover *takeover, Draft *block, Stored *subnet, const char *field, const char *link_type,
                   const char *path) {
    Stored *link = takeover_first_naming(takeover, subnet, link_type, "subnet_id");
    takeover_declare(takeover, takeover_linked(takeover, link, path));
    takeover_copy(takeover, block, field, link, path);
}

static const char *use_of(const Layout *layout, const char *id) {
    EACH_ENTRY (entry, layout->uses)
        if (text_equal_ignoring_case(entry->key, id))
            return entry->value;
    return NULL;
}

static void add_subnet(Layout *layout, const char *id, Stored *subnet) {
    Takeover *takeover = layout->takeover;
    if (!id || map_get(&layout->blocks, text_lower(takeover->arena, id)))
        return;
    const char *use = use_of(layout, id);
    const char *label = subnet ? takeover_label_for(takeover, subnet, "", id) : takeover_label(takeover, id);
    Draft *block = takeover_block(takeover, layout->network, "subnet", label, subnet);
    map_put(takeover->arena, &layout->blocks, text_lower(takeover->arena, id), block);
    if (!subnet)
        takeover_keep(takeover, draft_set(block, "id",
                                          takeover_phrase(takeover, takeover->cluster, "id",
                                                          term_string(takeover->arena, id))));
    copy_ipv4(takeover, block, "cidr", subnet, "address_prefixes");
    takeover_copy(takeover, block, "name", subnet, "name");
    Draft *purpose = takeover_text(block, "purpose", use ? use : "other");
    takeover_keep(takeover, use ? NULL : purpose);
    if (!use || text_equal(use, "nodes"))
        takeover_copy_all(takeover, block, subnet, "delegation.",
                          "delegation=service_delegation.name delegation_actions=service_delegation.actions",
                          false);
    takeover_copy(takeover, block, "delegation_name", subnet, "delegation.name");
    attach(takeover, block, subnet, "route_table", "azurerm_subnet_route_table_association",
           "route_table_id");
    attach(takeover, block, subnet, "security_group", "azurerm_subnet_network_security_group_association",
           "network_security_group_id");
}

static void sketch_subnets(Layout *layout) {
    Takeover *takeover = layout->takeover;
    Stored *cluster = takeover->cluster;
    StoredList pools = takeover_naming(takeover, cluster, AKS_POOL, "kubernetes_cluster_id");
    note_use(layout, cluster, AKS_DEFAULT_POOL ".vnet_subnet_id", "nodes");
    note_use(layout, cluster, AKS_DEFAULT_POOL ".pod_subnet_id", "pods");
    EACH (Stored, pool, pools) {
        note_use(layout, pool, "vnet_subnet_id", "nodes");
        note_use(layout, pool, "pod_subnet_id", "pods");
    }
    note_use(layout, cluster, "api_server_access_profile.subnet_id", "api");
    const char *first = layout->uses.entries.items[0]->key, *end = strstr(first, "/subnets/");
    const Term *network_id =
        term_string(takeover->arena, end ? text_copy(takeover->arena, first, (size_t)(end - first)) : first);
    Stored *network = takeover_named(takeover, network_id);
    bool makes_network = network != NULL, makes_subnet = false;
    EACH_ENTRY (use, layout->uses) {
        Stored *subnet = takeover_named(takeover, term_string(takeover->arena, use->key));
        makes_network &= subnet != NULL;
        makes_subnet |= subnet != NULL;
        add_subnet(layout, use->key, subnet);
    }
    if (makes_network) {
        takeover_stands_for(takeover, layout->network, network);
        copy_ipv4(takeover, layout->network, "cidr", network, "address_space");
        StoredList others = takeover_naming(takeover, network, "azurerm_subnet", "virtual_network_name");
        EACH (Stored, subnet, others)
            add_subnet(layout, state_text(subnet, "id"), subnet);
    } else if (makes_subnet || network) {
        takeover_declare(takeover, network);
        draft_set(layout->network, "id", takeover_phrase(takeover, cluster, "id", network_id));
    }
}

// How many addresses it has, if kc would make the gateway just so; else 0.
static size_t own_nat_addresses(const Layout *layout) {
    Takeover *takeover = layout->takeover;
    Stored *gateway = NULL;
    EACH_ENTRY (use, layout->uses) {
        Stored *link =
            takeover_first_naming(takeover, takeover_named(takeover, term_string(takeover->arena, use->key)),
                                  NAT_LINK, "subnet_id");
        Stored *own = takeover_linked(takeover, link, "nat_gateway_id");
        if (!text_equal(use->value, "api") && (!own || (gateway && own != gateway)))
            return 0;
        gateway = own ? own : gateway;
    }
    StoredList links =
        takeover_naming(takeover, gateway, "azurerm_nat_gateway_public_ip_association", "nat_gateway_id");
    EACH (Stored, link, links)
        if (!takeover_linked(takeover, link, "public_ip_address_id"))
            return 0;
    return links.count;
}

static void sketch_egress(const Layout *layout) {
    Takeover *takeover = layout->takeover;
    Stored *cluster = takeover->cluster;
    const char *type = state_text(cluster, PROFILE "outbound_type");
    size_t addresses = text_equal(type, "userAssignedNATGateway") ? own_nat_addresses(layout) : 0;
    takeover_text(layout->network, "egress",
                  addresses > 0                                ? "nat"
                  : text_equal(type, "userAssignedNATGateway") ? "existing-nat"
                  : text_equal(type, "managedNATGateway")      ? "managed-nat"
                  : text_equal(type, "userDefinedRouting")     ? "route"
                                                               : "load-balancer");
    if (addresses > 0)
        takeover_bare(layout->network, "nat.addresses", "%zu", addresses);
    Terms given = state_items(cluster, PROFILE "load_balancer_profile.outbound_ip_address_ids");
    EACH (const Term, id, given)
        takeover_declare(takeover, takeover_named(takeover, id));
    takeover_copy_all(takeover, layout->network, cluster, PROFILE "load_balancer_profile.",
                      "nat.address_ids=outbound_ip_address_ids nat.prefix_ids=outbound_ip_prefix_ids", false);
}

static void copy_ipv6(Takeover *takeover, Draft *network, const char *field, const char *path) {
    Terms ranges = state_items(takeover->cluster, path);
    EACH (const Term, range, ranges)
        if (term_text(range) && strchr(range->text, ':'))
            takeover_keep(takeover, takeover_text(network, field, range->text));
}

Map aks_sketch_network(Takeover *takeover) {
    Layout layout = {takeover, draft_part(takeover->block, "network")};
    Stored *cluster = takeover->cluster;
    if (state_text(cluster, AKS_DEFAULT_POOL ".vnet_subnet_id"))
        sketch_subnets(&layout);
    else
        takeover_flag(layout.network, "managed", true);
    const char *plugin = state_text(cluster, PROFILE "network_plugin");
    takeover_text(layout.network, "plugin",
                  state_has(cluster, PROFILE "network_plugin_mode") ? "overlay"
                  : text_equal(plugin, "azure")                     ? "flat"
                                                                    : plugin);
    takeover_copy_all(takeover, layout.network, cluster, PROFILE,
                      "pods=pod_cidr services=service_cidr network_policy", false);
    if (state_lists(cluster, PROFILE "ip_versions", "IPv6")) {
        takeover_text(layout.network, "ip_family", "dual");
        copy_ipv6(takeover, layout.network, "pods_ipv6", PROFILE "pod_cidrs");
        copy_ipv6(takeover, layout.network, "services_ipv6", PROFILE "service_cidrs");
    }
    sketch_egress(&layout);
    if (takeover->is_own && state_at_address(takeover->state, "random_string.flow_logs"))
        takeover_flag(layout.network, "flow_logs", true);
    return layout.blocks;
}
