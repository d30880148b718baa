// Karpenter's requirements, applied to the catalogue as Karpenter applies them to the cloud's machines.
#include "capacity/machines.h"

#include "base/json.h"
#include "capacity/cloud.h"

#include <inttypes.h>
#include <stdio.h>

static void add_keys(Arena *arena, Strings *keys, const char *const *groups) {
    for (; *groups; groups++) {
        Strings words = text_split(arena, *groups, " ");
        for (size_t i = 1; i < words.count; i++)
            list_add(arena, keys, text_format(arena, "%s%s", words.items[0], words.items[i]));
    }
}

Strings machines_well_known_keys(Arena *arena, const Cluster *cluster) {
    static const char *const of_kubernetes[] = {
        "kubernetes.io/ arch os",
        "topology.kubernetes.io/ zone region",
        "failure-domain.beta.kubernetes.io/ zone region",
        "node.kubernetes.io/ instance-type windows-build",
        "beta.kubernetes.io/ arch os instance-type",
        "karpenter.sh/ capacity-type",
        NULL,
    };
    const KarpenterLabels *labels = cluster->on->capacity->karpenter;
    Strings keys = {0};
    if (!cluster_has_pool_of_kind(cluster, POOL_KARPENTER))
        return keys;
    add_keys(arena, &keys, of_kubernetes);
    add_keys(arena, &keys, labels->well_known);
    for (size_t i = 0; i < keys.count && labels->auto_mode_domain && setting_is(&cluster->mode, "auto"); i++)
        keys.items[i] = text_replace(arena, keys.items[i], labels->domain, labels->auto_mode_domain);
    return keys;
}

static void add_field(Arena *arena, Constraints *constraints, const Setting *setting, const char *key,
                      const char *comparison, const char *title) {
    if (!setting_wholly_known(setting))
        return;
    Constraint *constraint = NEW(arena, Constraint);
    *constraint =
        (Constraint){key, comparison, setting_texts(arena, setting), title, setting->span, setting->written};
    if (setting->items.count == 0 && setting->text)
        list_add(arena, &constraint->values, setting->text);
    list_add(arena, constraints, constraint);
}

Constraints machines_constraints(Arena *arena, const Cloud *cloud, const Pool *pool) {
    const KarpenterLabels *labels = cloud->capacity->karpenter;
    Constraints constraints = {0};
    add_field(arena, &constraints, &pool->arch, "kubernetes.io/arch", "In", "`arch`");
    add_field(arena, &constraints, &pool->machine, "node.kubernetes.io/instance-type", "In", "`machine`");
    add_field(arena, &constraints, &pool->categories, labels->category_key, "In", "`categories`");
    add_field(arena, &constraints, &pool->min_generation, labels->generation_key, "Gte", "`min_generation`");
    EACH (const Requirement, requirement, pool->requirements) {
        if (!setting_known(&requirement->operator_) ||
            !(setting_absent(&requirement->values) || setting_wholly_known(&requirement->values)))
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

bool machines_constraint_admits(const Constraint *constraint, const char *value) {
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

// The labels of a GPU or a Neuron device are missing, not zero, on a machine that has none.
LabelValue machines_common_label(const Machine *machine, const char *name) {
    if (text_equal(name, "cpu"))
        return LABEL_NUMBER(machine->vcpus);
    if (text_equal(name, "size"))
        return LABEL_TEXT(machine->size);
    if (text_equal(name, "hypervisor"))
        return LABEL_TEXT(text_equal(machine->hypervisor, "metal") ? "" : machine->hypervisor);
    bool of_gpu = text_starts_with(name, "gpu-");
    if (!of_gpu && !text_starts_with(name, "accelerator-"))
        return LABEL_NUMBER(LABEL_UNKNOWN);
    if (!machine->accelerator || text_equal(machine->accelerator, "neuron") == of_gpu)
        return LABEL_NUMBER(LABEL_LACKING);
    if (text_ends_with(name, "-manufacturer"))
        return LABEL_TEXT(of_gpu ? machine->accelerator : machine->accelerator_maker);
    return LABEL_NUMBER(text_equal(name, "gpu-count") && machine->gpus > 0 ? machine->gpus : LABEL_UNKNOWN);
}

static LabelValue kubernetes_label(const Machine *machine, const char *name) {
    return LABEL_TEXT(text_equal(name, "arch")            ? machine->arch
                      : text_equal(name, "instance-type") ? machine->name
                                                          : NULL);
}

// How the label with some key is read from a machine.
typedef struct {
    LabelValue (*read)(const Machine *machine, const char *name);
    const char *name;
} LabelReader;

// What follows "DOMAIN/PREFIX" in the key, or NULL.
static const char *name_after(const char *key, const char *domain, const char *prefix) {
    const char *rest = domain && text_starts_with(key, domain) ? key + strlen(domain) : "";
    return *rest == '/' && text_starts_with(rest + 1, prefix) ? rest + 1 + strlen(prefix) : NULL;
}

// Another cloud's key is read as what it means there; a rule of its own reports it.
static LabelReader reader_of(const char *key) {
    EACH_CLOUD (cloud) {
        const KarpenterLabels *labels = cloud->capacity->karpenter;
        if (!labels)
            continue;
        const char *name = name_after(key, labels->domain, labels->machine_prefix);
        name = name ? name : name_after(key, labels->auto_mode_domain, labels->machine_prefix);
        if (name)
            return (LabelReader){labels->machine_label, name};
    }
    bool of_machine = text_among(key, "kubernetes.io/arch beta.kubernetes.io/arch "
                                      "node.kubernetes.io/instance-type beta.kubernetes.io/instance-type");
    return (LabelReader){kubernetes_label, of_machine ? text_last_step(key) : NULL};
}

static void spell(LabelValue value, MachineLabel *label) {
    *label = (MachineLabel){.known = value.text || value.number != LABEL_UNKNOWN, .text = value.text};
    if (value.number < 0)
        return;
    (void)snprintf(label->digits, sizeof label->digits, "%" PRId64, value.number);
    label->text = label->digits;
}

void machines_read_label(const Machine *machine, const char *key, MachineLabel *label) {
    LabelReader reader = reader_of(key);
    spell(reader.read(machine, reader.name), label);
}

// Neighbours in the table are of one family, so most have the same value as the one before.
static Machines narrow(Arena *arena, const Machines *machines, const Constraint *constraint) {
    Machines admitted = {0};
    LabelReader reader = reader_of(constraint->key);
    LabelValue judged = LABEL_NUMBER(LABEL_UNKNOWN);
    bool admits = true;
    EACH (const Machine, machine, *machines) {
        LabelValue value = reader.read(machine, reader.name);
        if (value.number != judged.number ||
            (value.text != judged.text && !text_equal(value.text, judged.text))) {
            MachineLabel label;
            spell(judged = value, &label);
            admits = !label.known || machines_constraint_admits(constraint, label.text);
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

Machines machines_admitted(CapacityCache *cache, const Machines *machines, const Constraint *constraint) {
    if (!is_short(constraint))
        return narrow(cache->arena, machines, constraint);
    Buffer key = {.arena = cache->arena};
    buffer_format(&key, "%p %zu %s", (const void *)machines->items, machines->count, constraint->comparison);
    json_add_string(&key, constraint->key);
    EACH (const char, value, constraint->values)
        json_add_string(&key, value);
    Machines *admitted = map_get(&cache->narrowed, buffer_text(&key));
    if (!admitted) {
        map_put(cache->arena, &cache->narrowed, buffer_text(&key), admitted = NEW(cache->arena, Machines));
        *admitted = narrow(cache->arena, machines, constraint);
    }
    return *admitted;
}

const Machines *machines_for_nodes(CapacityCache *cache) {
    if (cache->all.count > 0)
        return &cache->all;
    Machines listed = catalog_machines(cache->catalog, cache->cluster->on);
    EACH (const Machine, machine, listed)
        if (!machine->mac)
            list_add(cache->arena, &cache->all, machine);
    return &cache->all;
}

Machines machines_of_pool(CapacityCache *cache, const Pool *pool) {
    Machines choice = {0};
    list_add_all(cache->arena, &choice, pool->machines);
    if (pool->is != POOL_KARPENTER)
        return choice;
    if (choice.count == 0)
        choice = *machines_for_nodes(cache);
    Constraints constraints = machines_constraints(cache->arena, cache->cluster->on, pool);
    EACH (const Constraint, constraint, constraints)
        if (!text_equal(constraint->title, "`machine`"))
            choice = machines_admitted(cache, &choice, constraint);
    return choice;
}
