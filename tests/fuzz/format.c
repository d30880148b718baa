// Fuzzes the formatter: its output parses, is a fixed point, and has the characters that the input had.
#include "syntax/format.h"
#include "tests/fuzz/oracle.h"

static const char *formatted(Arena *arena, const char *bytes, size_t length) {
    Diagnostics diagnostics = {.arena = arena};
    const Source *source = files_decode(arena, &diagnostics, "cluster.kc", bytes, length);
    const char *text = source ? format_source(arena, &diagnostics, source) : NULL;
    insist_on_sound_diagnostics(&diagnostics);
    insist(text || diagnostic_error_count(&diagnostics) > 0, "a file is declined only with an error", "");
    return text;
}

static const char *without_layout(Arena *arena, const char *text) {
    Buffer kept = {.arena = arena};
    for (const char *at = text; *at; at++)
        if (!strchr(" \t\r\n,;", *at))
            buffer_add_char(&kept, *at);
    return buffer_text(&kept);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena *arena = arena_new();
    const char *once = formatted(arena, (const char *)data, size);
    if (once) {
        const Source *source =
            files_decode(arena, &(Diagnostics){.arena = arena}, "cluster.kc", (const char *)data, size);
        insist(text_equal(once, formatted(arena, once, strlen(once))), "formatting twice changes nothing",
               once);
        insist(text_equal(without_layout(arena, once), without_layout(arena, source->text)),
               "formatting keeps every token and comment", once);
    }
    arena_free(arena);
    return 0;
}
