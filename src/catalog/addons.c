// The add-ons that kc knows by name.
#include "base/text.h"
#include "catalog/tables.h"

enum {
    ADDON_NAME,
    ADDON_CHART,
    ADDON_REPOSITORY,
    ADDON_VERSION,
    ADDON_NAMESPACE,
    ADDON_SERVICE_ACCOUNT,
    ADDON_PRESET,
    ADDON_POLICY,
    ADDON_NEEDS_IDENTITY,
    ADDON_BEFORE_NODES,
    ADDON_REPLICAS,
    ADDON_ONE_PER_NODE,
    ADDON_ON_EVERY_NODE,
    ADDON_PLACEMENT,
    ADDON_TOLERATES,
};

// The table writes the top of the values as ".".
static Strings placement_paths(Arena *arena, const char *cell) {
    Strings paths = cell_list(arena, cell);
    for (size_t i = 0; i < paths.count; i++)
        if (text_equal(paths.items[i], "."))
            paths.items[i] = "";
    return paths;
}

const AddonFacts *find_addon(Arena *arena, const Catalog *catalog, Cloud cloud, const char *name) {
    Strings row;
    if (!find_row(arena, catalog->tables[cloud][TABLE_ADDONS], name, &row))
        return NULL;
    const char **cells = row.items;
    AddonFacts *facts = NEW(arena, AddonFacts);
    *facts = (AddonFacts){
        .name = cells[ADDON_NAME],
        .chart = cell_text(cells[ADDON_CHART]),
        .repository = cell_text(cells[ADDON_REPOSITORY]),
        .version = cell_text(cells[ADDON_VERSION]),
        .namespace = cells[ADDON_NAMESPACE],
        .service_account = cell_text(cells[ADDON_SERVICE_ACCOUNT]),
        .preset = cell_text(cells[ADDON_PRESET]),
        .policy = cell_text(cells[ADDON_POLICY]),
        .needs_identity = cell_flag(cells[ADDON_NEEDS_IDENTITY]),
        .before_nodes = cell_flag(cells[ADDON_BEFORE_NODES]),
        .replicas = cell_number(cells[ADDON_REPLICAS]),
        .one_per_node = cell_flag(cells[ADDON_ONE_PER_NODE]),
        .on_every_node = cell_flag(cells[ADDON_ON_EVERY_NODE]),
        .placement = placement_paths(arena, cells[ADDON_PLACEMENT]),
        .tolerates = cell_list(arena, cells[ADDON_TOLERATES]),
    };
    return facts;
}

Strings addon_names(Arena *arena, const Catalog *catalog, Cloud cloud) {
    return first_column(arena, catalog->tables[cloud][TABLE_ADDONS]);
}
