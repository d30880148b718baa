// The address budget of a GKE cluster. A node takes one address of its subnet, one block of that subnet's pod
// range, and a fixed share of the NAT gateway's ports.
#include "check/sums/budget.h"
#include "model/gke.h"

#include <inttypes.h>

enum {
    GOOGLE_KEEPS = 4,  // of a subnet's primary range, and none of a secondary one
    WIDEST_PREFIX = 9, // that leaves room for the other ranges in 10.0.0.0/8
    AUTOPILOT_PODS = 32,
    PORTS_PER_ADDRESS = 64512,
    LEAST_PORTS_WITH_PODS = 1024,
};

typedef struct {
    const char *user;
    const Pool *pool;
    int64_t starting, largest, surge;
    int64_t block;
} Load;

// NULL where the sum would only repeat its result.
static const char *sum_text(Arena *arena, int64_t nodes, int64_t surge, int64_t each) {
    const char *counted = text_format(arena, "%" PRId64 " node%s", nodes, plural(nodes));
    if (surge > 0)
        counted = text_format(arena, each == 1 ? "%s + %" PRId64 " surge" : "(%s + %" PRId64 " surge)",
                              counted, surge);
    if (each == 1 || nodes == 0)
        return surge > 0 ? counted : NULL;
    return text_format(arena, "%s x %" PRId64, counted, each);
}

static void charge(Arena *arena, Supply *supply, const Load *load, int64_t each) {
    if (supply)
        add_demand(arena, supply,
                   (Demand){load->user, load->pool, load->starting * each,
                            (load->largest + load->surge) * each, sum_text(arena, load->starting, 0, each),
                            sum_text(arena, load->largest, load->surge, each)});
}

static Load pool_load(Arena *arena, const Pool *pool) {
    int64_t starting = gke_starting_nodes(pool);
    int64_t surge = gke_nodes_of(pool, &pool->surge) * (int64_t)pool->zones.items.count;
    int64_t largest = most_nodes(pool) > starting ? most_nodes(pool) : starting;
    return (Load){text_format(arena, "pool \"%s\"", pool->head.label),
                  pool,
                  starting,
                  largest,
                  surge < largest ? surge : largest,
                  gke_pod_block(known(&pool->max_pods) ? pool->max_pods.number : GKE_DEFAULT_PODS)};
}

// Autopilot picks the nodes' sizes and number, so nothing is certain, and this is the least that is of use.
static Load autopilot_load(const Cluster *cluster) {
    return (Load){"Autopilot with a node in each zone", .largest = (int64_t)cluster->zones.items.count,
                  .block = gke_pod_block(AUTOPILOT_PODS)};
}

static Supply *nat_supply(Arena *arena, const Nat *nat, Supplies *supplies) {
    if (!is(&nat->gateways, "single") || !known(&nat->addresses) || !known(&nat->ports_per_node))
        return NULL;
    Supply *supply = NEW(arena, Supply);
    *supply = (Supply){.title = "the NAT gateway",
                       .unit = "ports",
                       .setting = &nat->addresses,
                       .usable = nat->addresses.number * PORTS_PER_ADDRESS};
    list_add(arena, supplies, supply);
    return supply;
}

typedef struct {
    Supply *nodes, *pods;
} Ranges;

static Ranges *add_subnet(Arena *arena, const Network *network, const Subnet *subnet, Supplies *supplies) {
    bool main = subnet == network->own_subnet;
    const char *title = text_format(arena, "subnet \"%s\"", subnet->head.label);
    const Setting *primary = subnet->head.written || !main ? &subnet->cidr : network->cidr.items.items[0];
    const Setting *pods = main ? &network->pods : &subnet->pods;
    Ranges *ranges = NEW(arena, Ranges);
    if (known(primary))
        ranges->nodes = add_range_supply(arena, supplies, title, primary, GOOGLE_KEEPS, WIDEST_PREFIX);
    if (known(pods)) {
        ranges->pods = add_range_supply(
            arena, supplies, main ? "the pod range" : text_format(arena, "the pod range of %s", title), pods,
            0, WIDEST_PREFIX);
        ranges->pods->counts_pods = true;
    }
    if (ranges->nodes && absent(&network->control_plane) && subnet == gke_api_subnet(network))
        add_demand(arena, ranges->nodes, (Demand){"the API's private endpoint", .least = 1, .most = 1});
    return ranges;
}

void add_gcp_budget(Chooser *chooser, Supplies *supplies) {
    Arena *arena = chooser->arena;
    const Cluster *cluster = chooser->cluster;
    const Network *network = &cluster->network;
    Map by_subnet = {0};
    EACH (const Subnet, subnet, network->subnets)
        map_put(arena, &by_subnet, subnet->head.label, add_subnet(arena, network, subnet, supplies));
    Supply *nat = nat_supply(arena, &network->nat, supplies);
    int64_t ports = network->nat.ports_per_node.number;
    ports = ports > LEAST_PORTS_WITH_PODS ? ports : LEAST_PORTS_WITH_PODS;

    size_t count = is_autopilot(cluster) ? 1 : cluster->pools.count;
    for (size_t i = 0; i < count; i++) {
        const Pool *pool = is_autopilot(cluster) ? NULL : cluster->pools.items[i];
        const Subnet *subnet =
            pool && pool->node_subnets.count > 0 ? pool->node_subnets.items[0] : network->own_subnet;
        if (!subnet || (pool && starting_nodes(pool) < 0))
            continue;
        Load load = pool ? pool_load(arena, pool) : autopilot_load(cluster);
        const Ranges *ranges = map_get(&by_subnet, subnet->head.label);
        charge(arena, ranges->nodes, &load, 1);
        charge(arena, ranges->pods, &load, load.block);
        charge(arena, pool && pool->public.flag ? NULL : nat, &load, ports);
    }
    if (nat)
        nat->remedy =
            text_format(arena, "write `addresses = %" PRId64 "`; a node with pods takes at least 1024 ports",
                        (nat->most + PORTS_PER_ADDRESS - 1) / PORTS_PER_ADDRESS);
}
