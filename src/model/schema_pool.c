// The schema table: pools.
#include "model/schema_rows.h"

enum { GROUPS = POOL_MANAGED | POOL_SELF_MANAGED };

static const FieldSchema disk_fields[] = {
    {FIELD(Disk, size, TYPE_DISK_SIZE), .least = 1, .most = 65536, .example = "200Gi",
     .doc = "Its size; a bare number is GiB."},
    {FIELD(Disk, type, TYPE_WORD), .clouds = ON_AWS, .words = "gp3 gp2 io1 io2 standard", .fallback = "gp3",
     .example = "\"gp2\"", .doc = "The EBS volume type."},
    {FIELD(Disk, type, TYPE_WORD), .clouds = ON_AZURE, .kinds = GROUPS, .words = "managed ephemeral",
     .example = "\"ephemeral\"", .doc = "A managed disk, or the machine's own."},
    {FIELD(Disk, type, TYPE_WORD), .clouds = ON_GCP,
     .words = "pd-balanced pd-ssd pd-standard hyperdisk-balanced", .example = "\"pd-ssd\"",
     .doc = "The disk type."},
    {FIELD(Disk, iops, TYPE_INTEGER), .clouds = ON_AWS | ON_GCP, .least = 1, .example = "4000",
     .doc = "Provisioned operations a second."},
    {FIELD(Disk, throughput, TYPE_INTEGER), .clouds = ON_AWS | ON_GCP, .least = 1, .example = "250",
     .doc = "Provisioned MiB a second."},
    {FIELD(Disk, encrypted, TYPE_BOOL), .clouds = ON_AWS, .fallback = "true", .example = "false",
     .doc = "Encrypts it."},
    {FIELD(Disk, key, TYPE_TEXT), .clouds = ON_AWS | ON_GCP, .flags = FIELD_LATE,
     .example = "\"arn:aws:kms:us-east-2:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab\"",
     .doc = "The key to encrypt it with (the cloud's own)."},
    {0},
};

static const BlockSchema disk_schema = {
    "disk", "The disk that holds images and pods' files.", sizeof(Disk), NULL, disk_fields, NULL};

static const FieldSchema gpu_fields[] = {
    {FIELD(Gpu, type, TYPE_TEXT), .flags = FIELD_REQUIRED, .example = "\"nvidia-tesla-t4\"",
     .doc = "The accelerator type."},
    {FIELD(Gpu, count, TYPE_INTEGER), .least = 1, .most = 16, .fallback = "1", .example = "2",
     .doc = "How many each node has."},
    {0},
};

static const BlockSchema gpu_schema = {"gpu", "GPUs to attach to each node.", sizeof(Gpu), NULL, gpu_fields,
                                       NULL};

static const FieldSchema limits_fields[] = {
    {FIELD(Limits, cpu, TYPE_QUANTITY), .example = "1000", .doc = "Cores."},
    {FIELD(Limits, memory, TYPE_QUANTITY), .example = "4000Gi", .doc = "Memory."},
    {FIELD(Limits, gpu, TYPE_INTEGER), .example = "16", .doc = "NVIDIA GPUs."},
    {0},
};

static const BlockSchema limits_schema = {
    "limits", "The most that the pool's nodes may add up to.", sizeof(Limits), NULL, limits_fields, NULL};

static const FieldSchema requirement_fields[] = {
    {FIELD_AS("operator", Requirement, operator_, TYPE_WORD),
     .words = "In NotIn Exists DoesNotExist Gt Lt Gte Lte", .fallback = "In", .example = "\"NotIn\"",
     .doc = "How the label is compared."},
    {FIELD(Requirement, values, TYPE_TEXT), .flags = FIELD_LIST | FIELD_MAY_BE_EMPTY,
     .example = "[\"4\", \"8\", \"16\"]", .doc = "What it is compared with."},
    {FIELD(Requirement, min_values, TYPE_INTEGER), .least = 1, .most = 50, .example = "2",
     .doc = "How many different values a launch must be free to choose from."},
    {0},
};

static const BlockSchema requirement_schema = {
    "require",           "A requirement on one label of the machines that Karpenter may choose.",
    sizeof(Requirement), "\"KEY\"",
    requirement_fields,  NULL};

static const FieldSchema budget_fields[] = {
    {FIELD(Budget, nodes, TYPE_AMOUNT), .flags = FIELD_REQUIRED, .example = "20%",
     .doc = "How many nodes may be disrupted at once."},
    {FIELD(Budget, schedule, TYPE_TEXT), .example = "\"0 9 * * mon-fri\"",
     .doc = "When it starts to apply, as cron in UTC (always)."},
    {FIELD(Budget, duration, TYPE_DURATION), .example = "8h", .doc = "How long it then applies."},
    {FIELD(Budget, reasons, TYPE_WORD), .flags = FIELD_LIST, .words = "Empty Drifted Underutilized",
     .example = "\"Drifted\"", .doc = "The disruptions that it limits (all)."},
    {0},
};

static const BlockSchema budget_schema = {
    "budget", "A limit on Karpenter's voluntary disruptions.", sizeof(Budget), "NAME", budget_fields, NULL};

static const FieldSchema pool_fields[] = {
    {FIELD(Pool, kind, TYPE_WORD), .clouds = ON_AWS, .words = "managed self-managed karpenter",
     .fallback = "managed", .example = "\"self-managed\"",
     .doc = "A managed node group, an Auto Scaling group, or a Karpenter NodePool."},
    {FIELD(Pool, kind, TYPE_WORD), .clouds = ON_AZURE, .words = "managed karpenter", .fallback = "managed",
     .example = "\"karpenter\"", .doc = "A node pool, or a NodePool of node auto-provisioning."},
    {FIELD(Pool, kind, TYPE_WORD), .clouds = ON_GCP, .flags = FIELD_CHECKS_ONLY, .words = "managed",
     .fallback = "managed", .example = "\"managed\"", .doc = "A node pool."},
    {NAME_FIELD, .doc = "Its name in the cloud or the cluster (from the label)."},
    {FIELD(Pool, machine, TYPE_TEXT), .kinds = GROUPS, .flags = FIELD_REQUIRED | FIELD_LIST,
     .example = "\"m6i.xlarge\"", .doc = "The machine type; on AWS, one or several."},
    {FIELD(Pool, machine, TYPE_TEXT), .kinds = POOL_KARPENTER, .flags = FIELD_LIST,
     .example = "\"m6i.xlarge\"", .doc = "The machine types to choose from (any that fits)."},
    {FIELD(Pool, size, TYPE_RANGE), .kinds = GROUPS, .flags = FIELD_REQUIRED, .most = 1000000,
     .example = "3..9", .doc = "The number of nodes, over all zones."},
    {FIELD(Pool, desired, TYPE_INTEGER), .kinds = GROUPS, .most = 1000000, .example = "3",
     .doc = "The nodes to start with, or to keep without autoscaling (the least of `size`)."},
    {FIELD(Pool, autoscale, TYPE_BOOL), .kinds = GROUPS, .example = "false",
     .doc = "Lets the cluster autoscaler size it (when `size` is a real range)."},
    {FIELD(Pool, system, TYPE_BOOL), .fallback = "false", .example = "true",
     .doc = "Add-ons run here unless they name another pool."},
    {FIELD(Pool, os, TYPE_WORD), .words = "linux windows", .example = "\"windows\"",
     .doc = "The operating system (from `image`, else Linux)."},
    {FIELD(Pool, arch, TYPE_WORD), .words = "amd64 arm64", .example = "\"arm64\"",
     .doc = "The processor architecture (from `machine`, else amd64)."},
    {FIELD(Pool, image, TYPE_WORD), .clouds = ON_AWS,
     .words = "al2023 al2 bottlerocket ubuntu windows2019 windows2022 windows2025",
     .example = "\"bottlerocket\"",
     .doc = "The image family (`\"al2023\"` or `\"windows2022\"`). Its Arm and GPU variants follow from "
            "`machine`."},
    {FIELD(Pool, image, TYPE_WORD), .clouds = ON_AZURE,
     .words = "ubuntu azurelinux windows2019 windows2022 windows2025", .example = "\"azurelinux\"",
     .doc = "The image family (`\"ubuntu\"` or `\"windows2022\"`)."},
    {FIELD(Pool, image, TYPE_WORD), .clouds = ON_GCP, .words = "cos ubuntu windows2019 windows2022",
     .example = "\"ubuntu\"", .doc = "The image family (`\"cos\"` or `\"windows2022\"`)."},
    {FIELD(Pool, image_version, TYPE_TEXT), .clouds = ON_AWS, .kinds = POOL_MANAGED,
     .example = "\"1.35.3-20260801\"", .doc = "The image's release version."},
    {FIELD(Pool, image_version, TYPE_TEXT), .clouds = ON_AWS, .kinds = POOL_SELF_MANAGED | POOL_KARPENTER,
     .example = "\"v20260801\"", .doc = "The image's release."},
    {FIELD(Pool, image_id, TYPE_TEXT), .clouds = ON_AWS, .flags = FIELD_LATE,
     .example = "\"ami-0123456789abcdef0\"",
     .doc = "An image of your own, which boots like the family in `image`."},
    {FIELD(Pool, version, TYPE_MINOR), .kinds = GROUPS, .example = "1.34",
     .doc = "The kubelet's minor version (the cluster's)."},
    {FIELD(Pool, capacity, TYPE_WORD), .flags = FIELD_LIST, .words = "on-demand spot",
     .fallback = "on-demand", .example = "\"spot\"", .doc = "How the machines are bought."},
    {FIELD(Pool, max_price, TYPE_DECIMAL), .clouds = ON_AWS, .kinds = POOL_SELF_MANAGED, .example = "0.08",
     .doc = "The most to pay for a Spot machine, in dollars an hour."},
    {FIELD(Pool, max_price, TYPE_DECIMAL), .clouds = ON_AZURE, .kinds = POOL_MANAGED, .example = "0.08",
     .doc = "The most to pay for a Spot machine, in dollars an hour."},
    {FIELD(Pool, zones, TYPE_ZONES), .example = "1",
     .doc = "How many of the cluster's zones it uses, or which (all)."},
    {FIELD(Pool, subnets, TYPE_BLOCK_NAME), .flags = FIELD_LIST, .words = "network.subnet",
     .example = "\"a\"", .doc = "The subnets of its nodes (the network's node subnets)."},
    {FIELD(Pool, public, TYPE_BOOL), .fallback = "false", .example = "true",
     .doc = "Gives its nodes public addresses."},
    {FIELD(Pool, labels, TYPE_TEXT), .flags = FIELD_MAP, .example = "{ role = \"batch\" }",
     .doc = "Kubernetes labels for its nodes."},
    {FIELD(Pool, tags, TYPE_TEXT), .flags = FIELD_MAP | FIELD_LATE, .example = "{ cost-centre = \"ci\" }",
     .doc = "Cloud tags, over the cluster's."},
    {FIELD(Pool, taints, TYPE_TAINT), .flags = FIELD_LIST | FIELD_MAY_BE_EMPTY,
     .example = "\"dedicated=batch:NoSchedule\"", .doc = "Taints for its nodes, as kubectl spells them."},
    {FIELD(Pool, max_pods, TYPE_INTEGER), .least = 1, .most = 10000, .example = "20",
     .doc = "The most pods on a node."},
    {FIELD(Pool, surge, TYPE_AMOUNT), .clouds = ON_AWS, .kinds = POOL_SELF_MANAGED, .example = "50%",
     .doc = "The extra nodes that a rolling update may start."},
    {FIELD(Pool, surge, TYPE_AMOUNT), .clouds = ON_AZURE | ON_GCP, .kinds = POOL_MANAGED, .example = "2",
     .doc = "The extra nodes that a rolling update may start."},
    {FIELD(Pool, unavailable, TYPE_AMOUNT), .kinds = GROUPS, .example = "2",
     .doc = "The nodes that a rolling update may take away at once."},
    {FIELD(Pool, kubelet, TYPE_OBJECT), .example = "{ cpuCFSQuota = false }",
     .doc = "Kubelet settings, as KubeletConfiguration spells them."},
    {FIELD(Pool, user_data, TYPE_TEXT), .clouds = ON_AWS, .example = "\"echo ready\"",
     .doc = "A script to run before the node joins: shell, or PowerShell on Windows. On Bottlerocket, TOML "
            "settings."},
    {FIELD(Pool, policies, TYPE_TEXT), .clouds = ON_AWS,
     .flags = FIELD_LIST | FIELD_LATE | FIELD_MAY_BE_EMPTY,
     .example = "\"arn:aws:iam::aws:policy/CloudWatchAgentServerPolicy\"",
     .doc = "More policy ARNs for the nodes' role."},
    {FIELD(Pool, categories, TYPE_TEXT), .kinds = POOL_KARPENTER, .flags = FIELD_LIST,
     .example = "[\"c\", \"m\"]", .doc = "The machine categories to choose from."},
    {FIELD(Pool, min_generation, TYPE_INTEGER), .kinds = POOL_KARPENTER, .least = 1, .most = 99,
     .example = "5", .doc = "The oldest machine generation to choose."},
    {FIELD(Pool, startup_taints, TYPE_TAINT), .kinds = POOL_KARPENTER,
     .flags = FIELD_LIST | FIELD_MAY_BE_EMPTY, .example = "\"example.org/starting:NoExecute\"",
     .doc = "Taints that something on the node removes once it is ready."},
    {FIELD(Pool, expire_after, TYPE_DURATION), .kinds = POOL_KARPENTER, .words = "Never", .example = "48h",
     .doc = "The age at which a node is replaced (Karpenter's 30 days)."},
    {FIELD(Pool, grace_period, TYPE_DURATION), .kinds = POOL_KARPENTER, .example = "1h",
     .doc = "How long a node may drain before its pods are deleted (no limit)."},
    {FIELD(Pool, consolidate, TYPE_WORD), .kinds = POOL_KARPENTER, .words = "empty underutilized",
     .fallback = "underutilized", .example = "\"empty\"", .doc = "Which nodes are removed to save money."},
    {FIELD(Pool, consolidate_after, TYPE_DURATION), .kinds = POOL_KARPENTER, .words = "Never",
     .fallback = "1m", .example = "10m", .doc = "How long a node must be quiet before that."},
    {FIELD(Pool, weight, TYPE_INTEGER), .kinds = POOL_KARPENTER, .least = 1, .most = 100, .example = "10",
     .doc = "Karpenter tries heavier pools first."},
    {0},
};

static const ChildSchema pool_children[] = {
    {CHILD(Pool, disk, disk_schema)},
    {CHILD(Pool, gpu, gpu_schema), .clouds = ON_GCP},
    {CHILD(Pool, limits, limits_schema), .kinds = POOL_KARPENTER},
    {CHILD(Pool, requirements, requirement_schema), .kinds = POOL_KARPENTER},
    {CHILD(Pool, budgets, budget_schema), .kinds = POOL_KARPENTER},
    {0},
};

const BlockSchema pool_schema = {
    "pool", "A set of nodes that are alike.", sizeof(Pool), "NAME", pool_fields, pool_children};
