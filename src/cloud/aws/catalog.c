// The catalogue's part of AWS: how it names machines and zones, and the tables that only it has.
#include "cloud/aws/catalog.h"

#include "catalog/tables.h"
#include "cloud/aws/cloud.h"

#include <stdlib.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

#define CELL_RELEASE PATTERN_RELEASE, "a version of three numbers, such as 1.14.1"

enum { MACHINE_ACCELERATOR, MACHINE_INTERFACES, MACHINE_ADDRESSES, MACHINE_HYPERVISOR };
static const Column machine_columns[] = {
    MACHINE_COLUMNS,
    {"accelerator", "[-?]|[a-z]+", "a word such as nvidia or neuron, - for none, or ?"},
    {"interfaces", CELL_POSITIVE},
    {"addresses", CELL_POSITIVE},
    {"hypervisor", "\\?|nitro|xen|metal", "nitro, xen, metal, or ? if it is unknown"},
    {0},
};

enum { KARPENTER_FIRST, KARPENTER_LATEST, KARPENTER_OLDEST, KARPENTER_NEWEST };
static const Column karpenter_columns[] = {{"first", CELL_RELEASE},
                                           {"latest", CELL_RELEASE},
                                           {"oldest_kubernetes", CELL_MINOR},
                                           {"newest_kubernetes", CELL_MINOR},
                                           {0}};

enum { AUTOSCALER_MINOR, AUTOSCALER_RELEASE };
static const Column autoscaler_columns[] = {{"minor", CELL_MINOR}, {"release", CELL_RELEASE}, {0}};

enum { BUILDS_NAME, BUILDS_OLDEST, BUILDS_NEWEST };
static const Column build_columns[] = {
    {"name", CELL_NAME}, {"oldest", CELL_RELEASE}, {"newest", CELL_RELEASE}, {0}};

#define PATTERN_BUILD "v" PATTERN_RELEASE "-eksbuild\\.[0-9]{1,4}"

enum { OFFERS_NAME, OFFERS_OLDEST, OFFERS_NEWEST };
static const Column offer_columns[] = {
    {"name", PATTERN_LABEL "_" PATTERN_BUILD, "an add-on and its build, such as coredns_v1.13.2-eksbuild.11"},
    {"oldest_kubernetes", CELL_MINOR},
    {"newest_kubernetes", CELL_MINOR},
    {0},
};

enum { DEFAULTS_NAME, DEFAULTS_BUILD };
static const Column default_build_columns[] = {
    {"name", CELL_NAME},
    {"build", PATTERN_BUILD, "a build, such as v1.35.3-eksbuild.18"},
    {0},
};

// How far kube-proxy may be behind the control plane: Kubernetes, Version Skew Policy.
enum { KUBE_PROXY_LAG = 3 };

static const char *accelerator_of(const char *category, const char *options) {
    if (text_among(category, "inf trn"))
        return "neuron";
    if (text_equal(category, "dl"))
        return *options == '\0' ? "habana" : NULL;
    if (text_among(category, "g gr p"))
        return text_starts_with(options, "ad") ? "amd" : "nvidia";
    return NULL;
}

// CATEGORY GENERATION OPTIONS "." SIZE, as in "c7gn.large". The first option "g" is Graviton.
static void read_machine_name(Arena *arena, Machine *machine) {
    machine->accelerator_maker = "aws";
    const char *dot = strchr(machine->name, '.');
    if (!dot)
        return;
    const char *family = machine->family = text_copy(arena, machine->name, (size_t)(dot - machine->name));
    machine->size = dot + 1;
    machine->mac = text_starts_with(family, "mac");
    size_t letters = strspn(family, LETTERS);
    const char *number = family + letters;
    if (text_starts_with(family, "u-") && strstr(family, "tb"))
        number = strstr(family, "tb") + 2;
    size_t digits = strspn(number, DIGITS);
    if (letters == 0 || digits == 0 || digits > 2)
        return;
    machine->category = text_copy(arena, family, letters);
    machine->generation = strtol(number, NULL, 10);
    const char *options = number + digits;
    // "p6e-gb200" has a Grace processor.
    bool arm = *options == 'g' || strstr(options, "-gb") || text_equal(family, "a1") ||
               (machine->mac && machine->generation > 1);
    machine->arch = arm ? "arm64" : "amd64";
    machine->accelerator = accelerator_of(machine->category, options);
    machine->nitro = machine->generation >= 5;
}

static void read_machine_cells(Machine *machine, const char **cells) {
    if (!text_equal(cells[MACHINE_ACCELERATOR], "?"))
        machine->accelerator = cell_text(cells[MACHINE_ACCELERATOR]);
    machine->interfaces = cell_number(cells[MACHINE_INTERFACES]);
    machine->addresses_per_interface = cell_number(cells[MACHINE_ADDRESSES]);
    machine->hypervisor = cell_text(cells[MACHINE_HYPERVISOR]);
    if (machine->hypervisor)
        machine->nitro = !text_equal(machine->hypervisor, "xen");
}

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

static Version minor_of(Version version) {
    return (Version){version.major, version.minor, -1};
}

static bool row_supports(const Strings *row, Version kubernetes) {
    return version_within(kubernetes, cell_version(row->items[KARPENTER_OLDEST]),
                          cell_version(row->items[KARPENTER_NEWEST]));
}

static bool is_newer(const char *left, const char *right) {
    return version_compare(cell_version(left), cell_version(right)) > 0;
}

const char *aws_karpenter_for(Arena *arena, const Catalog *catalog, Version kubernetes) {
    const char *supporting = NULL, *newest = NULL;
    Table rows = catalog_table(arena, catalog, &aws_cloud, "karpenter");
    for (Strings row; table_next(arena, &rows, &row);) {
        const char *release = row.items[KARPENTER_LATEST];
        if (!newest || is_newer(release, newest))
            newest = release;
        if (row_supports(&row, kubernetes) && (!supporting || is_newer(release, supporting)))
            supporting = release;
    }
    return supporting ? supporting : newest;
}

const char *aws_first_karpenter_for(Arena *arena, const Catalog *catalog, Version kubernetes) {
    const char *oldest = NULL;
    Table rows = catalog_table(arena, catalog, &aws_cloud, "karpenter");
    for (Strings row; table_next(arena, &rows, &row);)
        if (row_supports(&row, kubernetes) && (!oldest || is_newer(oldest, row.items[KARPENTER_FIRST])))
            oldest = row.items[KARPENTER_FIRST];
    return oldest;
}

bool aws_karpenter_range(Arena *arena, const Catalog *catalog, Version karpenter, Version *oldest,
                         Version *newest) {
    int best_patch = -1;
    Table rows = catalog_table(arena, catalog, &aws_cloud, "karpenter");
    for (Strings row; table_next(arena, &rows, &row);) {
        Version first = cell_version(row.items[KARPENTER_FIRST]);
        if (version_compare(minor_of(first), minor_of(karpenter)) != 0 ||
            version_compare(first, karpenter) > 0 || first.patch <= best_patch)
            continue;
        best_patch = first.patch;
        *oldest = cell_version(row.items[KARPENTER_OLDEST]);
        *newest = cell_version(row.items[KARPENTER_NEWEST]);
    }
    return best_patch >= 0;
}

const char *aws_autoscaler_release(Arena *arena, const Catalog *catalog, Version kubernetes) {
    Strings row;
    return catalog_row(arena, catalog_table(arena, catalog, &aws_cloud, "autoscaler"),
                       version_minor_text(arena, kubernetes), &row)
               ? row.items[AUTOSCALER_RELEASE]
               : NULL;
}

const char *aws_autoscaler_tag_for(Arena *arena, const Catalog *catalog, Version kubernetes) {
    const char *release = aws_autoscaler_release(arena, catalog, kubernetes);
    return release ? text_format(arena, "v%s", release)
                   : text_format(arena, "v%s.0", version_minor_text(arena, kubernetes));
}

static bool read_build(const char *text, Version *release, int64_t *number) {
    const char *rest = text_starts_with(text, "v") ? version_read(text, release) : NULL;
    if (!text_starts_with(rest, "-eksbuild.") || release->patch < 0)
        return false;
    rest += strlen("-eksbuild.");
    return text_is_all_of(rest, "0123456789") && text_to_integer(rest, number);
}

bool aws_is_build(const char *text) {
    return read_build(text, &(Version){0}, &(int64_t){0});
}

int aws_compare_builds(const char *left, const char *right) {
    Version left_release = {0}, right_release = {0};
    int64_t left_number = 0, right_number = 0;
    read_build(left, &left_release, &left_number);
    read_build(right, &right_release, &right_number);
    int order = version_compare(left_release, right_release);
    return order ? order : (left_number > right_number) - (left_number < right_number);
}

static bool find_for_minor(Arena *arena, Table table, const char *addon, Version kubernetes, Strings *row) {
    return catalog_row(arena, table,
                       text_format(arena, "%s_%s", addon, version_minor_text(arena, kubernetes)), row);
}

bool aws_addon_builds(Arena *arena, const Catalog *catalog, const char *addon, Version kubernetes,
                      Version *oldest, Version *newest) {
    Strings row;
    if (!find_for_minor(arena, catalog_table(arena, catalog, &aws_cloud, "builds"), addon, kubernetes, &row))
        return false;
    *oldest = cell_version(row.items[BUILDS_OLDEST]);
    *newest = cell_version(row.items[BUILDS_NEWEST]);
    return true;
}

const char *aws_default_build(Arena *arena, const Catalog *catalog, const char *addon, Version kubernetes) {
    Strings row;
    return find_for_minor(arena, catalog_table(arena, catalog, &aws_cloud, "default-builds"), addon,
                          kubernetes, &row)
               ? row.items[DEFAULTS_BUILD]
               : NULL;
}

Strings aws_builds_on(Arena *arena, const Catalog *catalog, const char *addon, Version kubernetes) {
    const char *start = text_format(arena, "%s_", addon);
    Table rows = table_starting_with(catalog_table(arena, catalog, &aws_cloud, "offers"), start);
    Strings builds = {0};
    for (Strings row; table_next(arena, &rows, &row);)
        if (version_within(kubernetes, cell_version(row.items[OFFERS_OLDEST]),
                           cell_version(row.items[OFFERS_NEWEST])))
            list_add(arena, &builds, row.items[OFFERS_NAME] + strlen(start));
    const char *usual = aws_default_build(arena, catalog, addon, kubernetes);
    if (usual)
        strings_add_once(arena, &builds, usual);
    return builds;
}

// The builds of one release differ in their minors, so a listed build is judged by its own row.
bool aws_build_is_too_old(Arena *arena, const Catalog *catalog, const char *addon, const char *build,
                          Version kubernetes) {
    Version release = {0}, oldest, newest;
    version_read(build, &release);
    bool has_range = aws_addon_builds(arena, catalog, addon, kubernetes, &oldest, &newest);
    if (has_range && version_compare(release, oldest) < 0)
        return true;
    Strings offered = aws_builds_on(arena, catalog, addon, kubernetes);
    if (offered.count < 2 || strings_contain(&offered, build))
        return false; // with the default alone, the other builds of this minor are not known
    Strings row;
    if (catalog_row(arena, catalog_table(arena, catalog, &aws_cloud, "offers"),
                    text_format(arena, "%s_%s", addon, build), &row))
        return version_compare(cell_version(row.items[OFFERS_NEWEST]), minor_of(kubernetes)) < 0;
    EACH (const char, other, offered)
        if (aws_compare_builds(other, build) < 0)
            return false;
    return true;
}

Strings aws_names_with_builds(Arena *arena, const Catalog *catalog, const Cloud *cloud) {
    Strings keys = catalog_keys(arena, catalog_table(arena, catalog, cloud, "default-builds"));
    Strings names = {0};
    EACH (const char, key, keys) {
        const char *minor = strrchr(key, '_');
        if (minor)
            strings_add_once(arena, &names, text_copy(arena, key, (size_t)(minor - key)));
    }
    return names;
}

int aws_last_minor_for(Arena *arena, const Catalog *catalog, const char *addon, const char *version) {
    Version release, oldest, newest;
    if (!version || !version_read(version, &release))
        return 0;
    if (text_equal(addon, "kube-proxy"))
        return release.minor + KUBE_PROXY_LAG;
    return text_equal(addon, "karpenter") && aws_karpenter_range(arena, catalog, release, &oldest, &newest)
               ? newest.minor
               : 0;
}

Map aws_addon_value_types(Arena *arena, const AddonFacts *addon) {
    const char *name = addon->chart ? addon->chart : addon->name;
    const DataFile *file = table_file(text_format(arena, "aws/values/%s.txt", name));
    if (!file)
        file = table_file(text_format(arena, "kubernetes/values/%s.txt", name));
    Strings lines = text_split(arena, file ? file->text : "", "\n");
    Map types = {0};
    EACH (const char, line, lines) {
        Strings cells = text_split(arena, line, "\t");
        if (*line != '#' && cells.count == 2)
            map_put(arena, &types, cells.items[0], cells.items[1]);
    }
    return types;
}

const CloudCatalog aws_catalog = {
    .machine_columns = machine_columns,
    .region_columns = (const Column[]){{"name", CELL_LABEL}, {"zones", CELL_ZONE_LETTERS}, {0}},
    .own_tables = (const TableSchema[]){{"karpenter", karpenter_columns},
                                        {"autoscaler", autoscaler_columns},
                                        {"builds", build_columns},
                                        {"offers", offer_columns},
                                        {"default-builds", default_build_columns},
                                        {0}},
    .read_machine_name = read_machine_name,
    .read_machine_cells = read_machine_cells,
    .family_separator = ".",
    .zone_separator = "",
    .default_zones = "a,b,c",
    .partition_of = partition_of,
    .karpenter_release = aws_karpenter_for,
    .managed_addons = aws_names_with_builds,
};
