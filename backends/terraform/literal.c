#include "backends/terraform/literal.h"

#include "base/unicode.h"

#include <string.h>

// Whether a run of "$" or "%" that ends at `end` runs into the opening of a template sequence.
static bool meets_template(char sign, const char *end, bool before_interpolation) {
    return *end == '{' || (sign == '$' && !*end && before_interpolation);
}

// HCL reads "$${" as "${", and has no escape for a "$" before either. Such signs become an interpolation.
static const char *add_signs(Buffer *out, const char *text, bool before_interpolation) {
    char sign = *text;
    size_t count = strspn(text, sign == '$' ? "$" : "%");
    const char *end = text + count;
    if (!meets_template(sign, end, before_interpolation)) {
        buffer_repeat(out, sign, count);
        return end;
    }
    size_t loose = count - (*end == '{');
    if (loose > 0) {
        buffer_add(out, "${\"");
        buffer_repeat(out, sign, loose);
        buffer_add(out, "\"}");
    }
    if (*end == '{')
        buffer_repeat(out, sign, 2);
    return end;
}

static const char *add_character(Buffer *out, const char *text, LiteralStyle style) {
    static const char SPECIAL[] = "\"\\\n\r\t";
    static const char ESCAPED[] = "\"\\nrt";
    const char *next = text;
    uint32_t point = utf8_next(&next);
    const char *special = strchr(SPECIAL, *text);
    bool escaped = style == LITERAL_KEY ? !unicode_stands_alone(point) : unicode_is_invisible(point);
    if (style == LITERAL_HEREDOC || (!special && !escaped))
        buffer_add_bytes(out, text, (size_t)(next - text));
    else if (special)
        buffer_format(out, "\\%c", ESCAPED[special - SPECIAL]);
    else
        buffer_format(out, point > 0xffff ? "\\U%08x" : "\\u%04x", (unsigned)point);
    return next;
}

void literal_add(Buffer *out, LiteralPlace *place, const char *text, bool before_interpolation) {
    for (;;) {
        if (place->at_line_start && (*text ? *text != '\n' : before_interpolation)) {
            buffer_repeat(out, ' ', place->indent);
            place->at_line_start = false;
        }
        if (!*text)
            return;
        place->at_line_start = place->style == LITERAL_HEREDOC && *text == '\n';
        const char *rest = buffer_add_plain(out, text);
        text = rest > text           ? rest
               : strchr("$%", *text) ? add_signs(out, text, before_interpolation)
                                     : add_character(out, text, place->style);
    }
}

// Terraform measures and strips indentation by graphemes and Unicode's white space, and editors strip the
// blanks at a line's end.
static bool line_survives(const char *line) {
    const char *first = line + strspn(line, " \t");
    if (text_ends_with(line, " ") || text_ends_with(line, "\t") ||
        (*first && !unicode_stands_alone(utf8_next(&first))))
        return false;
    while (*line) {
        uint32_t point = utf8_next(&line);
        if (point != '\t' && unicode_is_invisible(point))
            return false;
    }
    return true;
}

const char *heredoc_marker(const Term *parts) {
    Buffer outline = {.arena = parts->arena};
    EACH (const Term, part, parts->items)
        buffer_add(&outline, part->kind == TERM_STRING ? part->text : "?");
    const char *text = buffer_text(&outline);
    const char *first_break = strchr(text, '\n');
    if (!first_break || !first_break[1])
        return NULL;
    // Without a final newline the heredoc is chomped, which would also take those of an interpolation.
    if (parts->items.items[parts->items.count - 1]->kind != TERM_STRING)
        return NULL;
    bool has_flush_line = false;
    Strings lines = text_split(parts->arena, text, "\n");
    EACH (const char, line, lines) {
        if (!line_survives(line))
            return NULL;
        has_flush_line |= !strchr(" \t", *line);
    }
    static const char *const MARKERS[] = {"EOT", "END_OF_TEXT"};
    for (size_t i = 0; has_flush_line && i < COUNT_OF(MARKERS); i++)
        if (!strstr(text, MARKERS[i]))
            return MARKERS[i];
    return NULL;
}
