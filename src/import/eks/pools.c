// Node groups, Auto Scaling groups and Fargate profiles, with their launch templates and roles.
#include "import/eks/eks.h"

#define MIXED "mixed_instances_policy."

static const char NODE_POLICIES[] = "AmazonEKSWorkerNodePolicy AmazonEC2ContainerRegistryPullOnly";

static bool is_of(const EksGroup *group, const char *type) {
    return text_equal(group->group->type, type);
}

static void add_group(Takeover *takeover, EksGroups *groups, Stored *resource) {
    static const char *const templates[] = {
        "launch_template.id", MIXED "launch_template.launch_template_specification.launch_template_id"};
    EksGroup *group = COPY(takeover->arena, EksGroup, {resource});
    for (size_t i = 0; i < COUNT_OF(templates) && !group->template; i++)
        group->template = takeover_linked(takeover, resource, templates[i]);
    group->subnets =
        state_items(resource, state_has(resource, "subnet_ids") ? "subnet_ids" : "vpc_zone_identifier");
    group->security_groups = state_items(group->template, state_has(group->template, "vpc_security_group_ids")
                                                              ? "vpc_security_group_ids"
                                                              : "network_interfaces.security_groups");
    list_add(takeover->arena, groups, group);
}

EksGroups eks_find_groups(Takeover *takeover) {
    static const char *const types[] = {"aws_eks_node_group", "aws_eks_fargate_profile"};
    EksGroups groups = {0};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        StoredList found = takeover_naming(takeover, takeover->cluster, types[i], "cluster_name");
        EACH (Stored, resource, found)
            add_group(takeover, &groups, resource);
    }
    // Only its tag says which cluster an Auto Scaling group joins.
    const char *ownership = text_format(takeover->arena, "kubernetes.io/cluster/%s", takeover->name);
    StoredList scaling = state_of_type(takeover->state, "aws_autoscaling_group");
    EACH (Stored, resource, scaling) {
        Terms tags = takeover_is_free(takeover, resource) ? state_items(resource, "tag") : (Terms){0};
        EACH (const Term, tag, tags)
            if (text_equal(state_text_inside(tag, "key"), ownership))
                add_group(takeover, &groups, resource);
    }
    return groups;
}

static void sketch_disk(Takeover *takeover, Draft *block, Stored *template, size_t index) {
    const char *ebs = text_format(takeover->arena, "block_device_mappings[%zu].ebs.", index);
    const char *size = state_text(template, text_format(takeover->arena, "%svolume_size", ebs));
    if (size)
        takeover_bare(block, "size", "%sGi", size);
    takeover_copy_all(takeover, block, template, ebs, "type=volume_type iops throughput key=kms_key_id",
                      false);
    takeover_flag(block, "encrypted",
                  text_equal(state_text(template, text_format(takeover->arena, "%sencrypted", ebs)), "true"));
    if (text_equal(state_text(template, text_format(takeover->arena, "%sdelete_on_termination", ebs)),
                   "false"))
        takeover_flag(block, "keep", true);
}

static void sketch_disks(Takeover *takeover, Draft *pool, Stored *template, bool is_bottlerocket) {
    Terms disks = state_items(template, "block_device_mappings");
    size_t data = is_bottlerocket && disks.count > 1;
    EACH (const Term, disk, disks) {
        const char *device = state_text_inside(disk, "device_name");
        if (disk_index == data) {
            sketch_disk(takeover, draft_part(pool, "disk"), template, disk_index);
            takeover_text(pool, "root_device", state_has(template, "image_id") ? device : NULL);
        } else if (disk_index > data) {
            Draft *volume = takeover_block(takeover, pool, "volume", takeover_label(takeover, device), NULL);
            takeover_text(volume, "device", device);
            sketch_disk(takeover, volume, template, disk_index);
        }
    }
}

static void sketch_user_data(Takeover *takeover, Draft *pool, Stored *template) {
    const Term *encoded = state_value(template, "user_data");
    const char *script = term_text(encoded) ? text_from_base64(takeover->arena, encoded->text) : NULL;
    takeover_copy(takeover, pool, "image_id", template, "image_id");
    // A patch keeps one that holds a secret, which is then an input.
    if (!script || !*script || encoded->secret)
        return;
    takeover_text(pool, "user_data_mode", state_has(template, "image_id") ? "replace" : "verbatim");
    takeover_text(pool, "user_data", script);
}

static void sketch_template(Takeover *takeover, Draft *pool, const EksGroup *group,
                            const Strings *shared_firewalls) {
    Arena *arena = takeover->arena;
    Stored *template = group->template;
    takeover_stands_for(takeover, pool, template);
    const Draft *image = draft_find(pool, "image");
    sketch_disks(takeover, pool, template, image && text_equal(image->value->text, "bottlerocket"));
    sketch_user_data(takeover, pool, template);
    Strings left_out = {0}, tagged = {0};
    if (!state_has(template, "block_device_mappings"))
        list_add(arena, &left_out, "disks");
    if (!state_has(template, "metadata_options"))
        list_add(arena, &left_out, "metadata");
    if (draft_find(pool, "public") && !state_has(template, "network_interfaces"))
        list_add(arena, &left_out, "interfaces");
    if (group->security_groups.count == 0)
        list_add(arena, &left_out, "security-groups");
    // The pool's tags are those of its machines.
    const Term *of_machines = state_value(template, "tag_specifications.tags");
    bool has_them = true;
    if (of_machines && of_machines->kind == TERM_MAP)
        EACH_TERM_ENTRY (tag, of_machines)
            has_them &= term_get(state_value(template, "tags"), tag->key) != NULL;
    if (!has_them)
        list_add(arena, &left_out, "tags");
    if (left_out.count > 0)
        takeover_words(pool, "launch_template.leave_out", &left_out);
    Terms specifications = state_items(template, "tag_specifications");
    EACH (const Term, specification, specifications)
        list_add(arena, &tagged, state_text_inside(specification, "resource_type"));
    takeover_words(pool, "launch_template.tagged", &tagged);
    Term *own = term_list(arena);
    EACH (Term, id, group->security_groups)
        term_append(own, term_text(id) && !strings_contain(shared_firewalls, id->text) ? id : NULL);
    if (own->items.count > 0)
        draft_set(pool, "security_groups", takeover_field_value(takeover, template, "security_groups", own));
    if (text_equal(state_text(template, "network_interfaces.interface_type"), "efa"))
        takeover_flag(pool, "efa", true);
}

static const char *image_of(Arena *arena, const char *type) {
    if (text_starts_with(type, "WINDOWS_"))
        return text_format(arena, "windows%.4s", strchr(type, '2') ? strchr(type, '2') : "2022");
    return text_starts_with(type, "BOTTLEROCKET") ? "bottlerocket"
           : text_starts_with(type, "AL2_")       ? "al2"
                                                  : NULL;
}

static void sketch_managed(Takeover *takeover, Draft *pool, const EksGroup *group) {
    Stored *resource = group->group;
    if (state_has(group->template, "instance_type")) {
        takeover_copy(takeover, pool, "machine", group->template, "instance_type");
        takeover_flag(pool, "launch_template.holds_machine", true);
    } else {
        takeover_copy(takeover, pool, "machine", resource, "instance_types");
    }
    takeover_size(pool, state_number(resource, "scaling_config.min_size"),
                  state_number(resource, "scaling_config.max_size"));
    takeover_copy_all(takeover, pool, resource, "scaling_config.", "desired=desired_size", true);
    takeover_text(pool, "capacity",
                  text_equal(state_text(resource, "capacity_type"), "SPOT") ? "spot" : NULL);
    takeover_text(pool, "image", image_of(takeover->arena, state_text(resource, "ami_type")));
    draft_set(pool, "labels", takeover_map_without(takeover, resource, "labels", "kc/pool"));
    Terms taints = state_items(resource, "taint");
    takeover_taints(pool, &taints);
    if (!group->template)
        takeover_flag(pool, "launch_template.create", false);
}

static void sketch_self_managed(Takeover *takeover, Draft *pool, const EksGroup *group) {
    Stored *resource = group->group;
    Strings machines = {0}, capacities = {0};
    Terms overrides = state_items(resource, MIXED "launch_template.override");
    EACH (const Term, override, overrides)
        list_add(takeover->arena, &machines, state_text_inside(override, "instance_type"));
    if (machines.count == 0)
        list_add(takeover->arena, &machines, state_text(group->template, "instance_type"));
    takeover_text(pool, "kind", "self-managed");
    takeover_words(pool, "machine", &machines);
    takeover_size(pool, state_number(resource, "min_size"), state_number(resource, "max_size"));
    takeover_copy_all(takeover, pool, resource, "", "desired=desired_capacity", true);
    int64_t on_demand =
        overrides.count > 0
            ? state_number(resource, MIXED "instances_distribution.on_demand_percentage_above_base_capacity")
            : 100;
    if (on_demand > 0)
        list_add(takeover->arena, &capacities, "on-demand");
    if (on_demand < 100)
        list_add(takeover->arena, &capacities, "spot");
    takeover_words(pool, "capacity", &capacities);
    takeover_flag(pool, "drain", false); // a hook and a handler that exist stay as they are
}

static void sketch_fargate(Takeover *takeover, Draft *pool, Stored *profile) {
    takeover_text(pool, "kind", "fargate");
    Strings namespaces = {0};
    Terms selectors = state_items(profile, "selector");
    EACH (const Term, selector, selectors) {
        const char *namespace = state_text_inside(selector, "namespace");
        if (state_is_blank(state_inside(selector, "labels"))) {
            list_add(takeover->arena, &namespaces, namespace);
            continue;
        }
        Draft *select = takeover_block(takeover, pool, "select", takeover_label(takeover, namespace), NULL);
        takeover_text(select, "namespace", namespace);
        draft_set(select, "labels",
                  takeover_phrase(takeover, profile, "selector.labels", state_inside(selector, "labels")));
    }
    if (namespaces.count > 0)
        takeover_words(pool, "namespaces", &namespaces);
}

// `shared` has the role that kc's pools share, for each service that trusts one.
static void sketch_role(Takeover *takeover, Draft *pool, const EksGroup *group, Map *shared) {
    bool is_fargate = is_of(group, "aws_eks_fargate_profile"),
         by_profile = is_of(group, "aws_autoscaling_group");
    const char *profile_path = state_has(group->template, "iam_instance_profile.arn")
                                   ? "iam_instance_profile.arn"
                                   : "iam_instance_profile.name";
    Stored *profile =
        by_profile ? takeover_named(takeover, state_value(group->template, profile_path)) : NULL;
    Stored *user = by_profile ? profile : group->group;
    const char *path = by_profile ? "role" : is_fargate ? "pod_execution_role_arn" : "node_role_arn";
    const char *service = is_fargate ? "eks-fargate-pods" : "ec2",
               *policies = is_fargate ? "AmazonEKSFargatePodExecutionRolePolicy" : NODE_POLICIES;
    Stored *role = takeover_linked(takeover, user, path);
    const Draft *image = draft_find(pool, "image");
    const char *sort = image && text_starts_with(image->value->text, "windows") ? "windows" : service;
    bool is_pools_own = takeover->is_own && role && !text_among(role->name, "node windows_node fargate");
    if (eks_is_plain_role(takeover, role, service, policies) && !takeover_is_declared(takeover, role)) {
        if (!is_pools_own &&
            (map_put_new(takeover->arena, shared, sort, role) || map_get(shared, sort) == role)) {
            if (!is_fargate)
                eks_copy_policies(takeover, takeover->block, "node_policies", role, policies);
            return;
        }
        draft_set(pool, "policies", phrase_new(takeover->arena, PHRASE_LIST, NULL));
        eks_copy_policies(takeover, pool, "policies", role, policies);
    } else if (by_profile) {
        takeover_declare(takeover, role);
        takeover_declare(takeover, profile);
        takeover_copy(takeover, pool, "instance_profile", group->template, profile_path);
    } else {
        eks_name_role(takeover, pool, "node_role", user, path);
    }
}

static const char *pool_label(const Takeover *takeover, Stored *resource) {
    static const char *const names[] = {"node_group_name_prefix", "node_group_name", "fargate_profile_name",
                                        "name_prefix", "name"};
    const char *name = NULL;
    for (size_t i = 0; i < COUNT_OF(names) && !name; i++)
        name = state_text(resource, names[i]);
    const char *marked = term_text(term_get(state_value(resource, "labels"), "kc/pool"));
    return marked && text_is_alphanumeric_or(marked, "-_") ? marked
                                                           : takeover_label_for(takeover, resource, "", name);
}

void eks_sketch_pools(Takeover *takeover, const EksGroups *groups, const Map *subnets,
                      const Strings *shared_firewalls) {
    Map shared_roles = {0};
    EACH (const EksGroup, group, *groups) {
        // One whose launch template lies outside the state, or is another pool's too, becomes a `resource`
        // block.
        takeover_bring(takeover, group->group);
        if (takeover_block_of(takeover, group->template) ||
            (!group->template &&
             (is_of(group, "aws_autoscaling_group") || state_has(group->group, "launch_template"))))
            continue;
        Draft *pool = takeover_block(takeover, takeover->block, "pool", pool_label(takeover, group->group),
                                     group->group);
        if (is_of(group, "aws_eks_node_group"))
            sketch_managed(takeover, pool, group);
        else if (is_of(group, "aws_autoscaling_group"))
            sketch_self_managed(takeover, pool, group);
        else
            sketch_fargate(takeover, pool, group->group);
        Strings labels = {0};
        EACH (const Term, id, group->subnets)
            if (eks_subnet_label(takeover, subnets, id))
                list_add(takeover->arena, &labels, eks_subnet_label(takeover, subnets, id));
        strings_sort(&labels);
        takeover_words(pool, "subnets", &labels);
        const Draft *first = takeover_block_of(
            takeover, group->subnets.count > 0 ? takeover_named(takeover, group->subnets.items[0]) : NULL);
        if (first && draft_find(first, "public"))
            takeover_flag(pool, "public", true);
        if (group->template)
            sketch_template(takeover, pool, group, shared_firewalls);
        sketch_role(takeover, pool, group, &shared_roles);
    }
}
