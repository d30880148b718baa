// Evaluates programs from memory, and prints their values and diagnostics in one line for comparing.
#ifndef KC_TESTS_EVALUATED_H
#define KC_TESTS_EVALUATED_H

#include "eval/eval.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

static inline void print_value(Buffer *out, const Value *value);

static inline void print_items(Buffer *out, const Value *value, const char *open, const char *close) {
    buffer_add(out, open);
    EACH (const Value, item, value->items) {
        buffer_add(out, item_index ? ", " : "");
        print_value(out, item);
    }
    buffer_add(out, close);
}

static inline void print_fields(Buffer *out, const Map *fields) {
    EACH_ENTRY (entry, *fields) {
        buffer_format(out, "%s%s=", entry_index ? " " : "", entry->key);
        print_value(out, ((const Field *)entry->value)->value);
    }
}

static inline void print_reference(Buffer *out, const Value *value) {
    const Reference *reference = value->reference;
    buffer_format(out, "@%s", reference->kind);
    if (reference->label)
        buffer_format(out, ".%s", reference->label);
    if (reference->attribute)
        buffer_format(out, ".%s", reference->attribute);
}

static inline void print_value(Buffer *out, const Value *value) {
    buffer_add(out, value->secret ? "!" : "");
    switch (value->kind) {
    case VALUE_ERROR:
    case VALUE_NULL:
        buffer_add(out, value->kind == VALUE_NULL ? "null" : "ERROR");
        break;
    case VALUE_BOOL:
        buffer_add(out, value->boolean ? "true" : "false");
        break;
    case VALUE_INTEGER:
        buffer_format(out, "%lld", (long long)value->integer);
        break;
    case VALUE_STRING:
    case VALUE_BARE:
        buffer_format(out, value->kind == VALUE_BARE ? "<%s>" : "'%s'", value->text);
        break;
    case VALUE_RANGE:
        buffer_format(out, "%lld..%lld", (long long)value->range.first, (long long)value->range.last);
        break;
    case VALUE_LIST:
        print_items(out, value, "[", "]");
        break;
    case VALUE_MAP:
        buffer_add(out, "{");
        print_fields(out, &value->fields);
        buffer_add(out, "}");
        break;
    case VALUE_REFERENCE:
        print_reference(out, value);
        break;
    case VALUE_JOINED_TEXT:
    case VALUE_JOINED_LIST:
        print_items(out, value, value->kind == VALUE_JOINED_TEXT ? "text(" : "list(", ")");
        break;
    }
}

// Fields, then blocks as `kind:label(...)`. An incomplete block ends in `?`.
static inline void print_block(Buffer *out, const Block *block) {
    print_fields(out, &block->fields);
    EACH (const Block, child, block->blocks) {
        buffer_format(out, "%s%s%s%s(", child_index || block->fields.entries.count ? " " : "", child->kind,
                      child->label ? ":" : "", child->label ? child->label : "");
        print_block(out, child);
        buffer_add(out, ")");
    }
    buffer_add(out, block->incomplete ? "?" : "");
}

// `context` is paths and texts in turn, ending with NULL.
static inline FileContent read_from_memory(const Files *files, Arena *arena, const char *path) {
    (void)arena;
    for (const char *const *file = files->context; file && *file; file += 2)
        if (text_equal(file[0], path))
            return (FileContent){.bytes = file[1], .length = strlen(file[1]), .identity = file[0]};
    return (FileContent){.problem = "no such file", .remedy = "check the path"};
}

#define FILES(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    Arena *arena;
    Diagnostics diagnostics;
    const Program *program;
} Evaluated;

static inline Evaluated evaluated(const char *text, const char *const *others, FixedInputs fixed) {
    Evaluated result = {.arena = arena_new()};
    result.diagnostics.arena = result.arena;
    Files files = {.read = read_from_memory, .context = (void *)others};
    EvalRequest request = {result.arena, &result.diagnostics, &files, fixed};
    const Source *source = source_new(result.arena, "main.kc", text, strlen(text));
    result.program = eval_program(&request, eval_resolve(result.arena, result.arena, &files, source));
    return result;
}

// `rule@line:column` for each. Every one must have a remedy and a sound span.
static inline const char *print_diagnostics(const Diagnostics *diagnostics) {
    Buffer out = {.arena = diagnostics->arena};
    EACH (const Diagnostic, diagnostic, diagnostics->all) {
        Span span = diagnostic->span;
        assert_non_null(diagnostic->help);
        assert_true(span.start <= span.end && span.end <= (span.source ? span.source->length : 0));
        Position at = span.source ? source_position(span.source, span.start) : (Position){0, 0};
        buffer_format(&out, "%s%s@%u:%u", diagnostic_index ? " " : "", diagnostic->rule, at.line, at.column);
    }
    return buffer_text(&out);
}

// `blocks` and `words` may be NULL. `words` must be in the first diagnostic's message or help.
static inline void expect_result(Evaluated result, const char *blocks, const char *diagnostics,
                                 const char *words) {
    assert_string_equal(print_diagnostics(&result.diagnostics), diagnostics);
    Buffer out = {.arena = result.arena};
    if (blocks) {
        print_block(&out, result.program->root);
        assert_string_equal(buffer_text(&out), blocks);
    }
    const Diagnostic *first = words ? result.diagnostics.all.items[0] : NULL;
    if (first && !strstr(first->message, words) && !strstr(first->help, words))
        fail_msg("\"%s\" is not in \"%s\" or \"%s\"", words, first->message, first->help);
    arena_free(result.arena);
}

static inline void expect_with(const char *text, const char *const *others, const char *blocks,
                               const char *diagnostics, const char *words) {
    expect_result(evaluated(text, others, (FixedInputs){0}), blocks, diagnostics, words);
}

static inline void expect_blocks(const char *text, const char *blocks) {
    expect_with(text, NULL, blocks, "", NULL);
}

static inline void expect_errors(const char *text, const char *diagnostics, const char *words) {
    expect_with(text, NULL, NULL, diagnostics, words);
}

#endif
