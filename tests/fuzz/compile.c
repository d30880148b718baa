// Fuzzes the whole compiler.
#include "tests/fuzz/mutate.h"
#include "tests/fuzz/oracle.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    return mutate_with(mutated, data, size, most, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena *arena = arena_new();
    char *text = text_copy(arena, (const char *)data, size);
    const char *other = split_off_other_file(text);
    compile_soundly(text, other ? strlen(text) : size, other);
    arena_free(arena);
    return 0;
}
