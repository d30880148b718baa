// Fuzzes the importer: what it prints is formatted source, which the compiler survives.
#include "import/import.h"
#include "syntax/format.h"
#include "tests/fuzz/oracle.h"

static void add_source(ImportRequest *request, const char *path, const char *bytes, size_t length) {
    const Source *source = files_decode(request->arena, request->diagnostics, path, bytes, length);
    if (source)
        list_add(request->arena, &request->sources, source);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena *arena = arena_new();
    Diagnostics diagnostics = {.arena = arena};
    ImportRequest request = {arena, &diagnostics, catalog_builtin(arena), FUZZ_TODAY,
                             size % 2 ? "us-east-2" : NULL};
    char *first = text_copy(arena, (const char *)data, size);
    const char *second = split_off_other_file(first);
    add_source(&request, "first.yaml", first, second ? strlen(first) : size);
    if (second)
        add_source(&request, "second.yaml", second, strlen(second));

    const char *text = diagnostic_error_count(&diagnostics) == 0 ? import_yaml(&request) : NULL;
    insist(text || diagnostic_error_count(&diagnostics) > 0, "a file is declined only with an error", "");
    insist_on_sound_diagnostics(&diagnostics);
    if (text) {
        const Source *printed = source_new(arena, "cluster.kc", text, strlen(text));
        insist(text_equal(text, format_source(arena, &diagnostics, printed)), "what is imported is formatted",
               text);
        compile_soundly(text, strlen(text), NULL);
    }
    arena_free(arena);
    return 0;
}
