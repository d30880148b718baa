// Turns operands into source files.
#include "cli/sources.h"

#include "base/limits.h"
#include "cli/terminal.h"
#include "output/disk.h"
#include "output/lock.h"

#include <string.h>

typedef struct {
    const Invocation *invocation;
    Arena *arena;
    Strings *paths;
    Map seen;
    Map folders; // as spelt, to their identity
    size_t found;
    bool complete;
} Search;

static void give_up_on(Search *search, const char *path) {
    complain(search->invocation, failure_to(search->arena, "read", path), NULL);
    search->complete = false;
}

// Two names of one file in two folders are two sources, since each has an output folder of its own.
static void add_source(Search *search, const char *path) {
    Arena *arena = search->arena;
    const char *folder = path_parent(arena, path);
    const char *identity = map_get(&search->folders, folder);
    if (!identity && (identity = entry_identity(arena, path_below(arena, folder, "."))))
        map_put(arena, &search->folders, folder, identity);
    const char *key = path_below(arena, identity ? identity : folder, text_last_step(path));
    if (!map_get(&search->seen, key)) {
        map_put(arena, &search->seen, key, key);
        list_add(arena, search->paths, path);
    }
    search->found++;
}

// Hidden entries, installed packages, links to folders and a cluster's output hold nobody's sources.
static void search_folder(Search *search, const char *folder) {
    Arena *arena = search->arena;
    Strings names;
    if (!list_folder(arena, folder, &names))
        give_up_on(search, folder);
    EACH (const char, name, names) {
        if (*name == '.' || text_equal(name, "node_modules"))
            continue;
        const char *path = path_below(arena, folder, name);
        bool source = text_ends_with(name, ".kc");
        if (!source && entry_kind(path_below(arena, path, LOCK_NAME)) == ENTRY_FILE)
            continue;
        if (entry_kind(path) == ENTRY_FOLDER)
            search_folder(search, path);
        else if (source)
            add_source(search, path);
    }
}

bool find_sources(const Invocation *invocation, Strings *paths) {
    Arena *arena = invocation->arena;
    Search search = {.invocation = invocation, .arena = arena, .paths = paths, .complete = true};
    EACH (const char, operand, invocation->operands) {
        while (text_starts_with(operand, "./") && operand[2] && operand[2] != '/')
            operand += 2;
        const char *folder = text_equal(operand, "./") ? "." : operand;
        if (entry_kind(path_below(arena, folder, ".")) != ENTRY_FOLDER || !*operand) {
            add_source(&search, operand);
            continue;
        }
        search.found = 0;
        search_folder(&search, folder);
        if (search.found == 0 && !flag_given(invocation, "tracked")) {
            complain(invocation, text_format(arena, "there is no .kc file below %s", operand), NULL);
            search.complete = false;
        }
    }
    return search.complete;
}

bool holds_sources(const Invocation *invocation, const char *operand) {
    Strings paths = {0};
    Search search = {.invocation = invocation, .arena = invocation->arena, .paths = &paths};
    if (entry_kind(path_below(search.arena, operand, ".")) != ENTRY_FOLDER)
        return entry_kind(operand) != ENTRY_MISSING;
    search_folder(&search, operand);
    return search.found > 0;
}

const char STANDARD_INPUT[] = "<stdin>";

FileContent read_standard_input(Arena *arena) {
    Buffer bytes = {.arena = arena};
    char piece[BUFSIZ];
    for (size_t count = 0;
         bytes.length <= MAX_FILE_BYTES && (count = fread(piece, 1, sizeof piece, stdin)) > 0;)
        buffer_add_bytes(&bytes, piece, count);
    if (ferror(stdin))
        return (FileContent){.problem = "it is closed, or is not a stream"};
    if (bytes.length > MAX_FILE_BYTES)
        return (FileContent){.problem = "it is larger than the limit of 16 MiB",
                             .remedy = "split it into smaller files"};
    return (FileContent){.bytes = buffer_text(&bytes), .length = bytes.length};
}
