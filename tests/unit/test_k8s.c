// The Kubernetes backend, on graphs built by hand.
#include "tests/unit/emitted.h"

static const char *k8s_file(Graph *graph, const char *name) {
    Emission *emission = emission_of(graph);
    backend_emit_k8s(emission);
    return emitted(emission, text_format(graph->arena, "k8s/%s", name));
}

static Node *thing(Graph *graph, const char *bundle, const char *name) {
    return graph_object(graph, bundle, "v1", "Thing", NULL, name);
}

static Term *typed_input(Graph *graph, const char *name, const char *type) {
    Node *node = graph_input(graph, name);
    set_text(node, "type", type);
    return node_ref(node, NULL);
}

static void the_folder_is_written_without_objects(void **state) {
    assert_holds(k8s_file(*state, "kustomization.yaml"), "kind: Kustomization\nresources: []\n");
    assert_non_null(k8s_file(*state, "README.md"));
    assert_null(k8s_file(*state, "substitute.sh"));
}

static void a_bundle_is_installed_after_what_any_of_its_objects_needs(void **state) {
    Graph *graph = *state;
    thing(graph, "things", "a");
    Node *release = graph_chart(graph, "crds");
    set_text(release, "name", "crds");
    set_text(release, "repository", "oci://example.org/charts");
    set_text(release, "chart", "it's");
    set_text(release, "version", "1.0.0");
    set_text(release, "namespace", "system");
    node_after(thing(graph, "things", "b"), release);
    assert_holds(k8s_file(graph, "README.md"),
                 "    helm upgrade --install crds oci://example.org/charts/'it'\\''s' \\\n"
                 "        --version 1.0.0 --namespace system --wait --values values/crds.yaml\n"
                 "    kubectl apply --server-side -f things.yaml\n");
    assert_holds(k8s_file(graph, "values/crds.yaml"), "--version 1.0.0");
    assert_holds(k8s_file(graph, "things.yaml"), "  name: a\n---\napiVersion: v1\n");
}

static void only_text_placeholders_are_quoted(void **state) {
    Graph *graph = *state;
    Node *node = thing(graph, "things", "a");
    set(node, "id", node_ref(graph_resource(graph, "aws_vpc", "this"), "id"));
    set(node, "count", typed_input(graph, "how-many", "number"));
    set(node, "list", typed_input(graph, "ips", "list"));
    set(node, "text", term_concat(graph->arena, "a\n{}\n", term_get(node->arguments, "count")));
    const char *text = k8s_file(graph, "things.yaml");
    assert_holds(
        text, "id: \"${AWS_VPC_THIS_ID}\"\ncount: ${HOW_MANY}\nlist: ${IPS}\ntext: \"a\\n${HOW_MANY}\\n\"\n");
    assert_holds(text, "#   IPS: the input `ips`, as JSON\n");
}

static void calls_are_worked_out_now_or_by_the_script(void **state) {
    Graph *graph = *state;
    Node *node = thing(graph, "things", "a");
    Term *joined = term_call(CALL_CONCAT_LISTS, term_words(graph->arena, "x"));
    term_append(joined, typed_input(graph, "ips", "list"));
    set(node, "known", term_call(CALL_BASE64, term_call(CALL_JSON, term_words(graph->arena, "a"))));
    set(node, "token", term_call(CALL_BASE64, typed_input(graph, "token", "string")));
    set(node, "list", joined);
    assert_holds(k8s_file(graph, "things.yaml"),
                 "known: \"WyJhIl0=\"\ntoken: \"${TOKEN_BASE64}\"\nlist: ${IPS_JOINED}\n");
    assert_holds(k8s_file(graph, "substitute.sh"), "fill TOKEN_BASE64 '(text(\"TOKEN\") | @base64)'\n"
                                                   "fill IPS_JOINED '([\"x\"] + json(\"IPS\"))'\nenvsubst");
}

static void no_placeholder_takes_a_name_that_is_in_use(void **state) {
    Graph *graph = *state;
    Node *node = thing(graph, "things", "a");
    set(node, "token", typed_input(graph, "token", "string"));
    set(node, "path", typed_input(graph, "path", "string"));
    set_text(node, "script", "echo $TOKEN ${TOKEN_2}");
    assert_holds(k8s_file(graph, "things.yaml"),
                 "token: \"${TOKEN_3}\"\npath: \"${PATH_2}\"\nscript: \"echo $TOKEN ${TOKEN_2}\"\n");
}

static void no_bundle_leaves_the_folder_or_takes_another_file(void **state) {
    Graph *graph = *state;
    thing(graph, "kustomization", "a");
    thing(graph, "a/../../b", "b");
    assert_holds(k8s_file(graph, "kustomization.yaml"),
                 "resources:\n- kustomization_2.yaml\n- a-------b.yaml\n");
}

static void patches_have_effect(void **state) {
    Graph *graph = *state;
    Node *node = thing(graph, "things", "a");
    node->patched[TARGET_K8S] = term_map(graph->arena);
    set_bool(node->patched[TARGET_K8S], "patched", true);
    assert_holds(k8s_file(graph, "things.yaml"), "---\npatched: true\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GRAPH_TEST(the_folder_is_written_without_objects),
        GRAPH_TEST(a_bundle_is_installed_after_what_any_of_its_objects_needs),
        GRAPH_TEST(only_text_placeholders_are_quoted),
        GRAPH_TEST(calls_are_worked_out_now_or_by_the_script),
        GRAPH_TEST(no_placeholder_takes_a_name_that_is_in_use),
        GRAPH_TEST(no_bundle_leaves_the_folder_or_takes_another_file),
        GRAPH_TEST(patches_have_effect),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
