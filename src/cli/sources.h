// The source files that a command line names.
#ifndef KC_CLI_SOURCES_H
#define KC_CLI_SOURCES_H

#include "base/files.h"
#include "cli/command.h"

// The operands, with each folder replaced by the .kc files below it, and each file once. False after
// complaining of one that cannot be read; `paths` then has the rest.
bool find_sources(const Invocation *invocation, Strings *paths);

// Whether the operand is a file, or a folder with a source below it.
bool holds_sources(const Invocation *invocation, const char *operand);

extern const char STANDARD_INPUT[]; // its path, in messages
FileContent read_standard_input(Arena *arena);

#endif
