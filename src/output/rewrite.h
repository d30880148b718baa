// Replacing the text of one of the user's own files.
#ifndef KC_OUTPUT_REWRITE_H
#define KC_OUTPUT_REWRITE_H

#include "base/text.h"

// `path` is no link. The file keeps its permissions, and whatever happens it holds all of the old text or all
// of the new. False, with errno set, if it keeps the old.
bool rewrite_file(Arena *arena, const char *path, const char *text);

#endif
