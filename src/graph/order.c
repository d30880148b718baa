// Dependency order, by a depth-first walk that keeps its own stack, and the cycles that prevent one.
#include "graph/finishing.h"

enum { LONGEST_CYCLE_SHOWN = 8 };

typedef struct {
    Node *node;
    size_t next;     // among its dependencies
    size_t reported; // the greatest depth, up to here, of a node in a cycle that has been reported
} Frame;

typedef struct {
    Diagnostics *diagnostics;
    const Nodes *dependencies;
    Frame *stack; // from depth 1
    size_t depth;
    size_t *depth_of; // by position: zero before its visit
    bool *placed;
    Nodes ordered;
    bool cyclic;
} Walk;

static const Patch *patch_of(const Node *node) {
    if (node->patched[TARGET_TERRAFORM] || node->patched[TARGET_PULUMI] || node->patched[TARGET_K8S])
        EACH (const Patch, patch, node->graph->patches)
            if (text_equal(patch->address, patch_address(node)))
                return patch;
    return NULL;
}

static void report_cycle(const Walk *walk, size_t start) {
    const Node *first = walk->stack[start].node;
    Buffer chain = {.arena = first->graph->arena};
    const Patch *patch = NULL;
    for (size_t depth = start; depth <= walk->depth; depth++) {
        patch = patch ? patch : patch_of(walk->stack[depth].node);
        if (depth - start < LONGEST_CYCLE_SHOWN)
            buffer_format(&chain, "%s -> ", patch_address(walk->stack[depth].node));
        else if (depth == walk->depth)
            buffer_add(&chain, "... -> ");
    }
    Diagnostic *error =
        error_at(walk->diagnostics, "dependency-cycle", patch ? patch->span : first->origin.span,
                 "%s needs itself: %s%s", patch_address(first), buffer_text(&chain), patch_address(first));
    add_help(error, "a value known only at deploy time cannot go into something that must exist before it: "
                    "write the value out, or take it from an input");
    Span shown = error->span;
    for (size_t depth = start; depth <= walk->depth && depth - start < LONGEST_CYCLE_SHOWN; depth++) {
        const Node *node = walk->stack[depth].node;
        if (node->origin.span.source != shown.source || node->origin.span.start != shown.start)
            add_related(error, node->origin.span, "%s comes from here", patch_address(node));
        shown = node->origin.span;
    }
}

// One wrong reference often closes many cycles, so those that share a node with a reported one stay silent.
static void found_cycle(Walk *walk, size_t start) {
    walk->cyclic = true;
    if (walk->stack[walk->depth].reported >= start)
        return;
    report_cycle(walk, start);
    for (size_t depth = start; depth <= walk->depth; depth++)
        walk->stack[depth].reported = depth;
}

static void enter(Walk *walk, Node *node) {
    if (walk->placed[node->position])
        return;
    if (walk->depth_of[node->position]) {
        found_cycle(walk, walk->depth_of[node->position]);
        return;
    }
    walk->stack[walk->depth + 1] = (Frame){.node = node, .reported = walk->stack[walk->depth].reported};
    walk->depth_of[node->position] = ++walk->depth;
}

static void place(Walk *walk, Node *node) {
    enter(walk, node);
    while (walk->depth > 0) {
        Frame *top = &walk->stack[walk->depth];
        const Nodes *needs = &walk->dependencies[top->node->position];
        if (top->next < needs->count) {
            enter(walk, needs->items[top->next++]);
        } else {
            walk->placed[top->node->position] = true;
            list_add(node->graph->arena, &walk->ordered, top->node);
            walk->depth--;
        }
    }
}

bool order_nodes(Nodes *nodes, Diagnostics *diagnostics) {
    if (nodes->count == 0)
        return true;
    Arena *scratch = arena_beside(nodes->items[0]->graph->arena);
    Walk walk = {
        .diagnostics = diagnostics,
        .dependencies = dependencies_of(scratch, nodes, IN_EITHER),
        .stack = arena_alloc(scratch, (nodes->count + 1) * sizeof(Frame)),
        .depth_of = arena_alloc(scratch, nodes->count * sizeof(size_t)),
        .placed = arena_alloc(scratch, nodes->count * sizeof(bool)),
    };
    EACH (Node, node, *nodes)
        place(&walk, node);
    arena_free(scratch);
    *nodes = walk.ordered;
    number_nodes(nodes);
    return !walk.cyclic;
}
