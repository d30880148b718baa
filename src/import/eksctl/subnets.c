// A ClusterConfig's subnets: those that it lists, those that only its groups name, or those that eksctl
// carves.
#include "import/eksctl/eksctl.h"

#include <string.h>

static DraftSubnet *add_subnet(Eksctl *eksctl, const char *label, Key *origin, bool public) {
    DraftSubnet *subnet = NEW(eksctl->arena, DraftSubnet);
    *subnet =
        (DraftSubnet){.block = draft_block(network_of(eksctl), "subnet", label, origin), .public = public};
    list_add(eksctl->arena, &eksctl->subnets, subnet);
    return subnet;
}

static bool has_room(const Eksctl *eksctl, Key *subnet) {
    enum { MOST_SUBNETS = 200 }; // a VPC's quota
    if (eksctl->subnets.count >= MOST_SUBNETS)
        key_leave(subnet, "kc imports at most %d subnets", MOST_SUBNETS);
    return eksctl->subnets.count < MOST_SUBNETS;
}

static void set_subnet_id(Eksctl *eksctl, DraftSubnet *subnet, const char *id, Key *cited) {
    subnet->id = id;
    draft_text(subnet->block, "id", id, cited);
    map_put(eksctl->arena, &eksctl->subnets_by_name, id, subnet);
}

// "a" for the zone us-west-2a, or NULL if `name` is no zone of the region.
static const char *zone_letter(const Eksctl *eksctl, const char *name) {
    const char *zone = resolved_text(&eksctl->site->importer->placeholders, name);
    const char *region = eksctl->site->place->name;
    const char *rest = text_starts_with(zone, region) ? zone + strlen(region) : "";
    return *rest >= 'a' && *rest <= 'z' && !rest[1] ? rest : NULL;
}

static const char *role_label(const Eksctl *eksctl, bool public, const char *suffix) {
    return text_format(eksctl->arena, "%s-%s", public ? "public" : "private", suffix);
}

static void import_subnet(Eksctl *eksctl, Key *entry, bool public, bool existing) {
    Key *zone = key_at(entry, "az");
    Key *id = key_at(entry, "id");
    Key *range = key_at(entry, "cidr");
    fix_zone(eksctl->site, zone ? key_text(zone) : entry->name, zone ? zone : entry, entry->index);
    const char *letter = zone_letter(eksctl, entry->name);
    DraftSubnet *subnet =
        add_subnet(eksctl, letter ? role_label(eksctl, public, letter) : entry->name, entry, public);
    map_put(eksctl->arena, &eksctl->subnets_by_name, role_label(eksctl, public, entry->name), subnet);
    if (entry->parts.count == 0 && !entry->text)
        key_agrees(entry);
    if (key_text(id))
        set_subnet_id(eksctl, subnet, id->text, id);
    else if (existing || key_named(entry, "id"))
        set_subnet_id(
            eksctl, subnet,
            ask(eksctl->site, text_format(eksctl->arena, "subnet_%s", subnet->block->label),
                text_format(eksctl->arena, "The id of the subnet %s, which eksctl looked up", entry->name)),
            NULL);
    draft_set(subnet->block, "cidr", as_bare(range));
    if (!draft_set(subnet->block, "zone", as_text(zone)) && letter)
        draft_text(subnet->block, "zone", entry->name, NULL);
}

void import_listed_subnets(Eksctl *eksctl, Key *vpc, bool existing) {
    for (int public = 1; public >= 0; public --) {
        Keys entries = key_entries(key_at(vpc, public ? "subnets.public" : "subnets.private"));
        EACH (Key, entry, entries)
            if (has_room(eksctl, entry))
                import_subnet(eksctl, entry, public, existing);
    }
}

// Groups may name, by id, subnets that the VPC's section leaves out.
static void add_named_subnets(Eksctl *eksctl, Key *list, bool public) {
    Keys items = key_items(list);
    EACH (Key, item, items) {
        const char *id = key_text(item);
        if (!(text_starts_with(id, "subnet-") || has_placeholder(id)) ||
            map_get(&eksctl->subnets_by_name, id) ||
            map_get(&eksctl->subnets_by_name, role_label(eksctl, public, id)) || !has_room(eksctl, item))
            continue;
        DraftSubnet *subnet = add_subnet(eksctl, public ? "public" : "private", NULL, public);
        set_subnet_id(eksctl, subnet, id, NULL);
        subnet->only_named = eksctl->has_named_only = true;
    }
}

void add_subnets_of_groups(Eksctl *eksctl) {
    Keys groups = all_groups(eksctl->config);
    EACH (Key, group, groups)
        add_named_subnets(eksctl, key_at(group, "subnets"),
                          !key_is(key_at(group, "privateNetworking"), "true"));
    Keys profiles = key_items(key_at(eksctl->config, "fargateProfiles"));
    EACH (Key, profile, profiles)
        add_named_subnets(eksctl, key_at(profile, "subnets"), false);
}

static void add_zone(const Eksctl *eksctl, Phrase *zones, const char *text, Key *cited) {
    const Placeholders *placeholders = &eksctl->site->importer->placeholders;
    EACH (const Phrase, zone, zones->parts)
        if (text_equal(resolved_text(placeholders, zone->text), resolved_text(placeholders, text)))
            return;
    phrase_add(zones, phrase_citing(phrase_new(eksctl->arena, PHRASE_TEXT, text), cited));
}

enum { MOST_ZONES = 8 }; // eksctl makes at most 16 subnets

static void add_zones(const Eksctl *eksctl, Phrase *zones, Key *list, bool cite) {
    Keys items = key_items(list);
    EACH (Key, item, items) {
        fix_zone(eksctl->site, key_text(item), item, zones->parts.count);
        if (item->text && zones->parts.count < MOST_ZONES)
            add_zone(eksctl, zones, item->text, cite ? item : NULL);
    }
}

// eksctl picks three at random, or two in us-east-1.
static Phrase *usual_zones(const Eksctl *eksctl) {
    const Site *site = eksctl->site;
    Phrase *zones = phrase_new(eksctl->arena, PHRASE_LIST, NULL);
    Keys groups = all_groups(eksctl->config);
    EACH (Key, group, groups)
        add_zones(eksctl, zones, key_at(group, "availabilityZones"), false);
    size_t wanted = text_equal(site->place->name, "us-east-1") ? 2 : 3;
    EACH (const char, zone, site->place->zones)
        if (zones->parts.count < wanted)
            add_zone(eksctl, zones,
                     text_format(eksctl->arena, "%s%s", site->region, zone + strlen(site->place->name)),
                     NULL);
    return zones;
}

// Equal parts: the public subnets in the order of the zones, then the private ones.
void carve_subnets(Eksctl *eksctl, Cidr range) {
    Phrase *zones = phrase_new(eksctl->arena, PHRASE_LIST, NULL);
    add_zones(eksctl, zones, key_at(eksctl->config, "availabilityZones"), true);
    if (zones->parts.count == 0) {
        zones = usual_zones(eksctl);
        draft_comment(network_of(eksctl),
                      "eksctl picks its zones at random. For a cluster that exists, write its own.");
    }
    size_t count = zones->parts.count + key_items(key_at(eksctl->config, "localZones")).count;
    for (int public = !is_private_cluster(eksctl); public >= 0; public --) {
        EACH (Phrase, zone, zones->parts) {
            const char *letter = zone_letter(eksctl, zone->text);
            DraftSubnet *subnet =
                add_subnet(eksctl, role_label(eksctl, public, letter ? letter : zone->text), NULL, public);
            map_put(eksctl->arena, &eksctl->subnets_by_name, role_label(eksctl, public, zone->text), subnet);
            Cidr part;
            if (cidr_subnet(range, count > 4 ? 4 : 3, (int64_t)(zone_index + (public ? 0 : count)), &part))
                draft_code(subnet->block, "cidr", cidr_text(eksctl->arena, part), NULL);
            draft_set(subnet->block, "zone", zone);
        }
    }
}

static bool lists_subnet(Key *ids, const DraftSubnet *subnet) {
    Keys items = key_items(ids);
    bool listed = false;
    EACH (Key, item, items) {
        if (subnet->id && text_equal(item->text, subnet->id)) {
            key_agrees(item);
            listed = true;
        }
    }
    return listed;
}

// eksctl puts the control plane in all the subnets, and public nodes in the public ones.
void set_purposes(const Eksctl *eksctl, Key *vpc, size_t listed) {
    Key *ids = listed > 0 && eksctl->subnets.items[0]->id ? key_at(vpc, "controlPlaneSubnetIDs") : NULL;
    Key *on_private = key_at(vpc, "controlPlaneOnPrivateSubnets");
    bool only_private = key_enabled(on_private) || eksctl->site->auto_mode;
    if (key_is(on_private, "true"))
        key_agrees(on_private);
    if (!ids)
        key_leave(key_at(vpc, "controlPlaneSubnetIDs"),
                  "these subnets cannot be in a VPC that is yet to be made");
    EACH (const DraftSubnet, subnet, eksctl->subnets) {
        bool in_vpc = !subnet->only_named || listed == 0;
        bool api = ids ? lists_subnet(ids, subnet) : in_vpc && !(subnet->public && only_private);
        if (subnet->public)
            draft_code(subnet->block, "public", "true", NULL);
        const char *purpose = !in_vpc          ? (api ? "[\"nodes\", \"api\"]" : "\"nodes\"")
                              : subnet->public ? (api ? "[\"nodes\", \"api\", \"load-balancers\"]" : NULL)
                              : api            ? NULL
                                               : "[\"nodes\", \"load-balancers\"]";
        if (purpose)
            draft_code(subnet->block, "purpose", purpose, NULL);
    }
}

void complete_existing_subnets(Eksctl *eksctl, Key *vpc) {
    add_named_subnets(eksctl, key_at(vpc, "controlPlaneSubnetIDs"), false);
    for (int i = 1; eksctl->subnets.count < 2 && !key_at(vpc, "subnets"); i++) {
        const char *name = text_format(eksctl->arena, "subnet_%d", i);
        set_subnet_id(eksctl, add_subnet(eksctl, "private", NULL, false),
                      ask(eksctl->site, name, "The id of a private subnet of the control plane"), NULL);
    }
}

void choose_pool_subnets(const Eksctl *eksctl, Draft *pool, Key *list, bool public) {
    Phrase *chosen = phrase_new(eksctl->arena, PHRASE_LIST, NULL);
    Keys items = key_items(list);
    EACH (Key, item, items) {
        const char *name = key_text(item) ? item->text : "";
        const DraftSubnet *subnet = map_get(&eksctl->subnets_by_name, role_label(eksctl, public, name));
        subnet = subnet ? subnet : map_get(&eksctl->subnets_by_name, name);
        if (subnet)
            phrase_add(chosen, phrase_for(item, PHRASE_TEXT, subnet->block->label));
        else
            key_leave(item, "vpc.subnets has no %s subnet of this name", public ? "public" : "private");
    }
    // Otherwise it would spread to the subnets that only other groups name.
    if (chosen->parts.count == 0 && eksctl->has_named_only)
        EACH (const DraftSubnet, subnet, eksctl->subnets)
            if (!subnet->only_named && subnet->public == public)
                phrase_add(chosen, phrase_new(eksctl->arena, PHRASE_TEXT, subnet->block->label));
    draft_set(pool, "subnets", phrase_if_any(chosen));
}
