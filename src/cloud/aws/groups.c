// Managed node groups and Auto Scaling groups.
#include "cloud/aws/aws.h"

#include <string.h>

// The provider adds 26 characters to a prefix.
enum { GROUP_PREFIX_LIMIT = 36, SCALING_NAME_LIMIT = 255, DEFAULT_SURGE_PERCENT = 10 };

static void set_scheduling(const Aws *aws, Node *group, const Pool *pool) {
    if (pool->node_labels.items.count > 0)
        set(group, "labels", lower(aws->lowering, &pool->node_labels));
    EACH (const Taint, taint, pool->node_taints) {
        Term *block = add_block(group, "taint");
        set_text(block, "key", taint->key);
        set_text(block, "value", *taint->value ? taint->value : NULL);
        set_text(block, "effect", shouted_effect(taint));
    }
}

// The list's order means nothing for Spot, yet a change to it would replace the group.
static Term *machine_types(const Aws *aws, const Pool *pool) {
    Strings types = {0};
    EACH (const Setting, machine, pool->machine.items)
        strings_add_once(aws->arena, &types, machine->text);
    if (!is(&pool->capacity, "on-demand"))
        strings_sort(&types);
    return term_strings(aws->arena, &types);
}

// Through the cluster's attribute, so that the control plane is upgraded first.
static void set_managed_image(const Aws *aws, Node *group, const Pool *pool) {
    set_text(group, "ami_type", aws_ami_type(aws->arena, pool));
    if (aws_joins_by_itself(pool))
        return;
    set(group, "version",
        pool->version.written ? lower(aws->lowering, &pool->version) : ref(aws->eks, "version"));
    set(group, "release_version", aws_release_version(aws, pool));
}

// Under a fresh name, a group that must be replaced is drained only once its successor runs.
static void set_managed_name(const Aws *aws, Node *group, const Pool *pool) {
    const char *name = pool->head.name.text;
    group->create_first = !pool->head.name.written;
    if (group->create_first)
        set(group, "node_group_name_prefix",
            term_format(aws->arena, "%s-", text_shorten(aws->arena, name, GROUP_PREFIX_LIMIT)));
    else
        set_text(group, "node_group_name", name);
}

static void tag_managed_group(const Aws *aws, Node *group, const Pool *pool) {
    Term *tags = aws_autoscaler_tags(aws, pool);
    EACH_ENTRY (entry, tags->entries) {
        Node *tag = resource(aws->graph, "aws_autoscaling_group_tag", "%s_%s", pool->head.label,
                             strrchr(entry->key, '/') + 1);
        set(tag, "autoscaling_group_name", ref(group, "resources[0].autoscaling_groups[0].name"));
        set_text(tag, "tag.key", entry->key);
        set(tag, "tag.value", term_get(tags, entry->key));
        set_bool(tag, "tag.propagate_at_launch", false);
    }
}

static Node *lower_managed(Aws *aws, const Pool *pool, Node *template) {
    Node *group = resource(aws->graph, "aws_eks_node_group", "%s", pool->head.label);
    set(group, "cluster_name", ref(aws->eks, "name"));
    set_managed_name(aws, group, pool);
    set(group, "node_role_arn", ref(aws_node_role(aws, pool)->node, "arn"));
    set(group, "subnet_ids", aws_subnet_ids(aws, &pool->node_subnets));
    set(group, "instance_types", machine_types(aws, pool));
    set_text(group, "capacity_type", is(&pool->capacity, "spot") ? "SPOT" : "ON_DEMAND");
    set_managed_image(aws, group, pool);
    set(group, "launch_template.id", ref(template, "id"));
    set(group, "launch_template.version", ref(template, "latest_version"));
    set_int(group, "scaling_config.min_size", pool->size.min);
    set_int(group, "scaling_config.max_size", pool->size.max);
    set_int(group, "scaling_config.desired_size", pool->desired.number);
    if (pool->autoscale.flag)
        ignore_changes(group, "scaling_config.desired_size");
    const Setting *unavailable = &pool->unavailable;
    set_int(group,
            unavailable->flag ? "update_config.max_unavailable_percentage" : "update_config.max_unavailable",
            known(unavailable) ? unavailable->number : 1);
    set_scheduling(aws, group, pool);
    aws_tag(aws, group, lower(aws->lowering, &pool->tags));
    tag_managed_group(aws, group, pool);
    return group;
}

static void set_purchase(const Aws *aws, Node *group, const Pool *pool, Node *template) {
    Term *launch = map_at(group, "mixed_instances_policy.launch_template");
    set(launch, "launch_template_specification.launch_template_id", ref(template, "id"));
    set(launch, "launch_template_specification.version", ref(template, "latest_version"));
    Term *types = machine_types(aws, pool);
    EACH (Term, type, types->items)
        set(add_block(launch, "override"), "instance_type", type);

    bool spot = is(&pool->capacity, "spot");
    Term *distribution = map_at(group, "mixed_instances_policy.instances_distribution");
    set_int(distribution, "on_demand_percentage_above_base_capacity",
            !spot                              ? 100
            : is(&pool->capacity, "on-demand") ? 50
                                               : 0);
    if (spot)
        set_text(distribution, "spot_allocation_strategy", "price-capacity-optimized");
    set_text(distribution, "spot_max_price", pool->max_price.text);
}

// Instance refresh takes only percentages. A count becomes a share of the size that the pool starts with.
int64_t aws_refresh_share(const Pool *pool, const Setting *amount) {
    int64_t nodes = pool->desired.number > 0 ? pool->desired.number : 1;
    int64_t share = amount->flag              ? amount->number
                    : amount->number >= nodes ? 100
                                              : (amount->number * 100 + nodes - 1) / nodes;
    return share > 100 ? 100 : share;
}

static void set_refresh(Node *group, const Pool *pool) {
    int64_t down = known(&pool->unavailable) ? aws_refresh_share(pool, &pool->unavailable) : 0;
    int64_t up = known(&pool->surge) ? aws_refresh_share(pool, &pool->surge)
                 : down > 0          ? 0
                                     : DEFAULT_SURGE_PERCENT;
    if (up == 0 && down == 0)
        down = DEFAULT_SURGE_PERCENT;
    set_text(group, "instance_refresh.strategy", "Rolling");
    set_int(group, "instance_refresh.preferences.min_healthy_percentage", 100 - down);
    set_int(group, "instance_refresh.preferences.max_healthy_percentage", 100 + up);
}

// The launch template tags the instances with the rest.
static void tag_scaling_group(const Aws *aws, Node *group, const Pool *pool) {
    const char *ownership = aws_ownership_tag(aws);
    Term *own = term_merge(aws_name_tag(aws, aws_name(aws, pool->head.name.text, 255)),
                           lower(aws->lowering, &pool->tags));
    term_put(own, ownership, term_string(aws->arena, "owned"));
    Term *tags = spelt_tags(aws->lowering, term_merge(own, aws_autoscaler_tags(aws, pool)));
    EACH_ENTRY (entry, tags->entries) {
        Term *tag = add_block(group, "tag");
        set_text(tag, "key", entry->key);
        set(tag, "value", term_get(tags, entry->key));
        set_bool(tag, "propagate_at_launch", text_equal(entry->key, ownership));
    }
}

static Node *lower_self_managed(const Aws *aws, const Pool *pool, Node *template) {
    Node *group = resource(aws->graph, "aws_autoscaling_group", "%s", pool->head.label);
    set_text(group, "name",
             pool->head.name.written ? pool->head.name.text
                                     : aws_name(aws, pool->head.label, SCALING_NAME_LIMIT));
    set(group, "vpc_zone_identifier", aws_subnet_ids(aws, &pool->node_subnets));
    set_int(group, "min_size", pool->size.min);
    set_int(group, "max_size", pool->size.max);
    set_int(group, "desired_capacity", pool->desired.number);
    if (pool->autoscale.flag)
        ignore_changes(group, "desired_capacity");
    set_int(group, "default_instance_warmup", pool->windows ? 600 : 180);
    // Rebalancing would end nodes without draining them.
    set(group, "suspended_processes", term_words(aws->arena, "AZRebalance"));
    set_purchase(aws, group, pool, template);
    set_refresh(group, pool);
    tag_scaling_group(aws, group, pool);
    return group;
}

void aws_lower_groups(Aws *aws) {
    EACH (const Pool, pool, aws->cluster->pools) {
        if (!(pool->is & (POOL_MANAGED | POOL_SELF_MANAGED)))
            continue;
        section(aws->lowering, "pools", &pool->head);
        Node *template = aws_launch_template(aws, pool);
        Node *group = pool->is == POOL_MANAGED ? lower_managed(aws, pool, template)
                                               : lower_self_managed(aws, pool, template);
        after_all(group, &aws_node_role(aws, pool)->granted);
        after_all(group, &aws->node_networking);
        list_add(aws->arena, &aws->running, group);
    }
    if (aws->running.count == 0)
        EACH (Node, node, aws->node_networking)
            list_add(aws->arena, &aws->running, node);
}
