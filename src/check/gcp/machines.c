// Rules for Compute Engine's machine types: their regions and custom shapes.
#include "check/gcp/machines.h"

#include <inttypes.h>
#include <string.h>

const Machine *gke_machine_of(const Check *check, const Pool *pool) {
    bool usable = pool->machines.count == 1 && !mistaken(check, &pool->machine);
    return usable && pool->machines.items[0]->family ? pool->machines.items[0] : NULL;
}

// The most that any processor platform of the series allows.
static const char *custom_problem(Arena *arena, const Machine *machine) {
    static const struct {
        const char *series;
        int64_t most_vcpus, least_mib, most_mib; // of memory, for each vCPU
    } bounds[] = {{"e2", 32, 512, 8192},
                  {"n1", 96, 922, 6656},
                  {"n2", 128, 512, 8192},
                  {"n2d", 96, 512, 8192},
                  {"n4", 80, 2048, 8192}};
    if (!text_among(machine->family, "e2 n1 n2 n2d n4 n4a n4d g2"))
        return "this series has no custom types";
    if (machine->memory_mib % 256 != 0)
        return "memory comes in steps of 256 MiB";
    if (machine->vcpus % 2 != 0 && !(machine->vcpus == 1 && text_equal(machine->family, "n1")) &&
        !text_equal(machine->family, "n4a"))
        return "vCPUs come in pairs";
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        if (!text_equal(bounds[i].series, machine->family))
            continue;
        if (machine->vcpus > bounds[i].most_vcpus)
            return text_format(arena, "this series has up to %" PRId64 " vCPUs", bounds[i].most_vcpus);
        if (machine->memory_mib < machine->vcpus * bounds[i].least_mib ||
            (machine->memory_mib > machine->vcpus * bounds[i].most_mib &&
             !text_ends_with(machine->name, "-ext")))
            return text_format(arena, "each vCPU takes %" PRId64 " to %" PRId64 " MiB", bounds[i].least_mib,
                               bounds[i].most_mib);
    }
    return NULL;
}

static void gke_machine_type(Check *check) {
    const Setting *region = &check->cluster->region;
    EACH (const Pool, pool, check->cluster->pools) {
        const Machine *machine = gke_machine_of(check, pool);
        if (!machine || !machine->listed)
            continue;
        const char *problem = strstr(machine->name, "custom-") ? custom_problem(check->arena, machine) : NULL;
        if (problem)
            add_help(warn_at(check, pool->machine.span, "%s is no custom type that kc knows: %s",
                             machine->name, problem),
                     "write SERIES-custom-VCPUS-MIB, such as \"n2-custom-4-8192\"");
        else if (machine->deprecated)
            add_help(warn_at(check, pool->machine.span, "%s is deprecated", machine->name),
                     "use a current type of that size");
        else if (sound(check, region) && check->cluster->place->listed &&
                 !machine_is_offered(machine, region->text))
            add_help(warn_at(check, pool->machine.span, "%s is not known to be offered in %s", machine->name,
                             region->text),
                     "choose another series or region; if it is there now, waive this or use --catalog");
        else if (text_among(machine->name, "f1-micro e2-micro") && !pool->windows)
            add_help(warn_at(check, pool->machine.span, "%s has hardly the memory for GKE's own pods",
                             machine->name),
                     "use e2-small or larger");
    }
}

static const Rule rules[] = {
    {"gke-machine-type", LEVEL_WARNING, ON_GCP, .check = gke_machine_type,
     .summary = "The machine type may not be had here",
     .explanation =
         "The catalogue says that it is deprecated, missing from the region, too small for a node, or a "
         "custom shape that its series does not make. The catalogue ages, so this only warns.",
     .source = "The catalogue; https://docs.cloud.google.com/compute/docs/general-purpose-machines",
     .example = {"pool general { machine = \"n2-custom-4-8000\" }",
                 "pool general { machine = \"n2-custom-4-8192\" }"}},
    {0},
};

const Subject gcp_machine_rules = {"Machines on Google Cloud", rules};
