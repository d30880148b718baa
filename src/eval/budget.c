// Reporting, and the limits that make every program end soon.
#include "base/limits.h"
#include "base/unicode.h"
#include "eval/evaluator.h"

#include <string.h>

enum {
    BYTES_PER_STEP = 64,
    MOST_SUGGESTIONS = 100,
    MOST_CANDIDATES = 4000,
    MOST_FAILURES_IN_A_LOOP = 100,
    MOST_FAILURES = 10000,
    LONGEST_EXCERPT = 80,
};

Evaluator new_evaluator(Arena *arena, Diagnostics *diagnostics, const Files *files) {
    return (Evaluator){.arena = arena,
                       .lasting = arena,
                       .diagnostics = diagnostics,
                       .files = files,
                       .program = NEW(arena, Program),
                       .bytes_before = arena_used(arena)};
}

static bool halt(Evaluator *ev, Span span, const char *message, const char *help) {
    if (!ev->halted)
        add_help(error_at(ev->diagnostics, "limit", span, "%s", message), "%s", help);
    ev->failures++;
    ev->halted = true;
    return false;
}

Diagnostic *fail(Evaluator *ev, const char *rule, Span span, const char *format, ...) {
    if (++ev->failures > MOST_FAILURES)
        halt(ev, span, "stopped at the limit of 10,000 errors", "mend those above");
    Diagnostics unreported = {.arena = ev->arena};
    va_list arguments;
    va_start(arguments, format);
    Diagnostic *error =
        diagnose(ev->halted ? &unreported : ev->diagnostics, SEVERITY_ERROR, rule, span, format, arguments);
    va_end(arguments);
    return error;
}

const Value *mismatch(Evaluator *ev, const Value *value, Span span, const char *wanted, const char *help) {
    if (value->kind == VALUE_ERROR)
        return value;
    if (is_deploy_time(value))
        return refuse_deploy_time(ev, value, span);
    Diagnostic *error =
        fail(ev, "type-mismatch", span, "expected %s, found %s", wanted, value_description(value));
    add_help(error, "%s", help);
    if (value->span.source != span.source || value->span.start < span.start || value->span.end > span.end)
        add_related(error, value->span, "the value comes from here");
    return &error_value;
}

const char *excerpt(Evaluator *ev, const char *text) {
    size_t length = 0;
    while (length < LONGEST_EXCERPT && (unsigned char)text[length] >= ' ')
        length++;
    while (continues_character(text[length]))
        length++;
    return text[length] ? text_format(ev->arena, "%.*s...", (int)length, text) : text;
}

void add_candidates(Evaluator *ev, Strings *candidates, const Map *map) {
    EACH_ENTRY (entry, *map) {
        if (ev->failures > MOST_SUGGESTIONS || candidates->count >= MOST_CANDIDATES)
            return;
        list_add(ev->arena, candidates, entry->key);
    }
}

bool keeps_failing(const Evaluator *ev, size_t failures_before) {
    return ev->halted || ev->failures - failures_before >= MOST_FAILURES_IN_A_LOOP;
}

bool spend_steps(Evaluator *ev, uint64_t steps, Span span) {
    if (steps > MAX_EVALUATION_STEPS - ev->steps)
        return halt(ev, span, "evaluation takes more than the limit of 20 million steps",
                    "shorten the loops and lists here, or split the file");
    ev->steps += steps;
    return afford_bytes(ev, 0, span);
}

bool spend_on_name(Evaluator *ev, const Name *name) {
    return spend_steps(ev, (name->span.end - name->span.start) / BYTES_PER_STEP, name->span);
}

bool spend_reading(Evaluator *ev, const Value *value, Span span) {
    return spend_steps(ev, value->size / BYTES_PER_STEP, span);
}

bool afford_bytes(Evaluator *ev, size_t bytes, Span span) {
    size_t spent = arena_used(ev->lasting) - ev->bytes_before + ev->bytes_freed;
    if (ev->passing)
        spent += arena_used(ev->passing);
    return within_size(ev, bytes, span) && within_size(ev, spent + bytes, span);
}

bool within_size(Evaluator *ev, size_t size, Span span) {
    if (size > MAX_VALUE_BYTES)
        return halt(ev, span, "values take more than the limit of 256 MiB, counted fully expanded",
                    "look for a list, string, loop or YAML alias that multiplies here");
    return !ev->halted;
}

bool within_depth(Evaluator *ev, int depth, Span span) {
    if (depth > MAX_NESTING)
        return halt(ev, span, "nesting is deeper than the limit of 64 levels", "flatten what is nested here");
    return !ev->halted;
}
