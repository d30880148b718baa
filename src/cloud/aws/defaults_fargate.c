// Deriving on AWS: which pods Fargate takes, and so which identities need IRSA.
#include "cloud/aws/defaults.h"

static void note_tenant(Derivation *derivation, Placement runs, const Setting *namespace) {
    const Pool *pool = fargate_pool_of(derivation->cluster, runs.pool, namespace->text);
    if (pool && pool == runs.pool)
        ((Pool *)find_block(derivation->arena, derivation->cluster, "pool", pool->head.label))->has_tenants =
            true;
    if (pool && runs.identity)
        runs.identity->fargate = pool;
}

static void place_addon(Derivation *derivation, Addon *addon) {
    // Its values take no pod labels, by which alone kc could place it.
    if (text_equal(addon->facts->name, "amazon-cloudwatch-observability") && addon->runs.pool &&
        addon->runs.pool->is == POOL_FARGATE) {
        refuse_field(derivation, &addon->pool, "for this add-on on Fargate",
                     "remove it, and name \"amazon-cloudwatch\" in the pool's namespaces");
        addon->runs.pool = NULL;
    }
    if (addon->facts->replicas > 0)
        note_tenant(derivation, addon->runs, &addon->namespace);
    else if (addon->runs.identity)
        addon->runs.identity->fargate = NULL; // Fargate leaves DaemonSets alone
}

static bool may_have_lost_tenants(const Cluster *cluster) {
    bool lost = cluster->head.incomplete;
    EACH (const Addon, addon, cluster->addons)
        lost |= broken(&addon->pool) || !addon->facts;
    EACH (const Chart, chart, cluster->charts)
        lost |= broken(&chart->pool);
    EACH (const Workload, workload, cluster->workloads)
        lost |= broken(&workload->pool);
    return lost;
}

void derive_fargate(Derivation *derivation) {
    Cluster *cluster = derivation->cluster;
    if (cluster->fargate_pools.count == 0)
        return;
    EACH (Identity, identity, cluster->identities)
        identity->fargate = fargate_pool_of(cluster, NULL, identity->account.namespace);
    EACH (Addon, addon, cluster->addons)
        if (addon->facts && addon->enabled.flag)
            place_addon(derivation, addon);
    EACH (const Chart, chart, cluster->charts)
        note_tenant(derivation, chart->runs, &chart->namespace);
    EACH (const Workload, workload, cluster->workloads)
        note_tenant(derivation, workload->runs, &workload->namespace);
    bool unsure = may_have_lost_tenants(cluster);
    EACH (Pool, pool, cluster->pools)
        if (pool->is == POOL_FARGATE && !pool->has_tenants && pool->selectors.count == 0 &&
            !pool->head.incomplete && !broken(&pool->system) && !unsure)
            require_field(derivation, &pool->head, &pool->namespaces,
                          "or a select block, since nothing is placed on it");
}
