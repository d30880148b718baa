// The launch template of a managed or self-managed pool.
#include "cloud/aws/aws.h"

enum { PREFIX_LIMIT = 90 };

Devices aws_devices(const Pool *pool) {
    if (is(&pool->image, "bottlerocket"))
        return (Devices){.system = "/dev/xvda", .data = "/dev/xvdb"};
    return (Devices){.data = pool->windows || is(&pool->image, "ubuntu") ? "/dev/sda1" : "/dev/xvda"};
}

static Term *add_volume(const Aws *aws, Node *template, const Disk *disk, const char *device) {
    Term *mapping = add_block(template, "block_device_mappings");
    set_text(mapping, "device_name", device);
    Term *ebs = map_at(mapping, "ebs");
    set_text(ebs, "volume_type", "gp3");
    set_text(ebs, "encrypted", disk->encrypted.flag ? "true" : "false");
    set(ebs, "kms_key_id", lower(aws->lowering, &disk->key));
    set_text(ebs, "delete_on_termination", "true");
    return ebs;
}

static void set_disks(const Aws *aws, Node *template, const Pool *pool) {
    const Disk *disk = &pool->disk;
    Devices devices = aws_devices(pool);
    if (devices.system)
        add_volume(aws, template, disk, devices.system);
    Term *ebs = add_volume(aws, template, disk, devices.data);
    set_text(ebs, "volume_type", disk->type.text);
    set(ebs, "volume_size", lower(aws->lowering, &disk->size));
    set(ebs, "iops", lower(aws->lowering, &disk->iops));
    set(ebs, "throughput", lower(aws->lowering, &disk->throughput));
    if (present(&disk->key))
        strings_add_once(
            aws->arena, &aws->graph->needs,
            "A policy on each pool's disk key that lets the role AWSServiceRoleForAutoScaling use it.");
}

static void set_interface(const Aws *aws, Node *template, const Pool *pool) {
    Term *groups = term_list_of(aws->arena, ref(aws->node_firewall, "id"));
    if (!aws_pool_is_public(pool)) {
        set(template, "vpc_security_group_ids", groups);
        return;
    }
    Term *interface = add_block(template, "network_interfaces");
    set_text(interface, "associate_public_ip_address", "true");
    set_text(interface, "delete_on_termination", "true");
    set(interface, "security_groups", groups);
}

static void set_tags(const Aws *aws, Node *template, const Pool *pool) {
    static const char *const tagged[] = {"instance", "volume", "network-interface"};
    for (size_t i = 0; i < COUNT_OF(tagged); i++) {
        Term *name = aws_name_tag(aws, aws_name(aws, pool->head.name.text, 255));
        Term *specification = add_block(template, "tag_specifications");
        set_text(specification, "resource_type", tagged[i]);
        set(specification, "tags",
            cloud_tags(aws->lowering, term_merge(name, lower(aws->lowering, &pool->tags))));
    }
    aws_tag(aws, template, lower(aws->lowering, &pool->tags));
}

// A held image is ignored once it is set, so another version or architecture needs another template.
static Node *new_template(const Aws *aws, const Pool *pool) {
    if (!aws_image_is_held(pool))
        return resource(aws->graph, "aws_launch_template", "%s", pool->head.label);
    Node *template = resource(aws->graph, "aws_launch_template", "%s_ubuntu_%s_%s", pool->head.label,
                              pool->version.text, pool->arch.text);
    template->comment =
        "Keeps the image that was current when it was made, so that no new one rolls the nodes.";
    ignore_changes(template, "image_id");
    return template;
}

Node *aws_launch_template(Aws *aws, const Pool *pool) {
    const Role *role = aws_node_role(aws, pool);
    Term *image = aws_image_id(aws, pool);
    Node *template = new_template(aws, pool);
    set(template, "name_prefix",
        term_format(aws->arena, "%s-", aws_name(aws, pool->head.label, PREFIX_LIMIT)));
    set_bool(template, "update_default_version", true);
    set(template, "image_id", image);
    set_interface(aws, template, pool);
    Term *user_data = aws_user_data(aws, pool);
    if (user_data)
        set(template, "user_data", term_call(CALL_BASE64, user_data));
    if (pool->is == POOL_SELF_MANAGED)
        set(template, "iam_instance_profile.arn", ref(role->profile, "arn"));
    set_disks(aws, template, pool);
    // One hop keeps the node's role from pods that are not on the host's network.
    set_text(template, "metadata_options.http_endpoint", "enabled");
    set_text(template, "metadata_options.http_tokens", "required");
    set_int(template, "metadata_options.http_put_response_hop_limit", 1);
    set_tags(aws, template, pool);
    return template;
}
