// Shares the nodes among the roots, as `in_cluster` says. The first root keeps the graph's own nodes; the
// second root and the list for the k8s output get copies, whose references are made to work where they are.
#include "graph/finishing.h"
#include "graph/provider_table.h"

typedef struct {
    Graph *graph;
    Arena *arena;
    Diagnostics *diagnostics;
    Root *first, *second;
    Map outputs; // by name

    // By position in the graph.
    Node **source;  // the chart or object that it is, or that its value comes from; NULL for the rest
    Nodes *earlier; // the nearest charts and objects that it comes after, even by way of the cloud
    Node **listed;  // its copy in Deployment.in_cluster
    Node **copies;  // its copy in the second root
    Node **finders; // its finder's copy there
    bool *finding;  // while that is being made

    Map inputs; // of the second root, that stand for values of the first
} Sharing;

static void trace_sources(Sharing *sharing) {
    Arena *scratch = arena_beside(sharing->arena);
    const Nodes *dependencies = dependencies_of(scratch, &sharing->graph->nodes, IN_EITHER);
    EACH (Node, node, sharing->graph->nodes) {
        Nodes *earlier = &sharing->earlier[node_index];
        EACH (Node, needed, dependencies[node_index]) {
            if (is_in_cluster(needed))
                list_add(sharing->arena, earlier, needed);
            else
                EACH (Node, indirect, sharing->earlier[needed->position])
                    list_add(sharing->arena, earlier, indirect);
        }
        sort_without_repeats(earlier);

        Node **source = &sharing->source[node_index];
        *source = is_in_cluster(node) ? node : NULL;
        for (Target target = TARGET_TERRAFORM; target <= TARGET_PULUMI; target++)
            EACH (const Term, reference, node->references[target])
                if (!*source && (reference->node->kind == NODE_LOCAL || is_in_cluster(reference->node)))
                    *source = sharing->source[reference->node->position];
    }
    arena_free(scratch);
}

// Whether the first root can hold the node. Reports one that has no other place.
static bool stays_in_first_root(const Sharing *sharing, const Node *node, Map *reported) {
    const Node *source = sharing->source[node->position];
    InCluster mode = sharing->graph->in_cluster;
    if (node->kind == NODE_CONNECTION)
        return mode == IN_CLUSTER_TOGETHER;
    if (!source || mode == IN_CLUSTER_TOGETHER)
        return true;
    if (source == node || node->kind == NODE_LOCAL ||
        (node->kind == NODE_OUTPUT && mode == IN_CLUSTER_SEPARATE) || map_get(reported, node->origin.path))
        return false;
    map_put(sharing->arena, reported, node->origin.path, node);
    Diagnostic *error = error_at(sharing->diagnostics, "in-cluster-reference", node->origin.span,
                                 "%s uses a value of %s, which in_cluster = \"%s\" leaves to a later step",
                                 patch_address(node), patch_address(source),
                                 mode == IN_CLUSTER_GITOPS ? "gitops" : "separate");
    add_related(error, source->origin.span, "the value comes from here");
    add_help(error, "read that value with kubectl once it exists, or set in_cluster = \"together\"");
    return false;
}

static Node *new_copy(const Node *node) {
    Node *copy = NEW(node->graph->arena, Node);
    *copy = *node;
    copy->after = (Nodes){0};
    copy->finder = NULL;
    copy->patched[TARGET_K8S] = NULL;
    return copy;
}

static Node *travelling_node(NodeKind kind, const Term *reference) {
    const Node *from = reference->node;
    Arena *arena = from->graph->arena;
    Node *node = NEW(arena, Node);
    *node = (Node){.graph = from->graph,
                   .kind = kind,
                   .type = kind == NODE_INPUT ? "input" : "output",
                   .provider = "",
                   .name = travelling_name(reference),
                   .subject = from->subject,
                   .origin = from->origin};
    node->arguments = term_map(arena);
    return node;
}

static bool gives(const Node *output, const Term *reference) {
    const Term *value = term_get(output->arguments, "value");
    return value && value->kind == TERM_REFERENCE &&
           text_equal(patch_address(value->node), patch_address(reference->node)) &&
           (value->node->kind == NODE_INPUT || text_equal(value->path, reference->path));
}

// Has `root` give the value as an output. Another output of that name is left for the check of addresses.
static void send(Sharing *sharing, Root *root, Term *reference) {
    const Node *present = map_get(&sharing->outputs, travelling_name(reference));
    if (present && gives(present, reference))
        return;
    Node *node = travelling_node(NODE_OUTPUT, reference);
    set_text(node, "description", "For what runs inside the cluster");
    set(node, "value", reference);
    note_references(node);
    map_put(sharing->arena, &sharing->outputs, node->name, node);
    list_add(sharing->arena, &root->nodes, node);
}

static const char *input_type(const Term *reference) {
    PathStep last = last_step(reference->node, reference->path);
    if (last.facts->terraform_list && !last.index)
        return "list";
    return last.facts->shape == SHAPE_NUMBER ? "number" : last.facts->shape == SHAPE_BOOL ? "bool" : "string";
}

static Term *receive(Sharing *sharing, Term *reference) {
    send(sharing, sharing->first, reference);
    Node *node = map_get(&sharing->inputs, travelling_name(reference));
    if (!node) {
        node = travelling_node(NODE_INPUT, reference);
        node->secret = reveals_secret(reference);
        set_text(node, "type", input_type(reference));
        set_text(node, "description", "The output of this name, from the folder that makes the cluster");
        map_put(sharing->arena, &sharing->inputs, node->name, node);
        list_add(sharing->arena, &sharing->second->nodes, node);
    }
    return ref(node, NULL);
}

static Term *redirected(const Term *reference, Node *node) {
    Term *term = ref(node, reference->path);
    term->secret |= reference->secret;
    return term;
}

static Term *in_second_root(Term *reference, void *context);

static Node *second_copy(Sharing *sharing, const Node *node) {
    Node *copy = new_copy(node);
    copy->arguments = replace_references(node->arguments, in_second_root, sharing);
    for (Target target = TARGET_TERRAFORM; target <= TARGET_PULUMI; target++)
        if (node->patched[target])
            copy->patched[target] = replace_references(node->patched[target], in_second_root, sharing);
    // An input's Terraform expression means something only among the user's files in the first root.
    if (node->kind == NODE_INPUT && term_get(node->arguments, "terraform")) {
        Term *erased = term_map(sharing->arena);
        set(erased, "terraform", term_null(sharing->arena));
        copy->arguments = term_merge(copy->arguments, erased);
        send(sharing, sharing->first, ref(sharing->graph->nodes.items[node->position], NULL));
    }
    note_references(copy);
    list_add(sharing->arena, &sharing->second->nodes, copy);
    return copy;
}

static Node *copy_once(Sharing *sharing, const Node *node) {
    if (!sharing->copies[node->position])
        sharing->copies[node->position] = second_copy(sharing, node);
    return sharing->copies[node->position];
}

// A finder knows the name that kc gave, which is wrong once a patch has changed it.
static bool finder_is_misled(const Node *node) {
    EACH_TERM_ENTRY (entry, node->finder->arguments) {
        const Term *own = term_get(node->arguments, entry->key);
        if (own != term_get(node_arguments(node, TARGET_TERRAFORM), entry->key) ||
            own != term_get(node_arguments(node, TARGET_PULUMI), entry->key))
            return true;
    }
    return false;
}

static Node *finder_copy(Sharing *sharing, const Node *node, const char *path) {
    if (!node->finder || sharing->finding[node->position] || !can_refer_to(node->finder, path) ||
        finder_is_misled(node))
        return NULL;
    if (!sharing->finders[node->position]) {
        sharing->finding[node->position] = true;
        sharing->finders[node->position] = second_copy(sharing, node->finder);
        sharing->finding[node->position] = false;
    }
    return sharing->finders[node->position];
}

static Term *in_second_root(Term *reference, void *context) {
    Sharing *sharing = context;
    const Node *node = reference->node;
    Term *literal =
        node->kind == NODE_RESOURCE || node->kind == NODE_LOOKUP ? folded_literal(reference) : NULL;
    if (literal)
        return literal;
    Node *stand_in =
        node->kind == NODE_RESOURCE ? finder_copy(sharing, node, reference->path) : copy_once(sharing, node);
    return stand_in ? redirected(reference, stand_in) : receive(sharing, reference);
}

static void copy_edges(const Sharing *sharing, const Node *node, Node **copies) {
    EACH (const Node, earlier, sharing->earlier[node->position])
        after(copies[node->position], copies[earlier->position]);
}

static void fill_second_root(Sharing *sharing) {
    EACH (const Node, node, sharing->graph->nodes) {
        bool moves = sharing->source[node_index] && (is_in_cluster(node) || node->kind == NODE_OUTPUT);
        if (moves || node->kind == NODE_PROVIDER || node->kind == NODE_CONNECTION)
            copy_once(sharing, node);
        if (moves)
            copy_edges(sharing, node, sharing->copies);
    }
}

// Under gitops, no root knows a value from inside the cluster.
static void send_to_k8s_output(Sharing *sharing, Term *reference) {
    if (!is_in_cluster(reference->node) || sharing->graph->in_cluster == IN_CLUSTER_TOGETHER)
        send(sharing, sharing->first, reference);
    else if (sharing->second)
        send(sharing, sharing->second, redirected(reference, sharing->copies[reference->node->position]));
}

static Term *in_list(Term *reference, void *context) {
    Sharing *sharing = context;
    const Node *node = reference->node;
    if (node->kind == NODE_LOCAL)
        return replace_references(term_get(node->arguments, "value"), in_list, sharing);
    Term *literal = folded_literal(reference);
    if (literal || node->kind == NODE_INPUT)
        return literal ? literal : reference;
    if (!sharing->graph->left_out[TARGET_K8S])
        send_to_k8s_output(sharing, reference);
    return is_in_cluster(node) ? redirected(reference, sharing->listed[node->position]) : reference;
}

static void list_in_cluster(Sharing *sharing, Nodes *list) {
    EACH (const Node, node, sharing->graph->nodes)
        if (is_in_cluster(node))
            sharing->listed[node_index] = new_copy(node);
    EACH (const Node, node, sharing->graph->nodes) {
        Node *copy = sharing->listed[node_index];
        if (!copy)
            continue;
        copy->arguments = replace_references(node_arguments(node, TARGET_K8S), in_list, sharing);
        copy->patched[TARGET_TERRAFORM] = copy->patched[TARGET_PULUMI] = NULL;
        note_references(copy);
        copy_edges(sharing, node, sharing->listed);
        list_add(sharing->arena, list, copy);
    }
}

// What is in the cloud cannot wait for a later step, but still waits for what that step would have.
static void drop_edges_into_cluster(Node *node) {
    Nodes kept = {0};
    Nodes pending = node->after;
    Map seen = {0};
    EACH (Node, earlier, pending) {
        if (!is_in_cluster(earlier)) {
            list_add(node->graph->arena, &kept, earlier);
        } else if (!map_get(&seen, patch_address(earlier))) {
            map_put(node->graph->arena, &seen, patch_address(earlier), earlier);
            EACH (Node, indirect, earlier->after)
                list_add(node->graph->arena, &pending, indirect);
        }
    }
    node->after = kept;
}

static Root *add_root(Deployment *deployment, const char *suffix) {
    Root *root = NEW(deployment->graph->arena, Root);
    root->suffix = suffix;
    list_add(deployment->graph->arena, &deployment->roots, root);
    return root;
}

static Sharing sharing_new(Graph *graph, Diagnostics *diagnostics) {
    Arena *arena = graph->arena;
    size_t count = graph->nodes.count;
    return (Sharing){
        .graph = graph,
        .arena = arena,
        .diagnostics = diagnostics,
        .source = arena_alloc(arena, count * sizeof(Node *)),
        .earlier = arena_alloc(arena, count * sizeof(Nodes)),
        .listed = arena_alloc(arena, count * sizeof(Node *)),
        .copies = arena_alloc(arena, count * sizeof(Node *)),
        .finders = arena_alloc(arena, count * sizeof(Node *)),
        .finding = arena_alloc(arena, count * sizeof(bool)),
    };
}

void make_roots(Deployment *deployment, Graph *graph, Diagnostics *diagnostics) {
    Sharing sharing = sharing_new(graph, diagnostics);
    trace_sources(&sharing);
    sharing.first = add_root(deployment, "");
    if (graph->in_cluster == IN_CLUSTER_SEPARATE)
        sharing.second = add_root(deployment, "-in-cluster");
    Map reported = {0};
    EACH (Node, node, graph->nodes) {
        if (node->kind == NODE_OUTPUT)
            map_put(graph->arena, &sharing.outputs, node->name, node);
        if (!stays_in_first_root(&sharing, node, &reported))
            continue;
        if (graph->in_cluster != IN_CLUSTER_TOGETHER)
            drop_edges_into_cluster(node);
        list_add(graph->arena, &sharing.first->nodes, node);
    }
    if (sharing.second)
        fill_second_root(&sharing);
    list_in_cluster(&sharing, &deployment->in_cluster);
}
