// Regions and their zones.
#include "base/text.h"
#include "catalog/tables.h"

enum { REGION_NAME, REGION_ZONES };
enum { DEFAULT_CLOUD, DEFAULT_REGION, DEFAULT_ZONES, DEFAULT_REFUSED, DEFAULT_VARY };

static const char *partition_of(const char *region) {
    static const struct {
        const char *prefix, *partition;
    } partitions[] = {
        {"cn-", "aws-cn"},         {"us-gov-", "aws-us-gov"}, {"us-iso-", "aws-iso"},
        {"us-isob-", "aws-iso-b"}, {"eu-isoe-", "aws-iso-e"}, {"us-isof-", "aws-iso-f"},
        {"eusc-", "aws-eusc"},
    };
    for (size_t i = 0; i < COUNT_OF(partitions); i++)
        if (text_starts_with(region, partitions[i].prefix))
            return partitions[i].partition;
    return "aws";
}

// The tables hold only what follows the region's name.
static Strings zone_names(Arena *arena, Cloud cloud, const char *region, const char *cell) {
    Strings zones = cell_list(arena, cell);
    for (size_t i = 0; cloud != CLOUD_AZURE && i < zones.count; i++)
        zones.items[i] = text_format(arena, "%s%s%s", region, cloud == CLOUD_GCP ? "-" : "", zones.items[i]);
    return zones;
}

static void set_default_zones(Arena *arena, Cloud cloud, Region *region) {
    const char *key = text_format(arena, "%s\t%s", cloud_name(cloud), region->name);
    Strings row;
    if (!table_find(arena, data_table("default-zones.tsv"), key, &row)) {
        region->zones = zone_names(arena, cloud, region->name, cloud == CLOUD_AZURE ? "1,2,3" : "a,b,c");
        return;
    }
    region->zones = zone_names(arena, cloud, region->name, row.items[DEFAULT_ZONES]);
    region->refused_zones = zone_names(arena, cloud, region->name, row.items[DEFAULT_REFUSED]);
    region->zones_vary = cell_flag(row.items[DEFAULT_VARY]);
}

const Region *find_region(Arena *arena, const Catalog *catalog, Cloud cloud, const char *name) {
    Region *region = NEW(arena, Region);
    region->name = name;
    region->partition = cloud == CLOUD_AWS ? partition_of(name) : NULL;
    set_default_zones(arena, cloud, region);
    Strings row;
    region->listed = find_row(arena, catalog->tables[cloud][TABLE_REGIONS], name, &row);
    Strings known = region->listed ? zone_names(arena, cloud, name, row.items[REGION_ZONES]) : (Strings){0};
    EACH (const char, zone, known)
        if (!strings_contain(&region->zones, zone))
            list_add(arena, &region->other_zones, zone);
    return region;
}

Strings region_names(Arena *arena, const Catalog *catalog, Cloud cloud) {
    return first_column(arena, catalog->tables[cloud][TABLE_REGIONS]);
}
