// Karpenter's requirements, applied to the catalogue as Karpenter applies them to the cloud's machines.
#include "check/sums/choice.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void add_field(Arena *arena, Constraints *constraints, const Setting *setting, const char *key,
                      const char *comparison, const char *title) {
    if (!wholly_known(setting))
        return;
    Constraint *constraint = NEW(arena, Constraint);
    *constraint =
        (Constraint){key, comparison, setting_texts(arena, setting), title, setting->span, setting->written};
    if (setting->items.count == 0 && setting->text)
        list_add(arena, &constraint->values, setting->text);
    list_add(arena, constraints, constraint);
}

Constraints pool_constraints(Arena *arena, Cloud cloud, const Pool *pool) {
    bool aws = cloud == CLOUD_AWS;
    Constraints constraints = {0};
    add_field(arena, &constraints, &pool->arch, "kubernetes.io/arch", "In", "`arch`");
    add_field(arena, &constraints, &pool->machine, "node.kubernetes.io/instance-type", "In", "`machine`");
    add_field(arena, &constraints, &pool->categories,
              aws ? "karpenter.k8s.aws/instance-category" : "karpenter.azure.com/sku-family", "In",
              "`categories`");
    add_field(arena, &constraints, &pool->min_generation,
              aws ? "karpenter.k8s.aws/instance-generation" : "karpenter.azure.com/sku-version", "Gte",
              "`min_generation`");
    EACH (const Requirement, requirement, pool->requirements) {
        if (!known(&requirement->operator_) ||
            !(absent(&requirement->values) || wholly_known(&requirement->values)))
            continue;
        Constraint *constraint = NEW(arena, Constraint);
        *constraint =
            (Constraint){requirement->head.label,
                         requirement->operator_.text,
                         setting_texts(arena, &requirement->values),
                         text_format(arena, "require \"%s\"", requirement->head.label),
                         requirement->values.written ? requirement->values.span : requirement->head.span,
                         true};
        list_add(arena, &constraints, constraint);
    }
    return constraints;
}

bool constraint_admits(const Constraint *constraint, const char *value) {
    const char *comparison = constraint->comparison;
    if (text_equal(comparison, "In") || text_equal(comparison, "NotIn"))
        return (value && strings_contain(&constraint->values, value)) == text_equal(comparison, "In");
    if (text_equal(comparison, "Exists") || text_equal(comparison, "DoesNotExist"))
        return (value != NULL) == text_equal(comparison, "Exists");
    int64_t bound = 0;
    int64_t number = 0;
    if (constraint->values.count != 1 || !text_to_integer(constraint->values.items[0], &bound))
        return true; // malformed, which a rule reports
    if (!value || !text_to_integer(value, &number))
        return false;
    if (number == bound)
        return text_ends_with(comparison, "e");
    return (number > bound) == text_starts_with(comparison, "Gt");
}

static void give_text(MachineLabel *label, const char *text) {
    label->known = text != NULL;
    label->text = text;
}

static void give_number(MachineLabel *label, int64_t number) {
    (void)snprintf(label->digits, sizeof label->digits, "%" PRId64, number);
    give_text(label, number >= 0 ? label->digits : NULL);
}

// The labels of a GPU are missing, not zero, on a machine that has none.
static void read_accelerator_label(const Machine *machine, const char *name, MachineLabel *label) {
    bool neuron = text_equal(machine->accelerator, "neuron");
    bool has_it = text_starts_with(name, "gpu-") ? machine->accelerator && !neuron : neuron;
    if (!has_it)
        label->known = true;
    else if (text_ends_with(name, "-manufacturer"))
        give_text(label, neuron ? "aws" : machine->accelerator);
    else if (text_equal(name, "gpu-count") && machine->gpus > 0)
        give_number(label, machine->gpus);
}

static void read_provider_label(const Machine *machine, const char *name, bool aws, MachineLabel *label) {
    if (text_equal(name, aws ? "category" : "family"))
        give_text(label, machine->category);
    else if (text_equal(name, aws ? "family" : "name"))
        give_text(label, aws ? machine->family : machine->name);
    else if (text_equal(name, aws ? "generation" : "version"))
        give_number(label, machine->generation);
    else if (text_equal(name, "size"))
        give_text(label, machine->size);
    else if (text_equal(name, "cpu"))
        give_number(label, machine->vcpus);
    else if (text_equal(name, "memory") && aws)
        give_number(label, machine->memory_mib);
    else if (text_equal(name, "hypervisor"))
        give_text(label, text_equal(machine->hypervisor, "metal") ? "" : machine->hypervisor);
    else if (text_starts_with(name, "gpu-") || text_starts_with(name, "accelerator-"))
        read_accelerator_label(machine, name, label);
}

void read_machine_label(const Machine *machine, const char *key, MachineLabel *label) {
    static const char aws[] = "karpenter.k8s.aws/instance-";
    static const char auto_mode[] = "eks.amazonaws.com/instance-";
    static const char azure[] = "karpenter.azure.com/sku-";
    *label = (MachineLabel){0};
    if (text_starts_with(key, aws))
        read_provider_label(machine, key + strlen(aws), true, label);
    else if (text_starts_with(key, auto_mode))
        read_provider_label(machine, key + strlen(auto_mode), true, label);
    else if (text_starts_with(key, azure))
        read_provider_label(machine, key + strlen(azure), false, label);
    else if (text_among(key, "kubernetes.io/arch beta.kubernetes.io/arch"))
        give_text(label, machine->arch);
    else if (text_among(key, "node.kubernetes.io/instance-type beta.kubernetes.io/instance-type"))
        give_text(label, machine->name);
}

Machines machines_admitted(Arena *arena, const Machines *machines, const Constraint *constraint) {
    Machines admitted = {0};
    EACH (const Machine, machine, *machines) {
        MachineLabel label;
        read_machine_label(machine, constraint->key, &label);
        if (!label.known || constraint_admits(constraint, label.text))
            list_add(arena, &admitted, machine);
    }
    return admitted;
}

const Machines *node_machines(Chooser *chooser) {
    if (chooser->all.count > 0)
        return &chooser->all;
    Machines listed = all_machines(chooser->arena, chooser->catalog, chooser->cluster->on);
    EACH (const Machine, machine, listed)
        if (!machine->mac)
            list_add(chooser->arena, &chooser->all, machine);
    return &chooser->all;
}

Machines pool_choice(Chooser *chooser, const Pool *pool) {
    Machines choice = {0};
    EACH (const Machine, machine, pool->machines)
        list_add(chooser->arena, &choice, machine);
    if (pool->is != POOL_KARPENTER)
        return choice;
    if (choice.count == 0)
        choice = *node_machines(chooser);
    Constraints constraints = pool_constraints(chooser->arena, chooser->cluster->on, pool);
    EACH (const Constraint, constraint, constraints)
        if (!text_equal(constraint->title, "`machine`"))
            choice = machines_admitted(chooser->arena, &choice, constraint);
    return choice;
}
