// The `after` edges as backends print them: only to what is created, and none that the rest imply.
#include "graph/finishing.h"

#include <string.h>

// Adds the node if it is created, and otherwise the created nodes that it waits for.
static void add_created(Nodes *edges, Node *node, const Nodes *waits) {
    if (is_created(node))
        list_add(node->graph->arena, edges, node);
    else
        EACH (Node, earlier, waits[node->position])
            list_add(node->graph->arena, edges, earlier);
}

void spell_out_edges(const Nodes *nodes) {
    if (nodes->count == 0)
        return;
    Arena *scratch = arena_beside(nodes->items[0]->graph->arena);
    const Nodes *dependencies = dependencies_of(scratch, nodes, IN_EITHER);
    Nodes *waits = arena_alloc(scratch, nodes->count * sizeof(Nodes));
    Node *connection = NULL;
    EACH (Node, node, *nodes) {
        if (node->kind == NODE_CONNECTION)
            connection = node;
        if (!is_created(node)) {
            EACH (Node, needed, dependencies[node_index])
                add_created(&waits[node_index], needed, waits);
            sort_without_repeats(&waits[node_index]);
        }
        Nodes edges = {0};
        EACH (Node, earlier, node->after)
            add_created(&edges, earlier, waits);
        if (connection && is_in_cluster(node))
            add_created(&edges, connection, waits);
        sort_without_repeats(&edges);
        node->after = edges;
    }
    arena_free(scratch);
}

// Which nodes come before which is worked out for a batch of the edges' ends at a time, a bit for each, so
// that memory stays linear.
enum { BATCH = 64 };

typedef struct {
    const Nodes *nodes;
    Nodes *referred;     // by position: what both backends' arguments refer to
    uint64_t *bit;       // by position: zero outside the batch
    uint64_t *preceding; // by position: the bits of what surely comes before it
} Reach;

static Nodes referred_in(Arena *arena, const Node *node, Target target) {
    Nodes referred = {0};
    EACH (const Term, reference, node->references[target])
        list_add(arena, &referred, reference->node);
    return referred;
}

// A patch can add or remove a reference in one backend alone, and the other would then lose the order.
static Nodes surely_referred(Arena *arena, const Node *node) {
    Nodes both = referred_in(arena, node, TARGET_TERRAFORM);
    if (node_arguments(node, TARGET_TERRAFORM) == node_arguments(node, TARGET_PULUMI))
        return both;
    Nodes pulumi = referred_in(arena, node, TARGET_PULUMI);
    sort_without_repeats(&both);
    sort_without_repeats(&pulumi);
    size_t kept = 0;
    size_t other = 0;
    EACH (Node, referred, both) {
        while (other < pulumi.count && pulumi.items[other]->position < referred->position)
            other++;
        if (other < pulumi.count && pulumi.items[other] == referred)
            both.items[kept++] = referred;
    }
    both.count = kept;
    return both;
}

static void drop_in_batch(const Reach *reach, Node *node) {
    uint64_t implied = 0;
    EACH (const Node, referred, reach->referred[node->position])
        if (is_among(referred, reach->nodes))
            implied |= reach->bit[referred->position] | reach->preceding[referred->position];
    EACH (const Node, earlier, node->after)
        implied |= reach->preceding[earlier->position];

    uint64_t preceding = implied;
    size_t kept = 0;
    EACH (Node, earlier, node->after) {
        preceding |= reach->bit[earlier->position];
        if (!(implied & reach->bit[earlier->position]))
            node->after.items[kept++] = earlier;
    }
    node->after.count = kept;

    // Only what is created passes an order on: Pulumi does not record lookups and locals.
    reach->preceding[node->position] = is_created(node) ? preceding : 0;
}

void drop_implied_edges(const Nodes *nodes) {
    if (nodes->count == 0)
        return;
    Arena *arena = arena_beside(nodes->items[0]->graph->arena);
    size_t bytes = nodes->count * sizeof(uint64_t);
    Reach reach = {nodes, arena_alloc(arena, nodes->count * sizeof(Nodes)), arena_alloc(arena, bytes),
                   arena_alloc(arena, bytes)};
    bool *is_end = arena_alloc(arena, nodes->count * sizeof(bool));
    EACH (Node, node, *nodes) {
        reach.referred[node_index] = surely_referred(arena, node);
        sort_without_repeats(&node->after);
        EACH (Node, earlier, node->after)
            is_end[earlier->position] = true;
    }
    Nodes ends = {0};
    EACH (Node, node, *nodes)
        if (is_end[node_index])
            list_add(arena, &ends, node);
    for (size_t start = 0; start < ends.count; start += BATCH) {
        memset(reach.bit, 0, bytes);
        memset(reach.preceding, 0, bytes);
        for (size_t i = 0; i < BATCH && start + i < ends.count; i++)
            reach.bit[ends.items[start + i]->position] = (uint64_t)1 << i;
        for (size_t position = ends.items[start]->position; position < nodes->count; position++)
            drop_in_batch(&reach, nodes->items[position]);
    }
    arena_free(arena);
}
