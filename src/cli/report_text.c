// Draws a diagnostic for people: its message, the lines that it concerns with their labels, and the remedy.
#include "base/unicode.h"
#include "cli/report.h"

#include <stdlib.h>
#include <string.h>

// In bytes. Of a longer line, only a window around the span is shown.
enum { LONGEST_LINE = 160, WINDOW_MARGIN = 40 };

typedef struct {
    Span span;
    Position start;
    const char *label;
    bool primary;
    bool elsewhere; // in another file than the primary span
} Mark;

typedef struct {
    Buffer *out;
    const Colours *colours;
    const char *accent; // the severity's colour
    int gutter;         // the width of the line numbers
} Drawing;

static int compare_marks(const void *left_item, const void *right_item) {
    const Mark *left = left_item;
    const Mark *right = right_item;
    if (left->elsewhere != right->elsewhere)
        return left->elsewhere - right->elsewhere;
    int order = strcmp(left->span.source->path, right->span.source->path);
    if (order == 0)
        order = (left->span.start > right->span.start) - (left->span.start < right->span.start);
    if (order == 0)
        order = right->primary - left->primary;
    return order ? order : strcmp(left->label, right->label);
}

static Mark mark_at(Span span, const char *label) {
    return (Mark){
        .span = span, .start = source_position(span.source, span.start), .label = label ? label : ""};
}

static void add_gutter(const Drawing *drawing, const char *number, const char *sign) {
    buffer_format(drawing->out, "%s%*s %s%s", drawing->colours->blue, drawing->gutter, number, sign,
                  drawing->colours->plain);
}

static void add_place(const Drawing *drawing, const char *arrow, const Mark *mark) {
    Buffer *out = drawing->out;
    buffer_format(out, "%*s%s%s%s %s", drawing->gutter, "", drawing->colours->blue, arrow,
                  drawing->colours->plain, printable(out->arena, mark->span.source->path));
    if (mark->span.source->length == 0) {
        buffer_add_char(out, '\n');
        return;
    }
    buffer_format(out, ":%u:%u\n", mark->start.line, mark->start.column);
    add_gutter(drawing, "", "|");
    buffer_add_char(out, '\n');
}

static Span visible_part(Span line, Span span) {
    if (line.end - line.start <= LONGEST_LINE)
        return line;
    const char *text = line.source->text;
    if (span.start > line.start + WINDOW_MARGIN)
        line.start = (uint32_t)character_start(text, span.start - WINDOW_MARGIN);
    if (line.end - line.start > LONGEST_LINE - WINDOW_MARGIN)
        line.end = (uint32_t)character_start(text, line.start + LONGEST_LINE - WINDOW_MARGIN);
    return line;
}

// A span of several lines is underlined to the end of its first. `shown` is the text that was drawn last.
static void add_mark(const Drawing *drawing, const Mark *mark, Span *shown) {
    Buffer *out = drawing->out;
    const char *text = mark->span.source->text;
    Span line = source_line(mark->span.source, mark->start.line);
    Span part = visible_part(line, mark->span);
    uint32_t start = mark->span.start < part.end ? mark->span.start : part.end;
    uint32_t end = mark->span.end < part.end ? mark->span.end : part.end;
    end = end < start ? start : end;

    Buffer quoted = {.arena = out->arena};
    size_t indent = add_printable(&quoted, "...", part.start > line.start ? 3 : 0);
    indent += add_printable(&quoted, text + part.start, start - part.start);
    size_t width = add_printable(&quoted, text + start, end - start);
    add_printable(&quoted, text + end, part.end - end);
    add_printable(&quoted, "...", part.end < line.end ? 3 : 0);
    if (!shown->source || shown->start != part.start) {
        add_gutter(drawing, text_format(out->arena, "%u", mark->start.line), "|");
        buffer_format(out, "%s%s\n", quoted.length ? " " : "", buffer_text(&quoted));
    }
    *shown = part;

    add_gutter(drawing, "", "|");
    buffer_format(out, " %*s%s", (int)indent, "", mark->primary ? drawing->accent : drawing->colours->blue);
    buffer_repeat(out, mark->primary ? '^' : '-', width ? width : 1);
    buffer_format(out, "%s%s%s\n", *mark->label ? " " : "", printable(out->arena, mark->label),
                  drawing->colours->plain);
}

static void add_marks(const Drawing *drawing, const Mark *marks, size_t count) {
    Span shown = {0};
    for (size_t i = 0; i < count; i++) {
        const Mark *mark = &marks[i];
        bool same_file = i > 0 && text_equal(mark->span.source->path, marks[i - 1].span.source->path);
        if (mark->elsewhere && !same_file) {
            add_place(drawing, ":::", mark);
            shown = (Span){0};
        } else if (same_file && mark->start.line > marks[i - 1].start.line + 1) {
            buffer_format(drawing->out, "%s...%s\n", drawing->colours->blue, drawing->colours->plain);
        }
        if (mark->span.source->length > 0)
            add_mark(drawing, mark, &shown);
    }
}

static void add_snippets(Drawing *drawing, const Diagnostic *diagnostic) {
    Arena *arena = drawing->out->arena;
    const Source *home = diagnostic->span.source;
    Mark *marks = arena_alloc(arena, (diagnostic->related.count + 1) * sizeof *marks);
    size_t count = 0;
    if (home) {
        marks[count++] = mark_at(diagnostic->span, diagnostic->label);
        marks[0].primary = true;
    }
    EACH (const Annotation, related, diagnostic->related) {
        marks[count] = mark_at(related->span, related->text);
        marks[count++].elsewhere = !home || !text_equal(related->span.source->path, home->path);
    }
    for (size_t i = 0; i < count; i++) {
        int width = (int)strlen(text_format(arena, " %u", marks[i].start.line));
        drawing->gutter = width > drawing->gutter ? width : drawing->gutter;
    }
    if (home)
        add_place(drawing, "-->", &marks[0]);
    qsort(marks, count, sizeof *marks, compare_marks);
    add_marks(drawing, marks, count);
}

void add_text_diagnostic(Buffer *out, const Colours *colours, const Diagnostic *diagnostic) {
    Drawing drawing = {out, colours, diagnostic->severity == SEVERITY_ERROR ? colours->red : colours->yellow,
                       2};
    buffer_format(out, "%s%s[%s]%s%s: %s%s\n", drawing.accent, severity_name(diagnostic->severity),
                  diagnostic->rule, colours->plain, colours->bold, printable(out->arena, diagnostic->message),
                  colours->plain);
    add_snippets(&drawing, diagnostic);
    if (diagnostic->help) {
        add_gutter(&drawing, "", "=");
        buffer_format(out, " %shelp:%s %s\n", colours->bold, colours->plain,
                      printable(out->arena, diagnostic->help));
    }
    buffer_add_char(out, '\n');
}
