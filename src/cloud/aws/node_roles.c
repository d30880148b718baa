// The nodes' roles. Linux pools share one and Windows pools another, since a role has one access entry and
// their types differ. A pool that writes `policies` has a role of its own, so that no other pool gets them.
#include "cloud/aws/aws.h"

static Role *create_role(Aws *aws, const char *key, bool windows) {
    Role *role = aws_role(aws, key, aws_global_name(aws, key), aws_service_trust(aws, "ec2"));
    aws_attach_own(aws, role, "worker", "AmazonEKSWorkerNodePolicy");
    aws_attach_own(aws, role, "registry", "AmazonEC2ContainerRegistryPullOnly");

    // EKS would make one for a managed pool, but never deletes it, and it is void once its role is remade.
    Node *entry = resource(aws->graph, "aws_eks_access_entry", "%s", key);
    set(entry, "cluster_name", ref(aws->eks, "name"));
    set(entry, "principal_arn", ref(role->node, "arn"));
    set_text(entry, "type", windows ? "EC2_WINDOWS" : "EC2_LINUX");
    aws_tag(aws, entry, NULL);
    after_all(entry, &role->granted);
    list_add(aws->arena, &role->granted, entry);
    map_put(aws->arena, &aws->node_roles, key, role);
    return role;
}

// For a NULL pool, the role that Linux pools share.
Role *aws_node_role(Aws *aws, const Pool *pool) {
    bool windows = pool && pool->windows;
    bool own = pool && pool->policies.written;
    const char *key = windows ? "windows-node" : "node";
    if (own)
        key = text_format(aws->arena, "%s-%s", key, pool->head.label);
    Role *role = map_get(&aws->node_roles, key);
    if (role)
        return role;
    section(aws->lowering, "iam", own ? &pool->head : &aws->cluster->head);
    role = create_role(aws, key, windows);
    if (own)
        aws_attach_all(aws, role, &pool->policies);
    return role;
}

static void add_instance_profile(const Aws *aws, Role *role) {
    if (role->profile)
        return;
    graph_section(aws->graph, "iam", role->node->origin);
    role->profile = resource(aws->graph, "aws_iam_instance_profile", "%s", role->key);
    set_text(role->profile, "name", role->name);
    set(role->profile, "role", ref(role->node, "name"));
    aws_tag(aws, role->profile, NULL);
    set_text(finder(role->profile), "name", role->name);
}

static void lower_spot_role(Aws *aws) {
    section(aws->lowering, "iam", &aws->cluster->head);
    Node *role = resource(aws->graph, "aws_iam_service_linked_role", "spot");
    set_text(role, "aws_service_name", "spot.amazonaws.com");
    aws_tag(aws, role, NULL);
    list_add(aws->arena, &aws->node_networking, role);
}

void aws_lower_node_roles(Aws *aws) {
    if (aws->cluster->spot_role.flag)
        lower_spot_role(aws);
    // With Karpenter, node classes that the user writes need a role and a profile too.
    bool karpenter = aws_has_karpenter(aws->cluster);
    if (karpenter || wanted(aws->lowering, "cluster.node_role")) {
        Role *shared = aws_node_role(aws, NULL);
        provide(aws->lowering, ref(shared->node, "arn"), "cluster.node_role");
        if (karpenter)
            add_instance_profile(aws, shared);
    }
    EACH (const Pool, pool, aws->cluster->pools) {
        Role *role = aws_node_role(aws, pool);
        if (pool->is != POOL_MANAGED)
            add_instance_profile(aws, role);
    }
}
