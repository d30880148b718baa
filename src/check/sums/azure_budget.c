// What AKS's pools take of subnets, the overlay's pod range and the load balancer's outbound ports. The
// figures are from "IP address planning" and "Configure a public standard load balancer" in AKS's documents.
#include "check/sums/budget.h"
#include "model/azure.h"

#include <inttypes.h>

enum { AZURE_KEEPS = 5, WIDEST_PREFIX = 8, OVERLAY_BLOCK = 256, POD_BATCH = 16, PORTS_PER_ADDRESS = 64000 };

typedef struct {
    const Pool *pool;
    int64_t starting, most, surge; // nodes
} Load;

// Karpenter chooses sizes as pods come, so this is the least that its CPU limit can come to.
static int64_t karpenter_nodes(Chooser *chooser, const Pool *pool) {
    if (!known(&pool->limits.cpu))
        return 0;
    int64_t cores = pool->limits.cpu.number / 1000 < INT32_MAX ? pool->limits.cpu.number / 1000 : INT32_MAX;
    int64_t largest = 0;
    Machines choice = pool_choice(chooser, pool);
    EACH (const Machine, machine, choice)
        if (machine->vcpus > largest && machine->vcpus <= cores)
            largest = machine->vcpus;
    return largest > 0 ? cores / largest : 0;
}

static Load load_of(Chooser *chooser, const Pool *pool) {
    if (pool->is == POOL_KARPENTER)
        return (Load){pool, 0, karpenter_nodes(chooser, pool), 0};
    int64_t most = most_nodes(pool);
    int64_t surge = amount_of_nodes(&pool->surge, most, 0);
    return (Load){pool, starting_nodes(pool), most, surge < most ? surge : most};
}

// `certain` is the number of nodes that AKS finds room for before it makes the pool.
static void charge(Arena *arena, Supply *supply, const Load *load, int64_t certain, int64_t each) {
    if (!supply)
        return;
    int64_t most = load->most + load->surge;
    const char *counted = certain > load->most       ? " at most, with surge,"
                          : certain > load->starting ? " at most"
                                                     : "";
    add_demand(arena, supply,
               (Demand){.user = text_format(arena, "pool \"%s\"", load->pool->head.label),
                        .pool = load->pool,
                        .least = certain * each,
                        .most = most * each,
                        .least_sum = nodes_times(arena, certain, counted, each),
                        .most_sum = nodes_times(arena, most, load->surge > 0 ? " with surge" : "", each)});
}

static Supply *add_port_supply(Arena *arena, Supplies *supplies, const Nat *nat) {
    Supply *supply = NEW(arena, Supply);
    *supply = (Supply){.title = "the load balancer's outbound rule",
                       .unit = "ports",
                       .setting = &nat->ports_per_node,
                       .usable = PORTS_PER_ADDRESS * (known(&nat->addresses) ? nat->addresses.number : 1)};
    list_add(arena, supplies, supply);
    return supply;
}

static const char *port_remedy(Arena *arena, const Supply *ports) {
    int64_t nodes = ports->most / ports->setting->number;
    int64_t share = nodes > 0 ? ports->usable / nodes / 8 * 8 : 0;
    return text_format(arena, "write `ports_per_node = %" PRId64 "`, or `addresses = %" PRId64 "`",
                       share > 0 ? share : 8, (ports->most + PORTS_PER_ADDRESS - 1) / PORTS_PER_ADDRESS);
}

static void charge_subnets(Arena *arena, const Map *subnets, const Network *network, const Load *load) {
    const Pool *pool = load->pool;
    bool holds_pods = is(&network->plugin, "flat") && !pool->pod_subnet;
    EACH (const Subnet, subnet, pool->node_subnets) {
        Supply *supply = map_get(subnets, subnet->head.label);
        charge(arena, supply, load, load->starting, holds_pods ? azure_max_pods(network, pool) + 1 : 1);
        if (supply)
            supply->counts_pods |= holds_pods;
    }
    if (pool->pod_subnet)
        charge(arena, map_get(subnets, pool->pod_subnet->head.label), load, load->starting, POD_BATCH);
}

void add_azure_budget(Chooser *chooser, Supplies *supplies) {
    Arena *arena = chooser->arena;
    const Network *network = &chooser->cluster->network;
    Map subnets = {0};
    EACH (const Subnet, subnet, network->subnets)
        if (known(&subnet->cidr) && subnet->purposes & (FOR_NODES | FOR_PODS | FOR_LOAD_BALANCERS))
            map_put(arena, &subnets, subnet->head.label,
                    add_range_supply(arena, supplies, text_format(arena, "subnet \"%s\"", subnet->head.label),
                                     &subnet->cidr, AZURE_KEEPS, WIDEST_PREFIX));
    Supply *pods = known(&network->pods)
                       ? add_range_supply(arena, supplies, "the pod range", &network->pods, 0, WIDEST_PREFIX)
                       : NULL;
    Supply *ports = known(&network->nat.ports_per_node) && network->nat.ports_per_node.number > 0 &&
                            !broken(&network->nat.addresses)
                        ? add_port_supply(arena, supplies, &network->nat)
                        : NULL;
    EACH (const Pool, pool, chooser->cluster->pools) {
        Load load = load_of(chooser, pool);
        if (load.starting < 0 || load.most < 0)
            continue;
        charge_subnets(arena, &subnets, network, &load);
        // For these two, AKS counts a pool at the autoscaler's limit.
        int64_t counted = pool->autoscale.flag ? load.most : load.starting;
        charge(arena, pods, &load, counted, OVERLAY_BLOCK);
        int64_t surge = pool->surge.written || load.surge == 0 ? load.surge : 1;
        charge(arena, ports, &load, counted + surge, network->nat.ports_per_node.number);
    }
    if (ports)
        ports->remedy = port_remedy(arena, ports);
}
