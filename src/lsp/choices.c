#include "lsp/choices.h"

#include "lsp/describe.h"

typedef struct {
    Arena *arena;
    const Catalog *catalog;
    const Home *home;
    Map choices;
} Menu;

static void offer(Menu *menu, Choice choice) {
    if (map_get(&menu->choices, choice.text))
        return;
    Choice *kept = NEW(menu->arena, Choice);
    *kept = choice;
    map_put(menu->arena, &menu->choices, choice.text, kept);
}

static void offer_machines(Menu *menu, Cloud cloud) {
    const char *region = home_region(menu->home);
    Machines machines = all_machines(menu->catalog, cloud);
    EACH (const Machine, machine, machines)
        if (!region || machine_is_offered(machine, region))
            offer(menu, (Choice){machine->name, .detail = describe_machine(menu->arena, machine)});
}

static void offer_categories(Menu *menu, Cloud cloud) {
    Machines machines = all_machines(menu->catalog, cloud);
    EACH (const Machine, machine, machines)
        if (machine->category)
            offer(menu, (Choice){machine->category,
                                 .detail = text_format(menu->arena, "such as %s", machine->name)});
}

static void offer_regions(Menu *menu, Cloud cloud) {
    Strings names = region_names(menu->arena, menu->catalog, cloud);
    EACH (const char, name, names)
        offer(menu, (Choice){name, .detail = describe_region(
                                       menu->arena, find_region(menu->arena, menu->catalog, cloud, name))});
}

static void offer_zones(Menu *menu, Cloud cloud) {
    if (!home_region(menu->home))
        return;
    const Region *region = find_region(menu->arena, menu->catalog, cloud, home_region(menu->home));
    EACH (const char, zone, region->zones)
        offer(menu, (Choice){zone, .bare = cloud == CLOUD_AZURE});
    EACH (const char, zone, region->other_zones)
        if (!strings_contain(&region->refused_zones, zone))
            offer(menu, (Choice){zone, .bare = cloud == CLOUD_AZURE});
}

static void offer_versions(Menu *menu, Cloud cloud) {
    Supports all = all_support(menu->arena, menu->catalog, cloud);
    for (size_t i = all.count; i-- > 0;) {
        Version minor = all.items[i]->minor;
        offer(menu,
              (Choice){minor_text(menu->arena, minor), true, describe_support(menu->arena, all.items[i])});
    }
}

static void offer_addons(Menu *menu, Cloud cloud) {
    Strings names = addon_names(menu->arena, menu->catalog, cloud);
    EACH (const char, name, names)
        offer(menu,
              (Choice){name, true,
                       describe_addon(menu->arena, find_addon(menu->arena, menu->catalog, cloud, name))});
}

typedef void (*Lister)(Menu *menu, Cloud cloud);

// The part of the catalogue that holds a field's values, or NULL.
static Lister catalog_for(const BlockSchema *schema, const FieldSchema *field) {
    static const struct {
        const char *block, *field;
        Lister list;
    } texts[] = {
        {"cluster", "region", offer_regions},
        {"pool", "machine", offer_machines},
        {"pool", "categories", offer_categories},
        {"subnet", "zone", offer_zones},
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (text_equal(schema->kind, texts[i].block) && text_equal(field->name, texts[i].field))
            return texts[i].list;
    return field->type == TYPE_MINOR ? offer_versions : field->type == TYPE_ZONES ? offer_zones : NULL;
}

static void offer_from_catalog(Menu *menu, Lister list) {
    for (Cloud cloud = 0; list && cloud < CLOUD_COUNT; cloud++)
        if (menu->home->context.clouds & 1U << cloud)
            list(menu, cloud);
}

static void offer_for_field(Menu *menu, const Scene *scene, const FieldSchema *field) {
    if (field->type == TYPE_BLOCK_NAME) {
        Blocks blocks = blocks_in_reach(scene, field->words);
        EACH (const Block, block, blocks)
            offer(menu, (Choice){block->label, .detail = block->kind, .block = block});
        return;
    }
    if (field->type == TYPE_BOOL || field->type == TYPE_BOOL_OR_TEXT || field->type == TYPE_BOOL_OR_WORDS) {
        offer(menu, (Choice){"true", true, text_equal(field->fallback, "true") ? "the default" : NULL});
        offer(menu, (Choice){"false", true, text_equal(field->fallback, "false") ? "the default" : NULL});
    }
    Strings words = field->words ? text_split(menu->arena, field->words, " ") : (Strings){0};
    EACH (const char, word, words)
        offer(menu, (Choice){word, .detail = text_equal(field->fallback, word) ? "the default" : NULL});
    offer_from_catalog(menu, catalog_for(menu->home->schema, field));
}

static void offer_nodes(Menu *menu, const Graph *graph, bool only_resources) {
    EACH (const Node, node, graph->nodes)
        if (only_resources ? node->kind == NODE_RESOURCE : is_patchable(node))
            offer(menu, (Choice){patch_address(node),
                                 .detail = node->origin.path
                                               ? text_format(menu->arena, "made for %s", node->origin.path)
                                               : NULL});
}

// What the cluster generates when the block that is being written is left out.
static void offer_addresses(Menu *menu, const Scene *scene, const Item *block) {
    const Request *request = scene->request;
    const Block *cluster = menu->home->cluster;
    Findings unreported = {.diagnostics.arena = menu->arena};
    Compilation *compilation = start_compiling(menu->arena, request->workspace, request->document,
                                               source_with(menu->arena, block->span, ""), &unreported);
    compilation->request.targets = 0;
    EACH (const Unit, unit, compilation->units) {
        if (!cluster || !text_equal(unit->block->label, cluster->label))
            continue;
        const Deployment *deployment = compile_cluster(compilation, menu->arena, unit)->deployment;
        if (deployment)
            offer_nodes(menu, deployment->graph, text_equal(block->name->text, "adopt"));
    }
}

Map choices_at(const Scene *scene, const Site *site) {
    Menu menu = {scene->request->arena, scene->request->workspace->defaults.catalog};
    if (site->role != AT_LABEL && !is_field_value(site))
        return menu.choices;
    const char *name = site_item(site)->name->text;
    EACH (const Home, home, scene->homes) {
        menu.home = home;
        if (site->role == AT_LABEL) {
            offer_from_catalog(&menu, text_equal(name, "addon") ? offer_addons : NULL);
            if (text_among(name, "patch adopt"))
                offer_addresses(&menu, scene, site_item(site));
            continue;
        }
        EACH_FIELD (row, home->schema)
            if (text_equal(row->name, name) && fits(home->context, row->clouds, row->kinds))
                offer_for_field(&menu, scene, row);
    }
    return menu.choices;
}
