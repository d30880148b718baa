// The user's own objects.
#include "cloud/kubernetes/contents.h"

static bool is_definition(const ManifestObject *written) {
    return text_equal(written->kind, "CustomResourceDefinition");
}

static void fill(Lowering *lowering, Node *node, const ManifestObject *written) {
    Term *metadata = term_get(node->arguments, "metadata");
    node->arguments = term_merge(node->arguments, lower_value(lowering, written->value));
    // The user's nulls may have erased what kc filled in.
    set(node, "metadata.name", term_get(metadata, "name"));
    set(node, "metadata.namespace", term_get(metadata, "namespace"));
}

// Whether the object is a namespace that kc now makes with the user's labels.
static bool declare_namespace(Lowering *lowering, const ManifestObject *written, Map *declared) {
    if (!text_equal(written->kind, "Namespace") || map_get(declared, written->name))
        return false;
    Node *node = namespace_object(lowering, written->name);
    if (node) {
        fill(lowering, node, written);
        map_put(lowering->arena, declared, written->name, node);
    }
    return node != NULL;
}

static void lower_definitions(Lowering *lowering, const Manifest *manifest, Nodes *definitions) {
    EACH (const ManifestObject, written, manifest->objects) {
        if (!is_definition(written))
            continue;
        const char *bundle = bundle_name(lowering->arena, "definitions", manifest->head.label);
        Node *node =
            object(lowering->graph, bundle, written->api_version, written->kind, NULL, written->name);
        fill(lowering, node, written);
        list_add(lowering->arena, definitions, node);
    }
}

// What a pod may need, of kc's own objects, by "namespace/name" or, for a storage class, by name.
static Map nameable_objects(Lowering *lowering) {
    Map named = {0};
    EACH (Node, node, lowering->graph->nodes) {
        if (node->kind != NODE_OBJECT || !text_among(node->type, "ServiceAccount Secret StorageClass"))
            continue;
        Nodes *alike = map_get(&named, node->name);
        if (!alike)
            map_put(lowering->arena, &named, node->name, alike = NEW(lowering->arena, Nodes));
        list_add(lowering->arena, alike, node);
    }
    return named;
}

static void after_named(Node *node, const char *namespace, const Value *value, const Map *named) {
    if (value->kind == VALUE_MAP) {
        EACH_ENTRY (entry, value->fields)
            after_named(node, namespace, ((const Field *)entry->value)->value, named);
    } else if (value->kind == VALUE_LIST) {
        EACH (const Value, item, value->items)
            after_named(node, namespace, item, named);
    } else if (value->kind == VALUE_STRING && namespace) {
        const Nodes *found[] = {
            map_get(named, text_format(node->graph->arena, "%s/%s", namespace, value->text)),
            map_get(named, value->text)};
        for (size_t i = 0; i < COUNT_OF(found); i++)
            if (found[i])
                after_all(node, found[i]);
    }
}

void lower_manifests(Lowering *lowering, const Nodes *charts) {
    Map named = nameable_objects(lowering);
    Nodes definitions = {0};
    EACH (const Manifest, manifest, lowering->cluster->manifests) {
        section(lowering, "manifests", &manifest->head);
        lower_definitions(lowering, manifest, &definitions);
    }
    Map namespaces = {0};
    EACH (const Manifest, manifest, lowering->cluster->manifests) {
        section(lowering, "manifests", &manifest->head);
        EACH (const ManifestObject, written, manifest->objects) {
            if (is_definition(written) || declare_namespace(lowering, written, &namespaces))
                continue;
            Node *node = block_object(lowering, &manifest->head, written->api_version, written->kind,
                                      written->namespace, written->name);
            fill(lowering, node, written);
            after_all(node, &lowering->ready);
            after_all(node, charts);
            after_named(node, written->namespace, written->value, &named);
            after_all(node, &definitions);
            after_node_pools(lowering, node);
        }
    }
}
