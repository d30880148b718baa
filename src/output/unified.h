// A change to a file as a unified diff, in the form that `git apply` and `patch -p1` accept.
#ifndef KC_OUTPUT_UNIFIED_H
#define KC_OUTPUT_UNIFIED_H

#include "output/plan.h"

// `path` is the file's, from the folder in which the diff is to be applied.
void unified_add_diff(Buffer *out, const char *path, const Change *change);

#endif
