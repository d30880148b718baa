// For the tests of backends: a graph built by hand, printed as one root in the order of making.
#ifndef KC_TESTS_EMITTED_H
#define KC_TESTS_EMITTED_H

#include "backends/backend.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define GRAPH_TEST(name) cmocka_unit_test_setup_teardown(name, make_graph, free_graph)

static inline int make_graph(void **state) {
    Graph *graph = graph_new(arena_new(), "demo");
    graph_section(graph, "main", (Origin){.path = "cluster"});
    *state = graph;
    return 0;
}

static inline int free_graph(void **state) {
    arena_free(((Graph *)*state)->arena);
    return 0;
}

static inline Emission *emission_of(Graph *graph) {
    Arena *arena = graph->arena;
    Root *root = NEW(arena, Root);
    *root = (Root){.suffix = "", .nodes = graph->nodes};
    Deployment *deployment = NEW(arena, Deployment);
    deployment->graph = graph;
    list_add(arena, &deployment->roots, root);
    EACH (Node, node, graph->nodes)
        if (node->kind == NODE_CHART || node->kind == NODE_OBJECT)
            list_add(arena, &deployment->in_cluster, node);
    Emission *emission = NEW(arena, Emission);
    *emission =
        (Emission){.arena = arena, .lasting = arena, .deployment = deployment, .source_name = "demo.kc"};
    emission->pins = NEW(arena, Pins);
    emission->pins->arena = arena;
    return emission;
}

// NULL if there is no such file.
static inline const char *emitted(const Emission *emission, const char *path) {
    EACH (const OutputFile, file, emission->files)
        if (text_equal(file->path, path))
            return file->text;
    return NULL;
}

static inline void assert_holds(const char *text, const char *part) {
    if (!text || !strstr(text, part))
        fail_msg("wanted:\n%s\nin:\n%s", part, text ? text : "(no file)");
}

static inline void assert_lacks(const char *text, const char *part) {
    if (!text || strstr(text, part))
        fail_msg("did not want:\n%s\nin:\n%s", part, text ? text : "(no file)");
}

#endif
