// The sources, files and locks of one git revision, by the paths that they have on the disk. Submodules
// are at the commits that it records. It is read through the `git` on the PATH, and nothing is checked out.
#ifndef KC_DIFF_REVISION_H
#define KC_DIFF_REVISION_H

#include "base/path.h"
#include "lock/lock.h"

typedef struct Revision Revision;

// `folder` is in the work tree. NULL after setting `problem`.
Revision *revision_open(Arena *arena, const char *folder, const char *name, const char **problem);
void revision_close(Revision *revision);

// They take paths as the disk's would. `root` narrows what can be read, or is NULL.
Files revision_files(Revision *revision, const char *root);

// The .kc files that `operand` means there, spelt from it.
Strings revision_sources(Revision *revision, const char *operand);
bool revision_covers(const Revision *revision, const char *path); // whether it lies in the work tree

// Those of the whole tree that are not on the disk, or one of whose locks is not. Some may come twice.
Strings revision_lost_sources(Revision *revision);

// A submodule whose files are not known, and may have changed.
typedef struct {
    const char *place, *problem, *remedy;
} Gap;

typedef LIST(const Gap) Gaps;

// The submodules that could hold sources of `operand`, or of anything if that is NULL, and cannot be read.
Gaps revision_gaps(Revision *revision, const char *operand);

// The output folders that hold a lock of the source, from the working folder.
Strings revision_output_folders(Revision *revision, const char *source);

// As folder_locks gives them from the disk.
Locks revision_locks(Revision *revision, const char *source, const char *output_folder);

#endif
