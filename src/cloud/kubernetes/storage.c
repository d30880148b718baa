// Storage classes.
#include "cloud/kubernetes/kubernetes.h"

// A class has one term, in which every label must match.
static void require_label(Node *class, const char *key, const char *value) {
    Term *terms = list_at(class, "allowedTopologies");
    Term *term = terms->items.count > 0 ? terms->items.items[0] : add_block(class, "allowedTopologies");
    Term *expression = add_block(term, "matchLabelExpressions");
    set_text(expression, "key", key);
    term_append(list_at(expression, "values"), term_string(terms->arena, value));
}

static Node *storage_class(Lowering *lowering, const Storage *storage, const StorageDriver *driver,
                           const char *name) {
    Arena *arena = lowering->arena;
    Node *node = block_object(lowering, &storage->head, "storage.k8s.io/v1", "StorageClass", NULL, name);
    if (storage->is_default.flag)
        term_put(map_at(node, "metadata.annotations"), "storageclass.kubernetes.io/is-default-class",
                 term_string(arena, "true"));
    set_text(node, "provisioner", driver->provisioner);
    Term *parameters = term_merge(driver->parameters, lower(lowering, &storage->parameters));
    if (parameters && parameters->entries.entries.count > 0)
        set(node, "parameters", parameters);
    set_text(node, "reclaimPolicy", is(&storage->reclaim, "retain") ? "Retain" : "Delete");
    set_bool(node, "allowVolumeExpansion", storage->expandable.flag);
    set_text(node, "volumeBindingMode", "WaitForFirstConsumer");
    if (storage->mount_options.items.count > 0)
        set(node, "mountOptions", lower(lowering, &storage->mount_options));
    if (driver->node_key)
        require_label(node, driver->node_key, driver->node_value);
    after(node, driver->driver);
    return node;
}

void lower_storage_classes(Lowering *lowering, const Storage *storage, StorageDriver driver) {
    Arena *arena = lowering->arena;
    section(lowering, "storage", &storage->head);
    if (!storage->per_zone.flag) {
        storage_class(lowering, storage, &driver, storage->head.name.text);
        return;
    }
    EACH (const Setting, zone, lowering->cluster->zones.items) {
        Node *node = storage_class(lowering, storage, &driver,
                                   text_format(arena, "%s-%s", storage->head.name.text, zone->text));
        require_label(node, driver.zone_key,
                      text_format(arena, "%s%s", driver.zone_prefix ? driver.zone_prefix : "", zone->text));
    }
}
