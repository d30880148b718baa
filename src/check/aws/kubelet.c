// Rules for what keeps an EKS node's kubelet from starting.
#include "base/quantity.h"
#include "check/report.h"
#include "check/walk.h"

#include <inttypes.h>
#include <string.h>

enum { DEFAULT_GC_HIGH = 85, DEFAULT_GC_LOW = 80 };

static const char signals[] = "memory.available nodefs.available nodefs.inodesFree imagefs.available "
                              "imagefs.inodesFree containerfs.available containerfs.inodesFree pid.available "
                              "allocatableMemory.available";
static const char resources[] = "cpu memory ephemeral-storage pid";

// In thousandths; -1 if it is no quantity.
static int64_t quantity_of(const Value *value) {
    int64_t thousandths = 0;
    if (value && value->kind == VALUE_INTEGER)
        return value->integer >= 0 && value->integer < INT64_MAX / 1000 ? value->integer * 1000 : -1;
    return value_spelling(value) && quantity_parse(value->text, &thousandths) ? thousandths : -1;
}

static bool is_quantity(Arena *arena, const Value *value) {
    (void)arena;
    return quantity_of(value) >= 0;
}

static bool is_threshold(Arena *arena, const Value *value) {
    const char *text = value_spelling(value);
    return quantity_of(value) >= 0 ||
           (text_ends_with(text, "%") && is_decimal(text_copy(arena, text, strlen(text) - 1)));
}

static bool is_period(Arena *arena, const Value *value) {
    (void)arena;
    const char *text = value_spelling(value);
    return text && !strchr(text, 'd') && strpbrk(text, "hms");
}

static const struct KubeletMap {
    const char *name, *keys;
    bool (*takes)(Arena *, const Value *);
    const char *example;
} maps[] = {
    {"evictionHard", signals, is_threshold, "\"200Mi\" or \"5%\""},
    {"evictionSoft", signals, is_threshold, "\"500Mi\" or \"10%\""},
    {"evictionSoftGracePeriod", signals, is_period, "\"1m30s\""},
    {"kubeReserved", resources, is_quantity, "\"250m\" or \"1Gi\""},
    {"systemReserved", resources, is_quantity, "\"250m\" or \"1Gi\""},
};

// Whether the entry is good.
static bool check_entry(Check *check, const struct KubeletMap *map, const Field *entry) {
    if (entry->value->kind == VALUE_NULL)
        return true;
    if (!text_among(entry->name, map->keys)) {
        Strings keys = text_split(check->arena, map->keys, " ");
        Diagnostic *diagnostic =
            refuse_at(check, entry->name_span, "%s has no key \"%s\"", map->name, entry->name);
        if (!add_suggestion(diagnostic, entry->name, &keys))
            add_help(diagnostic, "use %s", text_alternatives(check->arena, &keys));
        return false;
    }
    if (map->takes(check->arena, entry->value))
        return true;
    if (entry->value->kind != VALUE_ERROR)
        add_help(refuse_at(check, entry->value->span, "the kubelet cannot read this as %s of %s", entry->name,
                           map->name),
                 "write it like %s", map->example);
    return false;
}

static bool check_maps(Check *check, const Value *kubelet) {
    bool good = true;
    for (size_t i = 0; i < COUNT_OF(maps); i++) {
        const Value *map = value_at(check->arena, kubelet, maps[i].name);
        if (map && map->kind == VALUE_MAP)
            EACH_ENTRY (entry, map->fields)
                good &= check_entry(check, &maps[i], entry->value);
    }
    return good;
}

static void require_partner(Check *check, const Value *kubelet, const char *name, const char *partner,
                            const char *example) {
    const Value *map = value_at(check->arena, kubelet, name);
    const Value *other = value_at(check->arena, kubelet, partner);
    if (!map || map->kind != VALUE_MAP)
        return;
    EACH_ENTRY (entry, map->fields) {
        const Field *field = entry->value;
        if (field->value->kind != VALUE_NULL &&
            !(other && other->kind == VALUE_MAP && map_get(&other->fields, entry->key)))
            add_help(
                refuse_at(check, field->name_span, "%s has %s, and %s does not", name, entry->key, partner),
                "add `%s = { \"%s\" = \"%s\" }`", partner, entry->key, example);
    }
}

static void check_image_collection(Check *check, const Value *kubelet) {
    const Value *high = value_at(check->arena, kubelet, "imageGCHighThresholdPercent");
    const Value *low = value_at(check->arena, kubelet, "imageGCLowThresholdPercent");
    if ((high && high->kind != VALUE_INTEGER) || (low && low->kind != VALUE_INTEGER))
        return;
    int64_t from = high ? high->integer : DEFAULT_GC_HIGH;
    int64_t to = low ? low->integer : DEFAULT_GC_LOW;
    const Value *blamed = high ? high : low;
    if (blamed && (to >= from || from > 100 || to < 0))
        add_help(refuse_at(check, blamed->span,
                           "images would be collected from %" PRId64 "%% of the disk down to %" PRId64 "%%",
                           from, to),
                 "keep imageGCLowThresholdPercent (80 by default) below imageGCHighThresholdPercent (85), "
                 "within 0 to 100");
}

// Karpenter passes over the machines that are too small.
static void check_reservation(Check *check, const Pool *pool, const char *resource) {
    const Value *kube =
        value_at(check->arena, pool->kubelet.value, text_format(check->arena, "kubeReserved.%s", resource));
    const Value *system =
        value_at(check->arena, pool->kubelet.value, text_format(check->arena, "systemReserved.%s", resource));
    const Value *larger = quantity_of(kube) > quantity_of(system) ? kube : system;
    int64_t smaller = quantity_of(larger == kube ? system : kube);
    EACH (const Machine, machine, pool->machines) {
        int64_t has =
            1000 * (text_equal(resource, "cpu") ? machine->vcpus : machine->memory_mib * 1024 * 1024);
        if (!larger || pool->is == POOL_KARPENTER || !machine->listed || has <= 0 ||
            quantity_of(larger) < has - (smaller > 0 ? smaller : 0))
            continue;
        add_help(refuse_at(check, larger->span, "this reserves all the %s of %s, and leaves none for pods",
                           resource, machine->name),
                 "reserve less, or use a larger machine");
        return;
    }
}

static void kubelet_settings(Check *check) {
    EACH (const Pool, pool, check->cluster->pools) {
        const Value *kubelet = pool->kubelet.value;
        if (!sound(check, &pool->kubelet) || !kubelet)
            continue;
        check_image_collection(check, kubelet);
        if (!check_maps(check, kubelet))
            continue;
        require_partner(check, kubelet, "evictionSoft", "evictionSoftGracePeriod", "1m");
        if (pool->is == POOL_KARPENTER)
            require_partner(check, kubelet, "evictionSoftGracePeriod", "evictionSoft", "10%");
        check_reservation(check, pool, "cpu");
        check_reservation(check, pool, "memory");
    }
}

static bool runs_bootstrap(Arena *arena, const char *script) {
    Strings lines = text_split(arena, script, "\n");
    EACH (const char, line, lines)
        if (strstr(line, "/etc/eks/bootstrap.sh") && line[strspn(line, " \t")] != '#')
            return true;
    return false;
}

static void user_data_bootstrap(Check *check) {
    EACH (const Pool, pool, check->cluster->pools)
        if (is(&pool->image, "al2023") && sound(check, &pool->user_data) &&
            runs_bootstrap(check->arena, pool->user_data.text))
            add_help(warn_at(check, pool->user_data.span,
                             "Amazon Linux 2023 has no working /etc/eks/bootstrap.sh"),
                     "remove the call, since kc joins the node to the cluster; put its flags in `kubelet`, "
                     "`labels` and `taints`");
}

static const Rule rules[] = {
    {"kubelet-settings", LEVEL_ERROR, ON_AWS, .check = kubelet_settings,
     .summary = "The kubelet refuses a pool's settings",
     .explanation =
         "It then does not start, and the nodes never join. Eviction signals and reserved resources have "
         "fixed names and take quantities, each soft threshold needs a grace period, images are collected "
         "from the high threshold down to the low one, and something must be left for pods.",
     .source =
         "Kubernetes, Node-pressure eviction and KubeletConfiguration; Karpenter's EC2NodeClass definition",
     .example = {"pool general { kubelet = { kubeReserved = { memory = \"1GB\" } } }",
                 "pool general { kubelet = { kubeReserved = { memory = \"1Gi\" } } }"}},
    {"user-data-bootstrap", LEVEL_WARNING, ON_AWS, .check = user_data_bootstrap,
     .summary = "User data calls the join script of Amazon Linux 2",
     .explanation = "Amazon Linux 2023 joins with nodeadm instead, so the call fails and its flags are lost.",
     .source = "Amazon EKS User Guide, Upgrade from Amazon Linux 2 to Amazon Linux 2023",
     .example = {"pool general { user_data = \"/etc/eks/bootstrap.sh demo\" }",
                 "pool general { user_data = \"dnf install -y htop\" }"}},
    {0},
};

const Subject aws_kubelet_rules = {"The kubelet on AWS", rules};
