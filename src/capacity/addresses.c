// What the clouds' address budgets share.
#include "capacity/addresses.h"
#include "capacity/cloud.h"

#include <inttypes.h>

AddressBudgets addresses_budgets(CapacityCache *cache) {
    AddressBudgets budgets = {0};
    cache->cluster->on->capacity->add_budgets(cache, &budgets);
    return budgets;
}

int addresses_prefix_holding(const AddressBudget *budget, int64_t needed) {
    int prefix = 32;
    while (prefix > 0 && (int64_t)cidr_size((Cidr){0, prefix}) - budget->reserved < needed)
        prefix--;
    return prefix;
}

AddressBudget *addresses_add_ports(Arena *arena, AddressBudgets *budgets, const char *title,
                                   const Setting *setting, int64_t ports) {
    AddressBudget *budget = NEW(arena, AddressBudget);
    *budget = (AddressBudget){.title = title, .unit = "ports", .setting = setting, .usable = ports};
    list_add(arena, budgets, budget);
    return budget;
}

AddressBudget *addresses_add_range(Arena *arena, AddressBudgets *budgets, const char *title,
                                   const Setting *range, int64_t reserved, int widest_prefix) {
    int64_t size = (int64_t)cidr_size(range->cidr);
    AddressBudget *budget = NEW(arena, AddressBudget);
    *budget = (AddressBudget){.title = title,
                              .unit = "addresses",
                              .setting = range,
                              .is_range = true,
                              .usable = size > reserved ? size - reserved : 0,
                              .reserved = reserved,
                              .widest_prefix = widest_prefix};
    list_add(arena, budgets, budget);
    return budget;
}

void addresses_add_demand(Arena *arena, AddressBudget *budget, AddressDemand demand) {
    list_add(arena, &budget->demands, COPY(arena, AddressDemand, demand));
    budget->least += demand.least;
    budget->most += demand.most;
}

int64_t addresses_starting_nodes(const Pool *pool) {
    if (!setting_known(&pool->size) || setting_broken(&pool->desired))
        return -1;
    return setting_known(&pool->desired) ? pool->desired.number : pool->size.min;
}

// Without `autoscale` someone else may still resize it within `size`.
int64_t addresses_most_nodes(const Pool *pool) {
    return setting_known(&pool->size) ? pool->size.max : -1;
}

int64_t addresses_node_count(const Setting *amount, int64_t nodes, int64_t otherwise) {
    if (!setting_known(amount))
        return otherwise;
    int64_t number = MIN(amount->number, INT32_MAX);
    return amount->flag ? (nodes * number + 99) / 100 : number;
}

const char *addresses_product_text(Arena *arena, int64_t nodes, const char *note, int64_t each) {
    return text_format(arena, "%" PRId64 " node%s%s x %" PRId64, nodes, text_plural(nodes), note, each);
}
