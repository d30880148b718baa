// An output folder: the clusters that it holds, and the source that each belongs to. It is read once, however
// many sources write to it.
#ifndef KC_OUTPUT_FOLDER_H
#define KC_OUTPUT_FOLDER_H

#include "base/diagnostic.h"
#include "base/disk.h"
#include "lock/lock.h"

#define DEFAULT_OUTPUT_FOLDER "generated"

typedef struct {
    Arena *arena;
    const char *path;
    bool chosen;         // with -o; only then may it be a link
    EntryKind kind;      // if it is not a folder, it holds nothing
    const char *failure; // something in it could not be read
    Map clusters;        // lower-cased name to ClusterFolder
    Map by_source;       // a source's identity to its Locks
    Locks ownerless;
} OutputFolder;

// A source, as the locks of one output folder know it.
typedef struct {
    OutputFolder *folder;
    const char *path;      // as messages show it
    const char *from_lock; // as a lock spells it
    const char *identity;
} Owner;

OutputFolder *folder_read(Arena *arena, const char *path, bool chosen);

Owner folder_owner(OutputFolder *folder, const char *source_path);

// For a CompileRequest: the source's own locks, then the ownerless ones.
Locks folder_locks(Arena *arena, const Owner *owner);

// Notes that the source has this cluster, so that its folder is not taken for a leftover.
void folder_note_cluster(Arena *arena, const Owner *owner, const char *label);

// Takes the cluster's folder for this source. False after reporting that it is another's, at `span`.
bool folder_take_cluster(Arena *arena, Diagnostics *diagnostics, const Owner *owner, const char *label,
                         Span span);

// Warns of the folder of a cluster that its source no longer has.
void folder_report_leftover(Diagnostics *diagnostics, const Lock *lock);

// Warns of the folders whose source is gone, and that no other has taken over.
void folder_report_ownerless(Diagnostics *diagnostics, const OutputFolder *folder);

#endif
