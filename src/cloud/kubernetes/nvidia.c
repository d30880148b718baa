// Where NVIDIA's device plugin runs.
#include "cloud/kubernetes/kubernetes.h"

static void require_label(Term *node_term, const char *key, const char *value) {
    Term *expression = add_block(node_term, "matchExpressions");
    set_text(expression, "key", key);
    set_text(expression, "operator", "In");
    term_append(list_at(expression, "values"), term_string(node_term->arena, value));
}

// The chart looks for labels that only some images set. Bottlerocket has a device plugin of its own.
Term *nvidia_values(Lowering *lowering, const char *maker_key) {
    static const char path[] =
        "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms";
    Term *values = term_map(lowering->arena);
    EACH (const Pool, pool, lowering->cluster->pools) {
        bool karpenter = pool->is == POOL_KARPENTER;
        if (pool->windows || is(&pool->image, "bottlerocket") ||
            !(karpenter || text_equal(pool->accelerator, "nvidia")))
            continue;
        Term *node_term = add_block(values, path);
        require_label(node_term, pool->selector_key, pool->selector_value);
        if (karpenter)
            require_label(node_term, maker_key, "nvidia");
    }
    set_text(add_block(values, "tolerations"), "operator", "Exists");
    return values;
}
