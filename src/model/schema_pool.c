// The schema table: pools.
#include "model/schema_rows.h"

static const FieldSchema disk_fields[] = {
    {FIELD(Disk, size, TYPE_DISK_SIZE), .least = 1, .most = 65536, .example = "200Gi",
     .doc = "Its size; a bare number is GiB."},
    {0},
};

static const BlockSchema disk_schema = {BLOCK("disk", Disk, disk_fields),
                                        .doc = "The disk that holds images and pods' files."};

static const FieldSchema gpu_fields[] = {
    {FIELD(Gpu, sharing, TYPE_INTEGER), .least = 2, .most = 48, .example = "4",
     .doc = "How many containers take turns on each GPU (one has it alone)."},
    {0},
};

static const BlockSchema gpu_schema = {BLOCK("gpu", Gpu, gpu_fields), .doc = "The GPUs of each node."};

static const FieldSchema limits_fields[] = {
    {FIELD(Limits, cpu, TYPE_QUANTITY), .to = {"NodePool", "spec.limits.cpu"}, .example = "1000",
     .doc = "Cores."},
    {FIELD(Limits, memory, TYPE_QUANTITY), .to = {"NodePool", "spec.limits.memory"}, .example = "4000Gi",
     .doc = "Memory."},
    {FIELD(Limits, gpu, TYPE_INTEGER), .example = "16", .doc = "NVIDIA GPUs."},
    {0},
};

static const BlockSchema limits_schema = {BLOCK("limits", Limits, limits_fields),
                                          .doc = "The most that the pool's nodes may add up to."};

static const FieldSchema requirement_fields[] = {
    {FIELD_AS("operator", Requirement, operator_, TYPE_WORD),
     .words = "In NotIn Exists DoesNotExist Gt Lt Gte Lte", .fallback = "In", .example = "\"NotIn\"",
     .doc = "How the label is compared."},
    {FIELD(Requirement, values, TYPE_TEXT), .flags = FIELD_LIST | FIELD_MAY_BE_EMPTY | FIELD_EMPTY_TEXT,
     .example = "[\"4\", \"8\", \"16\"]", .doc = "What it is compared with."},
    {FIELD(Requirement, min_values, TYPE_INTEGER), .least = 1, .most = 50, .example = "2",
     .doc = "How many different values a launch must be free to choose from."},
    {FIELD(Requirement, key, TYPE_TEXT), .example = "\"example.org/size\"",
     .doc = "The label, for a second requirement on one that has a block already (the block's own label)."},
    {0},
};

static const BlockSchema requirement_schema = {
    BLOCK("require", Requirement, requirement_fields), .label = "\"KEY\"",
    .doc = "A requirement on one label of the machines that Karpenter may choose."};

static const FieldSchema budget_fields[] = {
    {FIELD(Budget, nodes, TYPE_AMOUNT), .to = {"NodePool.spec.disruption.budgets", "nodes"},
     .flags = FIELD_REQUIRED, .example = "20%", .doc = "How many nodes may be disrupted at once."},
    {FIELD(Budget, schedule, TYPE_TEXT), .to = {"NodePool.spec.disruption.budgets", "schedule"},
     .example = "\"0 9 * * mon-fri\"", .doc = "When it starts to apply, as cron in UTC (always)."},
    {FIELD(Budget, duration, TYPE_DURATION), .to = {"NodePool.spec.disruption.budgets", "duration"},
     .example = "8h", .doc = "How long it then applies."},
    {"reasons", TYPE_WORD, .to = {"NodePool.spec.disruption.budgets", "reasons"}, .flags = FIELD_LIST,
     .words = "Empty Drifted Underutilized", .example = "\"Drifted\"",
     .doc = "The disruptions that it limits (all)."},
    {0},
};

static const BlockSchema budget_schema = {BLOCK("budget", Budget, budget_fields), .label = "NAME",
                                          .doc = "A limit on Karpenter's voluntary disruptions."};

static const FieldSchema node_pool_fields[] = {
    {FIELD(KarpenterObject, annotations, TYPE_TEXT), .flags = FIELD_MAP | FIELD_LATE,
     .example = "{ owner = \"shop\" }", .doc = "Annotations for the object itself."},
    {FIELD(KarpenterObject, labels, TYPE_TEXT), .flags = FIELD_MAP | FIELD_LATE,
     .example = "{ owner = \"shop\" }", .doc = "Labels for the object itself."},
    {FIELD(KarpenterObject, spec, TYPE_OBJECT), .flags = FIELD_LATE, .example = "{ limits = { nodes = 20 } }",
     .doc = "Merged over the spec that kc derives. A list replaces, and `null` erases."},
    {0},
};

const BlockSchema node_pool_schema = {BLOCK("node_pool", KarpenterObject, node_pool_fields),
                                      .doc = "The pool's NodePool, for what no field of the pool says."};

static const FieldSchema node_class_fields[] = {
    {NAME_FIELD,
     .doc = "Its name (the pool's). Pools that give one name share the class, and must describe it alike."},
    {FIELD(NodeClass, create, TYPE_BOOL), .fallback = "true", .example = "false",
     .doc = "`false` uses a class of that name which something else makes."},
    {FIELD(KarpenterObject, annotations, TYPE_TEXT), .flags = FIELD_MAP | FIELD_LATE,
     .example = "{ owner = \"shop\" }", .doc = "Annotations for the object itself."},
    {FIELD(KarpenterObject, labels, TYPE_TEXT), .flags = FIELD_MAP | FIELD_LATE,
     .example = "{ owner = \"shop\" }", .doc = "Labels for the object itself."},
    {FIELD(KarpenterObject, spec, TYPE_OBJECT), .flags = FIELD_LATE, .example = "{ ipPrefixCount = 2 }",
     .doc = "Merged over the spec that kc derives. A list replaces, and `null` erases."},
    {0},
};

const BlockSchema node_class_schema = {BLOCK("node_class", NodeClass, node_class_fields),
                                       .doc = "The pool's EC2NodeClass, AKSNodeClass or, in Auto Mode, "
                                              "NodeClass, for what no field of the pool says."};

static const FieldSchema pool_fields[] = {
    {NAME_FIELD, .doc = "Its name in the cloud or the cluster (from the label)."},
    {FIELD(Pool, machine, TYPE_TEXT), .kinds = POOL_KARPENTER, .flags = FIELD_LIST,
     .example = "\"m6i.xlarge\"", .doc = "The machine types to choose from (any that fits)."},
    {FIELD(Pool, size, TYPE_RANGE), .kinds = GROUPS, .flags = FIELD_REQUIRED, .most = 1000000,
     .example = "3..9", .doc = "The number of nodes, over all zones."},
    {FIELD(Pool, desired, TYPE_INTEGER), .kinds = GROUPS, .most = 1000000, .example = "3",
     .doc = "The nodes to start with, or to keep without autoscaling (the least of `size`)."},
    {FIELD(Pool, autoscale, TYPE_BOOL), .kinds = GROUPS, .example = "false",
     .doc = "Lets the cluster autoscaler size it (when `size` is a real range)."},
    {FIELD(Pool, os, TYPE_WORD), .words = "linux windows", .example = "\"windows\"",
     .doc = "The operating system (from `image`, else Linux)."},
    {FIELD(Pool, arch, TYPE_WORD), .words = "amd64 arm64", .example = "\"arm64\"",
     .doc = "The processor architecture (from `machine`, else amd64)."},
    {FIELD(Pool, version, TYPE_MINOR), .kinds = GROUPS, .example = "1.34",
     .doc = "The kubelet's minor version (the cluster's)."},
    {FIELD(Pool, capacity, TYPE_WORD), .flags = FIELD_LIST, .words = "on-demand spot",
     .fallback = "on-demand", .example = "\"spot\"", .doc = "How the machines are bought."},
    {FIELD(Pool, zones, TYPE_ZONES), .example = "1",
     .doc = "How many of the cluster's zones it uses, or which (all)."},
    {FIELD(Pool, subnets, TYPE_BLOCK_NAME), .flags = FIELD_LIST, .words = "network.subnet",
     .example = "\"a\"", .doc = "The subnets of its nodes (the network's node subnets)."},
    {FIELD(Pool, labels, TYPE_TEXT), .flags = FIELD_MAP, .example = "{ role = \"batch\" }",
     .doc = "Kubernetes labels for its nodes."},
    {FIELD(Pool, tags, TYPE_TEXT), .flags = FIELD_MAP | FIELD_LATE, .example = "{ cost-centre = \"ci\" }",
     .doc = "Cloud tags, over the cluster's."},
    {FIELD(Pool, taints, TYPE_TAINT), .flags = FIELD_LIST | FIELD_MAY_BE_EMPTY,
     .example = "\"dedicated=batch:NoSchedule\"", .doc = "Taints for its nodes, as kubectl spells them."},
    {FIELD(Pool, max_pods, TYPE_INTEGER), .least = 1, .most = 10000, .example = "20",
     .doc = "The most pods on a node."},
    {FIELD(Pool, unavailable, TYPE_AMOUNT), .kinds = GROUPS, .example = "2",
     .doc = "The nodes that a rolling update may take away at once."},
    {FIELD(Pool, kubelet, TYPE_OBJECT), .example = "{ cpuCFSQuota = false }",
     .doc = "Kubelet settings, as KubeletConfiguration spells them."},
    {FIELD(Pool, categories, TYPE_TEXT), .kinds = POOL_KARPENTER, .flags = FIELD_LIST,
     .example = "[\"c\", \"m\"]", .doc = "The machine categories to choose from."},
    {FIELD(Pool, min_generation, TYPE_INTEGER), .kinds = POOL_KARPENTER, .least = 1, .most = 99,
     .example = "5", .doc = "The oldest machine generation to choose."},
    {FIELD(Pool, startup_taints, TYPE_TAINT), .kinds = POOL_KARPENTER,
     .flags = FIELD_LIST | FIELD_MAY_BE_EMPTY, .example = "\"example.org/starting:NoExecute\"",
     .doc = "Taints that something on the node removes once it is ready."},
    {FIELD(Pool, expire_after, TYPE_DURATION), .to = {"NodePool", "spec.template.spec.expireAfter"},
     .kinds = POOL_KARPENTER, .words = "Never", .example = "48h",
     .doc = "The age at which a node is replaced (Karpenter's 30 days)."},
    {"grace_period", TYPE_DURATION, .to = {"NodePool", "spec.template.spec.terminationGracePeriod"},
     .kinds = POOL_KARPENTER, .example = "1h",
     .doc = "How long a node may drain before its pods are deleted (no limit)."},
    {"consolidate", TYPE_WORD,
     .to = {"NodePool", "spec.disruption.consolidationPolicy",
            "empty=WhenEmpty underutilized=WhenEmptyOrUnderutilized"},
     .kinds = POOL_KARPENTER, .words = "empty underutilized", .fallback = "underutilized",
     .example = "\"empty\"", .doc = "Which nodes are removed to save money."},
    {"consolidate_after", TYPE_DURATION, .to = {"NodePool", "spec.disruption.consolidateAfter"},
     .kinds = POOL_KARPENTER, .words = "Never", .fallback = "1m", .example = "10m",
     .doc = "How long a node must be quiet before that."},
    {"weight", TYPE_INTEGER, .to = {"NodePool", "spec.weight"}, .kinds = POOL_KARPENTER, .least = 1,
     .most = 100, .example = "10", .doc = "Karpenter tries heavier pools first."},
    {RENAMED_FROM_FIELD},
    {0},
};

static const ChildSchema pool_children[] = {
    {CHILD(Pool, disk, disk_schema)},
    {CHILD(Pool, gpu, gpu_schema)},
    {CHILD(Pool, limits, limits_schema), .kinds = POOL_KARPENTER},
    {CHILD(Pool, requirements, requirement_schema), .kinds = POOL_KARPENTER},
    {CHILD(Pool, budgets, budget_schema), .kinds = POOL_KARPENTER},
    {0},
};

const BlockSchema pool_schema = {BLOCK("pool", Pool, pool_fields), .label = "NAME", .children = pool_children,
                                 .doc = "A set of nodes that are alike."};
