// The network, the cluster's ranges in it, NAT and firewalls.
#include "import/gke/gke.h"

#define POLICY "ip_allocation_policy."

static const char SUBNET[] = "google_compute_subnetwork";

// A name, where that is in the cluster's project; else the whole path.
static void name_existing(Takeover *takeover, Draft *block, const char *path) {
    const char *id = state_text(takeover->cluster, path), *whole = id ? strstr(id, "projects/") : NULL;
    Strings steps = text_split(takeover->arena, whole ? whole : "", "/");
    bool is_shared = steps.count > 1 && !text_equal(steps.items[1], state_text(takeover->cluster, "project"));
    takeover_keep(takeover, takeover_text(block, "id", id ? text_last_step(id) : NULL));
    if (is_shared)
        takeover_text(draft_part(takeover->block, "network"), "project", steps.items[1]);
}

static void sketch_ranges(Takeover *takeover, Draft *network, Draft *block, Stored *subnet, bool is_own) {
    const char *pods = is_own ? state_text(takeover->cluster, POLICY "cluster_secondary_range_name") : NULL;
    const char *services =
        is_own ? state_text(takeover->cluster, POLICY "services_secondary_range_name") : NULL;
    Phrase *others = phrase_new(takeover->arena, PHRASE_MAP, NULL);
    Terms ranges = state_items(subnet, "secondary_ip_range");
    bool has_pods = false;
    EACH (const Term, range, ranges) {
        const char *name = state_text_inside(range, "range_name"),
                   *cidr = state_text_inside(range, "ip_cidr_range");
        const char *field = text_equal(name, pods) ? "pods" : text_equal(name, services) ? "services" : NULL;
        if (!name || !cidr || text_starts_with(name, "gke-"))
            continue;
        has_pods |= text_equal(field, "pods");
        if (field) {
            takeover_bare(network, field, "%s", cidr);
            takeover_text(network, text_format(takeover->arena, "%s_name", field), name);
        } else {
            phrase_put(others, name, phrase_new(takeover->arena, PHRASE_BARE, cidr));
        }
    }
    draft_set(block, "secondary_ranges", phrase_if_any(others));
    if (is_own && !has_pods && state_value(takeover->cluster, "ip_allocation_policy")) {
        takeover_flag(network, "managed_ranges", true);
        takeover_copy_all(takeover, network, takeover->cluster, POLICY,
                          "pods=cluster_ipv4_cidr_block services=services_ipv4_cidr_block", false);
    }
}

static void add_subnet(Takeover *takeover, Draft *network, Stored *subnet, bool is_own) {
    const char *purpose = state_text(subnet, "purpose");
    Draft *block =
        takeover_block(takeover, network, "subnet",
                       takeover_label_for(takeover, subnet, "", state_text(subnet, "name")), subnet);
    takeover_copy_all(takeover, block, subnet, "", "cidr=ip_cidr_range name", false);
    bool has_endpoint =
        state_linked(takeover->cluster, "private_cluster_config.private_endpoint_subnetwork") == subnet;
    if (text_equal(purpose, "REGIONAL_MANAGED_PROXY") || text_equal(purpose, "PRIVATE_SERVICE_CONNECT"))
        takeover_flag(block, *purpose == 'R' ? "proxy_only" : "service_connect", true);
    else
        takeover_text(block, "purpose", is_own ? "nodes" : has_endpoint ? "api" : "load-balancers");
    if (state_value(subnet, "log_config"))
        takeover_flag(block, "flow_logs", true);
    sketch_ranges(takeover, network, block, subnet, is_own);
}

static void name_subnet(Takeover *takeover, Draft *network) {
    Stored *cluster = takeover->cluster;
    Draft *block = takeover_block(takeover, network, "subnet",
                                  takeover_label(takeover, state_text(cluster, "subnetwork")), NULL);
    name_existing(takeover, block, "subnetwork");
    const char *pods = state_text(cluster, POLICY "cluster_secondary_range_name"),
               *services = state_text(cluster, POLICY "services_secondary_range_name");
    // GKE gives the ranges that it makes such names.
    if (pods && !text_starts_with(pods, "gke-"))
        takeover_keep(takeover, takeover_text(network, "pods", pods));
    else
        takeover_keep(takeover, takeover_copy(takeover, network, "pods", cluster, "cluster_ipv4_cidr"));
    if (services && !text_starts_with(services, "gke-"))
        takeover_keep(takeover, takeover_text(network, "services", services));
}

static bool is_in_region(const Takeover *takeover, Stored *resource) {
    return state_text(resource, "region") &&
           text_equal(text_last_step(state_text(resource, "region")), takeover->region);
}

// What names the network, which may lie outside the state.
static StoredList in_network(const Takeover *takeover, const char *type) {
    const char *network = state_text(takeover->cluster, "network");
    StoredList all = network ? state_of_type(takeover->state, type) : (StoredList){0}, found = {0};
    EACH (Stored, resource, all)
        if (takeover_is_free(takeover, resource) &&
            state_mentions(resource, "network", text_last_step(network)) &&
            text_equal(text_last_step(state_text(resource, "network") ? state_text(resource, "network") : ""),
                       text_last_step(network)))
            list_add(takeover->arena, &found, resource);
    return found;
}

static void sketch_nat(Takeover *takeover, Draft *network) {
    StoredList routers = in_network(takeover, "google_compute_router");
    Stored *nat = NULL;
    EACH (Stored, router, routers) {
        Stored *own = is_in_region(takeover, router)
                          ? takeover_first_naming(takeover, router, "google_compute_router_nat", "router")
                          : NULL;
        if (own && !nat) {
            takeover_stands_for(takeover, draft_part(network, "nat"), router);
            takeover_stands_for(takeover, draft_part(network, "nat"), own);
            takeover_bring(takeover, router);
            nat = own;
        }
    }
    takeover_text(network, "nat.gateways", nat ? "single" : "none");
    Terms addresses = state_items(nat, "nat_ips");
    bool makes_all = addresses.count > 0;
    EACH (const Term, address, addresses)
        makes_all &= takeover_named(takeover, address) != NULL;
    if (makes_all)
        takeover_bare(network, "nat.addresses", "%zu", addresses.count);
    else
        takeover_copy(takeover, network, "nat.address_ids", nat, "nat_ips");
}

static void sketch_firewall(Takeover *takeover, Stored *rule) {
    Arena *arena = takeover->arena;
    bool denies = state_has(rule, "deny"), is_egress = text_equal(state_text(rule, "direction"), "EGRESS");
    Terms parts = state_items(rule, denies ? "deny" : "allow");
    takeover_bring(takeover, rule);
    if (parts.count != 1)
        return;
    Draft *block = takeover_block(takeover, takeover->block, "firewall",
                                  takeover_label_for(takeover, rule, "", state_text(rule, "name")), rule);
    takeover_text(block, "direction", is_egress ? "egress" : NULL);
    takeover_text(block, "action", denies ? "deny" : NULL);
    takeover_text(block, "protocol", state_text_inside(parts.items[0], "protocol"));
    Phrase *ports = phrase_new(arena, PHRASE_LIST, NULL);
    Terms stored = state_items_inside(parts.items[0], "ports");
    EACH (const Term, port, stored)
        if (term_text(port) && text_is_all_of(port->text, "0123456789-"))
            phrase_add(ports, phrase_new(arena, PHRASE_CODE, text_replace(arena, port->text, "-", "..")));
    draft_set(block, "ports", ports->parts.count == 1 ? ports->parts.items[0] : phrase_if_any(ports));
    takeover_copy(takeover, block, "cidrs", rule, is_egress ? "destination_ranges" : "source_ranges");
    takeover_copy_all(takeover, block, rule, "",
                      "name tags=target_tags source_tags accounts=target_service_accounts "
                      "source_accounts=source_service_accounts",
                      false);
}

static void sketch_default_route(Takeover *takeover, Draft *block, Stored *network) {
    StoredList routes = takeover_naming(takeover, network, "google_compute_route", "network");
    bool has_own = false;
    EACH (Stored, route, routes) {
        if (!has_own && text_equal(state_text(route, "dest_range"), "0.0.0.0/0") &&
            state_has(route, "next_hop_gateway") && !state_has(route, "tags")) {
            takeover_stands_for(takeover, block, route);
            has_own = true;
        }
    }
    takeover_stands_for(takeover, block, network);
    if (!state_has(network, "delete_default_routes_on_create"))
        takeover_flag(block, "builtin_route", true);
    else if (!has_own)
        takeover_flag(block, "default_route", false);
}

void gke_sketch_network(Takeover *takeover) {
    Stored *cluster = takeover->cluster;
    Draft *block = draft_part(takeover->block, "network");
    Stored *network = takeover_linked(takeover, cluster, "network"),
           *own = takeover_linked(takeover, cluster, "subnetwork");
    bool is_automatic = state_has(network, "auto_create_subnetworks"),
         makes_network = network && (own || is_automatic);
    if (makes_network)
        sketch_default_route(takeover, block, network);
    else
        name_existing(takeover, block, "network");
    if (own)
        add_subnet(takeover, block, own, true);
    else if (makes_network)
        takeover_flag(block, "auto_subnets", true);
    else
        name_subnet(takeover, block);
    StoredList subnets =
        makes_network ? takeover_naming(takeover, network, SUBNET, "network") : (StoredList){0};
    Strings ranges = {0};
    list_add(takeover->arena, &ranges, state_text(own, "ip_cidr_range"));
    EACH (Stored, subnet, subnets) {
        if (subnet == own || !own || !is_in_region(takeover, subnet))
            continue;
        add_subnet(takeover, block, subnet, false);
        list_add(takeover->arena, &ranges, state_text(subnet, "ip_cidr_range"));
    }
    if (own && makes_network)
        takeover_words(block, "cidr", &ranges);
    if (text_equal(state_text(cluster, "networking_mode"), "ROUTES")) {
        takeover_flag(block, "vpc_native", false);
        takeover_copy(takeover, block, "pods", cluster, "cluster_ipv4_cidr");
    }
    takeover_text(block, "ip_family",
                  text_equal(state_text(cluster, POLICY "stack_type"), "IPV4_IPV6") ? "dual" : NULL);
    takeover_keep(takeover,
                  takeover_text(block, "network_policy",
                                state_has(cluster, "enable_autopilot") ? NULL
                                : text_equal(state_text(cluster, "datapath_provider"), "ADVANCED_DATAPATH")
                                    ? "cilium"
                                : state_has(cluster, "network_policy.enabled") ? "calico"
                                                                               : NULL));
    sketch_nat(takeover, block);
    // In a network that is someone else's, a rule is the cluster's only if kc's own output has it.
    StoredList rules = makes_network || takeover->is_own || own
                           ? in_network(takeover, "google_compute_firewall")
                           : (StoredList){0};
    EACH (Stored, rule, rules)
        sketch_firewall(takeover, rule);
}
