// Rules for EKS Auto Mode.
#include "check/report.h"
#include "check/spelling.h"

#include <string.h>

enum { LONGEST_NODE_LIFE = 21 * 24 * 3600 };

static void refuse_karpenter_key(Check *check, const void *part, const char *key, Span span) {
    if (!key_is_under(key, "karpenter.k8s.aws") || doubted(check, part))
        return;
    add_help(refuse_at(check, span, "Auto Mode's nodes have no label \"%s\"", key),
             "did you mean \"eks.amazonaws.com%s\"?", strchr(key, '/'));
    doubt(check, part);
}

static void auto_mode_label(Check *check) {
    EACH (const Pool, pool, check->cluster->pools) {
        if (!pool->auto_mode)
            continue;
        EACH (const Setting, label, pool->labels.items)
            refuse_karpenter_key(check, label, label->key, label->key_span);
        EACH (const Requirement, requirement, pool->requirements)
            refuse_karpenter_key(check, requirement, requirement->head.label, requirement->head.span);
    }
}

static void check_name(Check *check, const Pool *pool) {
    const Setting *builtin = &check->cluster->builtin_pools;
    const Setting *name = &pool->head.name;
    if (sound(check, name) && (is(builtin, name->text) || (builtin->items.count > 0 && is(name, "default"))))
        add_help(refuse_at(check, written_or(name, pool->head.span),
                           "Auto Mode has a %s \"%s\" of its own, and undoes any change to it",
                           is(name, "default") ? "NodeClass" : "NodePool", name->text),
                 "give the pool another `name`, or do without those in `builtin_pools`");
}

static bool has_only_tiny_machines(const Pool *pool) {
    EACH (const Machine, machine, pool->machines)
        if (machine->vcpus != 1 && !(machine->size && text_among(machine->size, "nano micro small")))
            return false;
    return pool->machines.count > 0;
}

static void auto_mode_pool(Check *check) {
    EACH (const Pool, pool, check->cluster->pools) {
        if (!pool->auto_mode)
            continue;
        check_name(check, pool);
        const Setting *life = &pool->expire_after;
        if (sound(check, life) && (life->number < 0 || life->number > LONGEST_NODE_LIFE))
            add_help(refuse(check, life, "a node of Auto Mode lives at most 21 days"),
                     "write `expire_after = 336h`");
        if (wholly_sound(check, &pool->machine) && has_only_tiny_machines(pool))
            add_help(refuse(check, &pool->machine,
                            "Auto Mode launches no nano, micro, small or one-core machines"),
                     "use a large one");
    }
}

static void auto_mode_no_nodes(Check *check) {
    const Cluster *cluster = check->cluster;
    const Setting *builtin = &cluster->builtin_pools;
    if (is(&cluster->mode, "auto") && wholly_known(builtin) && !is(builtin, "general-purpose") &&
        cluster->pools.count == 0 && cluster->manifests.count == 0 && !cluster->head.incomplete) {
        add_help(warn_at(check, builtin->span, "this cluster has no pool for ordinary pods"),
                 "add \"general-purpose\", or a pool of kind \"karpenter\"");
        doubt(check, &cluster->pools);
    }
}

#define AUTO(items) "mode = \"auto\"\npool burst { kind = \"karpenter\", " items " }"
#define BARE(pools)                                                                                          \
    "cluster demo {\n  cloud = \"aws\"\n  region = \"us-east-2\"\n  version = 1.35\n  mode = \"auto\"\n  "   \
    "builtin_pools = " pools "\n"                                                                            \
    "  access admins { principal = \"arn:aws:iam::111122223333:role/platform\", level = \"admin\" }\n}"

static const Rule rules[] = {
    {"auto-mode-label", LEVEL_ERROR, ON_AWS, .check = auto_mode_label,
     .summary = "A pool of Auto Mode uses Karpenter's own label",
     .explanation =
         "Auto Mode describes machines under `eks.amazonaws.com`, where Karpenter uses `karpenter.k8s.aws`.",
     .source = "Amazon EKS User Guide, Create a Node Pool for EKS Auto Mode",
     .example = {AUTO("require \"karpenter.k8s.aws/instance-cpu\" { values = 8 }"),
                 AUTO("require \"eks.amazonaws.com/instance-cpu\" { values = 8 }")}},
    {"auto-mode-pool", LEVEL_ERROR, ON_AWS, .check = auto_mode_pool,
     .summary = "A pool asks for what Auto Mode does not allow",
     .explanation = "Its nodes live at most 21 days and have two cores and are of size medium or larger. "
                    "While a built-in pool "
                    "is on, EKS owns that NodePool and "
                    "the NodeClass `default`.",
     .source = "Amazon EKS User Guide, EKS Auto Mode managed instances",
     .example = {AUTO("expire_after = 720h"), AUTO("expire_after = 336h")}},
    {"auto-mode-no-nodes", LEVEL_WARNING, ON_AWS, .check = auto_mode_no_nodes,
     .summary = "An Auto Mode cluster has no pool for ordinary pods",
     .explanation = "The built-in `system` pool takes only pods that tolerate `CriticalAddonsOnly`.",
     .source = "Amazon EKS User Guide, Enable or Disable Built-in NodePools",
     .example = {BARE("\"system\""), BARE("[\"system\", \"general-purpose\"]"), .whole = true}},
    {0},
};

const Subject aws_auto_mode_rules = {"EKS Auto Mode", rules};
