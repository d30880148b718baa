// All that an evaluation gives, as text, to compare a packed and skimmed one with a plain one.
#ifndef KC_TESTS_FLEET_H
#define KC_TESTS_FLEET_H

#include "tests/unit/evaluated.h"

static const char *const OTHERS[] = {
    "lib.kc", "let far = [1, { a = \"b\" }]\ntemplate t { disk { size = 1Gi } }",
    "a.yaml", "a: [1, two]",
    "a.txt",  "text",
    NULL};

static inline void print_span(Buffer *out, Span span) {
    buffer_format(out, "<%s %u %u>", span.source ? span.source->path : "", span.start, span.end);
}

static inline void print_traits(Buffer *out, const Value *value);

static inline void print_field_traits(Buffer *out, const Map *fields) {
    EACH_ENTRY (entry, *fields) {
        print_span(out, ((const Field *)entry->value)->name_span);
        print_traits(out, ((const Field *)entry->value)->value);
    }
}

static inline void print_traits(Buffer *out, const Value *value) {
    buffer_format(out, "%d %d %u %d", value->deferred, value->depth, value->size, is_deferred_list(value));
    print_span(out, value->span);
    if (value->kind == VALUE_MAP)
        print_field_traits(out, &value->fields);
    if (value->kind == VALUE_LIST || value->kind == VALUE_JOINED_TEXT || value->kind == VALUE_JOINED_LIST)
        EACH (const Value, item, value->items)
            print_traits(out, item);
}

static inline void print_whole(Buffer *out, const Block *block) {
    block = whole_block(out->arena, block);
    print_block(out, block);
    print_span(out, block->kind_span);
    print_span(out, block->label_span);
    print_span(out, block->span);
    print_field_traits(out, &block->fields);
    EACH (const Block, child, block->blocks)
        print_whole(out, child);
}

static inline const Program *program_of(Diagnostics *diagnostics, const Source *source, Thrift thrift) {
    static const FixedInput fixed = {.name = "fixed", .text = "a,b", .optional = true};
    Files files = {.read = read_from_memory, .context = (void *)OTHERS};
    EvalRequest request = {diagnostics->arena, diagnostics, &files, .thrift = thrift};
    list_add(request.arena, &request.fixed, &fixed);
    return evaluate(&request, source);
}

static inline const char *outcome(Arena *arena, const char *text, Thrift thrift) {
    Diagnostics diagnostics = {.arena = arena};
    const Program *program =
        program_of(&diagnostics, source_new(arena, "main.kc", text, strlen(text)), thrift);
    Buffer out = {.arena = arena};
    EACH (const Block, block, program->root->blocks) {
        buffer_format(&out, "\n%s %s: ", block->kind, block->label ? block->label : "");
        print_whole(&out, block);
    }
    Strings waivers = {0};
    EACH (const Waiver, waiver, program->waivers)
        list_add(arena, &waivers,
                 text_format(arena, "%s %u %u", waiver->rule, waiver->covers.start, waiver->covers.end));
    strings_sort(&waivers);
    buffer_format(&out, "\n%s\n%s", text_join(arena, &waivers, ", "), print_diagnostics(&diagnostics));
    return buffer_text(&out);
}

#endif
