// The catalogue's part of Google Cloud: how it names machines and zones.
#include "catalog/tables.h"
#include "cloud/gcp/cloud.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

enum { MACHINE_DEPRECATED, MACHINE_REGIONS };
static const Column machine_columns[] = {
    MACHINE_COLUMNS,
    {"deprecated", CELL_FLAG},
    {"regions", "[*?]|" PATTERN_LIST("[a-z][a-z0-9-]*") "|" PATTERN_LIST("![a-z][a-z0-9-]*"),
     "* for all regions, a list with commas, or such a list with ! before each"},
    {0},
};

// SERIES "-" TYPE "-" SIZE. A series that ends in "a" is Arm; "a" and "g" series have GPUs, but for g1-small.
static void read_machine_name(Arena *arena, Machine *machine) {
    const char *series = text_copy(arena, machine->name, strcspn(machine->name, "-"));
    if (text_equal(series, "custom"))
        series = "n1";
    size_t letters = strspn(series, LETTERS);
    if (letters == 0 || strspn(series + letters, DIGITS) == 0)
        return;
    machine->family = series;
    machine->arch = text_ends_with(series, "a") || text_equal(series, "a4x") ? "arm64" : "amd64";
    const char *kind = text_copy(arena, series, letters);
    if (text_among(kind, "ct tpu"))
        machine->accelerator = "tpu";
    else if (text_among(kind, "a g") && !text_equal(series, "g1"))
        machine->accelerator = "nvidia";
}

static void read_machine_cells(Machine *machine, const char **cells) {
    machine->deprecated = cell_flag(cells[MACHINE_DEPRECATED]);
    machine->regions = cell_text(cells[MACHINE_REGIONS]);
}

static bool read_figure(const char *text, int64_t *figure) {
    return strspn(text, DIGITS) <= 8 && text_to_integer(text, figure) && *figure > 0;
}

// "n2-custom-4-8192" and its like spell their vCPUs and memory.
static void read_custom_machine(Arena *arena, Machine *machine) {
    Strings parts = text_split(arena, machine->name, "-");
    size_t first = text_starts_with(machine->name, "custom-") ? 0 : 1;
    size_t count = parts.count - (text_ends_with(machine->name, "-ext") ? 1 : 0);
    if (count != first + 3 || !text_equal(parts.items[first], "custom"))
        return;
    const char *size = parts.items[first + 1];
    bool shared_core = text_equal(machine->family, "e2") && text_among(size, "micro small medium");
    int64_t vcpus, memory_mib;
    if (!read_figure(shared_core ? "2" : size, &vcpus) || !read_figure(parts.items[first + 2], &memory_mib))
        return;
    machine->vcpus = vcpus;
    machine->memory_mib = memory_mib;
    machine->listed = true;
    if (!machine->accelerator)
        machine->gpus = 0;
}

const CloudCatalog gcp_catalog = {
    .machine_columns = machine_columns,
    .region_columns = (const Column[]){{"name", CELL_LABEL}, {"zones", CELL_ZONE_LETTERS}, {0}},
    .read_machine_name = read_machine_name,
    .read_machine_cells = read_machine_cells,
    .read_custom_machine = read_custom_machine,
    .family_separator = "-",
    .zone_separator = "-",
    .default_zones = "a,b,c",
};
