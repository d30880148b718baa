// Versions of the form MAJOR.MINOR or MAJOR.MINOR.PATCH.
#ifndef KC_BASE_VERSION_H
#define KC_BASE_VERSION_H

#include "base/arena.h"

#include <stdbool.h>

typedef struct {
    int major, minor;
    int patch; // -1 when not given
} Version;

// Reads the version that `text` starts with, after an optional "v". Returns what follows it, or NULL.
const char *version_read(const char *text, Version *version);

// The whole of `text`.
bool version_parse(const char *text, Version *version);

// Negative, zero or positive. A patch that is not given counts as 0.
int version_compare(Version left, Version right);

// Whether its minor version is one of these two, or lies between them.
bool version_within(Version version, Version oldest, Version newest);

const char *version_minor_text(Arena *arena, Version version); // "1.35"

#endif
