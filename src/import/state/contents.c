// Helm releases and Kubernetes objects, as the blocks that take them over without installing them again.
#include "import/state/work.h"

#include <ctype.h>

static const char RECORDS[] = "kc-"; // the start of the name of a release in which kc installs objects

static void note_taken(Takeover *takeover, Stored *resource, Draft *block) {
    map_put(takeover->arena, &takeover->work->contents, resource->address, block);
}

static void take_chart(Takeover *takeover, Stored *release) {
    const char *chart = state_text(release, "chart"), *repository = state_text(release, "repository");
    const Term *values = state_release_values(takeover->arena, release);
    if (!chart || !state_text(release, "name") || !values ||
        (!repository && !text_starts_with(chart, "oci://")))
        return;
    const char *name = state_text(release, "name");
    Draft *block = takeover_block(takeover, takeover->block, "chart",
                                  takeover_label_for(takeover, release, "chart_", name), release);
    takeover_text(block, "name", text_equal(block->label, name) ? NULL : name);
    takeover_text(block, "repository",
                  repository ? repository
                             : text_copy(takeover->arena, chart, (size_t)(strrchr(chart, '/') - chart)));
    takeover_text(block, "chart",
                  text_equal(text_last_step(chart), block->label) ? NULL : text_last_step(chart));
    takeover_text(block, "version",
                  state_text(release, "version") ? state_text(release, "version")
                                                 : state_text(release, "metadata.version"));
    takeover_text(block, "namespace", state_text(release, "namespace"));
    if (!values->secret || takeover->is_own) {
        draft_set(block, "values", phrase_if_any(takeover_phrase(takeover, release, "values", values)));
        return;
    }
    // Terraform says only that something in a file is secret, so all of that file is.
    Draft *patch = draft_block(takeover->block, "patch", NULL, NULL);
    patch->label = text_format(takeover->arena, "helm_release.chart_%s",
                               graph_address_name(takeover->arena, block->label));
    Phrase *files = phrase_new(takeover->arena, PHRASE_LIST, NULL),
           *set = phrase_new(takeover->arena, PHRASE_MAP, NULL);
    Terms stored = state_items(release, "values");
    EACH (const Term, file, stored)
        phrase_add(files, work_secret(takeover, release,
                                      text_format(takeover->arena, "values[%zu]", file_index), file));
    phrase_put(set, "values", files);
    phrase_put(set, "set", work_argument(takeover, release, "set", state_value(release, "set")));
    phrase_put(set, "set_list",
               work_argument(takeover, release, "set_list", state_value(release, "set_list")));
    phrase_put(set, "set_sensitive",
               work_argument(takeover, release, "set_sensitive", state_value(release, "set_sensitive")));
    draft_set(patch, "terraform", set);
}

static Draft *add_adoption(Takeover *takeover, Stored *resource, const char *kind, const char *namespace,
                           const char *name) {
    Draft *adopt = draft_block(takeover->block, "adopt", NULL, NULL);
    adopt->label = text_format(takeover->arena, "%s.%s%s%s", kind, namespace ? namespace : "",
                               namespace ? "/" : "", name);
    takeover_text(adopt, "from", resource->address);
    return adopt;
}

static void take_namespace(Takeover *takeover, Stored *resource, const Term *metadata, bool has_marks) {
    const char *name = state_text_inside(metadata, "name");
    Draft *block = takeover_block(takeover, takeover->block, "namespace", name, NULL);
    takeover_text(block, "name", text_equal(block->label, name) ? NULL : name);
    Phrase *annotations =
        takeover_phrase(takeover, resource, "metadata.annotations", state_inside(metadata, "annotations"));
    if (annotations && annotations->kind == PHRASE_MAP && has_marks)
        work_put(annotations, "helm.sh/resource-policy", NULL);
    draft_set(block, "labels",
              phrase_if_any(
                  takeover_phrase(takeover, resource, "metadata.labels", state_inside(metadata, "labels"))));
    draft_set(block, "annotations", phrase_if_any(annotations));
    note_taken(takeover, resource, block);
}

static Draft *take_object(Takeover *takeover, Stored *resource, const Term *object, const char *label) {
    Draft *block = takeover_block(takeover, takeover->block, "manifest", label, NULL);
    draft_set(block, "object", takeover_phrase(takeover, resource, "object", object));
    note_taken(takeover, resource, block);
    return block;
}

// Each object stays in its release, which keeps its name and its address.
static void take_own_objects(Takeover *takeover, Stored *release, const Term *objects) {
    const char *bundle = state_text(release, "name");
    bundle = text_starts_with(bundle, RECORDS) ? bundle + strlen(RECORDS) : NULL;
    EACH_TERM_ENTRY (entry, objects) {
        const char *kind = state_text_inside(entry->value, "kind");
        if (!bundle)
            return;
        if (text_equal(kind, "Namespace") && state_has(release, "take_ownership")) {
            take_namespace(takeover, release, state_inside(entry->value, "metadata"), true);
        } else if (text_equal(kind, "Namespace") &&
                   term_get(state_inside(entry->value, "metadata.annotations"), "helm.sh/resource-policy")) {
            note_taken(takeover, release, takeover->block); // kc makes it again for what lies in it
        } else {
            bool is_usual = text_starts_with(bundle, "manifest-") || text_starts_with(bundle, "definitions-");
            Draft *block =
                take_object(takeover, release, entry->value, is_usual ? strchr(bundle, '-') + 1 : bundle);
            if (!is_usual || !text_equal(block->label, strchr(bundle, '-') + 1))
                takeover_text(block, "release", bundle);
            // A block that was renamed has left its release at the address of its later label.
            if (entry_index == 0 && !text_equal(text_replace(takeover->arena, release->name, "_", "-"),
                                                text_format(takeover->arena, "objects-%s", bundle)))
                add_adoption(takeover, release, kind, state_text_inside(entry->value, "metadata.namespace"),
                             state_text_inside(entry->value, "metadata.name"));
        }
    }
}

static const char *camel_case(Arena *arena, const char *name) {
    Buffer out = {.arena = arena};
    for (const char *at = name; *at; at++)
        if (*at != '_')
            buffer_add_char(&out, (char)(at > name && at[-1] == '_' ? toupper((unsigned char)*at) : *at));
    return buffer_text(&out);
}

// The kubernetes provider's types whose arguments are the object's own keys in snake case, but for those
// renamed.
static const struct {
    const char *type, *api_version, *kind;
    const char
        *arguments; // "ARGUMENT" or "ARGUMENT=KEY"; a key that ends in "." takes the one block of a list
} TYPED[] = {
    {"config_map", "v1", "ConfigMap", "data binary_data immutable"},
    {"service_account", "v1", "ServiceAccount",
     "automount_service_account_token image_pull_secret=imagePullSecrets secret=secrets"},
    {"storage_class", "storage.k8s.io/v1", "StorageClass",
     "storage_provisioner=provisioner parameters reclaim_policy volume_binding_mode allow_volume_expansion "
     "mount_options"},
    {"priority_class", "scheduling.k8s.io/v1", "PriorityClass",
     "value description global_default preemption_policy"},
    {"role", "rbac.authorization.k8s.io/v1", "Role", "rule=rules"},
    {"cluster_role", "rbac.authorization.k8s.io/v1", "ClusterRole", "rule=rules"},
    {"role_binding", "rbac.authorization.k8s.io/v1", "RoleBinding", "role_ref=roleRef. subject=subjects"},
    {"cluster_role_binding", "rbac.authorization.k8s.io/v1", "ClusterRoleBinding",
     "role_ref=roleRef. subject=subjects"},
};

static Term *in_kubernetes_words(Arena *arena, const Term *value) {
    if (value->kind != TERM_LIST)
        return (Term *)value;
    Term *list = term_list(arena);
    EACH (Term, item, value->items) {
        Term *block = item->kind == TERM_MAP ? term_map(arena) : item;
        for (size_t i = 0; block != item && i < item->entries.entries.count; i++) {
            const char *key = item->entries.entries.items[i]->key;
            if (!state_is_blank(term_get(item, key)))
                term_put(block, text_replace(arena, camel_case(arena, key), "Urls", "URLs"),
                         term_get(item, key));
        }
        term_append(list, block);
    }
    return list;
}

static Term *metadata_of(Arena *arena, Stored *resource) {
    static const char *const keys[] = {"name", "namespace", "labels", "annotations"};
    Term *metadata = term_map(arena);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!state_is_blank(state_inside(state_value(resource, "metadata"), keys[i])))
            term_put(metadata, keys[i], (Term *)state_inside(state_value(resource, "metadata"), keys[i]));
    return metadata;
}

static bool is_of_type(const Stored *resource, const char *type) {
    const char *rest =
        text_starts_with(resource->type, "kubernetes_") ? resource->type + strlen("kubernetes_") : NULL;
    return text_starts_with(rest, type) && (!rest[strlen(type)] || text_equal(rest + strlen(type), "_v1"));
}

// NULL for a type that kc cannot turn into an object.
static const Term *object_of(Takeover *takeover, Stored *resource) {
    Arena *arena = takeover->arena;
    const char *parsed = term_text(state_value(resource, "yaml_body_parsed"));
    if (text_equal(resource->type, "kubectl_manifest"))
        return parsed && !strstr(parsed, "(sensitive value)") ? state_parsed(arena, takeover->state, parsed)
                                                              : NULL;
    if (text_equal(resource->type, "kubernetes_manifest"))
        return state_value(resource, state_value(resource, "manifest.type") ? "manifest.value" : "manifest");
    for (size_t i = 0; i < COUNT_OF(TYPED); i++) {
        if (!is_of_type(resource, TYPED[i].type) || state_has(resource, "aggregation_rule") ||
            state_has(resource, "allowed_topologies"))
            continue;
        Term *object = term_map(arena);
        set_text(object, "apiVersion", TYPED[i].api_version);
        set_text(object, "kind", TYPED[i].kind);
        term_put(object, "metadata", metadata_of(arena, resource));
        Strings arguments = text_split(arena, TYPED[i].arguments, " ");
        EACH (const char, argument, arguments) {
            Strings sides = text_split(arena, argument, "=");
            const Term *value = state_value(resource, sides.items[0]);
            const char *key = sides.count > 1 ? sides.items[1] : camel_case(arena, argument);
            if (state_is_blank(value) && !(value && text_among(key, "automountServiceAccountToken value")))
                continue;
            Term *spelt = in_kubernetes_words(arena, value);
            term_put(object, text_replace(arena, key, ".", ""),
                     text_ends_with(key, ".") && spelt->kind == TERM_LIST ? spelt->items.items[0] : spelt);
        }
        return object;
    }
    return NULL;
}

static void take_secret(Takeover *takeover, Stored *resource) {
    Arena *arena = takeover->arena;
    const Term *metadata = metadata_of(arena, resource), *data = state_value(resource, "data");
    const char *name = state_text_inside(metadata, "name"),
               *namespace = state_text_inside(metadata, "namespace");
    bool is_token = text_equal(state_text(resource, "type"), "kubernetes.io/service-account-token");
    if (!name || !namespace || state_has(resource, "binary_data") ||
        (!is_token && (state_is_blank(data) || data->kind != TERM_MAP)))
        return;
    Term *extras = term_map(arena);
    set(extras, "metadata.labels", term_get(metadata, "labels"));
    set(extras, "metadata.annotations", term_get(metadata, "annotations"));
    set_text(extras, "type",
             text_equal(state_text(resource, "type"), "Opaque") ? NULL : state_text(resource, "type"));
    set(extras, "immutable", state_has(resource, "immutable") ? term_bool(arena, true) : NULL);
    if (is_token) {
        set_text(extras, "apiVersion", "v1");
        set_text(extras, "kind", "Secret");
        set(extras, "metadata", (Term *)metadata);
        take_object(takeover, resource, extras, name);
    } else {
        Draft *block = takeover_block(takeover, takeover->block, "secret", name, NULL);
        takeover_text(block, "name", text_equal(block->label, name) ? NULL : name);
        takeover_text(block, "namespace", namespace);
        Phrase *inputs = phrase_new(arena, PHRASE_MAP, NULL);
        EACH_TERM_ENTRY (entry, data)
            phrase_put(
                inputs, entry->key,
                work_secret(takeover, resource, text_format(arena, "data.%s", entry->key), entry->value));
        draft_set(block, "data", inputs);
        note_taken(takeover, resource, block);
    }
    if (!is_token && !state_is_blank(extras)) {
        Draft *patch = draft_block(takeover->block, "patch", NULL, NULL);
        patch->label = text_format(arena, "Secret.%s/%s", namespace, name);
        draft_set(patch, "set", takeover_phrase(takeover, resource, "metadata", extras));
    }
    const char *own =
        text_format(arena, "kubernetes_secret_v1.%s_%s", namespace, text_underscored(arena, name, "-"));
    if (!text_equal(resource->address, own) || takeover->work->import->request->as_module)
        add_adoption(takeover, resource, "Secret", namespace, name);
}

// The cloud writes to this one too, and its loss would lock the nodes out.
static bool is_shared_with_cloud(const char *name) {
    return text_equal(name, "aws-auth");
}

static void take_foreign_object(Takeover *takeover, Stored *resource) {
    const Term *object = object_of(takeover, resource);
    const char *kind = is_of_type(resource, "namespace") ? "Namespace" : state_text_inside(object, "kind");
    const Term *metadata = object ? state_inside(object, "metadata") : metadata_of(takeover->arena, resource);
    const char *name = state_text_inside(metadata, "name");
    if (!kind || !name || is_shared_with_cloud(name) || text_equal(kind, "Secret"))
        return;
    if (text_equal(kind, "Namespace"))
        take_namespace(takeover, resource, metadata, false);
    else
        take_object(takeover, resource, object, name);
    add_adoption(takeover, resource, kind, state_text_inside(metadata, "namespace"), name);
}

// A state does not say which cluster a release lies in. With several, those that it depends on would be a
// guess.
static bool is_only_cluster(const Takeover *takeover) {
    size_t count = 0;
    EACH_CLOUD (cloud)
        count += state_of_type(takeover->state, cloud->state->cluster_type).count;
    return count == 1;
}

// kc installs some charts unasked. Its own output has them as add-ons; any other code's release of such a
// chart becomes a `chart` block, with which the add-on would clash.
static void settle_unasked_charts(Takeover *takeover) {
    EACH (const Outcome, outcome, takeover->work->trial->outcomes) {
        if (outcome->node->kind != NODE_CHART || !text_starts_with(outcome->node->origin.path, "addon."))
            continue;
        const char *name = text_duplicate(takeover->arena, outcome->node->origin.path + strlen("addon."));
        Stored *release = takeover->is_own ? state_at_address(takeover->state, outcome->address) : NULL;
        const Term *values =
            takeover_is_free(takeover, release) ? state_release_values(takeover->arena, release) : NULL;
        Draft *block = takeover_block(takeover, takeover->block, "addon", name, values ? release : NULL);
        if (!values) {
            takeover_flag(block, "enabled", false);
            continue;
        }
        takeover_copy_all(takeover, block, release, "", "version namespace", false);
        takeover_text(block, "pool", term_text(term_get(term_get(values, "nodeSelector"), "kc/pool")));
        draft_set(block, "values", phrase_if_any(takeover_phrase(takeover, release, "values", values)));
    }
}

void work_take_contents(Takeover *takeover) {
    settle_unasked_charts(takeover);
    bool is_alone = is_only_cluster(takeover);
    EACH (Stored, resource, takeover->state->resources) {
        bool is_near =
            is_alone || (takeover->is_own && text_equal(resource->module, takeover->cluster->module));
        if (!is_near || !takeover_is_free(takeover, resource) || state_cloud_of(resource->type) ||
            takeover_block_of(takeover, resource))
            continue;
        const Term *objects = state_release_objects(resource);
        if (objects && text_equal(resource->module, "") && !takeover->work->import->request->as_module)
            take_own_objects(takeover, resource, objects);
        else if (text_equal(resource->type, "helm_release"))
            take_chart(takeover, resource);
        else if (is_of_type(resource, "secret"))
            take_secret(takeover, resource);
        else
            take_foreign_object(takeover, resource);
    }
    work_settle(takeover, NULL);
}
