// Where the tables and keys of a TOML text are, so that more can be added to it without rewriting it.
#ifndef KC_CLOUD_AWS_TOML_H
#define KC_CLOUD_AWS_TOML_H

#include "base/text.h"

// A path has a newline after each of its steps, so that it starts with its parents' paths.
typedef struct {
    const char *table; // of a header, its own path
    const char *path;
    bool header;
    size_t end; // the offset after its last line
} TomlItem;

typedef struct {
    LIST(TomlItem) items;
    size_t bad_line; // the first that is neither a header nor a key with a value; 0 if there is none
} TomlOutline;

// It finds where each value ends, and does not judge the value.
TomlOutline toml_outline(Arena *arena, const char *text);

#endif
