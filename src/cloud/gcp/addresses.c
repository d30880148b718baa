// Static public addresses and their DNS records. Nothing ties them to the cluster, so they outlive it.
#include "cloud/gcp/gcp.h"

static void lower_record(const Gcp *gcp, const Address *address, Node *reserved) {
    const AddressDns *dns = &address->dns;
    Node *zone = lookup(gcp->graph, "google_dns_managed_zone", "address_%s", address->head.label);
    set(zone, "name", lower(gcp->lowering, &dns->zone));
    set(zone, "project", lower(gcp->lowering, &dns->project));

    Term *name = ref(zone, "dns_name");
    if (!is(&dns->name, "@"))
        name = term_concat(gcp->arena, "{}.{}", lower(gcp->lowering, &dns->name), name);
    Node *record = resource(gcp->graph, "google_dns_record_set", "address_%s", address->head.label);
    set(record, "project", lower(gcp->lowering, &dns->project));
    set(record, "managed_zone", ref(zone, "name"));
    set(record, "name", name);
    set_text(record, "type", "A");
    set(record, "ttl", lower(gcp->lowering, &dns->ttl));
    term_append(list_at(record, "rrdatas"), ref(reserved, "address"));
}

void gcp_lower_addresses(Gcp *gcp) {
    EACH (const Address, address, gcp->cluster->addresses) {
        const char *label = address->head.label;
        bool global = address->global.flag;
        section(gcp->lowering, "network", &address->head);
        Node *reserved =
            gcp_resource(gcp, "compute", global ? "google_compute_global_address" : "google_compute_address",
                         text_format(gcp->arena, "address_%s", label));
        set_text(reserved, "name", address->head.name.text);
        set_text(reserved, "region", global ? NULL : gcp->region);
        set(reserved, "labels", cloud_tags(gcp->lowering, NULL));
        reserved->protect = address->protect.flag;
        provide(gcp->lowering, ref(reserved, "address"), "address.%s.ip", label);
        provide(gcp->lowering, ref(reserved, "id"), "address.%s.id", label);
        if (address->dns.head.written)
            lower_record(gcp, address, reserved);
    }
}
