// Rules for what Azure's Karpenter can choose from.
#include "check/report.h"
#include "check/sums/choice.h"

#include <string.h>

// Why Karpenter passes the machine over, or NULL (karpenter-provider-azure, instancetypes.go).
static const char *exclusion(const Machine *machine) {
    enum { LEAST_VCPUS = 2, LEAST_MIB = 3584 };
    if (!machine->listed)
        return NULL;
    if ((machine->vcpus > 0 && machine->vcpus < LEAST_VCPUS) ||
        (machine->memory_mib > 0 && machine->memory_mib < LEAST_MIB))
        return "it has less than 2 vCPU or 3.5 GiB";
    if (strchr(machine->name, '-'))
        return "its vCPUs are constrained";
    return text_among(machine->family, "DC EC") ? "it is a confidential machine" : NULL;
}

static void check_named_machines(Check *check, const Pool *pool) {
    size_t excluded = 0;
    const Machine *first = NULL;
    EACH (const Machine, machine, pool->machines) {
        excluded += exclusion(machine) != NULL;
        first = first || !exclusion(machine) ? first : machine;
    }
    if (!first)
        return;
    add_help(report_at(check, excluded == pool->machines.count ? SEVERITY_ERROR : SEVERITY_WARNING,
                       pool->machine.span, "node auto-provisioning never chooses %s: %s", first->name,
                       exclusion(first)),
             "name another machine, or use a managed pool");
    doubt(check, &pool->machine);
}

static void check_zones(Check *check, const Pool *pool, const Constraint *constraint) {
    Strings labels = {0};
    EACH (const Setting, zone, pool->zones.items) {
        const char *label = text_format(check->arena, "%s-%s", check->cluster->region.text, zone->text);
        if (constraint_admits(constraint, label))
            return;
        list_add(check->arena, &labels, label);
    }
    if (labels.count > 0)
        add_help(refuse_at(check, constraint->span,
                           "no machine can meet this: the nodes of pool \"%s\" are in zone %s",
                           pool->head.label, text_alternatives(check->arena, &labels)),
                 "remove the requirement, and write the pool's `zones`");
}

static void karpenter_choice(Check *check) {
    const Cluster *cluster = check->cluster;
    EACH (const Pool, pool, cluster->pools) {
        if (pool->is != POOL_KARPENTER)
            continue;
        if (!mistaken(check, &pool->machine))
            check_named_machines(check, pool);
        if (!sound(check, &cluster->region) || mistaken(check, &cluster->zones) ||
            mistaken(check, &pool->zones))
            continue;
        const Requirement *written = find_requirement(pool, "topology.kubernetes.io/zone");
        Constraints constraints = pool_constraints(check->arena, CLOUD_AZURE, pool);
        EACH (const Constraint, constraint, constraints)
            if (written && !doubted(check, written) && text_equal(constraint->key, written->head.label))
                check_zones(check, pool, constraint);
    }
}

#define BURST(machine)                                                                                       \
    "pool general { size = 2 }\npool burst { kind = \"karpenter\", machine = \"" machine "\" }"

static const Rule rules[] = {
    {"aks-karpenter-choice", LEVEL_EITHER, ON_AZURE, .check = karpenter_choice,
     .summary = "Node auto-provisioning never chooses this machine or zone",
     .explanation =
         "It passes over machines with less than 2 vCPU or 3.5 GiB, constrained ones and confidential ones, "
         "which is a warning while the pool names others. A node's zone label is `REGION-NUMBER`.",
     .source = "karpenter-provider-azure, pkg/providers/instancetype",
     .example = {BURST("Standard_E8-4s_v5"), BURST("Standard_E8s_v5")}},
    {0},
};

const Subject azure_karpenter_rules = {"Node auto-provisioning", rules};
