// Files and folders on the disk. Looking at one follows no link and waits on no FIFO.
#ifndef KC_BASE_DISK_H
#define KC_BASE_DISK_H

#include "base/path.h"

typedef enum {
    ENTRY_MISSING,
    ENTRY_FILE,
    ENTRY_FOLDER,
    ENTRY_LINK,
    ENTRY_SPECIAL,    // a device, FIFO or socket, or a file larger than any that kc writes
    ENTRY_UNREADABLE, // errno says why
} EntryKind;

EntryKind disk_kind(const char *path);

// Replaces `content` with a file's bytes, so that one buffer can serve many files.
EntryKind disk_read(const char *path, Buffer *content);

// Sorted, without "." and "..". False, with errno set, if the folder cannot be listed.
bool disk_list(Arena *arena, const char *path, Strings *names);

// The same text for every path to one entry, or NULL, with errno set.
const char *disk_identity(Arena *arena, const char *path);

// "cannot write PATH: REASON", the reason being errno's.
const char *disk_failure(Arena *arena, const char *verb, const char *path);

// For the user's own files. `path` is no link. The file keeps its permissions, and whatever happens it holds
// all of the old text or all of the new. False, with errno set, if it keeps the old.
bool disk_rewrite(Arena *arena, const char *path, const char *text);

// The first half of that: a new file to rename over `path`. NULL, with errno set, if there is none.
const char *disk_write_beside(Arena *arena, const char *path, const char *bytes, size_t length);

bool disk_write_all(int descriptor, const char *bytes, size_t length); // false, with errno set

#endif
