// Rules for the names of the region and its zones.
#include "check/report.h"
#include "check/spelling.h"
#include "check/walk.h"

#include <inttypes.h>
#include <string.h>

// Every zone that the program names: the cluster's, then its subnets', then its pools'.
static Settings written_zones(const Check *check) {
    const Cluster *cluster = check->cluster;
    Settings named = {0};
    Settings zones = {0};
    if (cluster->zones.written && cluster->zones.items.count > 0)
        add_values(check->arena, &named, &cluster->zones);
    if (cluster->zonal.text)
        add_values(check->arena, &named, &cluster->zonal);
    EACH (const Subnet, subnet, cluster->network.subnets)
        add_values(check->arena, &named, &subnet->zone);
    EACH (const Pool, pool, cluster->pools)
        if (pool->zones.written && pool->zones.items.count > 0)
            add_values(check->arena, &named, &pool->zones);
    EACH (const Setting, zone, named)
        if (zone->written && sound(check, zone))
            list_add(check->arena, &zones, zone);
    return zones;
}

// The region that a zone's name implies: "us-east-2" of "us-east-2a", "us-east1" of "us-east1-b". Else NULL.
static const char *region_of(Arena *arena, Cloud cloud, const char *zone) {
    size_t suffix = cloud == CLOUD_GCP ? 2 : 1;
    size_t length = strlen(zone);
    if (cloud == CLOUD_AZURE || length <= suffix || !strchr(LOWER_CASE, zone[length - 1]) ||
        !strchr(DIGITS, zone[length - suffix - 1]) || (cloud == CLOUD_GCP && zone[length - 2] != '-'))
        return NULL;
    return text_copy(arena, zone, length - suffix);
}

// "us-east-2", "us-gov-west-1" on AWS; "us-east1" on Google Cloud.
static bool has_region_form(Arena *arena, Cloud cloud, const char *name) {
    Strings parts = text_split(arena, name, "-");
    const char *last = parts.count ? parts.items[parts.count - 1] : "";
    EACH (const char, part, parts)
        if (part_index + 1 < parts.count && !made_of(part, LOWER_CASE))
            return false;
    if (cloud == CLOUD_AWS)
        return parts.count >= 3 && made_of(last, DIGITS);
    size_t letters = strspn(last, LOWER_CASE);
    return parts.count >= 2 && letters > 0 && made_of(last + letters, DIGITS);
}

static void region_form(Check *check) {
    const Cluster *cluster = check->cluster;
    const Setting *region = &cluster->region;
    if (!sound(check, region) || cluster->place->listed ||
        has_region_form(check->arena, cluster->on, region->text))
        return;
    const char *meant = region_of(check->arena, cluster->on, region->text);
    Diagnostic *diagnostic = refuse(check, region, "\"%s\" is %s", region->text,
                                    meant ? "a zone, not a region" : "not the name of a region");
    Strings names = region_names(check->arena, check->catalog, cluster->on);
    if (meant)
        add_help(diagnostic, "write \"%s\", and name the zones in `zones`", meant);
    else if (!add_suggestion(diagnostic, region->text, &names))
        add_help(diagnostic, "write it like \"%s\"", cluster->on == CLOUD_AWS ? "us-east-2" : "us-central1");
}

static bool is_in_region(Arena *arena, const Cluster *cluster, const char *zone) {
    const char *region = cluster->region.text;
    if (cluster->on == CLOUD_AZURE)
        return made_of(zone, DIGITS);
    // Local Zones: "us-west-2-lax-1a". kc carves no subnets there.
    bool may_be_local = cluster->on == CLOUD_GCP || (cluster->network.subnets.count > 0 &&
                                                     cluster->network.subnets.items[0]->head.written);
    return text_equal(region_of(arena, cluster->on, zone), region) ||
           (may_be_local && text_starts_with(zone, text_format(arena, "%s-", region)) &&
            strlen(zone) > strlen(region) + 2);
}

static void offer_zones(Check *check, Diagnostic *diagnostic) {
    const Region *region = check->cluster->place;
    if (region->zones.count == 0)
        add_help(diagnostic, "%s has no zones: write `zones = []`", region->name);
    else
        add_help(diagnostic, "use %s", text_alternatives(check->arena, &region->zones));
}

// When every zone is of one other region, the region is what to change.
static bool blame_region(Check *check, const Settings *zones) {
    const Cluster *cluster = check->cluster;
    const char *other = zones->count > 1 ? region_of(check->arena, cluster->on, zones->items[0]->text) : NULL;
    EACH (const Setting, zone, *zones)
        if (!text_equal(region_of(check->arena, cluster->on, zone->text), other))
            return false;
    if (!other || text_equal(other, cluster->region.text))
        return false;
    Diagnostic *diagnostic = refuse(check, &cluster->region, "the region is %s, but the zones are in %s",
                                    cluster->region.text, other);
    add_related(diagnostic, zones->items[0]->span, "a zone of %s", other);
    add_help(diagnostic, "write `region = \"%s\"`, or choose zones of %s", other, cluster->region.text);
    doubt(check, &cluster->zones);
    return true;
}

static void zone_not_in_region(Check *check) {
    const Cluster *cluster = check->cluster;
    if (!sound(check, &cluster->region)) {
        doubt(check, &cluster->zones);
        return;
    }
    Settings zones = written_zones(check);
    if (blame_region(check, &zones))
        return;
    Map reported = {0};
    EACH (const Setting, zone, zones) {
        if (is_in_region(check->arena, cluster, zone->text))
            continue;
        // Bare letters are one misunderstanding, however many there are.
        const char *key = strlen(zone->text) == 1 ? "" : zone->text;
        if (!map_get(&reported, key))
            offer_zones(check, refuse(check, zone, "\"%s\" is not a zone of the region %s", zone->text,
                                      cluster->region.text));
        doubt(check, zone);
        doubt(check, &cluster->zones);
        map_put(check->arena, &reported, key, zone);
    }
}

static void region_unknown(Check *check) {
    const Cluster *cluster = check->cluster;
    if (!sound(check, &cluster->region) || cluster->place->listed)
        return;
    Diagnostic *diagnostic = warn_at(check, cluster->region.span, "kc knows no region \"%s\" of %s",
                                     cluster->region.text, cloud_title(cluster->on));
    Strings names = region_names(check->arena, check->catalog, cluster->on);
    if (!add_suggestion(diagnostic, cluster->region.text, &names))
        add_help(diagnostic, "if it is newer than kc, waive this or give newer tables with --catalog");
}

// Calls `report` for the first mention of each zone that `is_faulty`.
static void each_faulty_zone(Check *check, bool (*is_faulty)(const Region *, const char *),
                             void (*report)(Check *, const Setting *)) {
    const Cluster *cluster = check->cluster;
    if (!sound(check, &cluster->region) || !cluster->place->listed)
        return;
    Settings zones = written_zones(check);
    Map reported = {0};
    EACH (const Setting, zone, zones) {
        const char *key = cluster->place->zones.count > 0 ? zone->text : "any";
        if (is_faulty(cluster->place, zone->text) && !map_get(&reported, key)) {
            report(check, zone);
            map_put(check->arena, &reported, key, zone);
        }
    }
}

static bool is_unknown(const Region *region, const char *zone) {
    return !strings_contain(&region->zones, zone) && !strings_contain(&region->other_zones, zone);
}

static void report_unknown(Check *check, const Setting *zone) {
    offer_zones(check, warn_at(check, zone->span, "kc knows no zone \"%s\" in %s", zone->text,
                               check->cluster->place->name));
}

static void zone_unknown(Check *check) {
    each_faulty_zone(check, is_unknown, report_unknown);
}

static bool is_refused(const Region *region, const char *zone) {
    return strings_contain(&region->refused_zones, zone);
}

static void report_refused(Check *check, const Setting *zone) {
    bool has_control_plane = false;
    EACH (const Subnet, subnet, check->cluster->network.subnets)
        has_control_plane |= subnet->purposes & FOR_API && is(&subnet->zone, zone->text);
    if (has_control_plane)
        add_help(warn_at(check, zone->span, "in most accounts %s is a zone where EKS refuses a control plane",
                         zone->text),
                 "use %s; or keep the control plane out of its subnets with `purpose`",
                 text_alternatives(check->arena, &check->cluster->place->zones));
}

static void zone_unsupported(Check *check) {
    each_faulty_zone(check, is_refused, report_refused);
}

static void refuse_repeats(Check *check, const Setting *zones) {
    Map seen = {0};
    EACH (const Setting, zone, zones->items) {
        if (!zone->written || !sound(check, zone))
            continue;
        if (map_get(&seen, zone->text))
            add_help(refuse(check, zone, "the zone \"%s\" is listed twice", zone->text),
                     "name another zone, or remove it");
        map_put(check->arena, &seen, zone->text, zone);
    }
}

static void zone_duplicate(Check *check) {
    refuse_repeats(check, &check->cluster->zones);
    EACH (const Pool, pool, check->cluster->pools)
        refuse_repeats(check, &pool->zones);
}

static void zone_count(Check *check) {
    const Setting *zones = &check->cluster->zones;
    size_t found = zones->items.count;
    if (!zones->written || !wholly_sound(check, zones) || zones->number <= (int64_t)found)
        return;
    Diagnostic *diagnostic =
        refuse(check, zones, "%" PRId64 " zones are asked for, and kc knows %zu usable in %s", zones->number,
               found, check->cluster->region.text);
    if (found == 0)
        add_help(diagnostic, "write `zones = []`");
    else
        add_help(diagnostic, "write `zones = %zu`; if the region has more now, list them by name", found);
}

static void zones_vary(Check *check) {
    const Cluster *cluster = check->cluster;
    if (!sound(check, &cluster->region) || !cluster->place->zones_vary || mistaken(check, &cluster->zones) ||
        cluster->network.existing || written_zones(check).count > 0)
        return;
    Strings chosen = setting_texts(check->arena, &cluster->zones);
    add_help(warn_at(check, written_or(&cluster->zones, cluster->region.span),
                     "accounts have different zones of %s, and yours may lack one of %s",
                     cluster->region.text, text_join(check->arena, &chosen, ", ")),
             "list in `zones` those that `aws ec2 describe-availability-zones` gives");
}

static const Rule rules[] = {
    {"region-form", LEVEL_ERROR, ON_AWS | ON_GCP, .check = region_form,
     .summary = "The region is not a region's name",
     .explanation = "It is a zone, or is spelt as no region of this cloud is.",
     .source = "The clouds' lists of regions",
     .example = {"region = \"us-east-2a\"", "region = \"us-east-2\""}},
    {"zone-not-in-region", LEVEL_ERROR, .check = zone_not_in_region,
     .summary = "A zone is not in the cluster's region",
     .explanation =
         "A zone's name is its region's and a letter; on Azure it is a number. The ids of AWS zones, such as "
         "`use2-az1`, are not names.",
     .source = "The clouds' lists of regions",
     .example = {"zones = [\"us-east-2a\", \"us-east-1b\"]", "zones = [\"us-east-2a\", \"us-east-2b\"]"}},
    {"region-unknown", LEVEL_WARNING, .check = region_unknown, .summary = "The catalogue lacks the region",
     .explanation = "It is misspelt, or newer than the catalogue. kc then guesses its zones from its name.",
     .source = "The catalogue", .example = {"region = \"us-esat-2\"", "region = \"us-east-2\""}},
    {"zone-unknown", LEVEL_WARNING, .check = zone_unknown, .summary = "The catalogue lacks the zone",
     .explanation =
         "Regions have gaps in their letters, and some have no zones at all. It may also be newer than the "
         "catalogue.",
     .source = "The catalogue",
     .example = {"zones = [\"us-east-2a\", \"us-east-2d\"]", "zones = [\"us-east-2a\", \"us-east-2c\"]"}},
    {"zone-unsupported", LEVEL_WARNING, ON_AWS, .check = zone_unsupported,
     .summary = "EKS usually refuses a control plane in this zone",
     .explanation =
         "EKS has no control planes in the zones with the ids use1-az3, usw1-az2 and cac1-az3. Each account "
         "has its own letters for them, so kc can only warn of the usual one.",
     .source = "Amazon EKS User Guide, VPC and subnet requirements",
     .example = {"region = \"us-east-1\"\nzones = [\"us-east-1a\", \"us-east-1e\"]",
                 "region = \"us-east-1\"\nzones = [\"us-east-1a\", \"us-east-1f\"]"}},
    {"zone-duplicate", LEVEL_ERROR, .check = zone_duplicate, .summary = "A zone is listed twice",
     .explanation = "The cluster would have fewer zones than it seems to. Most often another zone was meant.",
     .example = {"zones = [\"us-east-2a\", \"us-east-2a\"]", "zones = [\"us-east-2a\", \"us-east-2b\"]"}},
    {"zone-count", LEVEL_ERROR, .check = zone_count,
     .summary = "The region has fewer zones than are asked for",
     .explanation = "kc turns a count into names when it compiles, so that no later lookup can move a "
                    "subnet. Zones that "
                    "the catalogue lacks can be listed by name.",
     .source = "The catalogue", .example = {"zones = 4", "zones = 3"}},
    {"zones-vary", LEVEL_WARNING, ON_AWS, .check = zones_vary,
     .summary = "The zones that kc chose may not exist in your account",
     .explanation = "Most accounts have two zones of us-west-1, and not the same two letters.",
     .source = "The catalogue",
     .example = {"region = \"us-west-1\"",
                 "region = \"us-west-1\"\nzones = [\"us-west-1a\", \"us-west-1c\"]"}},
    {0},
};

const Subject zone_rules = {"Regions and zones", rules};
