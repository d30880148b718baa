// Access entries for people and pipelines, and the connection that charts and objects are applied through.
#include "cloud/aws/aws.h"
#include "cloud/kubernetes/kubernetes.h"
#include "graph/kubeconfig.h"

static const char *access_policy(const Access *access) {
    if (is(&access->level, "admin"))
        return present(&access->namespaces) ? "AmazonEKSAdminPolicy" : "AmazonEKSClusterAdminPolicy";
    return is(&access->level, "edit") ? "AmazonEKSEditPolicy" : "AmazonEKSViewPolicy";
}

// Returns the last of its resources.
static Node *lower_entry(const Aws *aws, const Access *access) {
    section(aws->lowering, "access", &access->head);
    Node *entry = resource(aws->graph, "aws_eks_access_entry", "access_%s", access->head.label);
    set(entry, "cluster_name", ref(aws->eks, "name"));
    set(entry, "principal_arn", lower(aws->lowering, &access->principal));
    set(entry, "kubernetes_groups", lower(aws->lowering, &access->groups));
    if (access->head.name.written)
        set_text(entry, "user_name", access->head.name.text);
    aws_tag(aws, entry, NULL);
    if (!present(&access->level))
        return entry;

    Node *grant = resource(aws->graph, "aws_eks_access_policy_association", "access_%s", access->head.label);
    set(grant, "cluster_name", ref(aws->eks, "name"));
    set(grant, "principal_arn", ref(entry, "principal_arn"));
    set(grant, "policy_arn",
        term_format(aws->arena, "arn:%s:eks::aws:cluster-access-policy/%s", aws->partition,
                    access_policy(access)));
    set_text(grant, "access_scope.type", present(&access->namespaces) ? "namespace" : "cluster");
    set(grant, "access_scope.namespaces", lower(aws->lowering, &access->namespaces));
    return grant;
}

static void lower_connection(const Aws *aws) {
    section(aws->lowering, "cluster", &aws->cluster->head);
    Node *link = connection(aws->graph);
    set(link, "identifier", ref(aws->eks, "arn"));
    set(link, "host", ref(aws->eks, "endpoint"));
    set(link, "ca", ref(aws->eks, "certificate_authority[0].data"));
    set_text(link, "exec.command", "aws");
    Term *arguments = term_words(aws->arena, "eks get-token --output json --region");
    term_append(arguments, term_string(aws->arena, aws->region));
    term_append(arguments, term_string(aws->arena, "--cluster-name"));
    term_append(arguments, ref(aws->eks, "name"));
    set(link, "exec.args", arguments);
    after_all(link, &aws->api_reachable);
    if (wanted(aws->lowering, "cluster.kubeconfig"))
        provide(aws->lowering, connection_kubeconfig(link), "cluster.kubeconfig");
}

void aws_lower_access(Aws *aws) {
    const Access *deployer = deployer_of(aws->cluster);
    EACH (const Access, access, aws->cluster->access) {
        if (!present(&access->principal))
            continue;
        Node *granted = lower_entry(aws, access);
        if (access->deployer.flag || (!deployer && is(&access->level, "admin")))
            list_add(aws->arena, &aws->api_reachable, granted);
    }
    lower_connection(aws);
    state_api_needs(aws->lowering, "the `aws` CLI");
}
