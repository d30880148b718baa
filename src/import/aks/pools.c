// The pools of an AKS cluster, of which one is a part of the cluster's own resource.
#include "import/aks/aks.h"

#include "cloud/azure/aks.h"

static const char SPOT_MARK[] = "kubernetes.azure.com/scalesetpriority";

// Its attributes lie at `prefix` in `resource`.
typedef struct {
    Takeover *takeover;
    Draft *block;
    Stored *resource;
    const char *prefix;
} PoolSketch;

static const char *path_of(const PoolSketch *pool, const char *attribute) {
    return text_format(pool->takeover->arena, "%s%s", pool->prefix, attribute);
}

static const char *text_at(const PoolSketch *pool, const char *attribute) {
    return state_text(pool->resource, path_of(pool, attribute));
}

static void sketch_size(const PoolSketch *pool) {
    int64_t count = state_number(pool->resource, path_of(pool, "node_count"));
    if (!text_at(pool, "auto_scaling_enabled")) {
        takeover_size(pool->block, count, count);
        return;
    }
    takeover_size(pool->block, state_number(pool->resource, path_of(pool, "min_count")),
                  state_number(pool->resource, path_of(pool, "max_count")));
    takeover_flag(pool->block, "autoscale", true);
}

static void sketch_taints(const PoolSketch *pool) {
    Arena *arena = pool->takeover->arena;
    Strings taints = {0};
    Terms all = state_items(pool->resource, path_of(pool, "node_taints"));
    EACH (const Term, taint, all)
        if (term_text(taint) && !text_starts_with(taint->text, SPOT_MARK))
            list_add(arena, &taints, text_replace(arena, taint->text, "=:", ":"));
    if (text_at(pool, "only_critical_addons_enabled") && taints.count == 0)
        list_add(arena, &taints, "CriticalAddonsOnly=true:NoSchedule");
    if (taints.count > 0)
        takeover_words(pool->block, "taints", &taints);
}

static void sketch_kubelet(const PoolSketch *pool) {
    Takeover *takeover = pool->takeover;
    Phrase *settings = phrase_new(takeover->arena, PHRASE_MAP, NULL);
    const Term *config = state_value(pool->resource, path_of(pool, "kubelet_config"));
    for (const KubeletKey *key = azure_kubelet_keys; config && key->key; key++) {
        const Term *value = state_inside(config, key->attribute);
        if (text_equal(key->key, "cpuCFSQuota") ? !value || !state_is_blank(value) : state_is_blank(value))
            continue;
        if (key->takes == TAKES_SIZE)
            value = term_format(takeover->arena, "%sMi", term_scalar_text(value));
        phrase_put(settings, key->key, takeover_phrase(takeover, pool->resource, key->attribute, value));
    }
    draft_set(pool->block, "kubelet", phrase_if_any(settings));
}

static void sketch_pool(const PoolSketch *pool, const Map *subnets) {
    Takeover *takeover = pool->takeover;
    Arena *arena = takeover->arena;
    takeover_copy_all(takeover, pool->block, pool->resource, pool->prefix, "name machine=vm_size", false);
    sketch_size(pool);
    takeover_text(pool->block, "os", text_equal(text_at(pool, "os_type"), "Windows") ? "windows" : NULL);
    takeover_text(pool->block, "capacity", text_equal(text_at(pool, "priority"), "Spot") ? "spot" : NULL);
    Strings labels = {0};
    Terms zones = state_items(pool->resource, path_of(pool, "zones"));
    Phrase *zone_list = phrase_new(arena, PHRASE_LIST, NULL);
    EACH (const Term, zone, zones)
        if (term_text(zone))
            phrase_add(zone_list, phrase_new(arena, PHRASE_BARE, zone->text));
    draft_set(pool->block, "zones", zone_list);
    static const char *const uses[] = {"vnet_subnet_id", "pod_subnet_id"};
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        const Draft *subnet =
            text_at(pool, uses[i]) ? map_get(subnets, text_lower(arena, text_at(pool, uses[i]))) : NULL;
        if (subnet)
            list_add(arena, &labels, subnet->label);
    }
    if (labels.count > 0)
        takeover_words(pool->block, "subnets", &labels);
    draft_set(pool->block, "labels",
              takeover_map_without(takeover, pool->resource, path_of(pool, "node_labels"), SPOT_MARK));
    sketch_taints(pool);
    sketch_kubelet(pool);
}

void aks_sketch_pools(Takeover *takeover, const Map *subnets) {
    Stored *cluster = takeover->cluster;
    const char *plugin = state_text(cluster, "network_profile.network_plugin");
    int most_pods =
        text_equal(plugin, "kubenet")                                                               ? 110
        : text_equal(plugin, "azure") && !state_has(cluster, "network_profile.network_plugin_mode") ? 30
                                                                                                    : 250;
    takeover->usual = text_format(takeover->arena, "%s pool.max_pods=%d", takeover->usual, most_pods);
    Draft *zones = draft_set(takeover->block, "zones", phrase_new(takeover->arena, PHRASE_LIST, NULL));
    takeover->inner_pool = takeover_block(takeover, takeover->block, "pool",
                                          state_text(cluster, AKS_DEFAULT_POOL ".name"), NULL);
    takeover_keep(takeover, takeover_flag(takeover->inner_pool, "system", true));
    sketch_pool(&(PoolSketch){takeover, takeover->inner_pool, cluster, AKS_DEFAULT_POOL "."}, subnets);
    zones->value = draft_find(takeover->inner_pool, "zones")->value;
    StoredList pools = takeover_naming(takeover, cluster, AKS_POOL, "kubernetes_cluster_id");
    EACH (Stored, pool, pools) {
        Draft *block = takeover_block(takeover, takeover->block, "pool",
                                      takeover_label_for(takeover, pool, "", state_text(pool, "name")), pool);
        sketch_pool(&(PoolSketch){takeover, block, pool, ""}, subnets);
    }
}
