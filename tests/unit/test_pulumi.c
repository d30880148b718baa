// The Pulumi backend, on graphs built by hand.
#include "tests/unit/finished.h"

static Emission *pulumi_of(Graph *graph) {
    Emission *emission = emission_of(graph);
    emission->deployment = finished(graph);
    emission->diagnostics = NEW(graph->arena, Diagnostics);
    emission->diagnostics->arena = graph->arena;
    backend_emit_pulumi(emission);
    return emission;
}

static const char *program_of(Graph *graph) {
    return emitted(pulumi_of(graph), "pulumi/index.js");
}

static Term *typed_input(Graph *graph, const char *name, const char *type, bool secret) {
    Node *node = graph_input(graph, name);
    set_text(node, "type", type);
    node->secret = secret;
    return node_ref(node, NULL);
}

static void a_resource_has_pulumis_names_shapes_and_options(void **state) {
    Graph *graph = *state;
    SmallCluster small = add_small_cluster(graph);
    Node *template = graph_resource(graph, "aws_launch_template", "nodes");
    set_bool(template, "block_device_mappings.ebs.encrypted", true);
    set_text(template, "metadata_options.http_put_response_hop_limit", "2");
    set_int(template, "tags.cost_centre", 7);
    node_after(template, small.access);
    node_ignore_changes(template, "block_device_mappings.ebs.volume_size");
    node_ignore_changes(template, "tags.a.io/b");
    list_add(graph->arena, &template->former_names, "old");
    template->create_first = template->protect = true;
    set_text(small.cluster, "timeouts.create", "1h");
    const char *program = program_of(graph);
    assert_holds(program,
                 "\nnew aws.ec2.LaunchTemplate(\"nodes\", {\n"
                 "    blockDeviceMappings: [{ ebs: { encrypted: \"true\" } }],\n"
                 "    metadataOptions: { httpPutResponseHopLimit: 2 },\n"
                 "    tags: { cost_centre: \"7\" },\n"
                 "}, {\n"
                 "    provider: awsProvider,\n"
                 "    dependsOn: [adminEksAccessEntry],\n"
                 "    ignoreChanges: [\"blockDeviceMappings[0].ebs.volumeSize\", \"tags[\\\"a.io/b\\\"]\"],\n"
                 "    aliases: [{ name: \"old\" }],\n"
                 "    protect: true,\n"
                 "});\n");
    assert_holds(program, "const awsOptions = { provider: awsProvider, deleteBeforeReplace: true };");
    assert_holds(program, "}, { ...awsOptions, customTimeouts: { create: \"1h\" } });");
}

static void references_follow_the_shapes_of_outputs(void **state) {
    Graph *graph = *state;
    SmallCluster small = add_small_cluster(graph);
    Node *parameter = graph_lookup(graph, "aws_ssm_parameter", "image");
    set_text(parameter, "name", "/a");
    graph_output(graph, "issuer", node_ref(small.cluster, "identity[0].oidc[0].issuer"));
    graph_output(graph, "ca", node_ref(small.cluster, "certificate_authority[0].data"));
    graph_output(graph, "key",
                 term_concat(graph->arena, "={}",
                             node_ref(small.cluster, "encryption_config[0].provider[0].key_arn")));
    graph_output(graph, "tag", node_ref(small.cluster, "tags_all.a.io/b"));
    graph_output(graph, "image", term_list_of(graph->arena, node_ref(parameter, "value")));
    const char *program = program_of(graph);
    assert_holds(program, "exports.issuer = eksCluster.identities[0].oidcs[0].issuer;");
    assert_holds(program, "exports.ca = eksCluster.certificateAuthority.data;");
    assert_holds(program, "eksCluster.encryptionConfig.apply((value) => value?.provider.keyArn ?? \"\")");
    assert_holds(program, "eksCluster.tagsAll[\"a.io/b\"]");
    assert_holds(program, "aws.ssm.getParameterOutput({\n    name: \"/a\",\n}, { provider: awsProvider });");
    assert_holds(program, "[pulumi.secret(imageSsmParameter.value)]");
}

static void inputs_are_typed_configuration(void **state) {
    Graph *graph = *state;
    Term *count = typed_input(graph, "node-count", "number", false);
    set_int(count->node, "default", 3);
    set_text(count->node, "description", "How many\nprocess.exit()");
    Node *role = add_role(graph, "a");
    set(role, "description", count);
    set(role, "max_session_duration", typed_input(graph, "seconds", "string", true));
    set(role, "managed_policy_arns", typed_input(graph, "arns", "list", false));
    Emission *emission = pulumi_of(graph);
    const char *program = emitted(emission, "pulumi/index.js");
    assert_holds(program,
                 "// How many process.exit()\nconst nodeCountInput = config.getNumber(\"node-count\") ?? 3;");
    assert_holds(program, "const secondsInput = config.requireSecret(\"seconds\");");
    assert_holds(program, "/** @type {string[]} */\nconst arnsInput = config.requireObject(\"arns\");");
    assert_holds(program,
                 "description: String(nodeCountInput),\n    maxSessionDuration: secondsInput.apply(Number),");
    assert_holds(emitted(emission, "pulumi/README.md"), "pulumi config set --secret seconds\n");
    assert_lacks(emitted(emission, "pulumi/README.md"), "node-count");
}

static void what_is_marked_secret_becomes_one(void **state) {
    Graph *graph = *state;
    Term *marked = typed_input(graph, "open", "string", false);
    marked->secret = true;
    graph_output(graph, "marked", marked);
    graph_output(graph, "declared", term_string(graph->arena, "a"))->secret = true;
    const char *program = program_of(graph);
    assert_holds(program, "exports.marked = pulumi.secret(openInput);");
    assert_holds(program, "exports.declared = pulumi.secret(\"a\");");
}

static void text_stays_text(void **state) {
    Graph *graph = *state;
    Arena *arena = graph->arena;
    Term *name = typed_input(graph, "name", "string", false);
    graph_output(graph, "joined", term_concat(arena, "{}{}", term_string(arena, "`${a}` \\ \u2028 $"), name));
    graph_output(graph, "lines", term_string(arena, "one \n`two`\r\n"));
    Term *map = term_map(arena);
    term_put(map, "__proto__", term_string(arena, "\u2029"));
    graph_output(graph, "a-map", map);
    Term *replaced = term_call(CALL_REPLACE, name);
    term_append(replaced, term_string(arena, "@"));
    term_append(replaced, term_string(arena, "$&"));
    graph_output(graph, "replaced", replaced);
    const char *program = program_of(graph);
    assert_holds(program, "exports.joined = `\\`\\${a}\\` \\\\ \\u2028 \\$${nameInput}`;");
    assert_holds(program, "exports.lines = `one\\x20\n\\`two\\`\\x0d\n`;");
    assert_holds(program, "exports[\"a-map\"] = { [\"__proto__\"]: \"\\u2029\" };");
    assert_holds(program, "nameInput.replaceAll(\"@\", \"$$&\")");
}

static void large_integers_keep_their_digits(void **state) {
    Graph *graph = *state;
    Term *map = term_map(graph->arena);
    set_int(map, "id", INT64_C(9007199254740993));
    graph_output(graph, "json", term_call(CALL_JSON, map));
    graph_output(graph, "exact", term_int(graph->arena, INT64_C(9007199254740991)));
    graph_output(graph, "bare", term_int(graph->arena, INT64_MIN));
    Emission *emission = pulumi_of(graph);
    const char *program = emitted(emission, "pulumi/index.js");
    assert_holds(program, "`{${JSON.stringify(\"id\")}:9007199254740993}`");
    assert_holds(program, "exports.exact = 9007199254740991;");
    assert_holds(program, "exports.bare = \"-9223372036854775808\";");
    assert_int_equal(emission->diagnostics->all.count, 1);
    assert_string_equal(emission->diagnostics->all.items[0]->rule, "pulumi-value");
}

static void the_key_that_the_sdk_loses_is_kept_in_json_and_warned_of_elsewhere(void **state) {
    Graph *graph = *state;
    Term *map = term_map(graph->arena);
    set(map, "__proto__", node_ref(add_role(graph, "a"), "arn"));
    graph_output(graph, "json", term_call(CALL_JSON, map));
    graph_output(graph, "bare", map);
    Emission *emission = pulumi_of(graph);
    assert_holds(emitted(emission, "pulumi/index.js"),
                 "`{${JSON.stringify(\"__proto__\")}:${pulumi.jsonStringify(aIamRole.arn)}}`");
    assert_int_equal(emission->diagnostics->all.count, 1);
}

static void outputs_bring_in_pulumis_helpers(void **state) {
    Graph *graph = *state;
    Arena *arena = graph->arena;
    Term *arn = node_ref(add_role(graph, "a"), "arn");
    Term *map = term_map(arena);
    term_put_computed(map, arn, arn);
    graph_output(graph, "json", term_call(CALL_BASE64, term_call(CALL_JSON, map)));
    Term *spread = term_call(CALL_CONCAT_LISTS, term_list_of(arena, arn));
    term_append(spread, typed_input(graph, "open", "list", false));
    graph_output(graph, "spread", spread);
    Term *awaited = term_call(CALL_CONCAT_LISTS, term_list_of(arena, arn));
    term_append(awaited, typed_input(graph, "hidden", "list", true));
    graph_output(graph, "awaited", awaited);
    const char *program = program_of(graph);
    assert_holds(program, "pulumi.jsonStringify(pulumi.all([aIamRole.arn]).apply((keys) => pulumi.output({");
    assert_holds(program, "[keys[0]]: aIamRole.arn");
    assert_holds(program, ").apply(toBase64);");
    assert_holds(program, "const toBase64 =");
    assert_holds(program, "exports.spread = [aIamRole.arn, ...openInput];");
    assert_holds(program, "pulumi.all([[aIamRole.arn], hiddenInput]).apply((lists) => lists.flat())");
}

static void reserved_and_repeated_identifiers_are_escaped(void **state) {
    Graph *graph = *state;
    Term *all = term_list(graph->arena);
    term_append(all, node_ref(graph_local(graph, "default", term_int(graph->arena, 1)), NULL));
    term_append(all, node_ref(add_role(graph, "a_1"), "arn"));
    term_append(all, node_ref(add_role(graph, "a1"), "arn"));
    term_append(all, node_ref(add_role(graph, "1"), "arn"));
    graph_output(graph, "all", all);
    assert_holds(program_of(graph), "[default_, a1IamRole.arn, a1IamRole_2.arn, _1IamRole.arn]");
}

static void charts_are_releases(void **state) {
    Graph *graph = *state;
    add_small_cluster(graph);
    Node *web = add_chart(graph, "web");
    set_bool(web, "wait", false);
    set(web, "values.limits", term_null(graph->arena));
    set_text(add_chart(graph, "packed"), "repository", "oci://registry.example.org/charts");
    const char *program = program_of(graph);
    assert_holds(program, "new kubernetes.Provider(\"cluster\", {\n    clusterIdentifier: eksCluster.arn,\n");
    assert_holds(program, "    repositoryOpts: { repo: \"https://charts.example.org\" },\n"
                          "    chart: \"web\",\n"
                          "    skipAwait: true,\n"
                          "    allowNullValues: true,\n"
                          "    values: { limits: null },\n"
                          "}, { ...kubernetesOptions, dependsOn: [adminEksAccessEntry] });");
    assert_holds(program, "\"default\",\n    chart: \"oci://registry.example.org/charts/packed\",\n}");
}

static void objects_use_their_classes(void **state) {
    Graph *graph = *state;
    add_small_cluster(graph);
    graph_output(graph, "ca",
                 node_ref(graph_object(graph, "a", "v1", "Secret", "default", "ci"), "data.ca.crt"));
    graph_object(graph, "a", "karpenter.sh/v1", "NodePool", NULL, "spot");
    graph_object(graph, "a", "v1", "ResourceQuota", "default", "quota");
    set_int(add_patch(graph, "ResourceQuota.default/quota", TARGET_PULUMI), "spec.hard.pods", 10);
    const char *program = program_of(graph);
    assert_holds(program, "new kubernetes.core.v1.Secret(\"default/ci\", {\n    metadata:");
    assert_holds(program, "pulumi.secret(ciSecret.data.apply((data) => fromBase64(data[\"ca.crt\"])))");
    assert_holds(program,
                 "CustomResource(\"spot\", {\n    apiVersion: \"karpenter.sh/v1\",\n    kind: \"NodePool\",");
    assert_holds(program, "ResourceQuota(\"default/quota\", /** @type {any} */ ({");
}

static void each_root_is_a_project_with_the_packages_it_uses(void **state) {
    Graph *graph = *state;
    graph->name = graph->first_name = "aws";
    graph->in_cluster = IN_CLUSTER_SEPARATE;
    add_small_cluster(graph);
    add_chart(graph, "web");
    Emission *emission = pulumi_of(graph);
    assert_holds(emitted(emission, "pulumi/Pulumi.yaml"), "name: \"aws-cluster\"\n");
    assert_holds(emitted(emission, "pulumi-in-cluster/Pulumi.yaml"), "name: \"aws-cluster-in-cluster\"\n");
    assert_lacks(emitted(emission, "pulumi/package.json"), "@pulumi/kubernetes");
    assert_holds(emitted(emission, "pulumi-in-cluster/package.json"),
                 text_format(graph->arena, "\"@pulumi/kubernetes\": \"%s\"",
                             (const char *)map_get(&emission->pins->resolved, "pulumi.kubernetes")));
    assert_holds(emitted(emission, "pulumi-in-cluster/index.js"),
                 "eksCluster.certificateAuthorities[0].data");
    assert_holds(emitted(emission, "pulumi/.gitignore"), "node_modules/\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GRAPH_TEST(a_resource_has_pulumis_names_shapes_and_options),
        GRAPH_TEST(references_follow_the_shapes_of_outputs),
        GRAPH_TEST(inputs_are_typed_configuration),
        GRAPH_TEST(what_is_marked_secret_becomes_one),
        GRAPH_TEST(text_stays_text),
        GRAPH_TEST(large_integers_keep_their_digits),
        GRAPH_TEST(the_key_that_the_sdk_loses_is_kept_in_json_and_warned_of_elsewhere),
        GRAPH_TEST(outputs_bring_in_pulumis_helpers),
        GRAPH_TEST(reserved_and_repeated_identifiers_are_escaped),
        GRAPH_TEST(charts_are_releases),
        GRAPH_TEST(objects_use_their_classes),
        GRAPH_TEST(each_root_is_a_project_with_the_packages_it_uses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
