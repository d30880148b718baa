// Firewall rules for the nodes. GKE makes those that the cluster itself needs.
#include "cloud/gcp/gcp.h"

#include <inttypes.h>

static Term *port_text(Arena *arena, const Setting *ports) {
    return ports->min == ports->max ? term_format(arena, "%" PRId64, ports->min)
                                    : term_format(arena, "%" PRId64 "-%" PRId64, ports->min, ports->max);
}

static void lower_firewall(Gcp *gcp, const Firewall *firewall) {
    Lowering *lowering = gcp->lowering;
    bool ingress = is(&firewall->direction, "ingress");
    section(lowering, "network", &firewall->head);
    Node *rule = gcp_network_resource(gcp, "compute", "google_compute_firewall", firewall->head.label);
    set_text(rule, "name", firewall->head.name.text);
    set_text(rule, "description", firewall->description.text);
    set(rule, "network", gcp->network);
    set_text(rule, "direction", ingress ? "INGRESS" : "EGRESS");
    set(rule, "priority", lower(lowering, &firewall->priority));
    set(rule, ingress ? "source_ranges" : "destination_ranges", lower(lowering, &firewall->cidrs));
    set(rule, "target_tags", term_words(gcp->arena, gcp_own_tag(gcp->arena, gcp->cluster)));
    Term *allow = add_block(rule, "allow");
    set_text(allow, "protocol", firewall->protocol.text);
    EACH (const Setting, ports, firewall->ports.items)
        term_append(list_at(allow, "ports"), port_text(gcp->arena, ports));
    if (firewall->logging.flag)
        set_text(rule, "log_config.metadata", "INCLUDE_ALL_METADATA");
    // Where the network denies egress, nodes cannot start without it.
    if (!ingress && wholly_known(&firewall->cidrs))
        list_add(gcp->arena, &gcp->before_cluster, rule);
}

void gcp_lower_firewalls(Gcp *gcp) {
    EACH (const Firewall, firewall, gcp->cluster->firewalls)
        lower_firewall(gcp, firewall);
}
