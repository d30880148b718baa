// An output folder: the clusters that it holds, and the source that each belongs to. It is read once, however
// many sources write to it.
#ifndef KC_OUTPUT_FOLDER_H
#define KC_OUTPUT_FOLDER_H

#include "base/diagnostic.h"
#include "output/disk.h"
#include "output/lock.h"

#define DEFAULT_OUTPUT_FOLDER "generated"

typedef struct {
    Arena *arena;
    const char *path;
    bool chosen;         // with -o; only then may it be a link
    EntryKind kind;      // if it is not a folder, it holds nothing
    const char *failure; // something in it could not be read
    Map clusters;        // lower-cased name to ClusterFolder
    Map by_source;       // a source's identity to its ClusterFolders
    Locks ownerless;
} OutputFolder;

// A source, as the locks of one output folder know it.
typedef struct {
    OutputFolder *folder;
    const char *path;      // as messages show it
    const char *from_lock; // as a lock spells it
    const char *identity;
} Owner;

OutputFolder *read_output_folder(Arena *arena, const char *path, bool chosen);

Owner owner_in(OutputFolder *folder, const char *source_path);

// For a CompileRequest: outlines of the source's own locks, then of the ownerless ones.
Locks locks_for(Arena *arena, const Owner *owner);

// Notes that the source has this cluster, so that its folder is not taken for a leftover.
void note_cluster(Arena *arena, const Owner *owner, const char *label);

// Takes the cluster's folder for this source. False after reporting that it is another's, at `span`.
bool claim_cluster(Arena *arena, Diagnostics *diagnostics, const Owner *owner, const char *label, Span span);

// Warns of the folder of a cluster that its source no longer has.
void report_leftover_cluster(Diagnostics *diagnostics, const Lock *lock);

// Warns of the folders whose source is gone, and that no other has taken over.
void report_ownerless_clusters(Diagnostics *diagnostics, const OutputFolder *folder);

#endif
