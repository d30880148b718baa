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

// Most lists are a node's few needs, for which qsort takes longer to start than this takes to finish.
static void sort_by_insertion(const Nodes *numbered) {
    EACH (Node, node, *numbered) {
        size_t place = node_index;
        for (; place > 0 && numbered->items[place - 1]->position > node->position; place--)
            numbered->items[place] = numbered->items[place - 1];
        numbered->items[place] = node;
    }
}

void sort_without_repeats(Nodes *numbered) {
    enum { FEW = 32 };
    if (numbered->count < 2)
        return;
    if (numbered->count <= FEW)
        sort_by_insertion(numbered);
    else
        qsort((void *)numbered->items, numbered->count, sizeof(Node *), compare_positions);
    size_t kept = 1;
    for (size_t i = 1; i < numbered->count; i++)
        if (numbered->items[i] != numbered->items[kept - 1])
            numbered->items[kept++] = numbered->items[i];
    numbered->count = kept;
}

static void add_reference(Term *reference, void *references) {
    list_add(reference->arena, (Terms *)references, reference);
}

Terms references_in(Term *term) {
    Terms references = {0};
    if (term)
        term_each_reference(term, add_reference, &references);
    return references;
}

void note_references(Node *node) {
    Term *terraform = node_arguments(node, TARGET_TERRAFORM);
    Term *pulumi = node_arguments(node, TARGET_PULUMI);
    node->references[TARGET_TERRAFORM] = references_in(terraform);
    node->references[TARGET_PULUMI] =
        pulumi == terraform ? node->references[TARGET_TERRAFORM] : references_in(pulumi);
}

// The provider or connection that acts for the node, if `agents` has it.
static Node *agent_of(const Node *node, const Map *agents) {
    if (is_in_cluster(node))
        return map_get(agents, "connection");
    return node->kind == NODE_RESOURCE || node->kind == NODE_LOOKUP ? map_get(agents, node->provider) : NULL;
}

static Nodes needs_of(Arena *arena, const Node *node, const Nodes *nodes, const Map *agents,
                      Targets targets) {
    Terms terraform = targets & IN_TERRAFORM ? node->references[TARGET_TERRAFORM] : (Terms){0};
    Terms pulumi = node->references[TARGET_PULUMI];
    if (!(targets & IN_PULUMI) || pulumi.items == terraform.items)
        pulumi.count = 0;
    Nodes needs = {0};
    list_reserve(arena, &needs, 1 + terraform.count + pulumi.count + node->after.count);
    Node *agent = agent_of(node, agents);
    if (agent)
        list_add(arena, &needs, agent);
    EACH (const Term, reference, terraform)
        list_add(arena, &needs, reference->node);
    EACH (const Term, reference, pulumi)
        list_add(arena, &needs, reference->node);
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
    used.count = 0;
    EACH (Node, node, *nodes)
        if (reached[node_index])
            list_add(arena, &used, node);
    arena_free(scratch);
    return used;
}
