// The text of string literals: escapes, and the indent of strings of several lines.
#include "base/unicode.h"
#include "syntax/build.h"

#include <stdlib.h>
#include <string.h>

// The unit of a \uXXXX at `text`, or 0.
static uint32_t escaped_unit(const char *text) {
    char digits[5] = {0};
    if (!text_starts_with(text, "\\u") || strspn(strncpy(digits, text + 2, 4), "0123456789abcdefABCDEF") < 4)
        return 0;
    return (uint32_t)strtoul(digits, NULL, 16);
}

// Adds what the escape at `text` stands for, and returns its length; 0 if it is none.
static size_t add_escape(Buffer *out, const char *text) {
    static const char letters[] = "ntr\"\\";
    const char *letter = text[1] ? strchr(letters, text[1]) : NULL;
    if (letter) {
        buffer_add_char(out, "\n\t\r\"\\"[letter - letters]);
        return 2;
    }
    uint32_t unit = escaped_unit(text);
    uint32_t code = is_surrogate(unit) ? surrogate_pair(unit, escaped_unit(text + 6)) : unit;
    if (code == 0)
        return 0;
    buffer_add_code_point(out, code);
    return code == unit ? 6 : 12;
}

static void report_escape(Reader *reader, const Expr *piece, const char *at) {
    uint32_t code = 0;
    uint32_t start = piece->span.start + (uint32_t)(at - piece->text);
    Span span = {piece->span.source, start, start + 1 + (uint32_t)utf8_read(at + 1, strlen(at + 1), &code)};
    Diagnostic *error = syntax_error(reader, span, "`%s` is no valid escape", span_text(reader->arena, span));
    if (code == 'u')
        add_help(error, "\\u takes the four hex digits of a character other than NUL, as in \\u00e9");
    else if (code == '$')
        add_help(error, "write $${ for a literal ${; any other $ needs no escape");
    else
        add_help(error, "write \\\\ for a backslash; the escapes are \\n \\t \\r \\\" \\\\ and \\uXXXX");
}

static bool unescape(Reader *reader, Expr *piece) {
    if (!strpbrk(piece->text, "\\$"))
        return true;
    Buffer out = {.arena = reader->lasting};
    for (const char *at = piece->text; *at;) {
        if (*at != '\\') {
            at += text_starts_with(at, "$${");
            buffer_add_char(&out, *at++);
            continue;
        }
        size_t length = add_escape(&out, at);
        if (length == 0) {
            report_escape(reader, piece, at);
            return false;
        }
        at += length;
    }
    piece->text = buffer_text(&out);
    return true;
}

static Expr *join_pieces(Reader *reader, Span span, Exprs pieces) {
    if (pieces.count > 1 || (pieces.count == 1 && pieces.items[0]->kind != EXPR_TEXT))
        return new_sequence(reader, EXPR_INTERPOLATION, span, pieces);
    Expr *text = pieces.count ? pieces.items[0] : new_literal(reader, EXPR_TEXT, (Span){span.source, 0, 0});
    text->span = span;
    return text;
}

Expr *new_string(Reader *reader, Span span, Exprs pieces) {
    EACH (Expr, piece, pieces)
        if (piece->kind == EXPR_TEXT && !unescape(reader, piece))
            return new_expr(reader, EXPR_ERROR, span);
    return join_pieces(reader, span, pieces);
}

static size_t indent_at(const char *line) {
    return strspn(line, " \t");
}

// Of the lines that hold something. The line of the opening quotes has no indent of its own.
static size_t common_indent(Exprs pieces) {
    size_t least = SIZE_MAX;
    EACH (const Expr, piece, pieces) {
        if (piece->kind != EXPR_TEXT)
            continue;
        for (const char *at = strchr(piece->text, '\n'); at; at = strchr(at + 1, '\n')) {
            size_t indent = indent_at(at + 1);
            bool blank =
                at[1 + indent] == '\n' || (at[1 + indent] == '\0' && piece_index + 1 == pieces.count);
            if (!blank && indent < least)
                least = indent;
        }
    }
    return least;
}

static const char *dedent(Arena *arena, const char *text, size_t common, bool first, bool last) {
    Buffer out = {.arena = arena};
    bool blank_opening = first && text[indent_at(text)] == '\n';
    for (const char *at = blank_opening ? text + indent_at(text) : text; *at;) {
        at += text_starts_with(at, "$${");
        buffer_add_char(&out, *at);
        if (*at++ != '\n')
            continue;
        size_t indent = indent_at(at);
        at += indent < common || (last && at[indent] == '\0') ? indent : common;
    }
    return buffer_text(&out) + blank_opening;
}

Expr *new_long_string(Reader *reader, Span span, Exprs pieces) {
    size_t common = common_indent(pieces);
    EACH (Expr, piece, pieces)
        if (piece->kind == EXPR_TEXT)
            piece->text = dedent(reader->lasting, piece->text, common, piece_index == 0,
                                 piece_index + 1 == pieces.count);
    return join_pieces(reader, span, pieces);
}
