// Deriving: the region, the zones, and what the network's subnets are.
#include "model/derive.h"

enum { DEFAULT_ZONE_COUNT = 3 };

static Strings zones_of_subnets(Arena *arena, const Network *network) {
    Strings zones = {0};
    EACH (const Subnet, subnet, network->subnets)
        if (known(&subnet->zone))
            strings_add_once(arena, &zones, subnet->zone.text);
    strings_sort(&zones);
    return zones;
}

static Strings zones_of_region(Arena *arena, const Region *region) {
    Strings zones = {0};
    EACH (const char, zone, region->zones)
        list_add(arena, &zones, zone);
    EACH (const char, zone, region->other_zones)
        if (!strings_contain(&region->refused_zones, zone))
            list_add(arena, &zones, zone);
    return zones;
}

static void derive_zones(Derivation *derivation) {
    Cluster *cluster = derivation->cluster;
    Setting *zones = &cluster->zones;
    if (broken(zones) || zones->items.count > 0)
        return;
    if (!cluster->place) {
        break_setting(zones);
        return;
    }
    Strings choices = zones_of_subnets(derivation->arena, &cluster->network);
    if (absent(zones)) {
        size_t in_region = cluster->place->zones.count < DEFAULT_ZONE_COUNT ? cluster->place->zones.count
                                                                            : DEFAULT_ZONE_COUNT;
        zones->number = (int64_t)(choices.count ? choices.count : in_region);
        zones->state = SETTING_KNOWN;
    }
    Strings in_region = zones_of_region(derivation->arena, cluster->place);
    EACH (const char, zone, in_region)
        strings_add_once(derivation->arena, &choices, zone);
    EACH (const char, zone, choices)
        if ((int64_t)zone_index < zones->number)
            add_item(derivation->arena, zones, zone);
}

static unsigned purposes_of(const Subnet *subnet) {
    const Setting *purpose = &subnet->purpose;
    if (!known(purpose))
        return subnet->public.flag ? FOR_LOAD_BALANCERS : FOR_NODES | FOR_API | FOR_LOAD_BALANCERS;
    return (is(purpose, "nodes") ? FOR_NODES : 0) | (is(purpose, "pods") ? FOR_PODS : 0) |
           (is(purpose, "api") ? FOR_API : 0) | (is(purpose, "load-balancers") ? FOR_LOAD_BALANCERS : 0);
}

static void report_mixed_subnet(Derivation *derivation, Subnet *subnet) {
    Network *network = &derivation->cluster->network;
    network->subnets_unsure = true;
    if (network->existing) {
        require_field(derivation, &subnet->head, &subnet->id,
                      "in an existing network, where kc creates no subnets");
        return;
    }
    Diagnostic *error = error_at(
        derivation->diagnostics, "field-not-applicable", subnet->head.span,
        "subnet \"%s\" exists already, so it cannot be in the network that kc creates", subnet->head.label);
    add_help(error, "name an existing subnet in every subnet block, or in none");
}

static void derive_subnets(Derivation *derivation) {
    Network *network = &derivation->cluster->network;
    size_t existing = 0;
    network->subnets_unsure = may_have_lost(&network->head, "subnet");
    EACH (Subnet, subnet, network->subnets) {
        subnet->existing = subnet->id.written || subnet->network.written;
        subnet->purposes = purposes_of(subnet);
        existing += subnet->existing;
        network->subnets_unsure |= subnet->head.incomplete || broken(&subnet->zone) ||
                                   broken(&subnet->public) || broken(&subnet->id) ||
                                   !(absent(&subnet->purpose) || wholly_known(&subnet->purpose));
    }
    network->existing = network->id.written || (existing > 0 && existing == network->subnets.count);
    EACH (Subnet, subnet, network->subnets) {
        if (subnet->head.incomplete || broken(&subnet->id))
            continue;
        bool added = network->id.written && !subnet->existing;
        if (added)
            require_field(derivation, &subnet->head, &subnet->cidr, "so that kc can create it, or \"id\"");
        else if (subnet->existing != network->existing)
            report_mixed_subnet(derivation, subnet);
        else if (!subnet->existing)
            require_field(derivation, &subnet->head, &subnet->cidr, "so that kc can create it");
    }
    if (network->existing && network->subnets.count == 0 && !network->subnets_unsure) {
        Diagnostic *error = error_at(derivation->diagnostics, "missing-field", network->head.span,
                                     "an existing network needs its subnets named");
        add_help(error, "add a block for each: subnet NAME { id = \"...\" }");
        network->subnets_unsure = true;
    }
}

static void derive_firewall(Derivation *derivation, Firewall *firewall) {
    if (is(&firewall->protocol, "tcp") || is(&firewall->protocol, "udp"))
        require_field(derivation, &firewall->head, &firewall->ports, "for TCP and UDP");
    else if (known(&firewall->protocol))
        refuse_field(derivation, &firewall->ports, "with this protocol",
                     "remove it, or use protocol = \"tcp\" or \"udp\"");
}

void derive_network(Derivation *derivation) {
    Cluster *cluster = derivation->cluster;
    Network *network = &cluster->network;
    default_text(&cluster->head.name, cluster->head.label);
    if (known(&cluster->region))
        cluster->place =
            find_region(derivation->arena, derivation->catalog, cluster->on, cluster->region.text);
    derive_subnets(derivation);
    derive_zones(derivation);
    if (!network->existing && absent(&network->cidr)) {
        Cidr range = CIDR(10, 0, 0, 0, 16);
        add_item(derivation->arena, &network->cidr, cidr_text(derivation->arena, range))->cidr = range;
    }
    EACH (Firewall, firewall, cluster->firewalls)
        derive_firewall(derivation, firewall);
    EACH (Address, address, cluster->addresses)
        if (address->dns.head.written)
            default_text(&address->dns.name, kubernetes_name(derivation->arena, address->head.label));
}

Subnet *carve_subnet(Derivation *derivation, const char *label, Cidr cidr, unsigned purposes) {
    Network *network = &derivation->cluster->network;
    Subnet *subnet = imply_block(derivation, &network->head, "subnet", label, &network->head);
    default_cidr(derivation->arena, &subnet->cidr, cidr);
    subnet->purposes = purposes;
    map_put(derivation->arena, &derivation->cluster->blocks, subnet->head.path, subnet);
    return subnet;
}

typedef struct {
    Cidr *ranges;
    size_t count;
} Taken;

static void take(Taken *taken, const Setting *setting) {
    if (setting->text)
        taken->ranges[taken->count++] = setting->cidr;
    EACH (const Setting, item, setting->items)
        take(taken, item);
}

void default_free_range(Derivation *derivation, Setting *range, int prefix, const Cidr *spaces,
                        size_t count) {
    if (!absent(range))
        return;
    const Network *network = &derivation->cluster->network;
    const Setting *const others[] = {&network->cidr,          &network->peers,
                                     &network->pods,          &network->services,
                                     &network->control_plane, &network->private_apis.address};
    size_t most = COUNT_OF(others) + network->cidr.items.count + network->peers.items.count +
                  2 * network->subnets.count;
    Taken taken = {arena_alloc(derivation->arena, most * sizeof(Cidr)), 0};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        take(&taken, others[i]);
    EACH (const Subnet, subnet, network->subnets) {
        take(&taken, &subnet->cidr);
        take(&taken, &subnet->pods);
    }

    Cidr found = {0};
    for (size_t i = 0; i < count && absent(range); i++)
        if (cidr_first_free(spaces[i], prefix, taken.ranges, taken.count, &found))
            default_cidr(derivation->arena, range, found);
    require_field(derivation, &network->head, range,
                  text_format(derivation->arena, "because no private /%d is free for it", prefix));
}
