// Machine types: the tables' figures, over what the name tells.
#include "base/text.h"
#include "catalog/machine_names.h"
#include "catalog/tables.h"

#include <string.h>
#include <strings.h>

// A copy of rows, which is read cell by cell: a cluster with Karpenter has all of them read.
typedef struct {
    Arena *arena;
    char *at;
} Cells;

// Skips the cell if it is that sign alone.
static bool take_sign(Cells *cells, char sign) {
    bool same = cells->at[0] == sign && cells->at[1] <= '\n';
    cells->at += same ? 2 : 0;
    return same;
}

static const char *next_text(Cells *cells) {
    if (take_sign(cells, '-') || take_sign(cells, '?'))
        return NULL;
    char *text = cells->at;
    char *end = text + strcspn(text, "\t\n");
    *end = '\0';
    cells->at = end + 1;
    return text;
}

// `word`, if the cell is that; its column's form allows no other that starts with the same two letters.
static inline const char *take_word(Cells *cells, const char *word) {
    if (cells->at[0] != word[0] || cells->at[1] != word[1])
        return NULL;
    cells->at += strlen(word) + 1;
    return word;
}

static bool next_flag(Cells *cells) {
    return !take_word(cells, "no") && take_word(cells, "yes");
}

static inline int64_t next_figure(Cells *cells) {
    if (take_sign(cells, '?'))
        return -1;
    int64_t figure = 0;
    char *at = cells->at;
    while (*at >= '0')
        figure = figure * 10 + (*at++ - '0');
    cells->at = at + 1;
    return figure;
}

static void read_aws_cells(Machine *machine, Cells *cells) {
    if (!take_sign(cells, '?'))
        machine->accelerator = next_text(cells);
    machine->interfaces = next_figure(cells);
    machine->addresses_per_interface = next_figure(cells);
    machine->hypervisor = take_word(cells, "nitro") ? "nitro" : next_text(cells);
    if (machine->hypervisor)
        machine->nitro = !text_equal(machine->hypervisor, "xen");
}

// `named` is what the name of the row before told, or zeroed.
static Machine *next_machine(Cells *cells, Cloud cloud, Machine *named) {
    Machine *machine = machine_from_next_name(cells->arena, cloud, next_text(cells), named);
    machine->listed = true;
    machine->arch = take_word(cells, "amd64") ? "amd64" : take_word(cells, "arm64");
    machine->vcpus = next_figure(cells);
    machine->memory_mib = next_figure(cells);
    machine->gpus = next_figure(cells);
    if (cloud == CLOUD_AWS) {
        read_aws_cells(machine, cells);
    } else if (cloud == CLOUD_AZURE) {
        machine->ephemeral_gib = next_figure(cells);
        machine->ephemeral_is_old = next_flag(cells);
    } else {
        machine->deprecated = next_flag(cells);
        machine->regions = next_text(cells);
    }
    return machine;
}

static Machine *listed_machine(Arena *arena, Cloud cloud, const char *row) {
    return next_machine(&(Cells){arena, text_copy(arena, row, strcspn(row, "\n") + 1)}, cloud, &(Machine){0});
}

// The first row that starts with `prefix`, in any letter case, or NULL.
static const char *find_prefix(Table table, const char *prefix) {
    size_t length = strlen(prefix);
    for (const char *line = table.text; line < table.text + table.length; line = strchr(line, '\n') + 1)
        if (strncasecmp(line, prefix, length) == 0)
            return line;
    return NULL;
}

// The sizes of one family share their processor and accelerator.
static void learn_from_family(Arena *arena, Table table, Cloud cloud, Machine *machine) {
    const char *row =
        find_prefix(table, text_format(arena, "%s%c", machine->family, cloud == CLOUD_AWS ? '.' : '-'));
    if (!row)
        return;
    const Machine *sibling = listed_machine(arena, cloud, row);
    machine->arch = sibling->arch;
    machine->accelerator = sibling->accelerator;
    machine->nitro = sibling->nitro;
    machine->listed = cloud == CLOUD_GCP && read_custom_type(arena, machine);
    if (machine->listed && !machine->accelerator)
        machine->gpus = 0;
}

static const char *row_of(Arena *arena, Table table, Cloud cloud, const char *name) {
    if (strpbrk(name, "\t\n"))
        return NULL;
    Table rows = table_select(table, name);
    if (rows.length > 0)
        return rows.text;
    return cloud == CLOUD_AZURE ? find_prefix(table, text_format(arena, "%s\t", name)) : NULL;
}

const Machine *find_machine(Arena *arena, const Catalog *catalog, Cloud cloud, const char *name) {
    Table table = catalog->tables[cloud][TABLE_MACHINES];
    const char *row = row_of(arena, table, cloud, name);
    if (row)
        return listed_machine(arena, cloud, row);
    Machine *machine = machine_from_name(arena, cloud, name);
    if (cloud != CLOUD_AZURE && machine->family)
        learn_from_family(arena, table, cloud, machine);
    return machine;
}

static Machines read_machines(Arena *arena, Table rows, Cloud cloud) {
    Machines all = {0};
    Machine named = {0};
    for (Cells cells = {arena, text_copy(arena, rows.text, rows.length)}; *cells.at;)
        list_add(arena, &all, next_machine(&cells, cloud, &named));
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
