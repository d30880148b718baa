// file: URIs.
#ifndef KC_LSP_URI_H
#define KC_LSP_URI_H

#include "base/text.h"

// NULL for another scheme or another host, and for a URI that is not well formed.
const char *uri_to_path(Arena *arena, const char *uri);

// `path` is absolute.
const char *path_to_uri(Arena *arena, const char *path);

#endif
