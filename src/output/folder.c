// Reads the locks of an output folder, and keeps two sources from writing one cluster.
#include "output/folder.h"

#include <errno.h>
#include <string.h>

typedef struct {
    const char *name;
    const char *lock_path; // NULL if it has none
    const char *lock_bytes;
    size_t lock_length;
    const char *owner_identity; // NULL if it is free
    const char *owner_path;     // from the working folder
    bool in_use;
} ClusterFolder;

typedef LIST(const ClusterFolder) ClusterFolders;

typedef struct {
    OutputFolder *folder;
    Buffer content;
    Map identities; // a lock's `source` to that file's identity: a fleet names one file many times
} Scan;

static ClusterFolder *find_cluster(Arena *arena, const OutputFolder *folder, const char *name) {
    return map_get(&folder->clusters, text_lower(arena, name));
}

static ClusterFolder *add_cluster(OutputFolder *folder, const char *name) {
    ClusterFolder *cluster = NEW(folder->arena, ClusterFolder);
    cluster->name = text_copy(folder->arena, name, strlen(name));
    map_put(folder->arena, &folder->clusters, text_lower(folder->arena, name), cluster);
    return cluster;
}

static Lock *outline_of(Arena *arena, const ClusterFolder *cluster, size_t length) {
    return lock_outline(arena, cluster->lock_path, cluster->name, cluster->lock_bytes, length);
}

static void find_owner(Scan *scan, ClusterFolder *cluster, const char *source) {
    Arena *arena = scan->folder->arena;
    cluster->owner_path = path_below(arena, path_parent(scan->content.arena, cluster->lock_path), source);
    cluster->owner_identity = map_get(&scan->identities, source);
    if (!cluster->owner_identity && (cluster->owner_identity = entry_identity(arena, cluster->owner_path)))
        map_put(scan->content.arena, &scan->identities, source, cluster->owner_identity);
}

// Only the top of a lock is parsed here, since most may belong to sources that are not being compiled.
static void index_lock(Scan *scan, ClusterFolder *cluster) {
    OutputFolder *folder = scan->folder;
    Arena *arena = folder->arena;
    const char *files = strstr(cluster->lock_bytes, "\nfile ");
    Lock *lock = outline_of(scan->content.arena, cluster, files ? (size_t)(files - cluster->lock_bytes) : 0);
    if (!lock->source)
        lock = outline_of(scan->content.arena, cluster, cluster->lock_length);
    if (lock->source)
        find_owner(scan, cluster, lock->source);
    if (!cluster->owner_identity) {
        lock = outline_of(arena, cluster, cluster->lock_length);
        lock->ownerless = true;
        list_add(arena, &folder->ownerless, lock);
        return;
    }
    ClusterFolders *owned = map_get(&folder->by_source, cluster->owner_identity);
    if (!owned)
        map_put(arena, &folder->by_source, cluster->owner_identity, owned = NEW(arena, ClusterFolders));
    list_add(arena, owned, cluster);
}

static void scan_cluster(Scan *scan, const char *name) {
    OutputFolder *folder = scan->folder;
    Arena *arena = folder->arena;
    const char *path = path_below(arena, path_below(scan->content.arena, folder->path, name), LOCK_NAME);
    EntryKind kind = read_entry(path, 0, &scan->content);
    // With -o, the folder may hold other people's folders. Planning reports a lock that it needs and lacks.
    if (kind == ENTRY_UNREADABLE && !(folder->chosen && errno == EACCES))
        folder->failure = failure_to(arena, "read", path);
    if (kind != ENTRY_FILE)
        return;
    ClusterFolder *cluster = add_cluster(folder, name);
    cluster->lock_path = path;
    cluster->lock_bytes = text_copy(arena, scan->content.bytes, scan->content.length);
    cluster->lock_length = scan->content.length;
    index_lock(scan, cluster);
}

OutputFolder *read_output_folder(Arena *arena, const char *path, bool chosen) {
    OutputFolder *folder = NEW(arena, OutputFolder);
    *folder = (OutputFolder){.arena = arena, .path = path, .chosen = chosen, .kind = entry_kind(path)};
    if (chosen && folder->kind == ENTRY_LINK)
        folder->kind = entry_kind(path_below(arena, path, "."));
    if (folder->kind != ENTRY_FOLDER && folder->kind != ENTRY_UNREADABLE)
        return folder;

    Scan scan = {.folder = folder, .content = {.arena = arena_beside(arena)}};
    Strings names;
    if (!list_folder(scan.content.arena, path, &names))
        folder->failure = failure_to(arena, "read", path);
    EACH (const char, name, names)
        if (*name != '.')
            scan_cluster(&scan, name);
    arena_free(scan.content.arena);
    return folder;
}

Owner owner_in(OutputFolder *folder, const char *source_path) {
    Arena *arena = folder->arena;
    const char *way =
        folder->chosen ? path_between(arena, folder->path, path_parent(arena, source_path)) : "..";
    const char *from_lock = path_below(arena, "..", path_below(arena, way, text_last_step(source_path)));
    const char *identity = entry_identity(arena, source_path);
    return (Owner){folder, source_path, from_lock, identity ? identity : source_path};
}

Locks locks_for(Arena *arena, const Owner *owner) {
    Locks locks = {0};
    const ClusterFolders *own = map_get(&owner->folder->by_source, owner->identity);
    for (size_t i = 0; own && i < own->count; i++)
        list_add(arena, &locks, outline_of(arena, own->items[i], own->items[i]->lock_length));
    EACH (const Lock, lock, owner->folder->ownerless)
        list_add(arena, &locks, lock);
    return locks;
}

void note_cluster(Arena *arena, const Owner *owner, const char *label) {
    ClusterFolder *cluster = find_cluster(arena, owner->folder, label);
    if (cluster)
        cluster->in_use = true;
}

bool claim_cluster(Arena *arena, Diagnostics *diagnostics, const Owner *owner, const char *label, Span span) {
    ClusterFolder *cluster = find_cluster(arena, owner->folder, label);
    if (!cluster)
        cluster = add_cluster(owner->folder, label);
    const char *path = path_below(arena, owner->folder->path, cluster->name);
    if (cluster->owner_identity && !text_equal(cluster->owner_identity, owner->identity)) {
        const char *other = path_between(arena, ".", cluster->owner_path);
        add_help(
            error_at(diagnostics, "output-clash", span, "%s is the output of %s", path, other),
            "give this cluster another label, or compile it with `-o DIR`; if the cluster has moved here "
            "from that file, change the `source` line of its " LOCK_NAME " to \"%s\"",
            owner->from_lock);
        return false;
    }
    if (!text_equal(cluster->name, label)) {
        add_help(error_at(diagnostics, "output-clash", span,
                          "cluster \"%s\" differs from the folder %s only in letter case", label, path),
                 "on macOS and Windows they would be one folder: rename the folder or the cluster to match");
        return false;
    }
    cluster->owner_identity = owner->identity;
    cluster->owner_path = owner->path;
    return true;
}

static Diagnostic *leftover(Diagnostics *diagnostics, const Lock *lock, const char *reason) {
    Arena *arena = diagnostics->arena;
    return warning_at(diagnostics, "leftover-output", whole_file(arena, lock->path), "%s is left over: %s %s",
                      path_parent(arena, lock->path), text_last_step(lock->source), reason);
}

void report_leftover_cluster(Diagnostics *diagnostics, const Lock *lock) {
    add_help(leftover(diagnostics, lock, "no longer has this cluster"),
             "kc never deletes a cluster's folder, because state without configuration means destroy. If the "
             "cluster has a new label, this folder must take the place of that label's; otherwise destroy "
             "the cluster, then remove the folder");
}

void report_ownerless_clusters(Diagnostics *diagnostics, const OutputFolder *folder) {
    EACH (const Lock, lock, folder->ownerless)
        if (lock->source && !find_cluster(folder->arena, folder, lock->cluster)->in_use)
            add_help(
                leftover(diagnostics, lock, "is gone"),
                "if that file has a new name, compile it; otherwise destroy the cluster, then remove the "
                "folder");
}
