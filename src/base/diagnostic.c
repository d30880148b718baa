#include "base/diagnostic.h"

#include "base/suggest.h"

#include <string.h>

Diagnostic *diagnostic_new(Diagnostics *diagnostics, Severity severity, const char *rule, Span span,
                           const char *format, va_list arguments) {
    Arena *arena = diagnostics->arena;
    Diagnostic *diagnostic = NEW(arena, Diagnostic);
    *diagnostic = (Diagnostic){.arena = arena, .rule = rule, .severity = severity, .span = span};
    diagnostic->message = text_vformat(arena, format, arguments);

    const char *key = text_format(arena, "%s %s %u %u %s", rule, span.source ? span.source->path : "",
                                  span.start, span.end, diagnostic->message);
    if (map_put_new(arena, &diagnostics->seen, key, diagnostic))
        list_add(arena, &diagnostics->all, diagnostic);
    return diagnostic;
}

Diagnostic *diagnostic_error(Diagnostics *diagnostics, const char *rule, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Diagnostic *diagnostic = diagnostic_new(diagnostics, SEVERITY_ERROR, rule, span, format, arguments);
    va_end(arguments);
    return diagnostic;
}

Diagnostic *diagnostic_warning(Diagnostics *diagnostics, const char *rule, Span span, const char *format,
                               ...) {
    va_list arguments;
    va_start(arguments, format);
    Diagnostic *diagnostic = diagnostic_new(diagnostics, SEVERITY_WARNING, rule, span, format, arguments);
    va_end(arguments);
    return diagnostic;
}

void diagnostic_help(Diagnostic *diagnostic, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    diagnostic->help = text_vformat(diagnostic->arena, format, arguments);
    va_end(arguments);
}

void diagnostic_label(Diagnostic *diagnostic, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    diagnostic->label = text_vformat(diagnostic->arena, format, arguments);
    va_end(arguments);
}

void diagnostic_related(Diagnostic *diagnostic, Span span, const char *format, ...) {
    if (!span.source)
        return;
    Annotation *related = NEW(diagnostic->arena, Annotation);
    va_list arguments;
    va_start(arguments, format);
    *related = (Annotation){span, text_vformat(diagnostic->arena, format, arguments)};
    va_end(arguments);
    list_add(diagnostic->arena, &diagnostic->related, related);
}

void diagnostic_fix(Diagnostic *diagnostic, Span span, const char *replacement) {
    diagnostic->fix = (Annotation){span, text_duplicate(diagnostic->arena, replacement)};
}

static bool span_spells(Span span, const char *text) {
    return span.end - span.start == strlen(text) &&
           memcmp(span.source->text + span.start, text, span.end - span.start) == 0;
}

void diagnostic_respell(Diagnostic *diagnostic, Span span, const char *written, const char *replacement) {
    if (!span.source)
        return;
    if (span.end - span.start >= 2 && span.source->text[span.start] == '"')
        span = (Span){span.source, span.start + 1, span.end - 1};
    if (span_spells(span, written))
        diagnostic_fix(diagnostic, span, replacement);
}

const char *diagnostic_suggest(Diagnostic *diagnostic, const char *name, const Strings *candidates) {
    const char *nearest = suggest_nearest(name, candidates);
    if (!nearest)
        return NULL;
    diagnostic_help(diagnostic, "did you mean \"%s\"?", nearest);
    diagnostic_respell(diagnostic, diagnostic->span, name, nearest);
    return nearest;
}

Span diagnostic_lasting_span(Arena *arena, Map *sources, Span span) {
    const Source *original = span.source;
    if (!original)
        return span;
    span.source = map_get(sources, original->path);
    if (!span.source || span.source->length != original->length) {
        span.source = source_new(arena, text_duplicate(arena, original->path),
                                 text_copy(arena, original->text, original->length), original->length);
        map_put(arena, sources, span.source->path, span.source);
    }
    return span;
}

static Span copy_span(Diagnostics *into, Span span) {
    return diagnostic_lasting_span(into->arena, &into->sources, span);
}

void diagnostic_copy_all(Diagnostics *into, const Diagnostics *from) {
    EACH (const Diagnostic, original, from->all) {
        Diagnostic *copy =
            diagnostic_error(into, original->rule, copy_span(into, original->span), "%s", original->message);
        copy->severity = original->severity;
        copy->dated = original->dated;
        copy->label = text_duplicate(into->arena, original->label);
        copy->help = text_duplicate(into->arena, original->help);
        copy->fix = (Annotation){copy_span(into, original->fix.span),
                                 text_duplicate(into->arena, original->fix.text)};
        EACH (const Annotation, related, original->related)
            diagnostic_related(copy, copy_span(into, related->span), "%s", related->text);
    }
}

size_t diagnostic_error_count(const Diagnostics *diagnostics) {
    size_t count = 0;
    EACH (const Diagnostic, diagnostic, diagnostics->all)
        count += diagnostic->severity == SEVERITY_ERROR;
    return count;
}
