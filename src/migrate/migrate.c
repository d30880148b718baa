// Fills a lock in from the generated files: what every cloud has, and then each cloud's own choices.
#include "migrate/migrate.h"

void migrate_hold(Migration *migration, const char *value, const char *name, ...) {
    va_list arguments;
    va_start(arguments, name);
    name = text_vformat(migration->arena, name, arguments);
    va_end(arguments);
    if (value && *value && !map_get(&migration->lock->choices, name))
        map_put(migration->arena, &migration->lock->choices, name, value);
}

const char *migrate_label(const Migration *migration, const char *name) {
    return name
               ? text_lower(migration->arena, text_replace(migration->arena, name + (*name == '_'), "_", "-"))
               : NULL;
}

static void keep_resource(Migration *migration, const char *name, const char *reason) {
    if (text_is_alphanumeric_or(name, "._-") && !map_get(&migration->lock->resources, name))
        map_put(migration->arena, &migration->lock->resources, name, reason);
}

// What follows the first `mark` in the text, up to one of `stops`. NULL if there is no mark.
static const char *text_after(Arena *arena, const char *text, const char *mark, const char *stops) {
    const char *at = strstr(text, mark);
    return at ? text_copy(arena, at + strlen(mark), strcspn(at + strlen(mark), stops)) : NULL;
}

// Pulumi's options follow the brace that closes the arguments.
static bool has_protect_option(const char *text) {
    const char *options = strstr(text, "\n}, {");
    return options && strstr(options, " protect: true");
}

static bool is_object(const Released *resource) {
    bool is_kind = !strchr(resource->type, '_') && !text_among(resource->type, "Provider moved");
    return is_kind || text_equal(resource->type, "kubernetes_secret_v1") ||
           (text_equal(resource->type, "helm_release") && text_starts_with(resource->name, "objects_"));
}

// Terraform has Kubernetes objects under addresses that are not the graph's.
static bool is_protected(const Released *resource) {
    if (is_object(resource) || text_among(resource->type, "Provider terraform_data"))
        return false;
    return strstr(resource->text, "\n    prevent_destroy ") || has_protect_option(resource->text);
}

static void find_resources(Migration *migration) {
    EACH (const Released, resource, migration->released) {
        const char *address = text_format(migration->arena, "%s.%s", resource->type, resource->name);
        if (resource->lookup)
            continue;
        if (is_protected(resource))
            keep_resource(migration, address, KEEP_PROTECTED);
        EACH_CLOUD (cloud) {
            if (text_among(resource->type, cloud->migration->protected_types))
                keep_resource(migration, address, KEEP_PROTECTED);
            if (text_among(resource->type, cloud->migration->data_types))
                keep_resource(migration, address, KEEP_DATA);
        }
    }
}

static void find_renames(Migration *migration) {
    Arena *arena = migration->arena;
    EACH (const Released, resource, migration->released) {
        const char *address = text_equal(resource->type, "moved")
                                  ? text_after(arena, resource->text, "\n  to   = ", "\n")
                                  : NULL;
        if (!address && strstr(resource->text, " aliases: [{ name: "))
            address = text_format(arena, "%s.%s", resource->type, resource->name);
        if (address)
            keep_resource(migration, text_format(arena, "moved.%s", address), KEEP_RENAMED);
    }
}

static void keep_namespace(Migration *migration, const char *name) {
    keep_resource(migration, text_format(migration->arena, "namespace.%s", name), NAMESPACE_OWNED);
}

// The files do not tell a namespace that a manifest declares from one that a block only names.
static void find_namespaces(Migration *migration) {
    Arena *arena = migration->arena;
    EACH (const Released, resource, migration->released) {
        const char *name = text_after(arena, resource->text, "\n      \"Namespace/", "\"");
        if (name && !strstr(resource->text, "helm.sh/resource-policy"))
            keep_namespace(migration, name);
        else if (text_equal(resource->type, "Namespace"))
            keep_namespace(migration, resource->name);
    }
    EACH (const LockedFile, file, migration->lock->files) {
        const char *text =
            text_starts_with(file->path, "k8s/namespace-") ? migrate_file_text(migration, file->path) : "";
        const char *name = text_after(arena, text, "\n  name: ", "\n");
        if (name && !strstr(text, "Prune=false"))
            keep_namespace(migration, text_split(arena, name + (*name == '"'), "\"").items[0]);
    }
}

// Each class is a key such as "EC2NodeClass.karpenter.k8s.aws/NAME", in a release called "kc-BUNDLE".
static void find_class_releases(Migration *migration) {
    Arena *arena = migration->arena;
    EACH_RELEASED (release, migration, "helm_release") {
        const char *name = migrate_value(migration, release, "name");
        const char *key = strstr(release->text, "NodeClass.");
        if (!key || !(text_starts_with(name, "kc-pool-") || text_starts_with(name, "kc-class-")))
            continue;
        const char *class = text_last_step(text_copy(arena, key, strcspn(key, "\"")));
        if (text_is_alphanumeric_or(class, ".-"))
            migrate_hold(migration, name + strlen("kc-"), "node_class.%s.release", class);
    }
}

static void find_helm_secrets(Migration *migration) {
    EACH_RELEASED (release, migration, "helm_release") {
        const char *name = text_after(migration->arena, release->text, "\n      \"Secret/", "\"");
        if (name && text_starts_with(release->name, "objects_secret_"))
            migrate_hold(migration, HELM_SECRET, "%s", memory_helm_secret_name(migration->arena, name));
    }
}

static void find_installs(Migration *migration) {
    EACH (const LockedFile, file, migration->lock->files)
        if (strstr(file->path, "-in-cluster/"))
            return;
    EACH (const Released, resource, migration->released)
        if (is_object(resource) || text_equal(resource->type, "helm_release"))
            keep_resource(migration, INSTALLS_NAME, INSTALLS_TOGETHER);
}

static Map copy_of(Arena *arena, const Map *map) {
    Map copy = {0};
    EACH_ENTRY (entry, *map)
        map_put(arena, &copy, entry->key, entry->value);
    return copy;
}

const Lock *migrate_lock(Arena *arena, const Lock *lock, const Block *source) {
    if (lock->newer || (lock->format > 1 && !lock->damaged_line))
        return lock;
    Lock *whole = COPY(arena, Lock, *lock);
    whole->choices = copy_of(arena, &lock->choices);
    whole->resources = copy_of(arena, &lock->resources);
    whole->pins = copy_of(arena, &lock->pins);
    Migration migration = {arena, whole, source};
    if (lock->damaged_line && !lock->beside)
        whole->files = migrate_files_on_disk(&migration);
    migrate_read(&migration);
    find_resources(&migration);
    find_namespaces(&migration);
    find_installs(&migration);
    find_helm_secrets(&migration);
    find_renames(&migration);
    find_class_releases(&migration);
    EACH_CLOUD (cloud)
        cloud->migration->find_choices(&migration);
    whole->files = lock->files;
    return whole;
}
