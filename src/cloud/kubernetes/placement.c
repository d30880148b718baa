// Putting pods on a pool.
#include "cloud/kubernetes/kubernetes.h"

void place_on_pool(Term *spec, const Pool *pool) {
    term_put(map_at(spec, pool->is == POOL_FARGATE ? "podLabels" : "nodeSelector"), pool->selector_key,
             term_string(spec->arena, pool->selector_value));
    EACH (const Taint, taint, pool->node_taints) {
        Term *toleration = add_block(spec, "tolerations");
        set_text(toleration, "key", taint->key);
        set_text(toleration, "operator", *taint->value ? "Equal" : "Exists");
        set_text(toleration, "value", *taint->value ? taint->value : NULL);
        set_text(toleration, "effect", taint->effect);
    }
}

void after_placement(Lowering *lowering, Node *node, Placement runs) {
    if (runs.identity) {
        after(node, identity_account(lowering, runs.identity));
        after_all(node, &identity_link(lowering, runs.identity)->granted);
    }
    if (runs.pool)
        after(node, map_get(&lowering->node_pools, runs.pool->head.label));
}

Term *taint_terms(Arena *arena, const Taints *taints) {
    Term *list = term_list(arena);
    EACH (const Taint, taint, *taints) {
        if (taint->automatic)
            continue;
        Term *term = term_map(arena);
        set_text(term, "key", taint->key);
        set_text(term, "value", *taint->value ? taint->value : NULL);
        set_text(term, "effect", taint->effect);
        term_append(list, term);
    }
    return list;
}

void after_node_pools(Lowering *lowering, Node *node) {
    EACH_ENTRY (entry, lowering->node_pools)
        after(node, entry->value);
}
