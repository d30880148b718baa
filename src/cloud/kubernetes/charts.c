// Helm releases: the add-ons' and the user's.
#include "cloud/kubernetes/contents.h"

// A list in the values replaces the chart's own, so what the add-on tolerated by default is said again.
static void keep_default_tolerations(Term *spec, const AddonFacts *facts) {
    if (!term_get(spec, "tolerations"))
        return;
    EACH (const char, key, facts->tolerates) {
        Term *toleration = add_block(spec, "tolerations");
        set_text(toleration, "key", text_equal(key, "*") ? NULL : key);
        set_text(toleration, "operator", "Exists");
    }
}

static Term *placement_values(Lowering *lowering, const Addon *addon) {
    Term *values = term_map(lowering->arena);
    bool avoid_windows = !addon->runs.pool && addon->facts->chart && has_windows_pool(lowering->cluster);
    if (!addon->runs.pool && !avoid_windows)
        return values;
    EACH (const char, path, addon->facts->placement) {
        Term *spec = *path ? map_at(values, path) : values;
        if (avoid_windows)
            term_put(map_at(spec, "nodeSelector"), "kubernetes.io/os", term_string(lowering->arena, "linux"));
        else
            place_on_pool(spec, addon->runs.pool);
        keep_default_tolerations(spec, addon->facts);
    }
    return values;
}

static Term *unless_empty(Term *map) {
    return map->entries.entries.count > 0 ? map : NULL;
}

Term *addon_values(Lowering *lowering, const Addon *addon, Term *own) {
    return unless_empty(
        term_merge(term_merge(own, placement_values(lowering, addon)), lower(lowering, &addon->values)));
}

static Node *release(Lowering *lowering, const char *address, const Head *block, const char *namespace,
                     Placement runs) {
    Node *home = namespace_object(lowering, namespace);
    Node *node = chart(lowering->graph, address);
    set_text(node, "name", block->name.text);
    set_text(node, "namespace", namespace);
    after(node, home);
    after_placement(lowering, node, runs);
    return node;
}

Node *addon_chart(Lowering *lowering, const Addon *addon, Term *own) {
    Node *node = release(lowering, addon->facts->name, &addon->head, addon->namespace.text, addon->runs);
    set_text(node, "repository", addon->facts->repository);
    set_text(node, "chart", addon->facts->chart);
    set_text(node, "version", addon->version.text);
    set(node, "values", addon_values(lowering, addon, own));
    return node;
}

Node *lower_chart(Lowering *lowering, const Chart *block) {
    section(lowering, "charts", &block->head);
    Node *node = release(lowering, text_format(lowering->arena, "chart_%s", block->head.label), &block->head,
                         block->namespace.text, block->runs);
    set_text(node, "repository", block->repository.text);
    set_text(node, "chart", block->chart.text);
    set_text(node, "version", block->version.text);

    Term *own = term_map(lowering->arena);
    if (block->runs.pool)
        place_on_pool(own, block->runs.pool);
    else if (!lowering->nodes_need_chart)
        after_node_pools(lowering, node);
    if (block->runs.identity) {
        set_service_account(lowering, map_at(own, "serviceAccount"), block->runs.identity);
        set(own, "podLabels", identity_link(lowering, block->runs.identity)->pod_labels);
    }
    set(node, "values", unless_empty(term_merge(own, lower(lowering, &block->values))));
    after_all(node, &lowering->ready);
    return node;
}
