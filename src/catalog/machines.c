// Machine types: the tables' figures, over what the name tells.
#include "base/text.h"
#include "catalog/machine_names.h"
#include "catalog/tables.h"

#include <string.h>
#include <strings.h>

enum { MACHINE_NAME, MACHINE_ARCH, MACHINE_VCPUS, MACHINE_MEMORY, MACHINE_GPUS, MACHINE_OWN };
enum { AWS_ACCELERATOR = MACHINE_OWN, AWS_INTERFACES, AWS_ADDRESSES, AWS_HYPERVISOR };
enum { AZURE_EPHEMERAL = MACHINE_OWN, AZURE_OLD };
enum { GCP_DEPRECATED = MACHINE_OWN, GCP_REGIONS };

static void read_aws_cells(Machine *machine, const char **cells) {
    if (!text_equal(cells[AWS_ACCELERATOR], "?"))
        machine->accelerator = cell_text(cells[AWS_ACCELERATOR]);
    machine->interfaces = cell_number(cells[AWS_INTERFACES]);
    machine->addresses_per_interface = cell_number(cells[AWS_ADDRESSES]);
    machine->hypervisor = cell_text(cells[AWS_HYPERVISOR]);
    if (machine->hypervisor)
        machine->nitro = !text_equal(machine->hypervisor, "xen");
}

static void read_cells(Machine *machine, Cloud cloud, const char **cells) {
    machine->listed = true;
    machine->arch = text_equal(cells[MACHINE_ARCH], "arm64") ? "arm64" : "amd64";
    machine->vcpus = cell_number(cells[MACHINE_VCPUS]);
    machine->memory_mib = cell_number(cells[MACHINE_MEMORY]);
    machine->gpus = cell_number(cells[MACHINE_GPUS]);
    if (cloud == CLOUD_AWS) {
        read_aws_cells(machine, cells);
    } else if (cloud == CLOUD_AZURE) {
        machine->ephemeral_gib = cell_number(cells[AZURE_EPHEMERAL]);
        machine->ephemeral_is_old = cell_flag(cells[AZURE_OLD]);
    } else {
        machine->deprecated = cell_flag(cells[GCP_DEPRECATED]);
        machine->regions = cell_text(cells[GCP_REGIONS]);
    }
}

static Machine *listed_machine(Arena *arena, Cloud cloud, const Strings *row) {
    Machine *machine = machine_from_name(arena, cloud, row->items[MACHINE_NAME]);
    read_cells(machine, cloud, row->items);
    return machine;
}

// The first row that starts with `prefix`, in any letter case.
static bool find_prefix(Arena *arena, Table table, const char *prefix, Strings *row) {
    const char *end = table.text + table.length;
    size_t length = strlen(prefix);
    for (const char *line = table.text; line < end; line = strchr(line, '\n') + 1)
        if (strncasecmp(line, prefix, length) == 0)
            return table_next(arena, &(Table){line, (size_t)(end - line)}, row);
    return false;
}

// The sizes of one family share their processor and accelerator.
static void learn_from_family(Arena *arena, Table table, Cloud cloud, Machine *machine) {
    Strings row;
    const char *prefix = text_format(arena, "%s%c", machine->family, cloud == CLOUD_AWS ? '.' : '-');
    if (!find_prefix(arena, table, prefix, &row))
        return;
    const Machine *sibling = listed_machine(arena, cloud, &row);
    machine->arch = sibling->arch;
    machine->accelerator = sibling->accelerator;
    machine->nitro = sibling->nitro;
    machine->listed = cloud == CLOUD_GCP && read_custom_type(arena, machine);
    if (machine->listed && !machine->accelerator)
        machine->gpus = 0;
}

const Machine *find_machine(Arena *arena, const Catalog *catalog, Cloud cloud, const char *name) {
    Table table = catalog->tables[cloud][TABLE_MACHINES];
    Strings row;
    if (find_row(arena, table, name, &row))
        return listed_machine(arena, cloud, &row);
    if (cloud == CLOUD_AZURE && find_prefix(arena, table, text_format(arena, "%s\t", name), &row) &&
        text_equal_ignoring_case(row.items[MACHINE_NAME], name))
        return listed_machine(arena, cloud, &row);
    Machine *machine = machine_from_name(arena, cloud, name);
    if (cloud != CLOUD_AZURE && machine->family)
        learn_from_family(arena, table, cloud, machine);
    return machine;
}

static Machines read_machines(Arena *arena, Table rows, Cloud cloud) {
    Machines all = {0};
    Strings row = {0};
    Machine named = {0};
    for (char *rest = text_copy(arena, rows.text, rows.length); *rest;) {
        rest = table_cut_row(arena, rest, &row);
        const char *name = row.items[MACHINE_NAME];
        Machine *machine = machine_from_next_name(arena, cloud, name, &named);
        read_cells(machine, cloud, row.items);
        list_add(arena, &all, machine);
    }
    return all;
}

Machines all_machines(const Catalog *catalog, Cloud cloud) {
    Machines *all = &catalog->read->machines[cloud];
    if (all->count == 0)
        *all = read_machines(catalog->read->arena, catalog->tables[cloud][TABLE_MACHINES], cloud);
    return *all;
}

Strings machine_names(Arena *arena, const Catalog *catalog, Cloud cloud) {
    return first_column(arena, catalog->tables[cloud][TABLE_MACHINES]);
}

bool machine_is_offered(const Machine *machine, const char *region) {
    const char *regions = machine->regions;
    if (!regions || text_equal(regions, "*"))
        return true;
    bool exceptions = *regions == '!';
    for (const char *item = regions; *(item += strspn(item, ",!"));) {
        size_t length = strcspn(item, ",");
        if (length == strlen(region) && strncmp(item, region, length) == 0)
            return !exceptions;
        item += length;
    }
    return exceptions;
}
