// The nodes' roles. Pools of one sort share a role; the sorts cannot, since a role has one access entry and
// their types differ. A pool that adds to its role has one of its own, so that no other pool gets the
// additions.
#include "cloud/aws/lower/lower.h"

// In place of the name of an existing role, if it has a profile of kc's.
static const char OWN_PROFILE[] = "profile";

typedef struct {
    const char *key, *entry_type, *policy;
} Sort;

static const Sort linux_nodes = {"node", "EC2_LINUX", "AmazonEKSWorkerNodePolicy"};
static const Sort windows_nodes = {"windows-node", "EC2_WINDOWS", "AmazonEKSWorkerNodePolicy"};
static const Sort auto_nodes = {"auto-node", "EC2", "AmazonEKSWorkerNodeMinimalPolicy"};
static const Sort fargate_pods = {"fargate", "FARGATE_LINUX", "AmazonEKSFargatePodExecutionRolePolicy"};

static const Sort *sort_of(const Cluster *cluster, const Pool *pool) {
    if (pool ? pool->auto_mode : setting_is(&cluster->mode, "auto"))
        return &auto_nodes;
    if (pool && pool->is == POOL_FARGATE)
        return &fargate_pods;
    return pool && pool->windows ? &windows_nodes : &linux_nodes;
}

static Role *machine_role(const Aws *aws, const char *key, const char *name, const Sort *sort) {
    Role *role = aws_role(aws, key, name, aws_service_trust(aws, "ec2"));
    aws_tag(aws, role->node, lower_setting(aws->lowering, &aws->cluster->node_role_tags));
    aws_attach_own(aws, role, "worker", sort->policy);
    aws_attach_own(aws, role, "registry", "AmazonEC2ContainerRegistryPullOnly");
    return role;
}

// It comes after a pool's own additions, so that a policy in both keeps its address.
static Role *with_common_policies(const Aws *aws, Role *role) {
    aws_attach_all(aws, role, &aws->cluster->node_policies);
    return role;
}

static Role *execution_role(Aws *aws, const char *key, const char *name) {
    Term *trust = aws_service_trust(aws, "eks-fargate-pods");
    set(trust, "Condition.ArnLike.aws:SourceArn",
        term_concat(aws->arena, "{}{}{}",
                    term_format(aws->arena, "arn:%s:eks:%s:", aws->partition, aws->region),
                    aws_account_id(aws), term_format(aws->arena, ":fargateprofile/%s/*", aws->name)));
    Role *role = aws_role(aws, key, name, trust);
    aws_attach_own(aws, role, "execution", fargate_pods.policy);
    if (aws_is_ipv6(aws->cluster))
        aws_grant_preset(aws, role, "vpc-cni-ipv6");
    return role;
}

// EKS would make one for a managed pool, but never deletes it, and it is void once its role is remade.
static void admit(const Aws *aws, Role *role, const Sort *sort) {
    if (!schema_setting_at(&aws->cluster->head, "node_entries")->flag)
        return;
    Node *entry = graph_resource(aws->graph, "aws_eks_access_entry", "%s", role->key);
    set(entry, "cluster_name", node_ref(aws->eks, "name"));
    set(entry, "principal_arn", role->arn);
    set_text(entry, "type", sort->entry_type);
    aws_tag(aws, entry, NULL);
    node_after_all(entry, &role->granted);
    list_add(aws->arena, &role->granted, entry);
    if (sort == &auto_nodes)
        list_add(aws->arena, &role->granted,
                 aws_access_policy(aws, node_ref(entry, "principal_arn"), role->key,
                                   "AmazonEKSAutoNodePolicy", false));
}

// EKS itself gives this role its access entry, so kc's own pools cannot share it.
Role *aws_builtin_pools_role(const Aws *aws) {
    if (setting_present(&aws->cluster->node_role))
        return aws_existing_role(aws, "auto-builtin", lower_setting(aws->lowering, &aws->cluster->node_role));
    lower_section(aws->lowering, "iam", &aws->cluster->head);
    return with_common_policies(
        aws, machine_role(aws, "auto-builtin", aws_global_name(aws, "auto-builtin"), &auto_nodes));
}

static void add_to_role(Aws *aws, Role *role, const Pool *pool) {
    set(role->node, "permissions_boundary", lower_setting(aws->lowering, &pool->boundary));
    if (setting_present(&pool->role_tags))
        aws_tag(aws, role->node,
                term_merge(lower_setting(aws->lowering, &aws->cluster->node_role_tags),
                           lower_setting(aws->lowering, &pool->role_tags)));
    if (pool->ssh.ssm.flag)
        aws_attach_own(aws, role, "sessions", "AmazonSSMManagedInstanceCore");
    aws_attach_all(aws, role, &pool->policies);
    aws_grant_presets(aws, role, &pool->presets);
    aws_grant_statements(aws, role, &pool->allows, &pool->denies);
}

// `own` is the pool that has it alone, or NULL.
static Role *made_role(Aws *aws, const Sort *sort, const Pool *own) {
    const char *key = own ? text_format(aws->arena, "%s-%s", sort->key, own->head.label) : sort->key;
    Role *role = map_get(&aws->node_roles, key);
    if (role)
        return role;
    lower_section(aws->lowering, "iam", own ? &own->head : &aws->cluster->head);
    const char *name =
        own && setting_known(&own->role_name) ? own->role_name.text : aws_global_name(aws, key);
    role = sort == &fargate_pods ? execution_role(aws, key, name) : machine_role(aws, key, name, sort);
    admit(aws, role, sort);
    map_put(aws->arena, &aws->node_roles, key, role);
    if (own)
        add_to_role(aws, role, own);
    if (sort != &fargate_pods)
        with_common_policies(aws, role);
    if (own) {
        role->node->create_first = true; // Pulumi would delete a renamed one under its nodes
        aws_keep_grants_to_the_end(&role->granted);
    }
    return role;
}

static Node *found_profile(Aws *aws, const Pool *pool) {
    Node *found = map_get(&aws->profiles, pool->head.label);
    if (found)
        return found;
    lower_section(aws->lowering, "iam", &pool->head);
    found = graph_lookup(aws->graph, "aws_iam_instance_profile", "existing_%s", pool->head.label);
    set(found, "name", aws_last_step(lower_setting(aws->lowering, &pool->instance_profile)));
    map_put(aws->arena, &aws->profiles, pool->head.label, found);
    return found;
}

static bool serves_builtin_pools(Aws *aws, const Setting *arn) {
    const Cluster *cluster = aws->cluster;
    return cluster->builtin_pools.items.count > 0 && setting_present(&cluster->node_role) &&
           text_equal(lower_item_key(aws->lowering, arn), lower_item_key(aws->lowering, &cluster->node_role));
}

// Keyed by the role, since all the pools that name it share one access entry.
static Role *found_role(Aws *aws, const Sort *sort, const Pool *pool, const Setting *source) {
    const char *key = text_format(aws->arena, "existing-%s",
                                  aws_arn_word(aws->arena, lower_item_key(aws->lowering, source)));
    Role *role = map_get(&aws->node_roles, key);
    if (role)
        return role;
    bool by_profile = pool && source == &pool->instance_profile;
    Term *arn =
        by_profile ? node_ref(found_profile(aws, pool), "role_arn") : lower_setting(aws->lowering, source);
    lower_section(aws->lowering, "iam", pool ? &pool->head : &aws->cluster->head);
    role = aws_existing_role(aws, key, arn);
    if (!serves_builtin_pools(aws, source))
        admit(aws, role, sort);
    map_put(aws->arena, &aws->node_roles, key, role);
    return role;
}

// For a NULL pool, the role that Linux pools share, or in Auto Mode its NodePools.
Role *aws_node_role(Aws *aws, const Pool *pool) {
    const Sort *sort = sort_of(aws->cluster, pool);
    if (pool && setting_present(&pool->node_role))
        return found_role(aws, sort, pool, &pool->node_role);
    if (pool && setting_present(&pool->instance_profile))
        return found_role(aws, sort, pool, &pool->instance_profile);
    if (pool && aws_adds_to_role(pool))
        return made_role(aws, sort, pool->role_owner ? pool->role_owner : pool);
    if (sort == &auto_nodes && setting_present(&aws->cluster->node_role))
        return found_role(aws, sort, NULL, &aws->cluster->node_role);
    return made_role(aws, sort, NULL);
}

static Node *made_profile(const Aws *aws, Role *role, const Head *block) {
    if (role->profile)
        return role->profile;
    lower_section(aws->lowering, "iam", block);
    if (role->node)
        graph_section(aws->graph, "iam", role->node->origin);
    const char *name =
        role->node ? term_get(role->node->arguments, "name")->text : aws_global_name(aws, role->key);
    role->profile = graph_resource(aws->graph, "aws_iam_instance_profile", "%s", role->key);
    set_text(role->profile, "name", name);
    // It outlasts a group that is replaced, and only another name replaces it.
    role->profile->create_first = true;
    set(role->profile, "role", role->name);
    aws_tag(aws, role->profile, NULL);
    set_text(node_finder(role->profile), "name", name);
    return role->profile;
}

Node *aws_instance_profile(Aws *aws, const Pool *pool) {
    return setting_present(&pool->instance_profile)
               ? found_profile(aws, pool)
               : made_profile(aws, aws_node_role(aws, pool), &pool->head);
}

// A renamed pool's own role is under another key than its address tells.
static Role *role_called(const Aws *aws, const char *key, const char *name) {
    EACH_ENTRY (entry, aws->node_roles) {
        Role *role = entry->value;
        if (role->node && text_equal(term_get(role->node->arguments, "name")->text, name))
            return role;
    }
    return map_get(&aws->node_roles, key);
}

// With its profile and access entry, and no more than a node needs, unless a pool has it anyway.
static void keep_node_role(Aws *aws, const char *key, const char *name) {
    Role *role = role_called(aws, key, name);
    const Sort *sort = text_starts_with(key, windows_nodes.key) ? &windows_nodes
                       : text_starts_with(key, auto_nodes.key)  ? &auto_nodes
                                                                : &linux_nodes;
    if (!role) {
        lower_section(aws->lowering, "iam", &aws->cluster->head);
        role = machine_role(aws, key, name, sort);
        role->node->comment = "For nodes that have yet to be replaced. kc.lock holds it.";
        admit(aws, role, sort);
        with_common_policies(aws, role);
        map_put(aws->arena, &aws->node_roles, key, role);
    }
    if (sort != &auto_nodes)
        made_profile(aws, role, &aws->cluster->head);
}

static void lower_spot_role(Aws *aws) {
    lower_section(aws->lowering, "iam", &aws->cluster->head);
    Node *role = graph_resource(aws->graph, "aws_iam_service_linked_role", "spot");
    set_text(role, "aws_service_name", "spot.amazonaws.com");
    aws_tag(aws, role, NULL);
    list_add(aws->arena, &aws->node_networking, role);
}

static const char *group_of(const Aws *aws, const Pool *pool) {
    if (pool->is == POOL_KARPENTER)
        return pool->auto_mode ? "auto" : "karpenter";
    return text_underscored(aws->arena, aws_scaling_group_name(aws->arena, aws->cluster, pool), ".-");
}

// An address has the pool's present label, where a name has its first.
static HeldRole present_role(Aws *aws, const Pool *pool) {
    const Role *role = aws_node_role(aws, pool);
    HeldRole now = {role->key,
                    setting_present(&pool->instance_profile) || pool->auto_mode ? "-" : OWN_PROFILE,
                    group_of(aws, pool)};
    if (!role->node)
        return now;
    now.name = term_get(role->node->arguments, "name")->text;
    const Pool *owner = pool->role_owner ? pool->role_owner : pool;
    if (aws_adds_to_role(pool))
        now.key =
            text_format(aws->arena, "%s-%s", sort_of(aws->cluster, pool)->key, owner->head.block->label);
    return now;
}

static bool can_stay(const Aws *aws, HeldRole former, HeldRole now) {
    if (aws_role_is_existing(former))
        return map_get(&aws->node_roles, former.key) != NULL;
    return !text_equal(graph_address_name(aws->arena, former.key), graph_address_name(aws->arena, now.key)) &&
           !text_equal(former.name, now.name);
}

// A rule refuses the edit if this leaves out a role that nodes still have.
static void hold_roles(Aws *aws, const Pool *pool) {
    Arena *arena = aws->arena;
    HeldRole now = present_role(aws, pool);
    Strings held = aws_former_roles(aws->cluster, pool, now), words = {0};
    list_add(arena, &words, text_format(arena, "%s:%s:%s", now.key, now.name, now.group));
    EACH (const char, word, held) {
        HeldRole former = aws_held_role(arena, word);
        if (!text_equal(former.group, now.group) || can_stay(aws, former, now))
            strings_add_once(arena, &words, word);
    }
    held_put_words(aws->cluster, &pool->head, HELD_ROLES, &words);
}

static void keep_former_roles(Aws *aws) {
    EACH (const Pool, pool, aws->cluster->pools) {
        if (pool->is != POOL_KARPENTER && (pool->is != POOL_SELF_MANAGED || pool->size.max == 0))
            continue;
        // A renamed pool is lowered again under its later labels, for their addresses alone.
        if (aws_kept_roles(aws->cluster, pool).count == 0)
            hold_roles(aws, pool);
        Strings words = aws_kept_roles(aws->cluster, pool);
        const char *group = aws_held_role(aws->arena, words.items[0]).group;
        for (size_t i = 1; i < words.count; i++) {
            HeldRole former = aws_held_role(aws->arena, words.items[i]);
            if (*former.key && text_equal(former.group, group) &&
                (!aws_role_is_existing(former) || text_equal(former.name, OWN_PROFILE)))
                keep_node_role(aws, former.key, former.name);
        }
    }
}

void aws_lower_node_roles(Aws *aws) {
    if (aws->cluster->spot_role.flag)
        lower_spot_role(aws);
    // With Karpenter, node classes that the user writes need a role and a profile too.
    bool karpenter = aws_has_karpenter(aws->cluster) && !setting_is(&aws->cluster->mode, "auto");
    if (karpenter || lower_is_wanted(aws->lowering, "cluster.node_role")) {
        Role *shared = aws_node_role(aws, NULL);
        lower_provide(aws->lowering, shared->arn, "cluster.node_role");
        shared->karpenter_passes = karpenter;
        if (karpenter)
            made_profile(aws, shared, &aws->cluster->head);
    }
    EACH (const Pool, pool, aws->cluster->pools) {
        Role *role = aws_node_role(aws, pool);
        role->karpenter_passes |= pool->is == POOL_KARPENTER;
        // An existing role's entry too must outlast a group that is replaced, or Terraform finds a cycle.
        EACH (Node, node, role->granted)
            node->create_first |=
                pool->is == POOL_SELF_MANAGED && text_equal(node->type, "aws_eks_access_entry");
        if (pool->is == POOL_SELF_MANAGED || (pool->is == POOL_KARPENTER && !pool->auto_mode))
            aws_instance_profile(aws, pool);
    }
    keep_former_roles(aws); // once the pools have theirs
}
