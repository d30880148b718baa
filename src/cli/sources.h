// The source files that a command line names.
#ifndef KC_CLI_SOURCES_H
#define KC_CLI_SOURCES_H

#include "base/files.h"
#include "base/limits.h"
#include "cli/cli.h"

// The operands, with each folder replaced by the .kc files below it, and each file once. False after
// complaining of one that cannot be read; `paths` then has the rest.
bool sources_find(const Invocation *invocation, Strings *paths);

// Those that can be found, and the folders that hold clusters' output. It complains of a folder that cannot
// be listed.
Strings sources_below(const Invocation *invocation, const Strings *folders, Strings *output_folders);

// The same for every path to one folder, and to one source. Two names of one file in two folders are two
// sources, since each has an output folder of its own.
const char *sources_folder_identity(Arena *arena, const char *folder);
const char *sources_identity(Arena *arena, const char *path);

// Whether the operand is a file, or a folder with a source below it.
bool sources_exist(const Invocation *invocation, const char *operand);

extern const char STANDARD_INPUT[]; // its path, in messages
FileContent sources_read_stdin(Arena *arena, size_t limit);

// A file that may be a state, and so larger than a source. "-" is standard input.
FileContent sources_read_state(Arena *arena, const char *operand);

// For --tracked: reads as `disk` does, and reports each file that git's `index` lacks, since a clone could
// not compile without it.
Files sources_tracked_files(Arena *arena, Files disk, const Map *index, Diagnostics *diagnostics);

#endif
