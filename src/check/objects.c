// Rules for what kc passes through unread: manifests, and the node selectors in them and in values.
#include "check/report.h"
#include "check/walk.h"

#include <string.h>

// Kubernetes, "Deprecated API Migration Guide". kc installs only Karpenter 1, whose CRDs serve only v1.
static const struct RemovedApi {
    const char *version, *kinds; // NULL: every kind
    int minor;                   // the first without it
    const char *successor;       // or NULL
} removed_apis[] = {
    {"extensions/v1beta1", "Ingress", 22, "networking.k8s.io/v1"},
    {"extensions/v1beta1", "NetworkPolicy", 16, "networking.k8s.io/v1"},
    {"extensions/v1beta1", "Deployment DaemonSet ReplicaSet", 16, "apps/v1"},
    {"apps/v1beta1", NULL, 16, "apps/v1"},
    {"apps/v1beta2", NULL, 16, "apps/v1"},
    {"networking.k8s.io/v1beta1", "Ingress IngressClass", 22, "networking.k8s.io/v1"},
    {"rbac.authorization.k8s.io/v1beta1", NULL, 22, "rbac.authorization.k8s.io/v1"},
    {"apiextensions.k8s.io/v1beta1", NULL, 22, "apiextensions.k8s.io/v1"},
    {"apiregistration.k8s.io/v1beta1", NULL, 22, "apiregistration.k8s.io/v1"},
    {"admissionregistration.k8s.io/v1beta1", "MutatingWebhookConfiguration ValidatingWebhookConfiguration",
     22, "admissionregistration.k8s.io/v1"},
    {"scheduling.k8s.io/v1beta1", "PriorityClass", 22, "scheduling.k8s.io/v1"},
    {"storage.k8s.io/v1beta1", "StorageClass CSIDriver", 22, "storage.k8s.io/v1"},
    {"batch/v1beta1", "CronJob", 25, "batch/v1"},
    {"policy/v1beta1", "PodDisruptionBudget", 25, "policy/v1"},
    {"policy/v1beta1", "PodSecurityPolicy", 25, NULL},
    {"node.k8s.io/v1beta1", "RuntimeClass", 25, "node.k8s.io/v1"},
    {"autoscaling/v2beta1", NULL, 25, "autoscaling/v2"},
    {"autoscaling/v2beta2", NULL, 26, "autoscaling/v2"},
    {"flowcontrol.apiserver.k8s.io/v1beta1", NULL, 26, "flowcontrol.apiserver.k8s.io/v1"},
    {"flowcontrol.apiserver.k8s.io/v1beta2", NULL, 29, "flowcontrol.apiserver.k8s.io/v1"},
    {"flowcontrol.apiserver.k8s.io/v1beta3", NULL, 32, "flowcontrol.apiserver.k8s.io/v1"},
    {"karpenter.sh/v1alpha5", NULL, 0, "karpenter.sh/v1"},
    {"karpenter.sh/v1beta1", NULL, 0, "karpenter.sh/v1"},
    {"karpenter.k8s.aws/v1alpha1", NULL, 0, "karpenter.k8s.aws/v1"},
    {"karpenter.k8s.aws/v1beta1", NULL, 0, "karpenter.k8s.aws/v1"},
};

static bool lacks(const Cluster *cluster, const struct RemovedApi *api) {
    if (api->minor > 0)
        return cluster->version.version.minor >= api->minor;
    const Addon *karpenter = enabled_addon(cluster, "karpenter");
    return karpenter && known(&karpenter->version) &&
           version_compare(karpenter->version.version, (Version){1, 1, 0}) >= 0;
}

static void check_api(Check *check, const ManifestObject *object) {
    for (size_t i = 0; i < COUNT_OF(removed_apis); i++) {
        const struct RemovedApi *api = &removed_apis[i];
        if (!text_equal(object->api_version, api->version) ||
            (api->kinds && !text_among(object->kind, api->kinds)) || !lacks(check->cluster, api))
            continue;
        Diagnostic *diagnostic =
            refuse_at(check, value_at(check->arena, object->value, "apiVersion")->span,
                      "%s of %s was removed in %s 1.%d", object->kind, api->version,
                      api->minor ? "Kubernetes" : "Karpenter", api->minor ? api->minor : 1);
        if (api->successor)
            add_help(diagnostic, "move it to \"%s\", in which its kind or fields may differ", api->successor);
        else
            add_help(diagnostic, "remove it, and label the namespaces for Pod Security Admission");
    }
}

static void manifest_api_removed(Check *check) {
    EACH (const Manifest, manifest, check->cluster->manifests)
        EACH (const ManifestObject, object, manifest->objects)
            if (sound(check, &check->cluster->version))
                check_api(check, object);
}

// Kubernetes, the clouds and their controllers label nodes in their own domains, and so does kc.
static bool is_set_by_others(const char *key) {
    static const char *const marks[] = {"kubernetes", "k8s", "karpenter", "amazonaws", "azure",
                                        "google",     "gke", "nvidia",    "kc/",       "agentpool"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strstr(key, marks[i]))
            return true;
    return false;
}

static void add_label_of(Arena *arena, Map *labels, const Pool *pool, const char *key, const char *value) {
    map_put(arena, labels, value ? text_format(arena, "%s=%s", key, value) : key, pool);
}

// Puts "key=value" for each, or "key" where any value may do. False if some node's labels cannot be told.
static bool gather_labels(const Check *check, Map *labels) {
    EACH (const Pool, pool, check->cluster->pools) {
        if (pool->head.incomplete || mistaken(check, &pool->labels) || mistaken(check, &pool->machine) ||
            mistaken(check, &pool->os))
            return false;
        EACH (const Setting, label, pool->labels.items)
            add_label_of(check->arena, labels, pool, label->key, label->text);
        EACH (const Requirement, requirement, pool->requirements)
            if (!text_starts_with(requirement->head.label, "kubernetes.io/"))
                add_label_of(check->arena, labels, pool, requirement->head.label, NULL);
        add_label_of(check->arena, labels, pool, "kubernetes.io/arch", pool->arch.text);
        add_label_of(check->arena, labels, pool, "kubernetes.io/os", pool->os.text);
    }
    return !has_unlisted_nodes(check->cluster) && labels->entries.count > 0;
}

static void check_selector(Check *check, const Map *labels, const Value *holder) {
    const Value *selector = value_at(check->arena, holder, "nodeSelector");
    if (!selector || selector->kind != VALUE_MAP)
        return;
    EACH_ENTRY (entry, selector->fields) {
        const Value *value = ((const Field *)entry->value)->value;
        bool judged =
            text_among(entry->key, "kubernetes.io/arch kubernetes.io/os") || !is_set_by_others(entry->key);
        if (judged && value_spelling(value) && !map_get(labels, entry->key) &&
            !map_get(labels, text_format(check->arena, "%s=%s", entry->key, value->text)))
            add_help(warn_at(check, value->span,
                             "no pool's nodes have the label %s=%s, so these pods stay pending", entry->key,
                             value->text),
                     "select a label that a pool has, or add a pool that has this one");
    }
}

static void selector_unmatched(Check *check) {
    const Cluster *cluster = check->cluster;
    Map labels = {0};
    if (!gather_labels(check, &labels))
        return;
    EACH (const Addon, addon, cluster->addons)
        if (addon->facts && addon->enabled.flag)
            EACH (const char, path, addon->facts->placement)
                check_selector(check, &labels, value_at(check->arena, addon->values.value, path));
    EACH (const Chart, chart, cluster->charts)
        check_selector(check, &labels, chart->values.value);
    EACH (const Manifest, manifest, cluster->manifests)
        EACH (const ManifestObject, object, manifest->objects)
            if (text_among(object->kind, "Deployment StatefulSet Job"))
                check_selector(check, &labels, value_at(check->arena, object->value, "spec.template.spec"));
}

#define BUDGET(version)                                                                                      \
    "manifest web {\n  object = { apiVersion = \"policy/" version                                            \
    "\", kind = \"PodDisruptionBudget\", spec = { minAvailable = 1 } }\n}"
#define SELECTS "addon coredns { values = { nodeSelector = { role = \"system\" } } }"

static const Rule rules[] = {
    {"manifest-api-removed", LEVEL_ERROR, .check = manifest_api_removed,
     .summary = "A manifest uses an API that the cluster no longer serves",
     .explanation = "The API server refuses it, at the very end of the apply.",
     .source = "Kubernetes, Deprecated API Migration Guide; Karpenter, Upgrade Guide",
     .example = {BUDGET("v1beta1"), BUDGET("v1")}},
    {"selector-unmatched", LEVEL_WARNING, .check = selector_unmatched,
     .summary = "A `nodeSelector` in values or a manifest matches no pool",
     .explanation =
         "kc compares the system, the architecture and your own labels. It is a warning because something "
         "else may label the nodes. `pool` places an add-on or a chart with no selector to get wrong.",
     .source = "Kubernetes, Assigning pods to nodes",
     .example = {SELECTS, SELECTS "\npool general { labels = { role = \"system\" } }"}},
    {0},
};

const Subject object_rules = {"Manifests and values", rules};
