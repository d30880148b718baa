// Fuzzes what saves a fleet's memory: packing and skimming must change no value, place or diagnostic.
#include "tests/unit/fleet.h"
#include "tests/fuzz/oracle.h"

enum { LARGEST_PRINTED = 1024 * 1024 };

static size_t expanded_size(const Block *block) {
    size_t size = 0;
    EACH_ENTRY (entry, block->fields)
        size += ((const Field *)entry->value)->value->size;
    EACH (const Block, child, block->blocks)
        size += expanded_size(child);
    return size;
}

// Where a limit on memory is reached depends on how the values are held.
static bool is_too_large(Arena *arena, const Source *source) {
    Diagnostics diagnostics = {.arena = arena};
    const Program *program = program_of(&diagnostics, source, THRIFT_NONE);
    EACH (const Diagnostic, found, diagnostics.all)
        if (text_equal(found->rule, "limit"))
            return true;
    return expanded_size(program->root) > LARGEST_PRINTED;
}

static void insist_on_no_change(Arena *arena, const char *text) {
    const char *plain = outcome(arena, text, THRIFT_NONE);
    insist(text_equal(outcome(arena, text, THRIFT_PACK), plain), "packing changes nothing", plain);
    insist(text_equal(outcome(arena, text, THRIFT_SKIM), plain), "skimming changes nothing", plain);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena *arena = arena_new();
    Diagnostics diagnostics = {.arena = arena};
    const Source *source = source_decode(arena, &diagnostics, "main.kc", (const char *)data, size);
    // Packing starts at the second cluster.
    if (source && !is_too_large(arena, source))
        insist_on_no_change(arena, text_format(arena, "cluster first {}\n%s", source->text));
    arena_free(arena);
    return 0;
}
