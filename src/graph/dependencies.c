// What each node needs, and which nodes nothing needs.
#include "graph/finishing.h"
#include "graph/provider_table.h"

#include <stdlib.h>

void number_nodes(const Nodes *nodes) {
    EACH (Node, node, *nodes)
        node->position = node_index;
}

bool is_among(const Node *node, const Nodes *numbered) {
    return node->position < numbered->count && numbered->items[node->position] == node;
}

static int compare_positions(const void *left, const void *right) {
    size_t first = (*(Node *const *)left)->position;
    size_t second = (*(Node *const *)right)->position;
    return (first > second) - (first < second);
}

void sort_without_repeats(Nodes *numbered) {
    size_t in_order = 1;
    while (in_order < numbered->count &&
           numbered->items[in_order - 1]->position < numbered->items[in_order]->position)
        in_order++;
    if (in_order >= numbered->count)
        return;
    qsort((void *)numbered->items, numbered->count, sizeof(Node *), compare_positions);
    size_t kept = 1;
    for (size_t i = 1; i < numbered->count; i++)
        if (numbered->items[i] != numbered->items[kept - 1])
            numbered->items[kept++] = numbered->items[i];
    numbered->count = kept;
}

static void add_referred(Term *reference, void *nodes) {
    list_add(reference->arena, (Nodes *)nodes, reference->node);
}

Nodes referred_nodes(const Node *node, Targets targets) {
    Nodes referred = {0};
    Term *terraform = targets & IN_TERRAFORM ? node_arguments(node, TARGET_TERRAFORM) : NULL;
    Term *pulumi = targets & IN_PULUMI ? node_arguments(node, TARGET_PULUMI) : NULL;
    if (terraform)
        term_each_reference(terraform, add_referred, &referred);
    if (pulumi && pulumi != terraform)
        term_each_reference(pulumi, add_referred, &referred);
    return referred;
}

// The provider or connection that acts for the node, if `agents` has it.
static Node *agent_of(const Node *node, const Map *agents) {
    if (is_in_cluster(node))
        return map_get(agents, "connection");
    return node->kind == NODE_RESOURCE || node->kind == NODE_LOOKUP ? map_get(agents, provider_name(node))
                                                                    : NULL;
}

static Nodes needs_of(Arena *arena, const Node *node, const Nodes *nodes, const Map *agents,
                      Targets targets) {
    Nodes referred = referred_nodes(node, targets);
    Nodes needs = {0};
    list_reserve(arena, &needs, 1 + referred.count + node->after.count);
    Node *agent = agent_of(node, agents);
    if (agent)
        list_add(arena, &needs, agent);
    EACH (Node, other, referred)
        list_add(arena, &needs, other);
    EACH (Node, earlier, node->after)
        list_add(arena, &needs, earlier);

    size_t kept = 0;
    EACH (Node, needed, needs)
        if (is_among(needed, nodes))
            needs.items[kept++] = needed;
    needs.count = kept;
    sort_without_repeats(&needs);
    return needs;
}

Nodes *dependencies_of(Arena *arena, const Nodes *nodes, Targets targets) {
    number_nodes(nodes);
    Map agents = {0};
    EACH (Node, node, *nodes)
        if (node->kind == NODE_PROVIDER || node->kind == NODE_CONNECTION)
            map_put(arena, &agents, node->type, node);
    Nodes *dependencies = arena_alloc(arena, nodes->count * sizeof(Nodes));
    EACH (Node, node, *nodes)
        dependencies[node_index] = needs_of(arena, node, nodes, &agents, targets);
    return dependencies;
}

Nodes used_nodes(const Nodes *nodes, Targets targets) {
    Nodes used = {0};
    if (nodes->count == 0)
        return used;
    Arena *arena = nodes->items[0]->graph->arena;
    Arena *scratch = arena_beside(arena);
    const Nodes *dependencies = dependencies_of(scratch, nodes, targets);
    bool *reached = arena_alloc(scratch, nodes->count * sizeof(bool));
    EACH (Node, node, *nodes) {
        // An unused connection stays, or nothing could uninstall the last chart that was removed.
        reached[node_index] = is_created(node) || node->kind == NODE_OUTPUT || node->kind == NODE_CONNECTION;
        if (reached[node_index])
            list_add(arena, &used, node);
    }
    EACH (Node, node, used) {
        EACH (Node, needed, dependencies[node->position]) {
            if (!reached[needed->position])
                list_add(arena, &used, needed);
            reached[needed->position] = true;
        }
    }
    arena_free(scratch);
    sort_without_repeats(&used);
    return used;
}
