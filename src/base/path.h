// The paths of files.
#ifndef KC_BASE_PATH_H
#define KC_BASE_PATH_H

#include "base/text.h"

const char *path_parent(Arena *arena, const char *path); // "." if it names none
const char *path_below(Arena *arena, const char *folder, const char *name);

// Absolute, with links resolved. NULL, with errno set, if it leads nowhere.
char *path_real(Arena *arena, const char *path);
// The way from one folder to another, with links resolved. Neither need exist yet.
const char *path_between(Arena *arena, const char *from, const char *to);

// The way to a file from the working folder. If the file is a link, the way ends there.
const char *path_from_here(Arena *arena, const char *path);

// A file: URI, or a relative reference for a relative path.
const char *path_to_uri(Arena *arena, const char *path);

// NULL for another scheme or another host, and for a URI that is not well formed.
const char *path_from_uri(Arena *arena, const char *uri);

// These two go by the spelling of relative paths.
bool path_leads_out(const char *path);
bool path_is_within(const char *path, const char *folder);

#endif
