// Deriving on Google Cloud: subnets and ranges. A network has no range of its own there, and a subnet spans
// the region, so one subnet serves every zone.
#include "cloud/gcp/defaults.h"
#include "model/gke.h"

enum { POD_PREFIX = 14, DEFAULT_PORTS_PER_NODE = 64 };

// `pods` and `services` may name a secondary range. The checks read them as CIDRs, so a name moves aside.
static void move_range_name(Setting *range, Setting *name) {
    if (!known(range) || !range->flag)
        return;
    *name = *range;
    *range = (Setting){.field = name->field, .span = name->span, .key_span = name->key_span};
}

static void carve_node_subnet(Derivation *derivation) {
    Network *network = &derivation->cluster->network;
    if (!wholly_known(&network->cidr)) {
        network->subnets_unsure = true;
        return;
    }
    const Setting *range = network->cidr.items.items[0];
    Subnet *subnet = carve_subnet(derivation, "nodes", cidr_network(range->cidr),
                                  FOR_NODES | FOR_API | FOR_LOAD_BALANCERS);
    subnet->cidr.span = range->span;
    if (network->cidr.items.count > 1)
        add_help(error_at(derivation->diagnostics, "subnet-carving", network->cidr.items.items[1]->span,
                          "kc makes one subnet on Google Cloud, so this range would go unused"),
                 "remove it, give it to pods or services, or write a subnet block for each range");
}

// An id that is a whole path tells the host project.
static void derive_host_project(Derivation *derivation) {
    Cluster *cluster = derivation->cluster;
    Network *network = &cluster->network;
    const Subnet *main = gke_main_subnet(network);
    const Setting *id = known(&network->id) && gke_path_part(derivation->arena, network->id.text, "projects")
                            ? &network->id
                        : main ? &main->id
                               : &network->id;
    const char *host = known(id) ? gke_path_part(derivation->arena, id->text, "projects") : NULL;
    if (host && known(&cluster->project) && !is(&cluster->project, host))
        default_text(&network->project, host);
}

static void derive_nat(Derivation *derivation) {
    Cluster *cluster = derivation->cluster;
    Network *network = &cluster->network;
    Nat *nat = &network->nat;
    if (!network->existing || nat->head.written)
        default_text(&nat->gateways, "single");
    if (!is(&nat->gateways, "single"))
        return;
    default_number(derivation->arena, &nat->ports_per_node, DEFAULT_PORTS_PER_NODE);
    // Addresses that Google picks come and go.
    if (map_get(&cluster->references, "cluster.egress_ips"))
        default_number(derivation->arena, &nat->addresses, 1);
}

static void derive_ranges(Derivation *derivation) {
    // 10.128.0.0/9 belongs to auto-mode networks, and 172.17.0.0/16 to Docker.
    const Cidr pod_spaces[] = {CIDR(10, 0, 0, 0, 9), CIDR(172, 20, 0, 0, 14), CIDR(172, 24, 0, 0, 13),
                               CIDR(100, 64, 0, 0, 10)};
    Network *network = &derivation->cluster->network;
    if (network->private_apis.head.written && absent(&network->private_apis.address)) {
        network->private_apis.address.cidr = CIDR(10, 255, 255, 254, 32);
        default_text(&network->private_apis.address, "10.255.255.254");
    }
    const Subnet *main = gke_main_subnet(network);
    if (!main || main->existing || network->subnets_unsure || !absent(&network->pod_range))
        return;
    if (network->existing)
        require_field(derivation, &network->head, &network->pods,
                      "where kc cannot see which ranges are free");
    default_free_range(derivation, &network->pods, POD_PREFIX, pod_spaces, COUNT_OF(pod_spaces));
}

void derive_gcp_network(Derivation *derivation) {
    Cluster *cluster = derivation->cluster;
    Network *network = &cluster->network;
    move_range_name(&network->pods, &network->pod_range);
    move_range_name(&network->services, &network->service_range);
    EACH (Subnet, subnet, network->subnets)
        move_range_name(&subnet->pods, &subnet->pod_range);
    Setting written_cidr = network->cidr;
    derive_network(derivation);
    if (network->subnets.count > 0)
        network->cidr = written_cidr;
    else if (!network->existing && !network->subnets_unsure)
        carve_node_subnet(derivation);
    derive_host_project(derivation);
    refuse_gcp_network(derivation);
    const Subnet *api = gke_api_subnet(network);
    EACH (Subnet, subnet, network->subnets)
        subnet->purposes = (subnet->purposes & ~(unsigned)FOR_API) | (subnet == api ? FOR_API : 0);
    derive_ranges(derivation);
    derive_nat(derivation);
    default_text(&network->network_policy,
                 is_autopilot(cluster) || is(&network->ip_family, "dual") ? "cilium" : "none");
}
