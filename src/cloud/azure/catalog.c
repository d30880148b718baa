// The catalogue's part of Azure: how it names machines and zones.
#include "catalog/tables.h"
#include "cloud/azure/cloud.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

enum { MACHINE_EPHEMERAL_GIB, MACHINE_OLD };
static const Column machine_columns[] = {
    MACHINE_COLUMNS, {"ephemeral_gib", CELL_FIGURE}, {"old", CELL_FLAG}, {0}};

static const Column region_columns[] = {
    {"name", CELL_LABEL}, {"zones", "-|" PATTERN_LIST("[1-9]"), "numbers, as 1,2,3, or - for none"}, {0}};

static const char *accelerator_of(const char *family, const char *features, const char *rest) {
    if (family[0] != 'N' || text_among(family, "NP NM"))
        return NULL;
    bool radeon = text_equal(family, "NG") || strstr(rest, "_v710") || strstr(rest, "_mi") ||
                  (text_equal(family, "NV") && text_equal(features, "as") && text_equal(rest, "_v4"));
    return radeon ? "amd" : "nvidia";
}

// "Standard_" FAMILY VCPUS ["-" VCPUS] FEATURES ["_" ACCELERATOR] ["_v" VERSION]. The feature "p" is Arm.
static void read_machine_name(Arena *arena, Machine *machine) {
    const char *name = text_lower(arena, machine->name);
    if (!text_starts_with(name, "standard_"))
        return;
    name += strlen("standard_");
    size_t letters = strspn(name, LETTERS);
    if (letters == 0 || strspn(name + letters, DIGITS) == 0)
        return;
    machine->family = text_upper(arena, text_copy(arena, name, letters));
    machine->category = text_copy(arena, machine->family, 1);
    const char *after_size = name + letters + strspn(name + letters, DIGITS "-");
    const char *features = text_copy(arena, after_size, strspn(after_size, LETTERS));
    const char *rest = after_size + strlen(features);
    machine->generation = 1;
    for (const char *version = rest; (version = strstr(version, "_v")); version += 2)
        if (strspn(version + 2, DIGITS) == 1)
            machine->generation = version[2] - '0';
    machine->arch = strchr(features, 'p') || strstr(rest, "_gb") ? "arm64" : "amd64";
    machine->accelerator = accelerator_of(machine->family, features, rest);
}

static void read_machine_cells(Machine *machine, const char **cells) {
    machine->ephemeral_gib = cell_number(cells[MACHINE_EPHEMERAL_GIB]);
    machine->ephemeral_is_old = cell_flag(cells[MACHINE_OLD]);
}

const CloudCatalog azure_catalog = {
    .machine_columns = machine_columns,
    .region_columns = region_columns,
    .read_machine_name = read_machine_name,
    .read_machine_cells = read_machine_cells,
    .machines_ignore_case = true,
    .default_zones = "1,2,3",
};
