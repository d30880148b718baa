// Karpenter's requirements, applied to the catalogue as Karpenter applies them to the cloud's machines.
#include "check/sums/choice.h"

#include "base/json.h"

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

// What a label says of a machine.
typedef enum {
    TRAIT_NONE,
    TRAIT_NAME,
    TRAIT_ARCH,
    TRAIT_CATEGORY,
    TRAIT_FAMILY,
    TRAIT_GENERATION,
    TRAIT_SIZE,
    TRAIT_CPU,
    TRAIT_MEMORY,
    TRAIT_HYPERVISOR,
    TRAIT_GPU_COUNT,
    TRAIT_GPU_MAKER,
    TRAIT_GPU_OTHER,
    TRAIT_NEURON_MAKER,
    TRAIT_NEURON_OTHER,
} Trait;

static Trait provider_trait(const char *name, bool aws) {
    static const struct {
        const char *aws, *azure;
        Trait trait;
    } NAMED[] = {
        {"category", "family", TRAIT_CATEGORY},
        {"family", NULL, TRAIT_FAMILY},
        {NULL, "name", TRAIT_NAME},
        {"generation", "version", TRAIT_GENERATION},
        {"size", "size", TRAIT_SIZE},
        {"cpu", "cpu", TRAIT_CPU},
        {"memory", NULL, TRAIT_MEMORY},
        {"hypervisor", "hypervisor", TRAIT_HYPERVISOR},
        {"gpu-count", "gpu-count", TRAIT_GPU_COUNT},
    };
    for (size_t i = 0; i < COUNT_OF(NAMED); i++)
        if (text_equal(name, aws ? NAMED[i].aws : NAMED[i].azure))
            return NAMED[i].trait;
    bool maker = text_ends_with(name, "-manufacturer");
    if (text_starts_with(name, "gpu-"))
        return maker ? TRAIT_GPU_MAKER : TRAIT_GPU_OTHER;
    if (text_starts_with(name, "accelerator-"))
        return maker ? TRAIT_NEURON_MAKER : TRAIT_NEURON_OTHER;
    return TRAIT_NONE;
}

static Trait trait_of(const char *key) {
    static const char aws[] = "karpenter.k8s.aws/instance-";
    static const char auto_mode[] = "eks.amazonaws.com/instance-";
    static const char azure[] = "karpenter.azure.com/sku-";
    if (text_starts_with(key, aws))
        return provider_trait(key + strlen(aws), true);
    if (text_starts_with(key, auto_mode))
        return provider_trait(key + strlen(auto_mode), true);
    if (text_starts_with(key, azure))
        return provider_trait(key + strlen(azure), false);
    if (text_among(key, "kubernetes.io/arch beta.kubernetes.io/arch"))
        return TRAIT_ARCH;
    return text_among(key, "node.kubernetes.io/instance-type beta.kubernetes.io/instance-type") ? TRAIT_NAME
                                                                                                : TRAIT_NONE;
}

// A label's value before it is spelt: a text, a number that is not negative, or one of the two below.
typedef struct {
    const char *text;
    int64_t number;
} Fact;

enum { UNKNOWN = -1, LACKING = -2 };

static Fact text_fact(const char *text) {
    return (Fact){text, UNKNOWN};
}

static Fact number_fact(int64_t number) {
    return (Fact){NULL, number};
}

// The labels of a GPU are missing, not zero, on a machine that has none.
static Fact accelerator_fact(const Machine *machine, Trait trait) {
    bool neuron = text_equal(machine->accelerator, "neuron");
    if (!machine->accelerator || neuron != (trait == TRAIT_NEURON_MAKER || trait == TRAIT_NEURON_OTHER))
        return number_fact(LACKING);
    if (trait == TRAIT_GPU_MAKER || trait == TRAIT_NEURON_MAKER)
        return text_fact(neuron ? "aws" : machine->accelerator);
    return number_fact(trait == TRAIT_GPU_COUNT && machine->gpus > 0 ? machine->gpus : UNKNOWN);
}

static inline Fact fact_of(const Machine *machine, Trait trait) {
    switch (trait) {
    case TRAIT_NONE:
        return number_fact(UNKNOWN);
    case TRAIT_NAME:
        return text_fact(machine->name);
    case TRAIT_ARCH:
        return text_fact(machine->arch);
    case TRAIT_CATEGORY:
        return text_fact(machine->category);
    case TRAIT_FAMILY:
        return text_fact(machine->family);
    case TRAIT_GENERATION:
        return number_fact(machine->generation);
    case TRAIT_SIZE:
        return text_fact(machine->size);
    case TRAIT_CPU:
        return number_fact(machine->vcpus);
    case TRAIT_MEMORY:
        return number_fact(machine->memory_mib);
    case TRAIT_HYPERVISOR:
        return text_fact(text_equal(machine->hypervisor, "metal") ? "" : machine->hypervisor);
    default:
        return accelerator_fact(machine, trait);
    }
}

static void spell(Fact fact, MachineLabel *label) {
    *label = (MachineLabel){.known = fact.text || fact.number != UNKNOWN, .text = fact.text};
    if (fact.number < 0)
        return;
    char *digit = label->digits + sizeof label->digits - 1;
    do
        *--digit = (char)('0' + fact.number % 10);
    while ((fact.number /= 10) > 0);
    label->text = digit;
}

void read_machine_label(const Machine *machine, const char *key, MachineLabel *label) {
    spell(fact_of(machine, trait_of(key)), label);
}

// Neighbours in the table are of one family, so most have the same value as the one before.
static Machines narrow(Arena *arena, const Machines *machines, const Constraint *constraint) {
    Machines admitted = {0};
    list_reserve(arena, &admitted, machines->count);
    Trait trait = trait_of(constraint->key);
    Fact judged = number_fact(UNKNOWN);
    bool admits = true;
    EACH (const Machine, machine, *machines) {
        Fact fact = fact_of(machine, trait);
        if (fact.text != judged.text || fact.number != judged.number) {
            MachineLabel label;
            spell(judged = fact, &label);
            admits = !label.known || constraint_admits(constraint, label.text);
        }
        if (admits)
            list_add(arena, &admitted, machine);
    }
    return admitted;
}

// Many constraints can share one huge list or text, which a key would copy each time that it is asked for.
static bool is_short(const Constraint *constraint) {
    enum { LONGEST = 1024 };
    size_t length = strnlen(constraint->key, LONGEST);
    for (size_t i = 0; i < constraint->values.count && length < LONGEST; i++)
        length += strnlen(constraint->values.items[i], LONGEST) + 1;
    return length < LONGEST;
}

Machines machines_admitted(Chooser *chooser, const Machines *machines, const Constraint *constraint) {
    if (!is_short(constraint))
        return narrow(chooser->arena, machines, constraint);
    Buffer key = {.arena = chooser->arena};
    buffer_format(&key, "%p %zu %s", (const void *)machines->items, machines->count, constraint->comparison);
    json_add_string(&key, constraint->key);
    EACH (const char, value, constraint->values)
        json_add_string(&key, value);
    Machines *admitted = map_get(&chooser->narrowed, buffer_text(&key));
    if (!admitted) {
        map_put(chooser->arena, &chooser->narrowed, buffer_text(&key),
                admitted = NEW(chooser->arena, Machines));
        *admitted = narrow(chooser->arena, machines, constraint);
    }
    return *admitted;
}

const Machines *node_machines(Chooser *chooser) {
    if (chooser->all.count > 0)
        return &chooser->all;
    Machines listed = all_machines(chooser->catalog, chooser->cluster->on);
    list_reserve(chooser->arena, &chooser->all, listed.count);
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
            choice = machines_admitted(chooser, &choice, constraint);
    return choice;
}
