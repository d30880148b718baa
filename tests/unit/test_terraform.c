// The Terraform backend, on graphs built by hand.
#include "tests/unit/emitted.h"

static const char *terraform_file(Graph *graph, const char *name) {
    Emission *emission = emission_of(graph);
    backend_emit_terraform(emission);
    return emitted(emission, text_format(graph->arena, "terraform/%s", name));
}

static void add_connection(Graph *graph) {
    Node *cluster = graph_connection(graph);
    set_text(cluster, "host", "https://example.org");
    set_text(cluster, "ca", "Y2E=");
    set_text(cluster, "exec.command", "login");
}

static Node *secret_input(Graph *graph, const char *name) {
    Node *node = graph_input(graph, name);
    node->secret = true;
    return node;
}

static void a_resource_has_attributes_then_blocks_then_meta_arguments(void **state) {
    Graph *graph = *state;
    Node *vpc = graph_resource(graph, "aws_vpc", "this");
    Node *group = graph_resource(graph, "aws_eks_node_group", "new");
    group->comment = "Why.";
    set_int(group, "scaling_config.desired_size", 2);
    set_text(add_block(group, "taint"), "key", "a");
    set_text(group, "labels.role", "b");
    set_text(group, "cluster_name", "demo");
    node_after(group, vpc);
    node_ignore_changes(group, "scaling_config.desired_size");
    node_ignore_changes(group, "tags.a.io/${b}");
    group->protect = group->create_first = true;
    list_add(graph->arena, &group->former_names, "older");
    list_add(graph->arena, &group->former_names, "old");
    assert_holds(terraform_file(graph, "main.tf"),
                 "resource \"aws_vpc\" \"this\" {}\n\n"
                 "# Why.\n"
                 "resource \"aws_eks_node_group\" \"new\" {\n"
                 "  cluster_name = \"demo\"\n\n"
                 "  labels = {\n    role = \"b\"\n  }\n\n"
                 "  scaling_config {\n    desired_size = 2\n  }\n\n"
                 "  taint {\n    key = \"a\"\n  }\n\n"
                 "  depends_on = [aws_vpc.this]\n\n"
                 "  lifecycle {\n"
                 "    create_before_destroy = true\n"
                 "    prevent_destroy       = true\n"
                 "    ignore_changes        = [scaling_config[0].desired_size, tags[\"a.io/$${b}\"]]\n"
                 "  }\n}\n\n"
                 "moved {\n  from = aws_eks_node_group.older\n  to   = aws_eks_node_group.old\n}\n\n"
                 "moved {\n  from = aws_eks_node_group.old\n  to   = aws_eks_node_group.new\n}\n");
}

static void patches_have_effect(void **state) {
    Graph *graph = *state;
    Node *vpc = graph_resource(graph, "aws_vpc", "this");
    set_text(vpc, "cidr_block", "10.0.0.0/16");
    vpc->patched[TARGET_TERRAFORM] = term_map(graph->arena);
    set_text(vpc->patched[TARGET_TERRAFORM], "cidr_block", "10.1.0.0/16");
    assert_holds(terraform_file(graph, "main.tf"), "{\n  cidr_block = \"10.1.0.0/16\"\n}");
}

static void only_providers_in_use_are_required_at_their_pinned_versions(void **state) {
    Graph *graph = *state;
    graph_provider(graph, "aws");
    graph_provider(graph, "google");
    graph_resource(graph, "aws_vpc", "this");
    Emission *emission = emission_of(graph);
    map_put(graph->arena, &emission->pins->held, "terraform.aws", "6.1");
    backend_emit_terraform(emission);
    assert_holds(
        emitted(emission, "terraform/versions.tf"),
        "{\n    aws = {\n      source  = \"hashicorp/aws\"\n      version = \"~> 6.1\"\n    }\n  }\n");
    assert_lacks(emitted(emission, "terraform/providers.tf"), "google");
    assert_null(emitted(emission, "terraform/charts/objects/Chart.yaml"));
}

static void inputs_are_variables_unless_they_have_an_expression(void **state) {
    Graph *graph = *state;
    Node *vpc = graph_input(graph, "vpc");
    set_text(vpc, "terraform", "module.vpc.vpc_id");
    graph_output(
        graph, "1st",
        term_list_of(graph->arena, node_ref(vpc, NULL), node_ref(secret_input(graph, "version"), NULL)));
    assert_lacks(terraform_file(graph, "variables.tf"), "vpc");
    assert_holds(terraform_file(graph, "variables.tf"),
                 "\"_version\" {\n  type      = string\n  sensitive = true\n}");
    assert_holds(terraform_file(graph, "outputs.tf"),
                 "\"_1st\" {\n  value     = [module.vpc.vpc_id, var._version]\n  sensitive = true\n}");
}

static void what_the_provider_holds_sensitive_makes_a_sensitive_output(void **state) {
    Graph *graph = *state;
    Node *parameter = graph_lookup(graph, "aws_ssm_parameter", "image");
    graph_output(graph, "name", node_ref(parameter, "name"));
    graph_output(graph, "value", node_ref(graph_local(graph, "image", node_ref(parameter, "value")), NULL));
    const char *outputs = terraform_file(graph, "outputs.tf");
    assert_holds(outputs, "value = data.aws_ssm_parameter.image.name\n}");
    assert_holds(outputs, "value     = local.image\n  sensitive = true\n}");
}

static void a_bundle_is_one_release_with_the_edges_of_all_its_objects(void **state) {
    Graph *graph = *state;
    Node *first = graph_object(graph, "node-pools", "v1", "Thing", "default", "a");
    Node *second = graph_object(graph, "node-pools", "v1", "Thing", "default", "b");
    node_after(first, graph_resource(graph, "aws_eks_access_entry", "deployer"));
    node_after(second, first);
    node_after(second, graph_resource(graph, "aws_route", "nat"));
    node_after(graph_chart(graph, "later"), second);
    const char *text = terraform_file(graph, "main.tf");
    assert_holds(text,
                 "resource \"helm_release\" \"objects_node_pools\" {\n  name      = \"kc-node-pools\"\n");
    assert_holds(text, "      })\n      \"Thing/default/b\" = yamlencode({\n");
    assert_holds(text, "depends_on = [aws_eks_access_entry.deployer, aws_route.nat]\n");
    assert_holds(text, "\"later\" {\n  depends_on = [helm_release.objects_node_pools]\n");
    assert_non_null(terraform_file(graph, "charts/objects/templates/objects.yaml"));
}

static void secret_values_have_a_file_of_their_own_and_stay_out_of_metadata(void **state) {
    Graph *graph = *state;
    Node *release = graph_chart(graph, "app");
    set_text(release, "values.auth.user", "me");
    set(release, "values.auth.token", node_ref(secret_input(graph, "token"), NULL));
    const char *text = terraform_file(graph, "main.tf");
    assert_holds(text, "    yamlencode({\n      auth = {\n        user = \"me\"\n      }\n    }),\n"
                       "    yamlencode({\n      auth = {\n        token = var.token\n      }\n    }),\n");
    assert_holds(text, "set_wo_revision = 1\n");
    set_int(release, "set_wo_revision", 2);
    assert_lacks(terraform_file(graph, "main.tf"), "set_wo_revision = 1");
}

static void a_secret_that_is_read_is_a_resource(void **state) {
    Graph *graph = *state;
    add_connection(graph);
    Node *account = graph_object(graph, "access", "v1", "ServiceAccount", "ci", "bot");
    Node *secret = graph_object(graph, "access", "v1", "Secret", "ci", "bot-token");
    set_text(secret, "type", "kubernetes.io/service-account-token");
    node_after(secret, account);
    graph_output(graph, "token", node_ref(secret, "data.token"));
    const char *text = terraform_file(graph, "main.tf");
    assert_lacks(text, "Secret/");
    assert_holds(text, "wait_for_service_account_token = true\n");
    assert_holds(text, "depends_on = [helm_release.objects_access]\n");
    assert_holds(terraform_file(graph, "outputs.tf"),
                 "kubernetes_secret_v1.ci_bot-token.data[\"token\"]\n  sensitive = true\n");
    assert_holds(terraform_file(graph, "providers.tf"), "\n  exec {\n");
    assert_holds(terraform_file(graph, "providers.tf"), "\n    exec = {\n");
}

static void no_subject_leaves_the_folder_or_overrides(void **state) {
    Graph *graph = *state;
    graph_resource(graph, "aws_vpc", "a")->subject = "../x_override";
    graph_resource(graph, "aws_vpc", "b")->subject = "override";
    assert_holds(terraform_file(graph, "---x-override.tf"), "\"a\"");
    assert_holds(terraform_file(graph, "overrides.tf"), "\"b\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        GRAPH_TEST(a_resource_has_attributes_then_blocks_then_meta_arguments),
        GRAPH_TEST(patches_have_effect),
        GRAPH_TEST(only_providers_in_use_are_required_at_their_pinned_versions),
        GRAPH_TEST(inputs_are_variables_unless_they_have_an_expression),
        GRAPH_TEST(what_the_provider_holds_sensitive_makes_a_sensitive_output),
        GRAPH_TEST(a_bundle_is_one_release_with_the_edges_of_all_its_objects),
        GRAPH_TEST(secret_values_have_a_file_of_their_own_and_stay_out_of_metadata),
        GRAPH_TEST(a_secret_that_is_read_is_a_resource),
        GRAPH_TEST(no_subject_leaves_the_folder_or_overrides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
