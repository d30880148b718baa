// The fields and blocks that AWS adds to a pool, and the attributes that the plain ones set.
#include "cloud/aws/fields.h"
#include "model/schema_rows.h"

// What a pool's disk and its further volumes share.
// clang-format off
#define EBS_FIELDS \
    {FIELD(Disk, iops, TYPE_INTEGER), .to = {TEMPLATE_DISK, "ebs.iops"}, .least = 1, .example = "4000", \
     .doc = "Provisioned operations a second."}, \
    {FIELD(Disk, throughput, TYPE_INTEGER), .to = {TEMPLATE_DISK, "ebs.throughput"}, .least = 1, \
     .example = "250", .doc = "Provisioned MiB a second."}, \
    {FIELD(Disk, encrypted, TYPE_BOOL), .to = {TEMPLATE_DISK, "ebs.encrypted"}, .fallback = "true", \
     .example = "false", .doc = "Encrypts it."}, \
    {FIELD(Disk, key, TYPE_TEXT), .to = {TEMPLATE_DISK, "ebs.kms_key_id"}, .flags = FIELD_LATE, \
     .example = KEY_EXAMPLE, \
     .doc = "The key to encrypt it with (the cloud's own)."}, \
    {"keep", TYPE_BOOL, .to = {TEMPLATE_DISK, "ebs.delete_on_termination", "true=false false=true"}, \
     .fallback = "false", .example = "true", .doc = "Leaves it behind when its node ends."}, \
    {"keep", .to = {CLASS_DISK, "ebs.deleteOnTermination", "true=false false=true"}}, \
    {"type", .to = {CLASS_DISK, "ebs.volumeType"}}, \
    {"iops", .to = {CLASS_DISK, "ebs.iops"}}, \
    {"throughput", .to = {CLASS_DISK, "ebs.throughput"}}, \
    {"encrypted", .to = {CLASS_DISK, "ebs.encrypted"}}, \
    {"key", .to = {CLASS_DISK, "ebs.kmsKeyID"}}
// clang-format on

const FieldSchema aws_disk_fields[] = {
    {"size", .to = {TEMPLATE_DISK, "ebs.volume_size"}},
    {FIELD(Disk, type, TYPE_WORD), .to = {TEMPLATE_DISK, "ebs.volume_type"},
     .words = "gp3 gp2 io1 io2 standard", .fallback = "gp3", .example = "\"gp2\"",
     .doc = "The EBS volume type."},
    EBS_FIELDS,
    {"iops", .to = {AUTO_CLASS, "ephemeralStorage.iops"}},
    {"throughput", .to = {AUTO_CLASS, "ephemeralStorage.throughput"}},
    {"key", .to = {AUTO_CLASS, "ephemeralStorage.kmsKeyID"}},
    {0},
};

const FieldSchema aws_gpu_fields[] = {
    {FIELD(Gpu, driver, TYPE_WORD), .words = "default none", .fallback = "default", .example = "\"none\"",
     .doc =
         "`\"none\"` gives the nodes no driver and no device plugin, for an operator that brings its own."},
    {0},
};

const FieldSchema aws_node_class_fields[] = {
    {FIELD(NodeClass, role, TYPE_TEXT), .to = {EC2_CLASS, "role"}, .flags = FIELD_LATE,
     .example = "\"KarpenterNodeRole\"",
     .doc = "The name of an existing role, for which Karpenter makes the instance profile. Its nodes need an "
            "`access` block with `node_type`, or an entry in aws-auth."},
    {FIELD(NodeClass, subnets, TYPE_ANY), .to = {EC2_CLASS, "subnetSelectorTerms"}, .flags = FIELD_LATE,
     .example = "[{ tags = { tier = \"nodes\" } }]",
     .doc = "Karpenter's `subnetSelectorTerms`, in place of the pool's subnets."},
    {FIELD(NodeClass, security_groups, TYPE_ANY), .to = {EC2_CLASS, "securityGroupSelectorTerms"},
     .flags = FIELD_LATE, .example = "[{ name = \"nodes\" }]",
     .doc = "Karpenter's `securityGroupSelectorTerms`, in place of kc's own group."},
    {FIELD(NodeClass, images, TYPE_ANY), .to = {EC2_CLASS, "amiSelectorTerms"}, .flags = FIELD_LATE,
     .example = "[{ name = \"hardened-*\", owner = \"self\" }]",
     .doc = "Karpenter's `amiSelectorTerms`, for images that boot like the family in the pool's `image`."},
    {"role", .to = {AUTO_CLASS, "role"}},
    {"subnets", .to = {AUTO_CLASS, "subnetSelectorTerms"}},
    {"security_groups", .to = {AUTO_CLASS, "securityGroupSelectorTerms"}},
    {0},
};

const FieldSchema aws_ssh_fields[] = {
    {FIELD(Ssh, key, TYPE_TEXT), .kinds = GROUPS, .flags = FIELD_LATE, .example = "\"operators\"",
     .doc = "The name of an existing key pair, or an OpenSSH public key. A deploy-time value is a name."},
    {FIELD(Ssh, public_key, TYPE_TEXT), .kinds = GROUPS, .flags = FIELD_LATE,
     .example = "\"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f\"",
     .doc = "In place of `key`, an OpenSSH public key that may be known only at deploy time."},
    {FIELD(Ssh, from, TYPE_TEXT), .kinds = GROUPS, .flags = FIELD_LIST | FIELD_LATE | FIELD_MAY_BE_EMPTY,
     .example = "192.168.7.0/24",
     .doc = "The ranges and security groups that may connect (only other nodes)."},
    {FIELD(Ssh, ssm, TYPE_BOOL), .fallback = "false", .example = "true",
     .doc = "Lets Session Manager open a shell, with no key and no open port."},
    {0},
};

static const BlockSchema ssh_schema = {BLOCK("ssh", Ssh, NULL), .doc = "Who may log in to the nodes."};

static const FieldSchema volume_fields[] = {
    {FIELD(Volume, device, TYPE_TEXT), .to = {TEMPLATE_DISK, "device_name"}, .flags = FIELD_REQUIRED,
     .example = "\"/dev/xvdg\"", .doc = "Its device name."},
    {FIELD(Disk, size, TYPE_DISK_SIZE), .to = {TEMPLATE_DISK, "ebs.volume_size"}, .least = 1, .most = 65536,
     .example = "200Gi", .doc = "Its size; a bare number is GiB. Required without `snapshot`."},
    {FIELD(Disk, type, TYPE_WORD), .to = {TEMPLATE_DISK, "ebs.volume_type"},
     .words = "gp3 gp2 io1 io2 st1 sc1 standard", .fallback = "gp3", .example = "\"gp2\"",
     .doc = "The EBS volume type."},
    EBS_FIELDS,
    {FIELD(Volume, snapshot, TYPE_TEXT), .to = {TEMPLATE_DISK, "ebs.snapshot_id"}, .flags = FIELD_LATE,
     .example = "\"snap-0a1b2c3d4e5f60009\"", .doc = "The snapshot to fill it from."},
    {"device", .to = {CLASS_DISK, "deviceName"}},
    {"snapshot", .to = {CLASS_DISK, "ebs.snapshotID"}},
    {0},
};

static const BlockSchema volume_schema = {
    BLOCK("volume", Volume, volume_fields), .label = "NAME",
    .doc = "One more disk for each node, deleted with it. `user_data` formats and mounts it."};

static const FieldSchema on_demand_fields[] = {
    {FIELD(OnDemand, base, TYPE_INTEGER), .to = {DISTRIBUTION, "on_demand_base_capacity"}, .most = 1000000,
     .example = "1", .doc = "The first nodes, which are always on demand (0)."},
    {FIELD(OnDemand, percent, TYPE_AMOUNT), .example = "25%",
     .doc = "The share of the rest that is on demand (0, or 50% if `capacity` names both)."},
    {"strategy", TYPE_WORD, .to = {DISTRIBUTION, "on_demand_allocation_strategy", .off = "prioritized"},
     .words = "prioritized lowest-price", .example = "\"lowest-price\"",
     .doc = "How on-demand machines are chosen (`\"prioritized\"`: in the order of `machine`)."},
    {0},
};

static const BlockSchema on_demand_schema = {BLOCK("on_demand", OnDemand, on_demand_fields),
                                             .doc = "The on-demand machines of a pool that has Spot ones."};

static const FieldSchema repair_rule_fields[] = {
    {"condition", TYPE_TEXT, .to = {REPAIR_OVERRIDE, "node_monitoring_condition"}, .flags = FIELD_REQUIRED,
     .example = "\"NetworkingReady\"", .doc = "The node condition, as the monitoring agent reports it."},
    {"reason", TYPE_TEXT, .to = {REPAIR_OVERRIDE, "node_unhealthy_reason"}, .flags = FIELD_REQUIRED,
     .example = "\"InterfaceNotUp\"", .doc = "The condition's reason."},
    {FIELD(RepairRule, after, TYPE_DURATION),
     .to = {REPAIR_OVERRIDE, "min_repair_wait_time_mins", .unit = 60}, .flags = FIELD_REQUIRED,
     .example = "20m", .doc = "How long it must last, in whole minutes."},
    {"action", TYPE_WORD, .to = {REPAIR_OVERRIDE, "repair_action"}, .words = "Replace Reboot NoAction",
     .fallback = "Replace", .example = "\"Reboot\"", .doc = "What EKS then does."},
    {0},
};

static const BlockSchema repair_rule_schema = {BLOCK("repair_rule", RepairRule, repair_rule_fields),
                                               .label = "NAME",
                                               .doc = "What `repair` does about one kind of fault."};

static const FieldSchema selector_fields[] = {
    {FIELD(PodSelector, namespace, TYPE_TEXT), .to = {FARGATE_SELECTOR, "namespace"}, .kinds = POOL_FARGATE,
     .flags = FIELD_REQUIRED, .example = "\"jobs-*\"", .doc = "Their namespace. `*` and `?` are wildcards."},
    {FIELD(PodSelector, labels, TYPE_TEXT), .to = {FARGATE_SELECTOR, "labels"}, .kinds = POOL_FARGATE,
     .flags = FIELD_MAP, .example = "{ compute = \"fargate\" }", .doc = "Labels that they must all have."},
    {0},
};

static const BlockSchema selector_schema = {BLOCK("select", PodSelector, selector_fields), .label = "NAME",
                                            .doc = "Pods that run on this Fargate profile."};

static const FieldSchema template_fields[] = {
    {FIELD(LaunchTemplate, create, TYPE_BOOL), .kinds = POOL_MANAGED, .fallback = "true", .example = "false",
     .doc = "`false` leaves the machines as EKS sets them up, but for the size of `disk` and for `ssh`."},
    {FIELD(LaunchTemplate, holds_machine, TYPE_BOOL), .kinds = POOL_MANAGED, .fallback = "false",
     .example = "true",
     .doc = "Puts the pool's one `machine` in the template, so that another one rolls the nodes and does not "
            "replace the pool."},
    {TAGS_FIELD(LaunchTemplate, tags), .kinds = GROUPS,
     .doc = "Cloud tags for the template itself, over the pool's."},
    {FIELD(LaunchTemplate, tagged, TYPE_WORD), .kinds = GROUPS, .flags = FIELD_LIST | FIELD_MAY_BE_EMPTY,
     .words = "instance volume network-interface spot-instances-request",
     .fallback = "instance volume network-interface", .example = "\"instance\"",
     .doc = "What gets the pool's tags when a node starts."},
    {"description", TYPE_TEXT, .to = {"aws_launch_template", "description"}, .kinds = GROUPS,
     .example = "\"Nodes for batch jobs\"", .doc = "Its description."},
    {"leave_out", TYPE_WORD, .flags = FIELD_LIST, .kinds = GROUPS,
     .words = "disks interfaces metadata security-groups tags", .example = "\"metadata\"",
     .doc =
         "What the template says nothing about, so that the image and EKS decide. The disks are then not "
         "encrypted unless the account does that, and pods may reach the node's role. `\"tags\"` keeps the "
         "pool's tags off the template itself, and `\"interfaces\"` leaves public addresses to the subnet."},
    {"update_default", TYPE_BOOL, .to = {"aws_launch_template", "update_default_version"}, .kinds = GROUPS,
     .fallback = "true", .example = "false",
     .doc = "Makes each new version the default one. The pool uses the newest either way."},
    {0},
};

static const BlockSchema template_schema = {BLOCK("launch_template", LaunchTemplate, template_fields),
                                            .doc = "The launch template that kc makes for the pool."};

static const FieldSchema timeout_fields[] = {
    {TIMEOUT_FIELD(create, "aws_eks_node_group"), .kinds = POOL_MANAGED | POOL_FARGATE,
     .doc = "For its creation (the provider's)."},
    {TIMEOUT_FIELD(update, "aws_eks_node_group"), .kinds = GROUPS,
     .doc = "For an update, which on a managed pool includes rolling its nodes (the provider's)."},
    {TIMEOUT_FIELD(delete, "aws_eks_node_group"), .kinds = GROUPS | POOL_FARGATE,
     .doc = "For its deletion (the provider's, or 130 minutes on a self-managed pool)."},
    {"update", .to = {"aws_autoscaling_group", "timeouts.update"}},
    {"delete", .to = {"aws_autoscaling_group", "timeouts.delete"}},
    {"create", .to = {"aws_eks_fargate_profile", "timeouts.create"}},
    {"delete", .to = {"aws_eks_fargate_profile", "timeouts.delete"}},
    {"capacity", TYPE_DURATION, .to = {"aws_autoscaling_group", "wait_for_capacity_timeout"},
     .kinds = POOL_SELF_MANAGED, .example = "20m",
     .doc = "For its machines to start, or `0s` for no wait (10 minutes)."},
    {0},
};

static const BlockSchema timeouts_schema = {BLOCK("timeouts", Head, timeout_fields),
                                            .doc = "How long an apply waits for the pool."};

static const FieldSchema replacement_fields[] = {
    {"min_healthy", TYPE_INTEGER,
     .to = {"aws_autoscaling_group", "instance_maintenance_policy.min_healthy_percentage"},
     .flags = FIELD_REQUIRED, .most = 100, .example = "90",
     .doc = "The percentage of the pool that stays in service."},
    {"max_healthy", TYPE_INTEGER,
     .to = {"aws_autoscaling_group", "instance_maintenance_policy.max_healthy_percentage"},
     .flags = FIELD_REQUIRED, .least = 100, .most = 200, .example = "150",
     .doc = "The percentage that it may grow to meanwhile."},
    {0},
};

static const BlockSchema replacement_schema = {
    BLOCK("replacement", Head, replacement_fields),
    .doc = "How Auto Scaling replaces nodes that are unhealthy or have expired. A refresh follows `surge` "
           "and `unavailable`."};

const FieldSchema aws_pool_fields[] = {
    {FIELD(Pool, kind, TYPE_WORD), .words = POOL_KIND_NAMES, .fallback = "managed",
     .example = "\"self-managed\"",
     .doc = "A managed node group, an Auto Scaling group, a Karpenter NodePool, or a Fargate profile."},
    {FIELD(Pool, machine, TYPE_TEXT), .kinds = GROUPS, .flags = FIELD_REQUIRED | FIELD_LIST,
     .example = "\"m6i.xlarge\"", .doc = "The machine type; on AWS, one or several."},
    {FIELD(Pool, system, TYPE_BOOL), .fallback = "false", .example = "true",
     .doc = "Add-ons run here unless they name another pool."},
    {FIELD(Pool, image, TYPE_WORD),
     .words = "al2023 al2 bottlerocket ubuntu windows2019 windows2022 windows2025",
     .example = "\"bottlerocket\"",
     .doc = "The image family (`\"al2023\"` or `\"windows2022\"`). Its Arm and GPU variants follow from "
            "`machine`."},
    {FIELD(Pool, image_version, TYPE_TEXT), .kinds = POOL_MANAGED, .example = "\"1.35.3-20260801\"",
     .doc = "The image's release version."},
    {FIELD(Pool, image_version, TYPE_TEXT), .kinds = POOL_SELF_MANAGED | POOL_KARPENTER,
     .example = "\"v20260801\"", .doc = "The image's release."},
    {FIELD(Pool, image_id, TYPE_TEXT), .flags = FIELD_LATE, .example = "\"ami-0123456789abcdef0\"",
     .doc = "An image of your own, which boots like the family in `image`."},
    {FIELD(Pool, max_price, TYPE_DECIMAL), .to = {DISTRIBUTION, "spot_max_price"}, .kinds = POOL_SELF_MANAGED,
     .example = "0.08", .doc = "The most to pay for a Spot machine, in dollars an hour."},
    {FIELD(Pool, public, TYPE_BOOL), .fallback = "false", .example = "true",
     .doc = "Gives its nodes public addresses."},
    {FIELD(Pool, surge, TYPE_AMOUNT), .kinds = POOL_SELF_MANAGED, .example = "50%",
     .doc = "The extra nodes that a rolling update may start."},
    {FIELD(Pool, user_data, TYPE_TEXT), .flags = FIELD_LATE, .example = "\"echo ready\"",
     .doc = "A script to run before the node joins: shell, or PowerShell on Windows. On Bottlerocket, TOML "
            "settings. Only with `user_data_mode = \"replace\"` may it hold deploy-time values."},
    {FIELD(Pool, policies, TYPE_TEXT), .flags = FIELD_LIST | FIELD_LATE | FIELD_MAY_BE_EMPTY,
     .example = "\"arn:aws:iam::aws:policy/CloudWatchAgentServerPolicy\"",
     .doc = "More policy ARNs for the nodes' role."},
    {FIELD(Pool, presets, TYPE_WORD), .flags = FIELD_LIST | FIELD_MAY_BE_EMPTY, .words = PRESET_NAMES,
     .example = "\"external-dns\"",
     .doc = "The permissions of well-known controllers, for the nodes' role. Prefer an identity."},
    {FIELD(Pool, node_role, TYPE_TEXT), .flags = FIELD_LATE,
     .example = "\"arn:aws:iam::111122223333:role/nodes\"",
     .doc = "The ARN of an existing role for its nodes (kc makes one)."},
    {FIELD(Pool, instance_profile, TYPE_TEXT), .kinds = POOL_SELF_MANAGED | POOL_KARPENTER,
     .flags = FIELD_LATE, .example = "\"nodes\"",
     .doc = "The name or ARN of an existing instance profile (kc makes one)."},
    {FIELD(Pool, kc_labels, TYPE_BOOL), .kinds = POOL_MANAGED | POOL_SELF_MANAGED, .example = "false",
     .doc = "Whether its nodes get kc's own label, `kc/pool` (the cluster's choice)."},
    {FIELD(Pool, kc_tags, TYPE_BOOL), .kinds = POOL_MANAGED | POOL_SELF_MANAGED, .example = "false",
     .doc = "Whether its machines and their disks get a `Name` tag from kc (the cluster's choice)."},
    {FIELD(Pool, role_name, TYPE_TEXT), .example = "\"batch-nodes\"",
     .doc = "Gives its nodes a role of their own, with this name."},
    {FIELD(Pool, boundary, TYPE_TEXT), .flags = FIELD_LATE,
     .example = "\"arn:aws:iam::111122223333:policy/boundary\"",
     .doc = "Gives its nodes a role of their own, with this permissions boundary."},
    {FIELD(Pool, security_groups, TYPE_TEXT), .flags = FIELD_LIST | FIELD_LATE | FIELD_MAY_BE_EMPTY,
     .example = "\"sg-0a1b2c3d4e5f60009\"",
     .doc = "Existing security groups for its nodes, beside kc's own."},
    {FIELD(Pool, user_data_mode, TYPE_WORD), .kinds = GROUPS, .words = "before after replace verbatim",
     .fallback = "before", .example = "\"replace\"",
     .doc =
         "Whether `user_data` runs before the node joins, after that, or in place of all that kc would add. "
         "`\"verbatim\"` is the last for a managed pool whose image EKS chooses, which then adds its own "
         "part."},
    {FIELD(Pool, local_disks, TYPE_BOOL), .to = {EC2_CLASS, "instanceStorePolicy", "true=RAID0 false="},
     .fallback = "false", .example = "true",
     .doc = "Joins the machine's own NVMe disks in a RAID 0 array that holds images and pods' files."},
    {FIELD(Pool, metadata_hops, TYPE_INTEGER),
     .to = {"aws_launch_template", "metadata_options.http_put_response_hop_limit"}, .least = 1, .most = 64,
     .fallback = "1", .example = "2",
     .doc = "How far instance metadata travels. With 2, every pod can use the node's role."},
    {FIELD(Pool, metadata_v1, TYPE_BOOL),
     .to = {"aws_launch_template", "metadata_options.http_tokens", "true=optional false=required"},
     .fallback = "false", .example = "true",
     .doc = "Also answers metadata requests that carry no token (IMDSv1)."},
    {FIELD(Pool, repair, TYPE_BOOL), .to = {"aws_eks_node_group", "node_repair_config.enabled"},
     .kinds = POOL_MANAGED, .example = "true", .doc = "Has EKS replace or restart unhealthy nodes (false)."},
    {FIELD(Pool, repair_parallel, TYPE_AMOUNT), .kinds = POOL_MANAGED, .example = "2",
     .doc = "The most nodes to repair at once."},
    {FIELD(Pool, repair_threshold, TYPE_AMOUNT), .kinds = POOL_MANAGED, .example = "20%",
     .doc = "Repairs stop while more nodes than this are unhealthy."},
    {FIELD(Pool, drain, TYPE_BOOL), .kinds = POOL_SELF_MANAGED, .example = "false",
     .doc = "Drains each node before it ends. Implies the add-on `termination-handler` (true, unless that "
            "add-on is switched off)."},
    {FIELD(Pool, drain_timeout, TYPE_DURATION),
     .to = {"aws_autoscaling_lifecycle_hook", "heartbeat_timeout", .unit = 1}, .kinds = POOL_SELF_MANAGED,
     .fallback = "15m", .example = "10m",
     .doc = "The longest that a node waits to be drained, from 30 seconds to 2 hours. It ends as soon as it "
            "is empty."},
    {FIELD(Pool, expire_after, TYPE_DURATION), .kinds = POOL_SELF_MANAGED, .words = "Never",
     .example = "168h", .doc = "The age at which a node is replaced, from one day to a year (never)."},
    {FIELD(Pool, windows_edition, TYPE_WORD), .words = "core full", .example = "\"full\"",
     .doc = "Server Core, or the full desktop image (`\"core\"`)."},
    {"detailed_monitoring", TYPE_BOOL, .to = {"aws_launch_template", "monitoring.enabled"}, .example = "true",
     .doc = "Sends the machines' metrics to CloudWatch every minute, not every five."},
    {FIELD(Pool, cpu_credits, TYPE_WORD), .to = {"aws_launch_template", "credit_specification.cpu_credits"},
     .kinds = GROUPS, .words = "standard unlimited", .example = "\"standard\"",
     .doc = "Whether burstable machines slow down, or cost more, once their credits are spent."},
    {"ebs_optimized", TYPE_BOOL, .to = {"aws_launch_template", "ebs_optimized"}, .kinds = GROUPS,
     .example = "true",
     .doc = "Gives disks bandwidth of their own, on the old machine types that do not always have it."},
    {"enclaves", TYPE_BOOL, .to = {"aws_launch_template", "enclave_options.enabled"}, .kinds = GROUPS,
     .example = "true", .doc = "Lets the machines run Nitro Enclaves."},
    {FIELD(Pool, efa, TYPE_BOOL), .kinds = GROUPS, .fallback = "false", .example = "true",
     .doc = "Gives each node an Elastic Fabric Adapter, in a cluster placement group. Implies the add-on "
            "`efa`."},
    {FIELD(Pool, placement_group, TYPE_TEXT), .kinds = GROUPS, .flags = FIELD_LATE, .example = "\"racks\"",
     .doc = "The name of an existing placement group for its machines, or `\"none\"` (with `efa`, kc makes "
            "one)."},
    {FIELD(Pool, reservation, TYPE_TEXT), .kinds = GROUPS, .flags = FIELD_LATE,
     .example = "\"cr-0a1b2c3d4e5f60009\"",
     .doc = "The capacity reservation to use: an id, the ARN of a group of them, `\"open\"` or `\"none\"`."},
    {FIELD(Pool, group_metrics, TYPE_TEXT),
     .to = {"aws_autoscaling_group", "enabled_metrics", .omits_empty = true}, .kinds = POOL_SELF_MANAGED,
     .flags = FIELD_LIST | FIELD_MAY_BE_EMPTY, .example = "\"GroupInServiceInstances\"",
     .doc = "The Auto Scaling metrics to collect, or `\"all\"` (none)."},
    {"suspend", TYPE_WORD, .to = {"aws_autoscaling_group", "suspended_processes", .omits_empty = true},
     .kinds = POOL_SELF_MANAGED, .flags = FIELD_LIST | FIELD_MAY_BE_EMPTY,
     .words = "Launch Terminate AddToLoadBalancer AlarmNotification AZRebalance HealthCheck InstanceRefresh "
              "ReplaceUnhealthy ScheduledActions",
     .fallback = "AZRebalance", .example = "\"ReplaceUnhealthy\"",
     .doc = "The Auto Scaling processes to suspend. Rebalancing between zones replaces healthy nodes at any "
            "time."},
    // Not always an empty list, which would undo what an aws_autoscaling_attachment of the user's attaches.
    {FIELD(Pool, target_groups, TYPE_TEXT), .to = {"aws_autoscaling_group", "target_group_arns", .off = "[]"},
     .kinds = POOL_SELF_MANAGED, .flags = FIELD_LIST | FIELD_LATE | FIELD_MAY_BE_EMPTY,
     .example = "\"arn:aws:elasticloadbalancing:us-east-2:111122223333:targetgroup/web/0a1b2c3d4e5f6009\"",
     .doc = "The ARNs of load balancers' target groups that its nodes join."},
    {"classic_load_balancers", TYPE_TEXT, .to = {"aws_autoscaling_group", "load_balancers", .off = "[]"},
     .kinds = POOL_SELF_MANAGED, .flags = FIELD_LIST | FIELD_LATE | FIELD_MAY_BE_EMPTY, .example = "\"web\"",
     .doc = "The names of Classic Load Balancers that its nodes join."},
    {FIELD(Pool, spot_strategy, TYPE_WORD),
     .to = {DISTRIBUTION, "spot_allocation_strategy", .off = "lowest-price"}, .kinds = POOL_SELF_MANAGED,
     .words = "price-capacity-optimized capacity-optimized capacity-optimized-prioritized lowest-price",
     .example = "\"capacity-optimized\"",
     .doc = "How Spot machines are chosen (`\"price-capacity-optimized\"`, or `\"lowest-price\"` with "
            "`spot_pools`)."},
    {FIELD(Pool, spot_pools, TYPE_INTEGER), .to = {DISTRIBUTION, "spot_instance_pools"},
     .kinds = POOL_SELF_MANAGED, .least = 1, .most = 20, .example = "3",
     .doc = "How many of the cheapest Spot pools to spread over."},
    {"capacity_rebalance", TYPE_BOOL, .to = {"aws_autoscaling_group", "capacity_rebalance"},
     .kinds = POOL_SELF_MANAGED, .example = "true",
     .doc = "Replaces a Spot machine as soon as it is at risk."},
    {FIELD(Pool, latest_image, TYPE_BOOL), .kinds = POOL_MANAGED, .fallback = "false", .example = "true",
     .doc = "Has each plan look up the newest release of the image, which then rolls the nodes."},
    {FIELD(Pool, root_device, TYPE_TEXT), .example = "\"/dev/sda1\"",
     .doc = "The device that `disk` describes, in an image of your own (that of the family in `image`)."},
    {TAGS_FIELD(Pool, group_tags), .kinds = GROUPS, .doc = "Cloud tags for its Auto Scaling group alone."},
    {"role_description", TYPE_TEXT, .to = {"aws_iam_role", "description"}, .kinds = GROUPS,
     .example = "\"Runs batch jobs\"", .doc = "The description of the pool's own role."},
    {"force_upgrade", TYPE_BOOL, .to = {"aws_eks_node_group", "force_update_version"}, .kinds = POOL_MANAGED,
     .example = "true", .doc = "Ends a node in an update even where a disruption budget stops its drain."},
    {"update_strategy", TYPE_WORD,
     .to = {"aws_eks_node_group", "update_config.update_strategy", "default=DEFAULT minimal=MINIMAL",
            .off = "DEFAULT"},
     .kinds = POOL_MANAGED, .words = "default minimal", .example = "\"minimal\"",
     .doc = "`\"minimal\"` ends old nodes before it starts new ones, for machines that are scarce "
            "(`\"default\"`)."},
    {"metadata_ipv6", TYPE_BOOL,
     .to = {"aws_launch_template", "metadata_options.http_protocol_ipv6", "true=enabled false=disabled",
            .off = "disabled"},
     .example = "true", .doc = "Also answers metadata requests over IPv6."},
    {"metadata_ipv6", .to = {EC2_CLASS, "metadataOptions.httpProtocolIPv6", "true=enabled false=disabled"}},
    {"tenancy", TYPE_WORD, .to = {"aws_launch_template", "placement.tenancy"}, .kinds = GROUPS,
     .words = "default dedicated", .example = "\"dedicated\"",
     .doc = "`\"dedicated\"` runs its machines on hardware that no other account shares (the VPC's choice)."},
    {"hostnames", TYPE_WORD, .to = {"aws_launch_template", "private_dns_name_options.hostname_type"},
     .kinds = GROUPS, .words = "ip-name resource-name", .example = "\"resource-name\"",
     .doc = "Whether its machines are named after their address or their id (the subnet's choice)."},
    {"auto_recovery", TYPE_BOOL,
     .to = {"aws_launch_template", "maintenance_options.auto_recovery", "true=default false=disabled"},
     .kinds = GROUPS, .example = "false", .doc = "Lets EC2 move a machine off failed hardware (true)."},
    {"termination_protection", TYPE_BOOL, .to = {"aws_launch_template", "disable_api_termination"},
     .kinds = GROUPS, .example = "true",
     .doc = "Refuses to end its machines through EC2's API. Auto Scaling still can."},
    {"stop_protection", TYPE_BOOL, .to = {"aws_launch_template", "disable_api_stop"}, .kinds = GROUPS,
     .example = "true", .doc = "Refuses to stop its machines through EC2's API."},
    {"on_shutdown", TYPE_WORD, .to = {"aws_launch_template", "instance_initiated_shutdown_behavior"},
     .kinds = POOL_SELF_MANAGED, .words = "stop terminate", .example = "\"terminate\"",
     .doc = "What becomes of a machine that shuts itself down (`\"stop\"`)."},
    {"cores", TYPE_INTEGER, .to = {"aws_launch_template", "cpu_options.core_count"}, .kinds = GROUPS,
     .least = 1, .most = 1000, .example = "1",
     .doc = "How many of the machine's cores run, with `threads_per_core` (all). kc's checks of capacity "
            "still count all."},
    {"threads_per_core", TYPE_INTEGER, .to = {"aws_launch_template", "cpu_options.threads_per_core"},
     .kinds = GROUPS, .least = 1, .most = 2, .example = "1",
     .doc = "1 switches simultaneous multithreading off, with `cores` (the machine's own)."},
    {"nested_virtualization", TYPE_BOOL,
     .to = {"aws_launch_template", "cpu_options.nested_virtualization", "true=enabled false="},
     .kinds = GROUPS, .fallback = "false", .example = "true",
     .doc = "Lets its pods run virtual machines, on the few machine types that offer it."},
    {"bandwidth", TYPE_WORD,
     .to = {"aws_launch_template", "network_performance_options.bandwidth_weighting",
            "network=vpc-1 disks=ebs-1"},
     .kinds = GROUPS, .words = "default network disks", .example = "\"disks\"",
     .doc = "Which of the two gets more bandwidth, at the other's cost (`\"default\"`)."},
    {"hostname_records", TYPE_BOOL,
     .to = {"aws_launch_template", "private_dns_name_options.enable_resource_name_dns_a_record"},
     .kinds = GROUPS, .example = "true",
     .doc = "Has DNS answer a machine's `\"resource-name\"` with its IPv4 address (the subnet's choice)."},
    {FIELD(Pool, licenses, TYPE_TEXT), .kinds = GROUPS, .flags = FIELD_LIST | FIELD_LATE,
     .example = "\"arn:aws:license-manager:us-east-2:111122223333:license-configuration:lic-"
                "0123456789abcdef0123456789abcdef\"",
     .doc = "The ARNs of License Manager's configurations that count its machines."},
    {"node_group_tags", TYPE_TEXT, .flags = FIELD_MAP, .kinds = POOL_MANAGED,
     .example = "{ backup = \"none\" }",
     .doc = "Further tags on the node group alone, which reach no machine and roll none."},
    {"sort_machines", TYPE_BOOL, .kinds = GROUPS, .fallback = "true", .example = "false",
     .doc = "Sorts `machine` where its order means nothing, as for Spot, so that another order replaces no "
            "pool."},
    {FIELD(Pool, capacity_block, TYPE_BOOL), .kinds = POOL_MANAGED, .fallback = "false", .example = "true",
     .doc = "Says that `reservation` is a Capacity Block. EKS scales the pool to zero before that ends."},
    {TAGS_FIELD(Pool, role_tags), .kinds = GROUPS,
     .doc = "Cloud tags for the pool's own role, over the cluster's."},
    {"zone_balance", TYPE_WORD,
     .to = {"aws_autoscaling_group", "availability_zone_distribution.capacity_distribution_strategy",
            "best-effort=balanced-best-effort strict=balanced-only", .off = "balanced-best-effort"},
     .kinds = POOL_SELF_MANAGED, .words = "best-effort strict", .example = "\"strict\"",
     .doc = "With `\"strict\"`, a machine that one zone cannot start is not started in another "
            "(`\"best-effort\"`)."},
    {"ignore_failed_scaling", TYPE_BOOL, .to = {"aws_autoscaling_group", "ignore_failed_scaling_activities"},
     .kinds = POOL_SELF_MANAGED, .example = "true",
     .doc = "Has an apply go on waiting for machines after a launch has failed."},
    {"force_delete", TYPE_BOOL, .to = {"aws_autoscaling_group", "force_delete"}, .kinds = POOL_SELF_MANAGED,
     .example = "true", .doc = "Deletes the group without scaling it to zero first, and so without a drain."},
    {"refresh_checkpoints", TYPE_INTEGER,
     .to = {"aws_autoscaling_group", "instance_refresh.preferences.checkpoint_percentages"},
     .kinds = POOL_SELF_MANAGED, .flags = FIELD_LIST, .least = 1, .most = 100, .example = "[20, 100]",
     .doc = "The percentages of the nodes after which a refresh pauses, in rising order."},
    {"refresh_pause", TYPE_DURATION,
     .to = {"aws_autoscaling_group", "instance_refresh.preferences.checkpoint_delay", .unit = 1},
     .kinds = POOL_SELF_MANAGED, .example = "10m", .doc = "How long it then pauses, up to 48 hours (1)."},
    {"refresh_protected", TYPE_WORD,
     .to = {"aws_autoscaling_group", "instance_refresh.preferences.scale_in_protected_instances",
            "replace=Refresh skip=Ignore wait=Wait"},
     .kinds = POOL_SELF_MANAGED, .words = "replace skip wait", .example = "\"replace\"",
     .doc = "What a refresh does about nodes with `scale_in_protection` (`\"skip\"`)."},
    {FIELD(Pool, refresh, TYPE_BOOL), .kinds = POOL_SELF_MANAGED, .fallback = "true", .example = "false",
     .doc = "Replaces the nodes when their settings change. Otherwise only new nodes get them."},
    {"refresh_warmup", TYPE_DURATION,
     .to = {"aws_autoscaling_group", "instance_refresh.preferences.instance_warmup", .unit = 1},
     .kinds = POOL_SELF_MANAGED, .example = "5m",
     .doc = "How long a refresh waits after each new node (`warmup`)."},
    {"skip_matching", TYPE_BOOL,
     .to = {"aws_autoscaling_group", "instance_refresh.preferences.skip_matching"},
     .kinds = POOL_SELF_MANAGED, .example = "true",
     .doc = "Has a refresh spare the nodes that have the new settings already."},
    {"warmup", TYPE_DURATION, .to = {"aws_autoscaling_group", "default_instance_warmup", .unit = 1},
     .kinds = POOL_SELF_MANAGED, .example = "5m",
     .doc = "How long a new node takes to be of use (3 minutes, or 10 on Windows)."},
    {"cooldown", TYPE_DURATION, .to = {"aws_autoscaling_group", "default_cooldown", .unit = 1, .off = "300"},
     .kinds = POOL_SELF_MANAGED, .example = "1m",
     .doc = "The pause between two steps of a scaling policy (5 minutes)."},
    {"health_check", TYPE_WORD,
     .to = {"aws_autoscaling_group", "health_check_type", "ec2=EC2 elb=ELB", .off = "EC2"},
     .kinds = POOL_SELF_MANAGED, .words = "ec2 elb", .example = "\"elb\"",
     .doc = "With `\"elb\"`, a node that fails its load balancers' checks is replaced too (`\"ec2\"`)."},
    {"health_check_grace", TYPE_DURATION,
     .to = {"aws_autoscaling_group", "health_check_grace_period", .unit = 1}, .kinds = POOL_SELF_MANAGED,
     .example = "10m", .doc = "How long a new node is spared those checks (5 minutes)."},
    {"termination_policies", TYPE_WORD, .to = {"aws_autoscaling_group", "termination_policies"},
     .kinds = POOL_SELF_MANAGED, .flags = FIELD_LIST,
     .words = "Default AllocationStrategy OldestLaunchTemplate OldestLaunchConfiguration "
              "ClosestToNextInstanceHour NewestInstance OldestInstance",
     .example = "\"OldestInstance\"",
     .doc = "Which nodes Auto Scaling ends first when it shrinks the pool (`\"Default\"`)."},
    {"scale_in_protection", TYPE_BOOL, .to = {"aws_autoscaling_group", "protect_from_scale_in"},
     .kinds = POOL_SELF_MANAGED, .example = "true",
     .doc = "Keeps Auto Scaling from ending new nodes, in a refresh too. The cluster autoscaler still can."},
    {FIELD(Pool, kind, TYPE_WORD), .kinds = POOL_FARGATE, .words = POOL_KIND_NAMES, .example = "\"managed\"",
     .doc = "A Fargate profile: each pod that it selects gets a machine of its own."},
    {NAME_FIELD, .kinds = POOL_FARGATE, .doc = "The profile's name (the label)."},
    {FIELD(Pool, namespaces, TYPE_TEXT), .kinds = POOL_FARGATE, .flags = FIELD_LIST, .example = "\"jobs\"",
     .doc = "The namespaces whose pods all run here. `*` and `?` are wildcards."},
    {FIELD(Pool, system, TYPE_BOOL), .kinds = POOL_FARGATE, .fallback = "false", .example = "true",
     .doc = "Add-ons run here unless they name another pool."},
    {FIELD(Pool, zones, TYPE_ZONES), .kinds = POOL_FARGATE, .example = "1",
     .doc = "How many of the cluster's zones it uses, or which (all)."},
    {FIELD(Pool, subnets, TYPE_BLOCK_NAME), .kinds = POOL_FARGATE, .flags = FIELD_LIST,
     .words = "network.subnet", .example = "\"a\"",
     .doc = "The private subnets of its pods (the network's node subnets)."},
    {FIELD(Pool, tags, TYPE_TEXT), .kinds = POOL_FARGATE, .flags = FIELD_MAP | FIELD_LATE,
     .example = "{ cost-centre = \"ci\" }", .doc = "Cloud tags, over the cluster's."},
    {FIELD(Pool, node_role, TYPE_TEXT), .kinds = POOL_FARGATE, .flags = FIELD_LATE,
     .example = "\"arn:aws:iam::111122223333:role/fargate\"",
     .doc = "The ARN of an existing pod execution role (kc makes one)."},
    {FIELD(Pool, policies, TYPE_TEXT), .kinds = POOL_FARGATE,
     .flags = FIELD_LIST | FIELD_LATE | FIELD_MAY_BE_EMPTY,
     .example = "\"arn:aws:iam::aws:policy/CloudWatchAgentServerPolicy\"",
     .doc = "More policy ARNs for the pod execution role, which pulls images and sends logs."},
    {FIELD(Pool, boundary, TYPE_TEXT), .kinds = POOL_FARGATE, .flags = FIELD_LATE,
     .example = "\"arn:aws:iam::111122223333:policy/boundary\"",
     .doc = "Gives it a pod execution role of its own, with this permissions boundary."},
    {"name", .to = {"aws_eks_fargate_profile", "fargate_profile_name"}},
    {"metadata_v1", .to = {EC2_CLASS, "metadataOptions.httpTokens", "true=optional false=required"}},
    {"metadata_hops", .to = {EC2_CLASS, "metadataOptions.httpPutResponseHopLimit"}},
    {"detailed_monitoring", .to = {EC2_CLASS, "detailedMonitoring"}},
    {0},
};

const ChildSchema aws_pool_children[] = {
    {CHILD(Pool, node_pool, node_pool_schema), .kinds = POOL_KARPENTER},
    {CHILD(Pool, node_class, node_class_schema), .kinds = POOL_KARPENTER},
    {CHILD(Pool, ssh, ssh_schema)},
    {CHILD(Pool, volumes, volume_schema)},
    {CHILD(Pool, on_demand, on_demand_schema), .kinds = POOL_SELF_MANAGED},
    {CHILD(Pool, launch_template, template_schema), .kinds = GROUPS},
    {CHILD(Pool, timeouts, timeouts_schema), .kinds = GROUPS | POOL_FARGATE},
    {CHILD(Pool, replacement, replacement_schema), .kinds = POOL_SELF_MANAGED},
    {CHILD(Pool, repair_rules, repair_rule_schema), .kinds = POOL_MANAGED},
    {CHILD(Pool, allows, aws_allow_schema)},
    {CHILD(Pool, denies, aws_deny_schema)},
    {CHILD(Pool, selectors, selector_schema), .kinds = POOL_FARGATE},
    {0},
};
