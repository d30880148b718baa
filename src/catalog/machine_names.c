// What each cloud's naming scheme tells of a machine.
#include "catalog/machine_names.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

static const char *aws_accelerator(const char *category, const char *options) {
    if (text_among(category, "inf trn"))
        return "neuron";
    if (text_equal(category, "dl"))
        return *options == '\0' ? "habana" : NULL;
    if (text_among(category, "g gr p"))
        return text_starts_with(options, "ad") ? "amd" : "nvidia";
    return NULL;
}

// CATEGORY GENERATION OPTIONS "." SIZE, as in "c7gn.large". The first option "g" is Graviton.
static void read_aws_name(Arena *arena, Machine *machine) {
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
    machine->accelerator = aws_accelerator(machine->category, options);
    machine->nitro = machine->generation >= 5;
}

static const char *azure_accelerator(const char *family, const char *features, const char *rest) {
    if (family[0] != 'N' || text_among(family, "NP NM"))
        return NULL;
    bool radeon = text_equal(family, "NG") || strstr(rest, "_v710") || strstr(rest, "_mi") ||
                  (text_equal(family, "NV") && text_equal(features, "as") && text_equal(rest, "_v4"));
    return radeon ? "amd" : "nvidia";
}

// "Standard_" FAMILY VCPUS ["-" VCPUS] FEATURES ["_" ACCELERATOR] ["_v" VERSION]. The feature "p" is Arm.
static void read_azure_name(Arena *arena, Machine *machine) {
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
    machine->accelerator = azure_accelerator(machine->family, features, rest);
}

// SERIES "-" TYPE "-" SIZE. A series that ends in "a" is Arm; "a" and "g" series have GPUs, but for g1-small.
static void read_gcp_name(Arena *arena, Machine *machine) {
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

Machine *machine_from_name(Arena *arena, Cloud cloud, const char *name) {
    static void (*const readers[CLOUD_COUNT])(Arena *, Machine *) = {read_aws_name, read_azure_name,
                                                                     read_gcp_name};
    Machine *machine = NEW(arena, Machine);
    *machine = (Machine){
        .name = name,
        .generation = -1,
        .vcpus = -1,
        .memory_mib = -1,
        .gpus = -1,
        .interfaces = -1,
        .addresses_per_interface = -1,
        .ephemeral_gib = -1,
    };
    readers[cloud](arena, machine);
    return machine;
}

Machine *machine_from_next_name(Arena *arena, Cloud cloud, const char *name, Machine *last) {
    size_t size_at = last->size ? (size_t)(last->size - last->name) : 0;
    if (size_at == 0 || strncmp(name, last->name, size_at) != 0) {
        Machine *machine = machine_from_name(arena, cloud, name);
        *last = *machine;
        return machine;
    }
    Machine *machine = NEW(arena, Machine);
    *machine = *last;
    machine->name = name;
    machine->size = name + size_at;
    return machine;
}

static bool read_figure(const char *text, int64_t *figure) {
    return strspn(text, DIGITS) <= 8 && text_to_integer(text, figure) && *figure > 0;
}

bool read_custom_type(Arena *arena, Machine *machine) {
    Strings parts = text_split(arena, machine->name, "-");
    size_t first = text_starts_with(machine->name, "custom-") ? 0 : 1;
    size_t count = parts.count - (text_ends_with(machine->name, "-ext") ? 1 : 0);
    if (count != first + 3 || !text_equal(parts.items[first], "custom"))
        return false;
    const char *size = parts.items[first + 1];
    bool shared_core = text_equal(machine->family, "e2") && text_among(size, "micro small medium");
    int64_t vcpus, memory_mib;
    if (!read_figure(shared_core ? "2" : size, &vcpus) || !read_figure(parts.items[first + 2], &memory_mib))
        return false;
    machine->vcpus = vcpus;
    machine->memory_mib = memory_mib;
    return true;
}
