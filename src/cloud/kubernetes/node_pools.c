// Karpenter's NodePool, which is the same on every cloud that has it.
#include "cloud/kubernetes/kubernetes.h"

#include <inttypes.h>

static Term *require(Term *spec, const char *key, const char *operator_, Term *values) {
    Term *requirement = add_block(spec, "requirements");
    set_text(requirement, "key", key);
    set_text(requirement, "operator", operator_);
    if (values && values->items.count > 0)
        set(requirement, "values", values);
    return requirement;
}

// A default gives way to a `require` block on the same label.
static void require_setting(Lowering *lowering, Term *spec, const Pool *pool, const char *key,
                            const Setting *setting) {
    if (!known(setting) || (!setting->written && find_requirement(pool, key)))
        return;
    Term *values = lower(lowering, setting);
    require(spec, key, "In", values->kind == TERM_LIST ? values : term_list_of(lowering->arena, values));
}

// Every node has these labels, so asking that one exists only lifts kc's default.
static bool asks_nothing(const Requirement *requirement) {
    return is(&requirement->operator_, "Exists") && absent(&requirement->min_values) &&
           text_among(requirement->head.label,
                      "kubernetes.io/os kubernetes.io/arch karpenter.sh/capacity-type");
}

static void add_requirements(Lowering *lowering, Term *spec, const Pool *pool,
                             const KarpenterFlavour *flavour) {
    Arena *arena = lowering->arena;
    list_at(spec, "requirements");
    require_setting(lowering, spec, pool, "kubernetes.io/os", &pool->os);
    require_setting(lowering, spec, pool, "kubernetes.io/arch", &pool->arch);
    require_setting(lowering, spec, pool, "karpenter.sh/capacity-type", &pool->capacity);
    require_setting(lowering, spec, pool, "node.kubernetes.io/instance-type", &pool->machine);
    require_setting(lowering, spec, pool, flavour->category_key, &pool->categories);
    if (known(&pool->min_generation))
        require(spec, flavour->generation_key, "Gt",
                term_list_of(arena, term_format(arena, "%" PRId64, pool->min_generation.number - 1)));
    Term *zones = term_list(arena);
    EACH (const Setting, zone, pool->zones.items)
        term_append(zones,
                    term_format(arena, "%s%s", flavour->zone_prefix ? flavour->zone_prefix : "", zone->text));
    // Where subnets have no zone, only this keeps the nodes to the cluster's zones.
    if (zones->items.count > 0 && (pool->zones.written || flavour->zone_prefix))
        require(spec, "topology.kubernetes.io/zone", "In", zones);
    EACH (const Requirement, written, pool->requirements) {
        if (asks_nothing(written))
            continue;
        Term *requirement =
            require(spec, written->head.label, written->operator_.text, lower(lowering, &written->values));
        set(requirement, "minValues", lower(lowering, &written->min_values));
    }
}

static void set_disruption(Lowering *lowering, Term *disruption, const Pool *pool) {
    set_text(disruption, "consolidationPolicy",
             is(&pool->consolidate, "empty") ? "WhenEmpty" : "WhenEmptyOrUnderutilized");
    set_text(disruption, "consolidateAfter", pool->consolidate_after.text);
    EACH (const Budget, budget, pool->budgets) {
        Term *entry = add_block(disruption, "budgets");
        set_text(entry, "nodes", budget->nodes.text);
        set_text(entry, "schedule", budget->schedule.text);
        set_text(entry, "duration", budget->duration.text);
        set(entry, "reasons", lower(lowering, &budget->reasons));
    }
}

static void set_taints(Term *spec, const char *key, const Taints *taints) {
    Term *terms = taint_terms(spec->arena, taints);
    if (terms->items.count > 0)
        set(spec, key, terms);
}

void lower_node_pool(Lowering *lowering, const Pool *pool, const KarpenterFlavour *flavour,
                     const Nodes *controller, Term *class_spec) {
    Arena *arena = lowering->arena;
    Node *class = lower_node_class(lowering, pool, flavour, class_spec);
    Node *node_pool =
        block_object(lowering, &pool->head, "karpenter.sh/v1", "NodePool", NULL, pool->head.name.text);
    after_all(class ? class : node_pool, controller);
    after(node_pool, class);
    describe_object(lowering, node_pool, &pool->node_pool);
    map_put(arena, &lowering->node_pools, pool->head.label, node_pool);

    set(node_pool, "spec.weight", lower(lowering, &pool->weight));
    if (pool->node_labels.items.count > 0)
        set(node_pool, "spec.template.metadata.labels", lower(lowering, &pool->node_labels));
    Term *spec = map_at(node_pool, "spec.template.spec");
    set_text(spec, "nodeClassRef.group", text_split(arena, flavour->class_api_version, "/").items[0]);
    set_text(spec, "nodeClassRef.kind", flavour->class_kind);
    set_text(spec, "nodeClassRef.name", node_class_name(pool));
    add_requirements(lowering, spec, pool, flavour);
    set_taints(spec, "taints", &pool->node_taints);
    set_taints(spec, "startupTaints", &pool->node_startup_taints);
    set_text(spec, "expireAfter", pool->expire_after.text);
    set_text(spec, "terminationGracePeriod", pool->grace_period.text);

    set_text(node_pool, "spec.limits.cpu", pool->limits.cpu.text);
    set_text(node_pool, "spec.limits.memory", pool->limits.memory.text);
    if (known(&pool->limits.gpu))
        term_put(map_at(node_pool, "spec.limits"), "nvidia.com/gpu",
                 term_string(arena, pool->limits.gpu.text));
    set_disruption(lowering, map_at(node_pool, "spec.disruption"), pool);
    set(node_pool, "spec", term_merge(map_at(node_pool, "spec"), lower(lowering, &pool->node_pool.spec)));
}
