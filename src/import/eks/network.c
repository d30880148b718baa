// The VPC. A route table that kc would not make just so keeps its shape in `resource` blocks.
#include "import/eks/eks.h"

#include "base/cidr.h"

#include <stdlib.h>

static const char ANYWHERE[] = "0.0.0.0/0";

typedef struct {
    Stored *subnet, *table; // the latter is NULL for the main one
    Draft *block;
    const char *zone;
    bool public;
} Place;

typedef struct {
    Takeover *takeover;
    Draft *network;
    LIST(Place) places;
    Map gateways; // the NAT gateways that kc is to make, by zone
} Layout;

static bool holds(const Terms *ids, const char *id) {
    EACH (const Term, each, *ids)
        if (text_equal(term_text(each), id))
            return true;
    return false;
}

// The value of `target` in the table's route to everywhere, be that a resource or a part of the table; or
// NULL.
static const char *way_out(const Takeover *takeover, Stored *table, const char *target, bool *is_resource) {
    StoredList routes = takeover_naming(takeover, table, "aws_route", "route_table_id");
    *is_resource = true;
    EACH (Stored, route, routes)
        if (text_equal(state_text(route, "destination_cidr_block"), ANYWHERE))
            return state_text(route, target);
    Terms inline_routes = state_items(table, "route");
    *is_resource = false;
    EACH (const Term, route, inline_routes)
        if (text_equal(state_text_inside(route, "cidr_block"), ANYWHERE))
            return state_text_inside(route, target);
    return NULL;
}

static void write_purposes(Takeover *takeover, Draft *block, const char *id, Stored *subnet,
                           const EksGroups *groups) {
    Strings purposes = {0};
    bool has_nodes = groups->count == 0 && state_lists(takeover->cluster, "vpc_config.subnet_ids", id);
    EACH (const EksGroup, group, *groups)
        has_nodes |= holds(&group->subnets, id);
    const Term *tags = state_value(subnet, "tags");
    if (has_nodes || term_get(tags, "karpenter.sh/discovery"))
        list_add(takeover->arena, &purposes, "nodes");
    if (state_lists(takeover->cluster, "vpc_config.subnet_ids", id))
        list_add(takeover->arena, &purposes, "api");
    if (term_get(tags, "kubernetes.io/role/elb") || term_get(tags, "kubernetes.io/role/internal-elb"))
        list_add(takeover->arena, &purposes, "load-balancers");
    takeover_words(block, "purpose", &purposes);
}

// "private-a", from the subnet's name or else from its use.
static const char *subnet_label(const Takeover *takeover, Stored *subnet, const char *zone, bool public) {
    Arena *arena = takeover->arena;
    if (takeover->is_own && !subnet->is_lookup)
        return takeover_label_for(takeover, subnet, "", NULL);
    const char *name = state_text(subnet, "tags.Name"),
               *letter = text_starts_with(zone, takeover->region) ? zone + strlen(takeover->region) : zone;
    const char *label =
        name && zone ? takeover_label(takeover, text_replace(arena, name, zone, letter)) : NULL;
    return label && strlen(label) > 1
               ? label
               : text_format(arena, "%s-%s", public ? "public" : "private", letter ? letter : "subnet");
}

static void add_subnet(Layout *layout, Stored *subnet, const EksGroups *groups) {
    Takeover *takeover = layout->takeover;
    Stored *association = takeover_first_naming(takeover, subnet, "aws_route_table_association", "subnet_id");
    Place *place = COPY(takeover->arena, Place,
                        {subnet, state_linked(association, "route_table_id"),
                         .zone = state_text(subnet, "availability_zone")});
    bool is_resource = false;
    place->public = text_starts_with(way_out(takeover, place->table, "gateway_id", &is_resource), "igw-");
    place->block = takeover_block(takeover, layout->network, "subnet",
                                  subnet_label(takeover, subnet, place->zone, place->public), subnet);
    takeover_copy_all(takeover, place->block, subnet, "", "cidr=cidr_block zone=availability_zone", false);
    if (place->public)
        takeover_keep(takeover, takeover_flag(place->block, "public", true));
    write_purposes(takeover, place->block, state_text(subnet, "id"), subnet, groups);
    const char *range = state_text(subnet, "ipv6_cidr_block"), *end = range ? strstr(range, "::/64") : NULL;
    if (end && end - range > 2)
        takeover_bare(place->block, "ipv6_index", "%lu",
                      strtoul(text_copy(takeover->arena, end - 2, 2) + (end[-2] == ':'), NULL, 16));
    if (place->zone)
        list_add(takeover->arena, &layout->places, place);
}

// What a data source or another cluster's resource tells of a subnet that stays outside the program.
static Stored *known_subnet(const Takeover *takeover, const Term *id) {
    Stored *managed = state_link(takeover->cluster, "", term_text(id)).resource;
    StoredList lookups = state_of_type(takeover->state, "data.aws_subnet");
    EACH (Stored, lookup, lookups)
        managed = !managed && text_equal(state_text(lookup, "id"), term_text(id)) ? lookup : managed;
    return managed;
}

static void name_subnets(Layout *layout, const Terms *ids, const EksGroups *groups, Map *named) {
    Takeover *takeover = layout->takeover;
    EACH (const Term, id, *ids) {
        if (!term_text(id) || eks_subnet_label(takeover, named, id))
            continue;
        Stored *subnet = known_subnet(takeover, id);
        const char *zone = state_text(subnet, "availability_zone");
        Draft *block =
            takeover_block(takeover, layout->network, "subnet",
                           subnet ? subnet_label(takeover, subnet, zone, false)
                                  : text_format(takeover->arena, "subnet-%zu", named->entries.count + 1),
                           NULL);
        takeover_keep(takeover,
                      draft_set(block, "id", takeover_phrase(takeover, takeover->cluster, "subnet_ids", id)));
        takeover_text(block, "zone", zone);
        takeover_keep(takeover, takeover_copy(takeover, block, "cidr", subnet, "cidr_block"));
        write_purposes(takeover, block, id->text, NULL, groups);
        map_put(takeover->arena, named, id->text, block);
    }
}

const char *eks_subnet_label(const Takeover *takeover, const Map *named, const Term *id) {
    const Draft *block = term_text(id) ? map_get(named, id->text) : NULL;
    block = block ? block : takeover_block_of(takeover, takeover_named(takeover, id));
    return block && text_equal(block->name, "subnet") ? block->label : NULL;
}

// kc puts a zone's gateway in its public subnet with the lowest address, and a single one in the lowest of
// all.
static bool is_lowest_public(const Layout *layout, const Place *place, bool in_zone) {
    Cidr own = {0}, other = {0};
    cidr_parse(state_text(place->subnet, "cidr_block") ? state_text(place->subnet, "cidr_block") : "", &own);
    EACH (const Place, rival, layout->places)
        if (rival->public && (!in_zone || text_equal(rival->zone, place->zone)) &&
            state_text(rival->subnet, "cidr_block") &&
            cidr_parse(state_text(rival->subnet, "cidr_block"), &other) && other.address < own.address)
            return false;
    return place->public;
}

static void sketch_nat(Layout *layout) {
    Takeover *takeover = layout->takeover;
    Map private_zones = {0};
    size_t count = 0;
    const Place *last = NULL;
    EACH (const Place, place, layout->places) {
        Stored *gateway = takeover_first_naming(takeover, place->subnet, "aws_nat_gateway", "subnet_id");
        if (!place->public)
            map_put(takeover->arena, &private_zones, place->zone, place);
        count += gateway != NULL;
        last = gateway ? place : last;
        if (gateway && is_lowest_public(layout, place, true))
            map_put(takeover->arena, &layout->gateways, place->zone, gateway);
    }
    bool is_single = count == 1 && is_lowest_public(layout, last, false);
    bool is_everywhere =
        count > 1 && count == layout->gateways.entries.count && count == private_zones.entries.count;
    takeover_text(layout->network, "nat.gateways",
                  is_single       ? "single"
                  : is_everywhere ? "per-zone"
                                  : "none");
    if (!is_single && !is_everywhere)
        layout->gateways = (Map){0};
    Phrase *given = phrase_new(takeover->arena, PHRASE_MAP, NULL);
    EACH_ENTRY (entry, layout->gateways) {
        if (!takeover_linked(takeover, entry->value, "allocation_id"))
            phrase_put(given, entry->key,
                       takeover_phrase(takeover, entry->value, "allocation_id",
                                       state_value(entry->value, "allocation_id")));
        if (state_has(entry->value, "secondary_allocation_ids"))
            takeover_bare(layout->network, "nat.addresses", "%zu",
                          1 + state_items(entry->value, "secondary_allocation_ids").count);
    }
    draft_set(layout->network, "nat.address_ids", phrase_if_any(given));
}

// Whether the table's way out is the one that kc gives such a subnet, and its routes are resources.
static bool has_usual_routes(const Layout *layout, const Place *place) {
    const Takeover *takeover = layout->takeover;
    bool is_resource = false;
    if (!takeover_is_free(takeover, place->table) || !text_equal(place->table->type, "aws_route_table"))
        return false;
    const char *target =
        way_out(takeover, place->table, place->public ? "gateway_id" : "nat_gateway_id", &is_resource);
    if (place->public || layout->gateways.entries.count == 0)
        return place->public
                   ? is_resource
                   : !target && (is_resource || !state_has(place->table, "route") || takeover->is_own);
    Stored *gateway = map_get(&layout->gateways, place->zone);
    return is_resource &&
           text_equal(target, state_text(gateway ? gateway : layout->gateways.entries.items[0]->value, "id"));
}

static bool has_no_routes(const Takeover *takeover, Stored *table) {
    return takeover_is_free(takeover, table) && text_equal(table->type, "aws_route_table") &&
           !state_has(table, "route") &&
           takeover_naming(takeover, table, "aws_route", "route_table_id").count == 0;
}

static bool has_nodes(const Place *place) {
    const Phrase *purpose = draft_find(place->block, "purpose")->value;
    return text_equal(purpose->text, "nodes") ||
           (purpose->parts.count > 0 && text_equal(purpose->parts.items[0]->text, "nodes"));
}

// kc makes one table for all such subnets, or one in each zone. Gives the table of each zone.
static Map choose_tables(const Layout *layout, bool public, const char *field) {
    Arena *arena = layout->takeover->arena;
    Map by_zone = {0}, distinct = {0};
    for (int nodes_only = 1; nodes_only >= 0; nodes_only--)
        EACH (const Place, place, layout->places)
            if (place->public == public && (!nodes_only || has_nodes(place)) &&
                has_usual_routes(layout, place) && map_put_new(arena, &by_zone, place->zone, place->table))
                map_put(arena, &distinct, place->table->address, place->table);
    bool is_shared = distinct.entries.count < by_zone.entries.count;
    EACH_ENTRY (entry, by_zone)
        entry->value = is_shared ? by_zone.entries.items[0]->value : entry->value;
    if (by_zone.entries.count > 1)
        takeover_text(layout->network, field, is_shared ? "single" : "per-zone");
    return by_zone;
}

static void sketch_tables(const Layout *layout, bool makes_vpc) {
    Takeover *takeover = layout->takeover;
    Map tables[2] = {0};
    if (makes_vpc) {
        tables[false] = choose_tables(layout, false, "private_route_tables");
        tables[true] = choose_tables(layout, true, "public_route_tables");
    }
    const Stored *isolated = NULL;
    EACH (const Place, place, layout->places) {
        Stored *association =
            takeover_first_naming(takeover, place->subnet, "aws_route_table_association", "subnet_id");
        if (place->table && place->table == map_get(&tables[place->public], place->zone))
            continue;
        if (makes_vpc && has_no_routes(takeover, place->table) && !has_nodes(place) &&
            (!isolated || isolated == place->table)) {
            isolated = place->table;
            takeover_flag(place->block, "isolated", true);
        } else if (association) {
            takeover_declare(takeover, place->table);
            takeover_copy(takeover, place->block, "route_table", association, "route_table_id");
        } else if (makes_vpc) {
            takeover_text(place->block, "route_table", "main");
        }
    }
}

static void sketch_vpc(Takeover *takeover, Draft *network, Stored *vpc) {
    Strings ranges = {0};
    list_add(takeover->arena, &ranges, state_text(vpc, "cidr_block"));
    StoredList more = takeover_naming(takeover, vpc, "aws_vpc_ipv4_cidr_block_association", "vpc_id");
    EACH (Stored, range, more)
        list_add(takeover->arena, &ranges, state_text(range, "cidr_block"));
    takeover_words(network, "cidr", &ranges);
    takeover_stands_for(takeover, network, vpc);
    if (state_has(vpc, "assign_generated_ipv6_cidr_block"))
        takeover_flag(network, "ipv6_ranges", true);
    Stored *default_group = takeover_first_naming(takeover, vpc, "aws_default_security_group", "vpc_id");
    if (default_group && !state_has(default_group, "ingress") && !state_has(default_group, "egress"))
        takeover_flag(network, "default_security_group", true);
    else
        takeover_declare(takeover, default_group);
    if (takeover->is_own && takeover_first_naming(takeover, vpc, "aws_flow_log", "vpc_id") &&
        state_at_address(takeover->state, "aws_iam_role.flow_logs"))
        takeover_flag(network, "flow_logs", true);
}

void eks_sketch_network(Takeover *takeover, const EksGroups *groups, Map *named) {
    Layout layout = {takeover, draft_part(takeover->block, "network")};
    Stored *cluster = takeover->cluster, *vpc = takeover_linked(takeover, cluster, "vpc_config.vpc_id");
    Terms used = {0};
    list_add_all(takeover->arena, &used, state_items(cluster, "vpc_config.subnet_ids"));
    EACH (const EksGroup, group, *groups)
        list_add_all(takeover->arena, &used, group->subnets);
    // kc cannot make a VPC around subnets that are someone else's.
    bool makes_vpc = vpc != NULL;
    EACH (const Term, id, used)
        makes_vpc &= takeover_named(takeover, id) != NULL;
    StoredList subnets = makes_vpc ? takeover_naming(takeover, vpc, "aws_subnet", "vpc_id") : (StoredList){0};
    EACH (Stored, subnet, subnets)
        add_subnet(&layout, subnet, groups);
    EACH (const Term, id, used)
        if (takeover_named(takeover, id) && !eks_subnet_label(takeover, named, id))
            add_subnet(&layout, takeover_named(takeover, id), groups);
    name_subnets(&layout, &used, groups, named);
    if (makes_vpc) {
        sketch_vpc(takeover, layout.network, vpc);
        sketch_nat(&layout);
    } else {
        takeover_declare(takeover, vpc);
        takeover_keep(takeover, takeover_copy(takeover, layout.network, "id", cluster, "vpc_config.vpc_id"));
    }
    sketch_tables(&layout, makes_vpc);
    takeover_text(layout.network, "ip_family", state_text(cluster, "kubernetes_network_config.ip_family"));
}
