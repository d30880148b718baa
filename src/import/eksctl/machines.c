// Which machines a node group has, and how it buys them.
#include "import/eksctl/eksctl.h"

#include "base/quantity.h"

static const char USUAL_MACHINE[] = "m5.large";

enum { MOST_SELECTED = 20 }; // what a managed group takes

static bool has_figure(Key *key, int64_t figure) {
    int64_t wanted = 0;
    return !key || (key->text && text_to_integer(key->text, &wanted) && wanted == figure);
}

static bool is_selected(Key *selector, const Machine *machine) {
    Key *memory = key_at(selector, "memory");
    int64_t gib = 0;
    const char *arch = key_is(key_at(selector, "cpuArchitecture"), "arm64") ? "arm64" : "amd64";
    Key *gpus = key_at(selector, "gpus");
    return machine->listed && !machine->mac && text_equal(machine->arch, arch) &&
           has_figure(key_at(selector, "vCPUs"), machine->vcpus) &&
           (gpus ? has_figure(gpus, machine->gpus) && (machine->gpus > 0) == (machine->accelerator != NULL)
                 : !machine->accelerator) &&
           (!memory ||
            (memory->text && disk_size_parse(text_replace(selector->arena, memory->text, " ", ""), &gib) &&
             gib * 1024 == machine->memory_mib));
}

// eksctl asks EC2 which types match in the region on the day. The catalogue's are a guess at that answer.
static Phrase *selected_machines(const Group *group, Key *selector) {
    Phrase *machines = phrase_new(group->arena, PHRASE_LIST, NULL);
    Machines all = all_machines(group->eksctl->site->importer->request->catalog, CLOUD_AWS);
    EACH (const Machine, machine, all)
        if (machines->parts.count < MOST_SELECTED && machine->nitro && is_selected(selector, machine))
            phrase_add(machines, phrase_new(group->arena, PHRASE_TEXT, machine->name));
    key_leave(selector, "kc takes a list of types; `machine` has %s",
              machines->parts.count ? "those of its catalogue that match, which the region may not all have"
                                    : "a stand-in");
    return phrase_if_any(machines);
}

static void import_types(const Group *group) {
    Key *list = key_at(group->key, group->managed ? "instanceTypes" : "instancesDistribution.instanceTypes");
    Key *one = key_at(group->key, "instanceType");
    Key *selector = key_at(group->key, "instanceSelector");
    if (key_is(one, "mixed")) {
        key_agrees(one);
        one = NULL;
    }
    Phrase *machines = list ? as_list(list, PHRASE_TEXT) : as_text(one);
    if (list)
        key_leave(one, "the list of types is used in its place");
    if (!machines && selector)
        machines = selected_machines(group, selector);
    draft_set(group->pool, "machine",
              machines ? machines : phrase_new(group->arena, PHRASE_TEXT, USUAL_MACHINE));
    key_leave(key_at(group->key, "launchTemplate"), "kc makes each pool's launch template; copy this one's "
                                                    "machine, image, disks and user data into the pool");
}

static void import_distribution(const Group *group, Key *distribution) {
    static const Copy for_spot[] = {{"maxPrice", "max_price", COPY_BARE},
                                    {"spotAllocationStrategy", "spot_strategy", COPY_TEXT},
                                    {"spotInstancePools", "spot_pools", COPY_BARE},
                                    {"capacityRebalance", "capacity_rebalance", COPY_FLAG},
                                    {"onDemandBaseCapacity", "on_demand.base", COPY_BARE},
                                    {0}};
    Key *percent = key_at(distribution, "onDemandPercentageAboveBaseCapacity");
    const char *share = needed_text(group->eksctl->site, percent, "0");
    if (!share || text_equal(share, "100")) {
        // All the nodes are on demand, so what concerns Spot has no effect.
        key_agrees_if(percent, "100");
        for (const Copy *row = for_spot; row->from; row++)
            key_agrees(key_at(distribution, row->from));
        return;
    }
    draft_text(group->pool, "capacity", "spot", key_is(percent, "0") ? percent : NULL);
    draft_copy(group->pool, distribution, for_spot);
    if (!key_is(percent, "0"))
        draft_set(group->pool, "on_demand.percent",
                  phrase_for(percent, PHRASE_BARE, text_format(group->arena, "%s%%", percent->text)));
    if (!draft_find(group->pool, "spot_strategy") && !draft_find(group->pool, "spot_pools"))
        draft_text(group->pool, "spot_strategy", "lowest-price", NULL); // Auto Scaling's default
}

static void import_reservation(const Group *group) {
    Key *reservation = key_at(group->key, "capacityReservation");
    Key *target = key_at(reservation, "capacityReservationTarget.capacityReservationID");
    target = target ? target
                    : key_at(reservation, "capacityReservationTarget.capacityReservationResourceGroupARN");
    draft_set(group->pool, "reservation",
              as_text(target ? target : key_at(reservation, "capacityReservationPreference")));
}

void import_machines(const Group *group) {
    import_types(group);
    Key *spot = group->managed ? key_at(group->key, "spot") : NULL;
    if (key_enabled(spot))
        draft_text(group->pool, "capacity", "spot", spot);
    if (!group->managed)
        import_distribution(group, key_at(group->key, "instancesDistribution"));
    import_reservation(group);
}
