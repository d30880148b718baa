// Accepted fields of the network that Google Cloud cannot honour together.
#include "cloud/gcp/defaults.h"
#include "model/gke.h"

#include <string.h>

static void refuse_id(Derivation *derivation, Setting *id, const char *form) {
    Arena *arena = derivation->arena;
    if (!known(id) || !strchr(id->text, '/'))
        return;
    const Setting *host = &derivation->cluster->network.project;
    const char *project = gke_path_part(arena, id->text, "projects");
    if (!project || !matches_form(strstr(id->text, "projects/"), form))
        add_help(refuse_value(derivation, id, id->span, "this is neither a name nor a whole id"),
                 "write the name alone, or \"%s\"", form);
    else if (known(host) && !is(host, project))
        add_help(refuse_value(derivation, id, id->span,
                              text_format(arena, "this is in the project %s, and the network is in %s",
                                          project, host->text)),
                 "name a network and subnets of one project");
}

static void refuse_range_name(Derivation *derivation, Setting *name, Setting *range) {
    if (!known(name))
        return;
    add_help(refuse_value(derivation, name, name->span, "only an existing subnet has ranges to name"),
             "write a CIDR, such as %s, or give the subnet's id", range->field->example);
    break_setting(range);
}

static void refuse_subnet(Derivation *derivation, Subnet *subnet) {
    Network *network = &derivation->cluster->network;
    refuse_id(derivation, &subnet->id, "projects/*/regions/*/subnetworks/*");
    if (is(&subnet->purpose, "pods") && !is(&subnet->purpose, "nodes")) {
        add_help(refuse_value(derivation, &subnet->purpose, subnet->purpose.span,
                              "on GKE, pods take a secondary range of their nodes' subnet"),
                 "keep one subnet for nodes, and give the pods one range: the network's pods, or one such "
                 "subnet with a cidr");
        network->subnets_unsure = true;
    }
    if (!subnet->existing) {
        refuse_range_name(derivation, &subnet->pod_range, &subnet->pods);
    } else {
        refuse_field(derivation, &subnet->head.name, "on an existing subnet", "remove it, or id");
        refuse_field(derivation, &subnet->pods, "as a CIDR on an existing subnet, which kc leaves alone",
                     "write the name of one of its secondary ranges");
    }
    if (!(subnet->purposes & FOR_NODES))
        refuse_field(derivation, subnet->pods.written ? &subnet->pods : &subnet->pod_range,
                     "in a subnet without nodes", "remove it, or add \"nodes\" to the purpose");
}

static void refuse_rival_subnets(Derivation *derivation) {
    Network *network = &derivation->cluster->network;
    const Subnet *main = network->own_subnet;
    const Subnet *api = gke_api_subnet(network);
    if (!main) {
        add_help(error_at(derivation->diagnostics, "missing-field", network->head.span,
                          "the cluster has no subnet of its own"),
                 "keep one subnet for nodes with no pods field: the network's pods is its range");
        network->subnets_unsure = true;
        return;
    }
    EACH (Subnet, subnet, network->subnets) {
        if (subnet != api && subnet != main && is(&subnet->purpose, "api"))
            add_help(refuse_value(derivation, &subnet->purpose, subnet->purpose.span,
                                  "the API has one private endpoint"),
                     "keep \"api\" on one subnet");
    }
    if (api != main)
        refuse_field(derivation, &network->control_plane, "beside a subnet for the API",
                     "remove one of them");
}

static void refuse_ranges(Derivation *derivation, const Subnet *main) {
    Network *network = &derivation->cluster->network;
    if (!main->existing) {
        refuse_range_name(derivation, &network->pod_range, &network->pods);
        refuse_range_name(derivation, &network->service_range, &network->services);
        return;
    }
    // The provider takes two names or two CIDRs.
    if (known(&network->pod_range))
        refuse_field(derivation, &network->services, "as a CIDR where pods names a range",
                     "name a secondary range here too, or remove it and GKE uses a range of its own");
    else if (known(&network->service_range) && !broken(&network->pods))
        add_help(refuse_value(derivation, &network->service_range, network->service_range.span,
                              "services names a secondary range, and pods does not"),
                 "give pods the name of another");
}

static void refuse_in_existing(Derivation *derivation) {
    Network *network = &derivation->cluster->network;
    bool creates_subnet = false;
    EACH (const Subnet, subnet, network->subnets)
        creates_subnet |= !subnet->existing;
    if (network->flow_logs.flag && !creates_subnet)
        refuse_field(derivation, &network->flow_logs, "on existing subnets, which kc leaves alone",
                     "remove it, and switch them on where the subnets are defined");
    if (!network->default_route.flag)
        refuse_field(derivation, &network->default_route,
                     "in an existing network, whose routes kc leaves alone", "remove it");
}

static void refuse_without_nat(Derivation *derivation) {
    Nat *nat = &derivation->cluster->network.nat;
    Setting *const settings[] = {&nat->addresses, &nat->ports_per_node, &nat->logging, &nat->asn};
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        refuse_field(derivation, settings[i], "without a NAT gateway", "remove it, or gateways = \"none\"");
}

static void refuse_route(Derivation *derivation, Route *route) {
    if (present(&route->via) && !gke_next_hop(derivation->arena, &route->via))
        add_help(refuse_value(derivation, &route->via, route->via.span,
                              "kc cannot tell what kind of next hop this is"),
                 "use \"internet\", an address, or the whole id of an instance, a VPN tunnel or a forwarding "
                 "rule, "
                 "such as \"projects/PROJECT/regions/REGION/vpnTunnels/NAME\"");
}

void refuse_gcp_network(Derivation *derivation) {
    Network *network = &derivation->cluster->network;
    refuse_id(derivation, &network->id, "projects/*/global/networks/*");
    EACH (Subnet, subnet, network->subnets)
        refuse_subnet(derivation, subnet);
    if (!network->subnets_unsure)
        refuse_rival_subnets(derivation);
    if (!network->subnets_unsure)
        refuse_ranges(derivation, network->own_subnet);
    if (network->existing)
        refuse_in_existing(derivation);
    else
        refuse_field(derivation, &network->project, "on a network that kc creates in the cluster's project",
                     "name the Shared VPC with id, or remove it");
    if (is(&network->nat.gateways, "none"))
        refuse_without_nat(derivation);
    EACH (Route, route, network->routes)
        refuse_route(derivation, route);
}
