// Which pods a Fargate profile takes.
#include "model/model.h"

#include <fnmatch.h>

static bool matches(const Setting *pattern, const char *namespace) {
    return known(pattern) && namespace && fnmatch(pattern->text, namespace, 0) == 0;
}

static bool selects(const Pool *pool, const char *namespace, bool by_label_too) {
    EACH (const Setting, pattern, pool->namespaces.items)
        if (matches(pattern, namespace))
            return true;
    EACH (const PodSelector, selector, pool->selectors)
        if (matches(&selector->namespace, namespace) &&
            (by_label_too || (selector->labels.items.count == 0 && !broken(&selector->labels))))
            return true;
    return false;
}

bool selects_all_in(const Pool *pool, const char *namespace) {
    return selects(pool, namespace, false);
}

bool selects_some_in(const Pool *pool, const char *namespace) {
    return selects(pool, namespace, true);
}

const Pool *fargate_pool_of(const Cluster *cluster, const Pool *placed_on, const char *namespace) {
    if (placed_on && placed_on->is == POOL_FARGATE)
        return placed_on;
    EACH (const Pool, pool, cluster->fargate_pools)
        if (selects_all_in(pool, namespace))
            return pool;
    return NULL;
}
