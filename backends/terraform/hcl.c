// `terraform fmt` aligns the "=" of neighbouring lines, but for those whose value goes on to another line.
// That is known only afterwards, so the text is written unaligned and padded at the end.
#include "backends/terraform/hcl.h"

#include "base/unicode.h"

#include <string.h>

enum { INDENT = 2, COMMENT_WIDTH = 100 };

struct Assignment {
    size_t offset; // just past the key
    size_t column;
    size_t line;
};

void hcl_new_line(Hcl *hcl) {
    hcl->line++;
    hcl->line_start = hcl->out.length + 1;
    buffer_add_char(&hcl->out, '\n');
    buffer_repeat(&hcl->out, ' ', hcl->depth * INDENT);
}

void hcl_indent(Hcl *hcl) {
    hcl->depth++;
}

void hcl_outdent(Hcl *hcl) {
    hcl->depth--;
    hcl_new_line(hcl);
}

void hcl_gap(Hcl *hcl) {
    hcl->wants_gap = hcl->after_item;
}

void hcl_start_item(Hcl *hcl) {
    if (hcl->wants_gap) {
        buffer_add_char(&hcl->out, '\n');
        hcl->line++;
    }
    if (hcl->out.length > 0)
        hcl_new_line(hcl);
    hcl->wants_gap = false;
    hcl->after_item = true;
}

void hcl_comment(Hcl *hcl, const char *text) {
    hcl_start_item(hcl);
    buffer_add_char(&hcl->out, '#');
    while (*(text += strspn(text, " \r\n"))) {
        size_t length = strcspn(text, " \r\n");
        if (hcl->out.length - hcl->line_start + length >= COMMENT_WIDTH) {
            hcl_new_line(hcl);
            buffer_add_char(&hcl->out, '#');
        }
        buffer_add_char(&hcl->out, ' ');
        buffer_add_bytes(&hcl->out, text, length);
        text += length;
    }
}

void hcl_open_block(Hcl *hcl, const char *comment, const char *format, ...) {
    hcl_gap(hcl);
    if (comment)
        hcl_comment(hcl, comment);
    hcl_start_item(hcl);
    va_list arguments;
    va_start(arguments, format);
    buffer_format(&hcl->out, "%s {", text_vformat(hcl->out.arena, format, arguments));
    va_end(arguments);
    hcl_indent(hcl);
    hcl->after_item = false;
}

void hcl_close_block(Hcl *hcl) {
    if (hcl->after_item)
        hcl_outdent(hcl);
    else
        hcl->depth--;
    buffer_add_char(&hcl->out, '}');
    hcl->after_item = true;
    hcl_gap(hcl);
}

// Keys hold only characters that stand alone, so a code point is what `terraform fmt` calls a column.
Assignment *hcl_start_assignment(Hcl *hcl) {
    size_t column = 0;
    for (size_t i = hcl->line_start; i < hcl->out.length; i++)
        column += !utf8_continues_character(hcl->out.bytes[i]);
    Assignment *assignment = NEW(hcl->out.arena, Assignment);
    *assignment = (Assignment){hcl->out.length, column, hcl->line};
    buffer_add(&hcl->out, " = ");
    return assignment;
}

void hcl_end_assignment(Hcl *hcl, Assignment *assignment) {
    if (assignment->line == hcl->line)
        list_add(hcl->out.arena, &hcl->assignments, assignment);
}

void hcl_assign(Hcl *hcl, const char *name, const char *expression) {
    hcl_start_item(hcl);
    buffer_add(&hcl->out, name);
    Assignment *assignment = hcl_start_assignment(hcl);
    buffer_add(&hcl->out, expression);
    hcl_end_assignment(hcl, assignment);
}

// The widest key among the neighbours that start at `first`; `*end` is one past the last of them.
static size_t measure_run(const Hcl *hcl, size_t first, size_t *end) {
    Assignment *const *all = hcl->assignments.items;
    size_t widest = all[first]->column;
    for (*end = first + 1; *end < hcl->assignments.count && all[*end]->line == all[*end - 1]->line + 1;
         ++*end)
        if (all[*end]->column > widest)
            widest = all[*end]->column;
    return widest;
}

Buffer hcl_finish(Hcl *hcl, Arena *arena) {
    const char *text = buffer_text(&hcl->out);
    Buffer aligned = {.arena = arena};
    buffer_reserve(&aligned, hcl->out.length + hcl->out.length / 8); // the padding is seldom more
    size_t copied = 0;
    size_t run_end = 0;
    size_t widest = 0;
    EACH (const Assignment, assignment, hcl->assignments) {
        if (assignment_index == run_end)
            widest = measure_run(hcl, assignment_index, &run_end);
        buffer_add_bytes(&aligned, text + copied, assignment->offset - copied);
        buffer_repeat(&aligned, ' ', widest - assignment->column);
        copied = assignment->offset;
    }
    buffer_add_bytes(&aligned, text + copied, hcl->out.length - copied);
    buffer_add_char(&aligned, '\n');
    return aligned;
}
