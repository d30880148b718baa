// Reading the user's files. Every stage reads through a Files, so that a git revision or an editor's buffers
// can stand in for the disk.
#ifndef KC_BASE_FILES_H
#define KC_BASE_FILES_H

#include "base/diagnostic.h"

typedef struct {
    const char *bytes; // NULL on failure
    size_t length;
    const char *identity; // the same for every path to one file
    const char *problem;  // on failure: "no such file", "it is outside the project"...
    const char *remedy;
} FileContent;

typedef struct {
    bool is_folder;               // or a link to one, even if it cannot be listed
    Strings names;                // sorted
    const char *problem, *remedy; // NULL if it has been listed
} FolderContent;

typedef struct Files {
    // `path` is absolute or relative to the working folder.
    FileContent (*read)(const struct Files *files, Arena *arena, const char *path);
    const char *root; // nothing outside it is read; NULL allows everything
    void *context;
    FolderContent (*list)(const struct Files *files, Arena *arena,
                          const char *path); // NULL if it has no folders
    size_t limit;                            // of a file on the disk, in bytes; 0 is MAX_FILE_BYTES
} Files;

FolderContent files_list(const Files *files, Arena *arena, const char *path);
FileContent files_too_large(Arena *arena, size_t limit);

// Reads only regular files of at most MAX_FILE_BYTES whose real path lies under `root`.
Files files_on_disk(Arena *arena, const char *root);

// The git work tree that encloses `path`, else its folder.
const char *files_project_root(Arena *arena, const char *path);

// `path` as it is meant when written in `file`: relative to that file's folder.
const char *files_path_beside(Arena *arena, const char *file, const char *path);

// The same bytes, or their UTF-8 if they start with UTF-16's BOM. It keeps the BOM, and updates `length`.
const char *files_without_utf16(Arena *arena, const char *bytes, size_t *length);

// Decodes UTF-8, or UTF-16 with a BOM; drops the BOM and reads CRLF as LF. NULL after reporting bad bytes.
const Source *files_decode(Arena *arena, Diagnostics *diagnostics, const char *path, const char *bytes,
                           size_t length);

#endif
