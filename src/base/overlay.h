// Edits to the user's files that are not on the disk yet, and a Files that reads as if they were.
#ifndef KC_BASE_OVERLAY_H
#define KC_BASE_OVERLAY_H

#include "base/files.h"

typedef struct {
    Arena *arena;
    Map edited; // a file's identity to its new FileContent
    Map *reads; // if not NULL, it gains the identity of each file that is read
} Overlay;

void overlay_put(Overlay *overlay, FileContent content); // a copy of it
Files overlay_files(const Overlay *overlay, const Files *below);

// The bytes, with ASCII `text` in place of what files_decode puts at `span`. The encoding, the byte order
// mark and the line endings stay.
FileContent overlay_splice(Arena *arena, FileContent content, Span span, const char *text);

#endif
