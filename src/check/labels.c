// Rules for the labels and taints of nodes.
#include "check/report.h"
#include "check/spelling.h"

#include <string.h>

#define KEY_FORM                                                                                             \
    "a key is up to 63 letters, digits, \"-\", \"_\" and \".\", with a letter or digit at each end, after "  \
    "an "                                                                                                    \
    "optional lower-case \"domain/\""
#define VALUE_FORM                                                                                           \
    "a value is up to 63 letters, digits, \"-\", \"_\" and \".\", with a letter or digit at each end"

static bool check_key(Check *check, const char *what, const char *key, Span span) {
    const char *problem = label_key_problem(check->arena, key);
    if (problem)
        add_help(refuse_at(check, span, "the %s key \"%s\" %s", what, key, problem), KEY_FORM);
    return !problem;
}

static bool check_value(Check *check, const char *what, const char *value, Span span) {
    const char *problem = label_value_problem(check->arena, value);
    if (problem)
        add_help(refuse_at(check, span, "the %s value \"%s\" %s", what, value, problem), VALUE_FORM);
    return !problem;
}

static void label_syntax(Check *check) {
    EACH (const Pool, pool, check->cluster->pools) {
        EACH (const Setting, label, pool->labels.items) {
            bool good = check_key(check, "label", label->key, label->key_span);
            if (!known(label) || !check_value(check, "label", label->text, label->span) || !good)
                doubt(check, label);
        }
        EACH (const Requirement, requirement, pool->requirements) {
            if (!check_key(check, "requirement", requirement->head.label, requirement->head.span))
                doubt(check, requirement);
            // Comparisons have a rule of their own.
            bool names_values = is(&requirement->operator_, "In") || is(&requirement->operator_, "NotIn");
            EACH (const Setting, value, requirement->values.items)
                if (names_values && known(value) &&
                    !check_value(check, "requirement", value->text, value->span))
                    doubt(check, requirement);
        }
    }
}

// The kubelet refuses to start with any other label of Kubernetes' domains:
// kubelet/pkg/apis/well_known_labels.go.
static bool kubelet_may_set(const char *key) {
    return key_is_under(key, "node.kubernetes.io") || key_is_under(key, "kubelet.kubernetes.io") ||
           text_among(key,
                      "kubernetes.io/hostname kubernetes.io/os kubernetes.io/arch beta.kubernetes.io/os "
                      "beta.kubernetes.io/arch beta.kubernetes.io/instance-type topology.kubernetes.io/zone "
                      "topology.kubernetes.io/region failure-domain.beta.kubernetes.io/zone "
                      "failure-domain.beta.kubernetes.io/region");
}

// Karpenter labels its nodes itself, and has its own list.
static const char *reserved_domain(Cloud cloud, const Pool *pool, const char *key) {
    if (key_is_under(key, "kubernetes.io") && !kubelet_may_set(key))
        return "kubernetes.io";
    if (key_is_under(key, "k8s.io"))
        return "k8s.io";
    if (cloud == CLOUD_AWS && pool->is == POOL_MANAGED && text_starts_with(key, "eks.amazonaws.com/"))
        return "eks.amazonaws.com";
    if (cloud == CLOUD_AWS && pool->is == POOL_MANAGED && text_starts_with(key, "kubernetes.io/"))
        return "kubernetes.io";
    if (cloud == CLOUD_GCP && text_starts_with(key, "kubernetes.io/"))
        return "kubernetes.io";
    if (cloud == CLOUD_AZURE && text_starts_with(key, "kubernetes.azure.com/") &&
        !text_equal(key, "kubernetes.azure.com/scalesetpriority"))
        return "kubernetes.azure.com";
    return NULL;
}

static void label_reserved(Check *check) {
    EACH (const Pool, pool, check->cluster->pools) {
        if (!(pool->is & (POOL_MANAGED | POOL_SELF_MANAGED)))
            continue;
        EACH (const Setting, label, pool->labels.items) {
            const char *domain = reserved_domain(check->cluster->on, pool, label->key);
            if (!domain || !sound(check, label))
                continue;
            doubt(check, label);
            add_help(refuse_at(check, label->key_span, "the label \"%s\" is in the reserved domain %s",
                               label->key, domain),
                     "use a domain of your own, or none: \"%s\"", strchr(label->key, '/') + 1);
        }
    }
}

static Taints written_taints(Arena *arena, const Pool *pool) {
    Taints taints = {0};
    EACH (const Taint, taint, pool->node_taints)
        if (!taint->automatic)
            list_add(arena, &taints, taint);
    EACH (const Taint, taint, pool->node_startup_taints)
        list_add(arena, &taints, taint);
    return taints;
}

static void taint_syntax(Check *check) {
    EACH (const Pool, pool, check->cluster->pools) {
        Taints taints = written_taints(check->arena, pool);
        EACH (const Taint, taint, taints) {
            if (check_key(check, "taint", taint->key, taint->span) &&
                check_value(check, "taint", taint->value, taint->span))
                continue;
            doubt(check, taint);
            doubt(check, &pool->taints);
        }
    }
}

static void taint_duplicate(Check *check) {
    EACH (const Pool, pool, check->cluster->pools) {
        Map seen = {0};
        Taints taints = written_taints(check->arena, pool);
        EACH (const Taint, taint, taints) {
            const char *key = text_format(check->arena, "%s:%s", taint->key, taint->effect);
            const Taint *first = map_get(&seen, key);
            if (!first) {
                map_put(check->arena, &seen, key, taint);
            } else if (!doubted(check, taint)) {
                Diagnostic *diagnostic =
                    refuse_at(check, taint->span, "the taint \"%s\" has the effect %s twice", taint->key,
                              taint->effect);
                add_related(diagnostic, first->span, "first here");
                add_help(diagnostic,
                         "a node takes one value for each key and effect: remove one, or change its key");
            }
        }
    }
}

static void check_managed_taints(Check *check, const Pool *pool) {
    Taints taints = written_taints(check->arena, pool);
    if (taints.count > 50)
        add_help(refuse_at(check, pool->taints.span, "a managed node group takes 50 taints, and this has %zu",
                           taints.count),
                 "remove %zu, or make the pool self-managed", taints.count - 50);
    EACH (const Taint, taint, taints)
        if (strlen(taint->key) > 63 && !doubted(check, taint))
            add_help(
                refuse_at(
                    check, taint->span,
                    "the taint key is %zu characters long; a managed node group takes 63, prefix included",
                    strlen(taint->key)),
                "shorten the key, or make the pool self-managed");
}

static void managed_label_length(Check *check) {
    EACH (const Pool, pool, check->cluster->pools) {
        if (pool->is != POOL_MANAGED)
            continue;
        check_managed_taints(check, pool);
        EACH (const Setting, label, pool->labels.items) {
            if (!sound(check, label))
                continue;
            if (strlen(label->key) > 63)
                add_help(
                    warn_at(check, label->key_span,
                            "the label key is %zu characters long; the EKS API documents 63, prefix included",
                            strlen(label->key)),
                    "shorten the key, or make the pool self-managed");
            else if (!*label->text)
                add_help(warn_at(check, label->span,
                                 "the label \"%s\" is empty; the EKS API documents 1 to 63 characters",
                                 label->key),
                         "give it a value, such as \"true\"");
        }
    }
}

#define BATCH(fields) "pool batch { machine = \"m6i.large\", size = 1, " fields " }"

static const Rule rules[] = {
    {"label-syntax", LEVEL_ERROR, .check = label_syntax, .summary = "A label's key or value is malformed",
     .explanation =
         "A key is an optional DNS name and `/`, then 1 to 63 letters, digits, `-`, `_` and `.`, with a "
         "letter "
         "or digit at each end. A value is the same without the prefix, or empty. A kubelet with a bad "
         "label does not start, so the nodes never join.",
     .source = "Kubernetes apimachinery, pkg/api/validate/content/kube.go",
     .example = {BATCH("labels = { team = \"data science\" }"),
                 BATCH("labels = { team = \"data-science\" }")}},
    {"label-reserved", LEVEL_ERROR, .check = label_reserved,
     .summary = "A node label is in a reserved domain",
     .explanation =
         "A kubelet may not label itself under `kubernetes.io` or `k8s.io` (`node-role.kubernetes.io` "
         "included), other than under `node.kubernetes.io` and `kubelet.kubernetes.io`. The clouds keep "
         "their own domains too.",
     .source = "Kubernetes, NodeRestriction admission; eksctl, pkg/apis/eksctl.io/v1alpha5/validation.go",
     .example = {BATCH("labels = { \"node-role.kubernetes.io/batch\" = \"true\" }"),
                 BATCH("labels = { \"node.kubernetes.io/batch\" = \"true\" }")}},
    {"taint-syntax", LEVEL_ERROR, .check = taint_syntax, .summary = "A taint's key or value is malformed",
     .explanation = "A taint's key and value have the form of a label's.",
     .source = "Kubernetes, Taints and tolerations",
     .example = {BATCH("taints = \"dedicated=batch jobs:NoSchedule\""),
                 BATCH("taints = \"dedicated=batch-jobs:NoSchedule\"")}},
    {"taint-duplicate", LEVEL_ERROR, .check = taint_duplicate,
     .summary = "A pool has the same taint key and effect twice",
     .explanation = "A node's taints are unique by key and effect, whatever their values. Karpenter counts "
                    "`startup_taints` with them.",
     .source = "Karpenter, pkg/apis/v1/nodeclaim_validation.go",
     .example = {BATCH("taints = [\"team=a:NoSchedule\", \"team=b:NoSchedule\"]"),
                 BATCH("taints = [\"team=a:NoSchedule\", \"team=a:NoExecute\"]")}},
    {"managed-label-length", LEVEL_EITHER, ON_AWS, .check = managed_label_length,
     .summary = "A label or taint passes the limits of a managed node group",
     .explanation =
         "A managed node group takes 50 taints, with keys of 63 characters in all; more is an error. Its API "
         "documents the same length for label keys, and no empty values; those are warnings, since it is "
         "not known to enforce them.",
     .source = "Amazon EKS API, CreateNodegroup; terraform-provider-aws, internal/service/eks/node_group.go",
     .example = {BATCH("labels = { batch = \"\" }"), BATCH("labels = { batch = \"true\" }")}},
    {0},
};

const Subject label_rules = {"Labels and taints", rules};
