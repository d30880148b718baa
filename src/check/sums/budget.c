// What the clouds' address budgets share.
#include "check/sums/budget.h"

#include <inttypes.h>

static void (*const cloud_budgets[CLOUD_COUNT])(Chooser *, Supplies *) = {
    [CLOUD_AWS] = add_aws_budget,
    [CLOUD_AZURE] = add_azure_budget,
    [CLOUD_GCP] = add_gcp_budget,
};

Supplies address_budget(Chooser *chooser) {
    Supplies supplies = {0};
    cloud_budgets[chooser->cluster->on](chooser, &supplies);
    return supplies;
}

int prefix_holding(const Supply *supply, int64_t needed) {
    int prefix = 32;
    while (prefix > 0 && (int64_t)cidr_size((Cidr){0, prefix}) - supply->reserved < needed)
        prefix--;
    return prefix;
}

Supply *add_range_supply(Arena *arena, Supplies *supplies, const char *title, const Setting *range,
                         int64_t reserved, int widest_prefix) {
    int64_t size = (int64_t)cidr_size(range->cidr);
    Supply *supply = NEW(arena, Supply);
    *supply = (Supply){.title = title,
                       .unit = "addresses",
                       .setting = range,
                       .is_range = true,
                       .usable = size > reserved ? size - reserved : 0,
                       .reserved = reserved,
                       .widest_prefix = widest_prefix};
    list_add(arena, supplies, supply);
    return supply;
}

void add_demand(Arena *arena, Supply *supply, Demand demand) {
    Demand *kept = NEW(arena, Demand);
    *kept = demand;
    list_add(arena, &supply->demands, kept);
    supply->least += demand.least;
    supply->most += demand.most;
}

int64_t starting_nodes(const Pool *pool) {
    if (!known(&pool->size) || broken(&pool->desired))
        return -1;
    return known(&pool->desired) ? pool->desired.number : pool->size.min;
}

// Without `autoscale` someone else may still resize it within `size`.
int64_t most_nodes(const Pool *pool) {
    return known(&pool->size) ? pool->size.max : -1;
}

int64_t amount_of_nodes(const Setting *amount, int64_t nodes, int64_t otherwise) {
    if (!known(amount))
        return otherwise;
    int64_t number = amount->number < INT32_MAX ? amount->number : INT32_MAX;
    return amount->flag ? (nodes * number + 99) / 100 : number;
}

const char *nodes_times(Arena *arena, int64_t nodes, const char *note, int64_t each) {
    return text_format(arena, "%" PRId64 " node%s%s x %" PRId64, nodes, plural(nodes), note, each);
}
