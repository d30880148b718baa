// Fuzzes the language server's methods, with the cursor anywhere: each range in an answer lies in the text.
#include "base/hash.h"
#include "lsp/request.h"
#include "tests/fuzz/mutate.h"
#include "tests/fuzz/oracle.h"

static json_t *(*const METHODS[])(Request *request) = {
    request_answer_completion, request_answer_hover,      request_answer_definition,
    request_answer_symbols,    request_answer_formatting, request_answer_code_actions};

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    return mutate_with(mutated, data, size, most, seed);
}

static void insist_on_sound_range(Request *request, json_t *range) {
    Span span = {request->source, request_offset(request, request_member(range, "start")),
                 request_offset(request, request_member(range, "end"))};
    json_t *found = request_range(request, span);
    if (span.start > span.end || !json_equal(found, range))
        insist(false, "a range lies in the text", json_dumps(range, 0));
    json_decref(found);
}

static void insist_on_sound_ranges(Request *request, json_t *answer) {
    if (request_member(answer, "start.line"))
        insist_on_sound_range(request, answer);
    for (size_t i = 0; i < json_array_size(answer); i++)
        insist_on_sound_ranges(request, json_array_get(answer, i));
    for (void *at = json_object_iter(answer); at; at = json_object_iter_next(answer, at))
        insist_on_sound_ranges(request, json_object_iter_value(at));
}

static void judge_answer(Request *request, json_t *answer) {
    insist_on_sound_ranges(request, answer);
    json_decref(answer);
}

// The text chooses the cursor, so that an input alone repeats a finding. Half are at a diagnostic.
static void place_cursor(Request *request) {
    const Source *source = request->source;
    const Diagnostics *found = &request->document->findings.diagnostics;
    Chance chance = {.state = hash_of(source->text, source->length)};
    uint32_t offset = (uint32_t)below(&chance, source->length + 1);
    if (found->all.count > 0 && below(&chance, 2)) {
        Span span = found->all.items[below(&chance, found->all.count)]->span;
        offset = span.start + (uint32_t)below(&chance, span.end - span.start + 1);
    }
    request->params = json_pack("{so}", "range", request_range(request, (Span){source, offset, offset}));
    request->offset = offset;
    request->snippets = below(&chance, 2);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena *arena = arena_new();
    // A document that was never saved reads no other file.
    Workspace workspace = {{.catalog = catalog_builtin(arena), .today = FUZZ_TODAY}, .root = "."};
    Document *document = workspace_open(&workspace, "untitled:fuzz");
    Buffer text = {.arena = arena_new()};
    buffer_add_bytes(&text, (const char *)data, size);
    workspace_set_text(&workspace, document, text);

    Request request = {arena, &workspace, .document = document};
    request.source =
        files_decode(arena, &(Diagnostics){.arena = arena}, document->path, (const char *)data, size);
    if (request.source) {
        document->findings = workspace_check(&workspace, document);
        place_cursor(&request);
        for (size_t i = 0; i < COUNT_OF(METHODS); i++)
            judge_answer(&request, METHODS[i](&request));
        json_decref(request.params);
    }
    workspace_close(&workspace, document);
    arena_free(arena);
    return 0;
}
