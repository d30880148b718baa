// Holds the compiler to the fuzzers' oracle. usage: survive STRIDE FILE...
// Each file is compiled whole, and cut short after every STRIDE bytes (0: never). Prints how many were
// refused.
#include "tests/fuzz/oracle.h"

int main(int count, char **arguments) {
    Arena *arena = arena_new();
    Files files = files_on_disk(arena, NULL);
    size_t stride = strtoul(arguments[1], NULL, 10);
    size_t tried = 0;
    size_t refused = 0;
    for (int i = 2; i < count; i++) {
        FileContent content = files.read(&files, arena, arguments[i]);
        insist(content.bytes, "the file can be read", arguments[i]);
        char *text = text_copy(arena, content.bytes, content.length);
        const char *other = split_off_other_file(text);
        for (size_t length = other ? strlen(text) : content.length;; length -= stride) {
            tried++;
            refused += compile_soundly(text, length, other) > 0;
            if (stride == 0 || length < stride)
                break;
        }
    }
    arena_free(arena);
    return printf("%zu of %zu\n", refused, tried) < 0;
}
