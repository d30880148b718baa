// Static public addresses and their DNS records. Nothing ties them to the cluster, so they outlive it.
#include "cloud/aws/aws.h"

static void lower_record(const Aws *aws, const Address *address, Node *eip) {
    const AddressDns *dns = &address->dns;
    Node *zone = lookup(aws->graph, "aws_route53_zone", "%s", address->head.label);
    set(zone, "name", lower(aws->lowering, &dns->zone));

    Term *name = lower(aws->lowering, &dns->zone);
    if (!is(&dns->name, "@")) {
        Term *host = lower(aws->lowering, &dns->name);
        name = term_concat(aws->arena, "{}.{}", host ? host : term_string(aws->arena, address->head.label),
                           name);
    }
    Node *record = resource(aws->graph, "aws_route53_record", "%s", address->head.label);
    set(record, "zone_id", ref(zone, "zone_id"));
    set(record, "name", name);
    set_text(record, "type", "A");
    set(record, "ttl", lower(aws->lowering, &dns->ttl));
    term_append(list_at(record, "records"), ref(eip, "public_ip"));
}

void aws_lower_addresses(Aws *aws) {
    EACH (const Address, address, aws->cluster->addresses) {
        const char *label = address->head.label;
        section(aws->lowering, "network", &address->head);
        Node *eip = resource(aws->graph, "aws_eip", "address_%s", label);
        set_text(eip, "domain", "vpc");
        aws_tag(aws, eip, aws_name_tag(aws, address->head.name.text));
        eip->protect = address->protect.flag;
        provide(aws->lowering, ref(eip, "public_ip"), "address.%s.ip", label);
        provide(aws->lowering, ref(eip, "id"), "address.%s.id", label);
        if (address->dns.head.written)
            lower_record(aws, address, eip);
    }
}
