// The way out: a NAT gateway, the load balancer's outbound rule, or routes.
#include "cloud/azure/azure.h"

#include <inttypes.h>
#include <string.h>

enum { LONGEST_NAME = 80 };

static void lower_egress_ips(Azure *azure) {
    const Setting *addresses = &azure->cluster->network.nat.addresses;
    Term *all = term_list(azure->arena);
    for (int64_t i = 1; i <= (known(addresses) ? addresses->number : 1); i++) {
        Node *address = resource(azure->graph, "azurerm_public_ip", "egress_%" PRId64, i);
        azure_public_ip(azure, address,
                        azure_name(azure, text_format(azure->arena, "egress-%" PRId64, i), LONGEST_NAME));
        list_add(azure->arena, &azure->egress_ips, address);
        term_append(all, ref(address, "ip_address"));
    }
    provide(azure->lowering, all, "cluster.egress_ips");
}

static void lower_nat_gateway(Azure *azure) {
    Node *gateway = resource(azure->graph, "azurerm_nat_gateway", "this");
    azure_place(azure, gateway, azure_name(azure, "nat", LONGEST_NAME));
    set_text(gateway, "sku_name", "Standard");
    azure_tag(azure, gateway);
    EACH (Node, address, azure->egress_ips) {
        Node *link = resource(azure->graph, "azurerm_nat_gateway_public_ip_association", "%s", address->name);
        set(link, "nat_gateway_id", ref(gateway, "id"));
        set(link, "public_ip_address_id", ref(address, "id"));
        list_add(azure->arena, &azure->way_out, link);
    }
    Subnets subnets = azure_used_subnets(azure);
    EACH (const Subnet, subnet, subnets) {
        Node *link =
            resource(azure->graph, "azurerm_subnet_nat_gateway_association", "%s", subnet->head.label);
        set(link, "subnet_id", azure_subnet_id(azure, subnet));
        set(link, "nat_gateway_id", ref(gateway, "id"));
        list_add(azure->arena, &azure->way_out, link);
    }
}

const char *azure_next_hop(const Route *route) {
    Cidr address;
    if (!known(&route->via) || (cidr_parse(route->via.text, &address) && !strchr(route->via.text, '/')))
        return "VirtualAppliance";
    if (is(&route->via, "internet"))
        return "Internet";
    bool gateway = is(&route->via, "gateway") || strstr(route->via.text, "/virtualNetworkGateways/");
    return gateway ? "VirtualNetworkGateway" : NULL;
}

static void lower_route(Azure *azure, const Route *route) {
    section(azure->lowering, "network", &route->head);
    Node *node = resource(azure->graph, "azurerm_route", "%s", route->head.label);
    set_text(node, "name", route->head.name.text);
    set(node, "resource_group_name", ref(azure->group, "name"));
    set(node, "route_table_name", ref(azure->route_table, "name"));
    set(node, "address_prefix", lower(azure->lowering, &route->to));
    set_text(node, "next_hop_type", azure_next_hop(route));
    if (text_equal(azure_next_hop(route), "VirtualAppliance"))
        set(node, "next_hop_in_ip_address", lower(azure->lowering, &route->via));
    list_add(azure->arena, &azure->way_out, node);
}

static void lower_routes(Azure *azure) {
    const Network *network = &azure->cluster->network;
    section(azure->lowering, "network", &network->head);
    azure->route_table = resource(azure->graph, "azurerm_route_table", "this");
    azure_place(azure, azure->route_table, azure_name(azure, "routes", LONGEST_NAME));
    azure_tag(azure, azure->route_table);
    Subnets subnets = azure_used_subnets(azure);
    EACH (const Subnet, subnet, subnets) {
        if (subnet->existing)
            continue;
        Node *link =
            resource(azure->graph, "azurerm_subnet_route_table_association", "%s", subnet->head.label);
        set(link, "subnet_id", azure_subnet_id(azure, subnet));
        set(link, "route_table_id", ref(azure->route_table, "id"));
        list_add(azure->arena, &azure->way_out, link);
    }
    EACH (const Route, route, network->routes)
        lower_route(azure, route);
}

void azure_lower_egress(Azure *azure) {
    const Network *network = &azure->cluster->network;
    section(azure->lowering, "network", &network->nat.head);
    bool static_addresses =
        known(&network->nat.addresses) ||
        (wanted(azure->lowering, "cluster.egress_ips") && !is(&network->ip_family, "dual"));
    if (is(&network->egress, "nat") || (is(&network->egress, "load-balancer") && static_addresses))
        lower_egress_ips(azure);
    if (is(&network->egress, "nat"))
        lower_nat_gateway(azure);
    if (network->routes.count > 0)
        lower_routes(azure);
}

void azure_set_egress(const Azure *azure, Term *profile) {
    const Network *network = &azure->cluster->network;
    set_text(profile, "load_balancer_sku", "standard");
    if (!is(&network->egress, "load-balancer")) {
        set_text(profile, "outbound_type",
                 is(&network->egress, "route") ? "userDefinedRouting" : "userAssignedNATGateway");
        return;
    }
    set_text(profile, "outbound_type", "loadBalancer");
    Term *balancer = map_at(profile, "load_balancer_profile");
    if (azure->egress_ips.count == 0)
        set_int(balancer, "managed_outbound_ip_count", 1);
    if (is(&network->ip_family, "dual"))
        set_int(balancer, "managed_outbound_ipv6_count", 1);
    EACH (Node, address, azure->egress_ips)
        term_append(list_at(balancer, "outbound_ip_address_ids"), ref(address, "id"));
    set(balancer, "outbound_ports_allocated", lower(azure->lowering, &network->nat.ports_per_node));
}

// Nodes reach the API from the cluster's outbound addresses. AKS lets in the load balancer's by itself, but
// not a NAT gateway's.
Term *azure_allowed_ranges(const Azure *azure) {
    const Setting *allow = &azure->cluster->api.allow;
    Term *listed = lower(azure->lowering, allow);
    if (!listed || !is(&azure->cluster->network.egress, "nat"))
        return listed;
    bool only_the_cluster = wholly_known(allow) && allow->items.count == 1 && is(allow, "0.0.0.0/32");
    Term *own = listed->kind == TERM_LIST && !only_the_cluster ? listed : term_list(azure->arena);
    EACH (Node, address, azure->egress_ips)
        term_append(own, term_concat(azure->arena, "{}/32", ref(address, "ip_address")));
    if (listed->kind == TERM_LIST)
        return own;
    Term *both = term_call(CALL_CONCAT_LISTS, listed);
    term_append(both, own);
    return both;
}
