// How traffic enters and leaves the network: routes, Cloud NAT, DNS, firewall rules and public addresses.
#include "cloud/gcp/lower/lower.h"

#include "base/hash.h"

#include <inttypes.h>
#include <string.h>

// For what the provider would not replace with the network, although it cannot outlive that.
static Node *bound_resource(Gcp *gcp, const char *api, const char *type, const char *name) {
    Node *node = gcp_network_resource(gcp, api, type, name);
    node->replaced_with = gcp->changing_network;
    return node;
}

// ---- Routes and Cloud NAT ----

static Node *new_route(Gcp *gcp, const char *label) {
    Node *route = gcp_network_resource(gcp, "compute", "google_compute_route", label);
    list_add(gcp->arena, &gcp->before_cluster, route);
    return route;
}

static bool has_address(const Setting *range, Cidr address) {
    return setting_known(range) && cidr_contains(range->cidr, address);
}

// Google refuses a next hop that lies in no subnet of the network yet.
static void await_next_hop(const Gcp *gcp, Node *node, const Route *route) {
    Cidr hop;
    if (!setting_known(&route->via) || !cidr_parse(route->via.text, &hop))
        return;
    const Network *network = &gcp->cluster->network;
    EACH (const Subnet, subnet, network->subnets)
        if (has_address(&subnet->cidr, hop) ||
            has_address(subnet == network->own_subnet ? &network->pods : &subnet->pods, hop))
            node_after(node, gcp_made_subnet(gcp, subnet));
}

static void lower_route(Gcp *gcp, const Route *route) {
    lower_section(gcp->lowering, "network", &route->head);
    Node *node = new_route(gcp, text_format(gcp->arena, "route_%s", route->head.label));
    binding_set(gcp->lowering, node, &route->head, "name");
    set(node, "network", gcp->network);
    binding_set(gcp->lowering, node, &route->head, "dest_range");
    set(node, gke_next_hop(gcp->arena, &route->via),
        setting_is(&route->via, "internet") ? term_string(gcp->arena, "default-internet-gateway")
                                            : lower_setting(gcp->lowering, &route->via));
    binding_set(gcp->lowering, node, &route->head, "priority tags");
    await_next_hop(gcp, node, route);
}

static void lower_routes(Gcp *gcp) {
    const Network *network = &gcp->cluster->network;
    lower_section(gcp->lowering, "network", &network->head);
    if (!network->existing && network->default_route.flag && !gke_has_builtin_route(network)) {
        Node *route = new_route(gcp, "internet");
        set_text(route, "name", gke_global_name(gcp->arena, gcp->cluster, NULL, GKE_LONGEST_NAME));
        set(route, "network", gcp->network);
        set_text(route, "dest_range", "0.0.0.0/0");
        set_text(route, "next_hop_gateway", "default-internet-gateway");
    }
    EACH (const Route, route, network->routes)
        lower_route(gcp, route);
}

static void add_nat_addresses(Gcp *gcp, Node *gateway) {
    Term *ips = term_list(gcp->arena);
    for (int64_t i = 1; i <= gcp->cluster->network.nat.addresses.number; i++) {
        const char *label = text_format(gcp->arena, "nat-%" PRId64, i);
        Node *address = gcp_network_resource(gcp, "compute", "google_compute_address", label);
        set_text(address, "name", gke_regional_name(gcp->arena, gcp->cluster, label));
        set_text(address, "region", gcp->region);
        set(address, "labels", lower_cloud_tags(gcp->lowering, NULL));
        // So that the gateway lets go of an address before it is deleted.
        address->create_first = true;
        term_append(list_at(gateway, "nat_ips"), node_ref(address, "self_link"));
        term_append(ips, node_ref(address, "address"));
    }
    lower_provide(gcp->lowering, ips, "cluster.egress_ips");
}

static void set_nat_ranges(const Gcp *gcp, Term *source, const Subnet *subnet) {
    const Network *network = &gcp->cluster->network;
    const Setting *ranges = &network->nat.ranges;
    Term *kinds = list_at(source, "source_ip_ranges_to_nat");
    if (!ranges->written || setting_is(ranges, "nodes"))
        term_append(kinds, term_string(gcp->arena, ranges->written ? "PRIMARY_IP_RANGE" : "ALL_IP_RANGES"));
    if (setting_is(ranges, "pods"))
        term_append(list_at(source, "secondary_ip_range_names"), gcp_pod_range(gcp, subnet));
    if (setting_is(ranges, "services") && subnet == network->own_subnet)
        term_append(list_at(source, "secondary_ip_range_names"), gcp_service_range(gcp));
    if (term_get(source, "secondary_ip_range_names"))
        term_append(kinds, term_string(gcp->arena, "LIST_OF_SECONDARY_IP_RANGES"));
}

// A gateway for all subnets must be the only one in its network and region.
static void set_nat_sources(const Gcp *gcp, Node *gateway) {
    const Network *network = &gcp->cluster->network;
    bool listed = setting_is(&network->nat.serves, "nodes");
    set_text(gateway, "source_subnetwork_ip_ranges_to_nat",
             listed                        ? "LIST_OF_SUBNETWORKS"
             : network->nat.ranges.written ? "ALL_SUBNETWORKS_ALL_PRIMARY_IP_RANGES"
                                           : "ALL_SUBNETWORKS_ALL_IP_RANGES");
    EACH (const Subnet, subnet, network->subnets) {
        if (!listed || !(subnet->purposes & FOR_NODES))
            continue;
        Term *source = add_block(gateway, "subnetwork");
        set(source, "name", gcp_subnet_id(gcp, subnet));
        set_nat_ranges(gcp, source, subnet);
    }
}

static void lower_nat(Gcp *gcp) {
    const Nat *nat = &gcp->cluster->network.nat;
    if (!setting_is(&nat->gateways, "single"))
        return;
    lower_section(gcp->lowering, "network", &nat->head);
    const char *name = gke_regional_name(gcp->arena, gcp->cluster, "nat");
    Node *router = gcp_network_resource(gcp, "compute", "google_compute_router", "nat");
    set_text(router, "name", name);
    set_text(router, "region", gcp->region);
    set(router, "network", gcp->network);
    binding_set(gcp->lowering, router, &nat->head, NULL);

    Node *gateway = bound_resource(gcp, "compute", "google_compute_router_nat", "this");
    set_text(gateway, "name", name);
    set_text(gateway, "region", gcp->region);
    set(gateway, "router", node_ref(router, "name"));
    set_text(gateway, "nat_ip_allocate_option",
             setting_known(&nat->addresses) || setting_known(&nat->address_ids) ? "MANUAL_ONLY"
                                                                                : "AUTO_ONLY");
    // Spelt out even when empty: the provider keeps the last list when the attribute goes away.
    list_at(gateway, "nat_ips");
    set(gateway, "nat_ips", lower_setting(gcp->lowering, &nat->address_ids));
    if (setting_known(&nat->addresses))
        add_nat_addresses(gcp, gateway);
    binding_set(gcp->lowering, gateway, &nat->head, "min_ports_per_vm");
    set_nat_sources(gcp, gateway);
    binding_set(gcp->lowering, gateway, &nat->head, NULL);
    list_add(gcp->arena, &gcp->before_cluster, gateway);
}

// ---- The DNS policy, and the zones that send Google's APIs to a Private Service Connect endpoint ----

enum { RECORD_SECONDS = 300 };

// Such a name is 1 to 20 letters and digits.
static const char *endpoint_name(const Gcp *gcp) {
    const char *whole = gke_global_name(gcp->arena, gcp->cluster, NULL, GKE_LONGEST_NAME);
    return text_format(gcp->arena, "%.10sapis%06x",
                       text_replace(gcp->arena, gcp->cluster->head.name.text, "-", ""),
                       (unsigned)(hash_of(whole, strlen(whole)) >> 40));
}

static Node *lower_endpoint(Gcp *gcp, const PrivateApis *apis) {
    Node *address = gcp_network_resource(gcp, "compute", "google_compute_global_address", "private_apis");
    set_text(address, "name", gke_global_name(gcp->arena, gcp->cluster, "private-apis", GKE_LONGEST_NAME));
    set_text(address, "address_type", "INTERNAL");
    set_text(address, "purpose", "PRIVATE_SERVICE_CONNECT");
    set(address, "network", gcp->network);
    set_text(address, "address", apis->address.text);

    Node *rule =
        gcp_network_resource(gcp, "compute", "google_compute_global_forwarding_rule", "private_apis");
    set_text(rule, "name", endpoint_name(gcp));
    set_text(rule, "target", "all-apis");
    set(rule, "network", gcp->network);
    // The provider sees no change between an address and an id, and would keep the rule on the old address.
    set(rule, "ip_address", node_ref(address, "address"));
    set_text(rule, "load_balancing_scheme", "");
    node_after(rule, gcp_service(gcp, "dns"));
    node_after(rule, gcp_service(gcp, "servicedirectory"));
    return rule;
}

static void add_record(Gcp *gcp, Node *zone, const char *name, const char *type, const char *data) {
    Node *record = graph_resource(gcp->graph, "google_dns_record_set", "%s_%s", zone->name, type);
    set(record, "project", lower_setting(gcp->lowering, &gcp->cluster->network.project));
    set(record, "managed_zone", node_ref(zone, "name"));
    set_text(record, "name", name);
    set_text(record, "type", type);
    set_int(record, "ttl", RECORD_SECONDS);
    set(record, "rrdatas", term_words(gcp->arena, data));
    list_add(gcp->arena, &gcp->before_cluster, record);
}

// A private zone hides the public names at once, so it waits for the endpoint.
static void lower_zone(Gcp *gcp, Node *endpoint, const char *domain) {
    Arena *arena = gcp->arena;
    const char *label = text_replace(arena, domain, ".", "-");
    const char *apex = text_format(arena, "%s.", domain);
    Node *zone = gcp_network_resource(gcp, "dns", "google_dns_managed_zone", label);
    set_text(zone, "name", gke_global_name(arena, gcp->cluster, label, GKE_LONGEST_NAME));
    set_text(zone, "dns_name", apex);
    set(zone, "description", term_format(arena, "Sends %s to the Private Service Connect endpoint", domain));
    set_text(zone, "visibility", "private");
    set(zone, "labels", lower_cloud_tags(gcp->lowering, NULL));
    set(add_block(zone, "private_visibility_config.networks"), "network_url", gcp->network);
    node_after(zone, endpoint);
    add_record(gcp, zone, apex, "A", gcp->cluster->network.private_apis.address.text);
    add_record(gcp, zone, text_format(arena, "*.%s", apex), "CNAME", apex);
}

static void lower_policy(Gcp *gcp, const NetworkDns *dns) {
    lower_section(gcp->lowering, "network", &dns->head);
    Node *policy = bound_resource(gcp, "dns", "google_dns_policy", "this");
    set_text(policy, "name", gke_global_name(gcp->arena, gcp->cluster, NULL, GKE_LONGEST_NAME));
    binding_set(gcp->lowering, policy, &dns->head, NULL);
    set(add_block(policy, "networks"), "network_url", gcp->network);
    // Inbound forwarding takes an address in each subnet, which cannot be deleted while it does.
    EACH (const Subnet, subnet, gcp->cluster->network.subnets)
        node_after(policy, gcp_made_subnet(gcp, subnet));
}

static void lower_dns(Gcp *gcp) {
    static const char *const domains[] = {"googleapis.com", "gcr.io", "pkg.dev"};
    const Network *network = &gcp->cluster->network;
    if (network->private_apis.head.written) {
        lower_section(gcp->lowering, "network", &network->private_apis.head);
        Node *endpoint = lower_endpoint(gcp, &network->private_apis);
        for (size_t i = 0; i < COUNT_OF(domains); i++)
            lower_zone(gcp, endpoint, domains[i]);
    }
    if (network->dns.inbound_forwarding.flag || network->dns.logging.flag)
        lower_policy(gcp, &network->dns);
}

// ---- Firewall rules for the nodes. GKE makes those that the cluster itself needs ----

static void add_more_traffic(Node *rule, const char *action, const Setting *also) {
    Arena *arena = rule->graph->arena;
    EACH (const Setting, item, also->items) {
        GkeTraffic traffic = gke_traffic(arena, item->text);
        Term *block = add_block(rule, action);
        set_text(block, "protocol", traffic.protocol);
        set(block, "ports", traffic.ports.count > 0 ? term_strings(arena, &traffic.ports) : NULL);
    }
}

// The provider keeps the last destinations when they go.
static void set_local_ranges(const Gcp *gcp, Node *rule, const Firewall *firewall, bool ingress) {
    const Setting *ranges = &firewall->local_cidrs;
    bool ended = held_no_longer_set(gcp->cluster, &firewall->head, "local_cidrs", ranges->written);
    set(rule, ingress ? "destination_ranges" : "source_ranges",
        ended ? term_list(gcp->arena) : lower_setting(gcp->lowering, ranges));
}

static void lower_firewall(Gcp *gcp, const Firewall *firewall) {
    Lowering *lowering = gcp->lowering;
    bool ingress = setting_is(&firewall->direction, "ingress");
    lower_section(lowering, "network", &firewall->head);
    Node *rule = bound_resource(gcp, "compute", "google_compute_firewall", firewall->head.label);
    binding_set(lowering, rule, &firewall->head, "name description");
    set(rule, "network", gcp->network);
    binding_set(lowering, rule, &firewall->head, "direction priority");
    set(rule, ingress ? "source_ranges" : "destination_ranges", lower_setting(lowering, &firewall->cidrs));
    if (setting_absent(&firewall->tags) && setting_absent(&firewall->accounts))
        set(rule, "target_tags", term_words(gcp->arena, gke_own_tag(gcp->arena, gcp->cluster)));
    binding_set(lowering, rule, &firewall->head, "target_tags");
    set_local_ranges(gcp, rule, firewall, ingress);
    const char *action = schema_setting_at(&firewall->head, "action")->text;
    Term *allow = add_block(rule, action);
    rule->blocks_traffic = text_equal(action, "deny");
    binding_set_at(lowering, allow, "google_compute_firewall.allow", &firewall->head, NULL);
    EACH (const Setting, ports, firewall->ports.items)
        term_append(list_at(allow, "ports"), lower_port_range(gcp->arena, ports));
    add_more_traffic(rule, action, &firewall->also);
    binding_set(lowering, rule, &firewall->head, NULL);
    // Where the network denies egress, nodes cannot start without it.
    if (!ingress && setting_wholly_known(&firewall->cidrs))
        list_add(gcp->arena, &gcp->before_cluster, rule);
}

// ---- Static addresses and their records. Nothing ties them to the cluster, so they outlive it ----

static void lower_record(const Gcp *gcp, const Address *address, Node *reserved) {
    const AddressDns *dns = &address->dns;
    Node *zone = graph_lookup(gcp->graph, "google_dns_managed_zone", "address_%s", address->head.label);
    set(zone, "name", lower_setting(gcp->lowering, &dns->zone));
    set(zone, "project", lower_setting(gcp->lowering, schema_setting_at(&dns->head, "project")));

    Term *name = node_ref(zone, "dns_name");
    if (!setting_is(&dns->name, "@"))
        name = term_concat(gcp->arena, "{}.{}", lower_setting(gcp->lowering, &dns->name), name);
    Node *record = graph_resource(gcp->graph, "google_dns_record_set", "address_%s", address->head.label);
    binding_set(gcp->lowering, record, &dns->head, "project");
    set(record, "managed_zone", node_ref(zone, "name"));
    set(record, "name", name);
    set_text(record, "type", setting_is(&address->ip_family, "ipv6") ? "AAAA" : "A");
    binding_set(gcp->lowering, record, &dns->head, NULL);
    term_append(list_at(record, "rrdatas"), node_ref(reserved, "address"));
}

static void lower_addresses(Gcp *gcp) {
    EACH (const Address, address, gcp->cluster->addresses) {
        const char *label = address->head.label;
        bool global = address->global.flag;
        lower_section(gcp->lowering, "network", &address->head);
        Node *reserved =
            gcp_resource(gcp, "compute", global ? "google_compute_global_address" : "google_compute_address",
                         text_format(gcp->arena, "address_%s", label));
        binding_set(gcp->lowering, reserved, &address->head, "name");
        set_text(reserved, "region", global ? NULL : gcp->region);
        set(reserved, "labels",
            lower_cloud_tags(gcp->lowering,
                             lower_setting(gcp->lowering, schema_setting_at(&address->head, "tags"))));
        if (address->internal.flag) {
            set_text(reserved, "address_type", "INTERNAL");
            bool shared = schema_setting_at(&address->head, "shared")->flag;
            if (held_no_longer_set(gcp->cluster, &address->head, "shared", shared) || shared)
                set_text(reserved, "purpose", shared ? "SHARED_LOADBALANCER_VIP" : "GCE_ENDPOINT");
            set(reserved, "subnetwork", gcp_subnet_id(gcp, gcp->cluster->network.own_subnet));
            node_after(reserved, gcp->changing_network); // which may be what makes the subnet
        }
        reserved->protect = address->protect.flag;
        lower_provide(gcp->lowering, node_ref(reserved, "address"), "address.%s.ip", label);
        lower_provide(gcp->lowering, node_ref(reserved, "id"), "address.%s.id", label);
        if (address->dns.head.written)
            lower_record(gcp, address, reserved);
    }
}

void gcp_lower_traffic(Gcp *gcp) {
    lower_routes(gcp);
    lower_nat(gcp);
    lower_dns(gcp);
    EACH (const Firewall, firewall, gcp->cluster->firewalls)
        lower_firewall(gcp, firewall);
    lower_addresses(gcp);
}
