// Deriving: which objects a manifest holds.
#include "model/derive.h"

// Source: `kubectl api-resources --namespaced=false` of Kubernetes 1.34, and well-known custom kinds. Any
// other kind without a namespace gets "default", so that every backend puts it in the same place; the API
// server ignores the namespace of a cluster-wide object.
static bool is_cluster_wide(const char *kind) {
    return text_starts_with(kind, "Cluster") ||
           text_among(
               kind,
               "Namespace Node PersistentVolume CustomResourceDefinition APIService StorageClass CSIDriver "
               "CSINode "
               "VolumeAttachment VolumeAttributesClass PriorityClass RuntimeClass IngressClass IPAddress "
               "ServiceCIDR "
               "MutatingWebhookConfiguration ValidatingWebhookConfiguration ValidatingAdmissionPolicy "
               "ValidatingAdmissionPolicyBinding MutatingAdmissionPolicy MutatingAdmissionPolicyBinding "
               "CertificateSigningRequest FlowSchema PriorityLevelConfiguration DeviceClass ResourceSlice "
               "NodePool NodeClass NodeOverlay EC2NodeClass AKSNodeClass ComputeClass ENIConfig GatewayClass "
               "IngressClassParams VolumeSnapshotClass");
}

static const Value *member(const Value *map, const char *key) {
    const Field *field = map && map->kind == VALUE_MAP ? map_get(&map->fields, key) : NULL;
    return field && field->value->kind != VALUE_NULL ? field->value : NULL;
}

// `fallback` stands in for an absent value. NULL after a report.
static const char *text_member(Derivation *derivation, const Value *object, const Value *value,
                               const char *name, const char *fallback) {
    if (value ? value->kind == VALUE_STRING && *value->text : fallback != NULL)
        return value ? value->text : fallback;
    Diagnostic *error =
        error_at(derivation->diagnostics, "manifest", value ? value->span : object->span,
                 value ? "%s must be text that is known when kc runs" : "this object has no %s", name);
    add_help(error, "every Kubernetes object has apiVersion, kind and metadata.name, written as text");
    return NULL;
}

static void add_object(Derivation *derivation, Manifest *manifest, const Value *value,
                       const char *default_name) {
    if (value->kind != VALUE_MAP) {
        add_help(error_at(derivation->diagnostics, "manifest", value->span,
                          "this is %s, not a Kubernetes object", value_description(value)),
                 "write a map with apiVersion, kind and metadata");
        return;
    }
    const char *kind = text_member(derivation, value, member(value, "kind"), "kind", NULL);
    const Value *items = member(value, "items");
    if (text_ends_with(kind, "List") && items && items->kind == VALUE_LIST) {
        EACH (const Value, item, items->items)
            add_object(derivation, manifest, item, NULL);
        return;
    }
    const Value *metadata = member(value, "metadata");
    ManifestObject *object = NEW(derivation->arena, ManifestObject);
    *object = (ManifestObject){.value = value, .kind = kind};
    if (!kind || !(object->api_version =
                       text_member(derivation, value, member(value, "apiVersion"), "apiVersion", NULL)))
        return;
    object->name = text_member(derivation, value, member(metadata, "name"), "metadata.name", default_name);
    if (member(metadata, "namespace") || !is_cluster_wide(kind))
        object->namespace =
            text_member(derivation, value, member(metadata, "namespace"), "metadata.namespace", "default");
    if (object->name)
        list_add(derivation->arena, &manifest->objects, object);
}

void derive_manifests(Derivation *derivation) {
    EACH (Manifest, manifest, derivation->cluster->manifests) {
        Setting *name = &manifest->head.name;
        if (manifest->object.written)
            refuse_field(derivation, &manifest->file, "beside object",
                         "give each a manifest block of its own");
        if (absent(&manifest->file))
            require_field(derivation, &manifest->head, &manifest->object, "or \"file\"");
        if (known(&manifest->file) ||
            (known(&manifest->object) && member(member(manifest->object.value, "metadata"), "name")))
            refuse_field(derivation, name, "on objects that have their own metadata.name", "remove it");

        const char *default_name =
            known(name) ? name->text : kubernetes_name(derivation->arena, manifest->head.label);
        default_text(name, default_name);
        if (known(&manifest->object))
            add_object(derivation, manifest, manifest->object.value, default_name);
        if (known(&manifest->file))
            EACH (const Value, document, manifest->file.value->items)
                add_object(derivation, manifest, document, NULL);
    }
}
