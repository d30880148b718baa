// Fargate profiles.
#include "cloud/aws/aws.h"

static void set_selectors(const Aws *aws, Node *profile, const Pool *pool) {
    EACH (const Setting, namespace, pool->namespaces.items)
        set_text(add_block(profile, "selector"), "namespace", namespace->text);
    EACH (const PodSelector, written, pool->selectors) {
        Term *selector = add_block(profile, "selector");
        set_text(selector, "namespace", written->namespace.text);
        set(selector, "labels", lower(aws->lowering, &written->labels));
    }
    if (!pool->has_tenants)
        return;
    // One selector for all that is placed here, since a change to any of them replaces the profile.
    Term *placed = add_block(profile, "selector");
    set_text(placed, "namespace", "*");
    term_put(map_at(placed, "labels"), pool->selector_key, term_string(aws->arena, pool->selector_value));
}

void aws_lower_fargate(Aws *aws) {
    EACH (const Pool, pool, aws->cluster->fargate_pools) {
        const Role *role = aws_node_role(aws, pool);
        section(aws->lowering, "pools", &pool->head);
        Node *profile = resource(aws->graph, "aws_eks_fargate_profile", "%s", pool->head.label);
        set(profile, "cluster_name", ref(aws->eks, "name"));
        set_text(profile, "fargate_profile_name", pool->head.name.text);
        set(profile, "pod_execution_role_arn", role->arn);
        set(profile, "subnet_ids", aws_subnet_ids(aws, &pool->node_subnets));
        set_selectors(aws, profile, pool);
        aws_tag(aws, profile, lower(aws->lowering, &pool->tags));
        after_all(profile, &role->granted);
        after_all(profile, &aws->node_networking);
        list_add(aws->arena, &aws->running, profile);
    }
}
