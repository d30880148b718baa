// Prints the tokens of a file that parses, deciding the space, the line breaks and the commas between them.
#include "syntax/format.h"

#include "base/limits.h"
#include "base/unicode.h"
#include "parser.h"

#include <stdlib.h>
#include <string.h>

// A longer key is not lined up with its neighbours, whose values it would push out of sight.
enum { INDENT_WIDTH = 2, WIDEST_ALIGNED_KEY = 80 };

// An `=` that lines up with those of the fields next to it.
typedef struct {
    size_t offset; // in the output
    size_t column;
    size_t *widest; // shared by the run of fields
} Alignment;

typedef struct {
    int opener;
    bool separated; // it holds items or elements, not one expression
    bool broken;    // what it holds is on lines of its own
    size_t indent;  // of what it holds
    const Token *item;
    size_t item_offset; // in the output
    size_t *widest;     // of the current run of fields, or NULL
    bool aligned;       // the current item is in that run
} Level;

typedef enum {
    JOIN_TIGHT,
    JOIN_SPACE,
    JOIN_NEW_LINE,
} Join;

typedef struct {
    const Tree *tree;
    Buffer out;
    Level levels[MAX_NESTING + 1];
    Level *top;
    uint32_t printed; // the source is done up to here
    size_t next_comment;
    size_t line_indent;
    bool at_opening; // nothing has followed the last opening bracket
    LIST(Alignment) alignments;
} Formatter;

static bool opens(int kind) {
    return kind == TOK_OPEN_BLOCK || kind == TOK_OPEN_MAP || kind == TOK_OPEN_LIST || kind == TOK_OPEN_PAREN;
}

static bool closes(int kind) {
    return kind == TOK_CLOSE_BRACE || kind == TOK_CLOSE_LIST || kind == TOK_CLOSE_PAREN;
}

static bool is_brace(int opener) {
    return opener == TOK_OPEN_BLOCK || opener == TOK_OPEN_MAP;
}

static bool opens_string(int kind) {
    return kind == TOK_OPEN_STRING || kind == TOK_OPEN_LONG_STRING;
}

// The last token of the brackets or the string that `token` opens; else `token`.
static const Token *last_of(const Token *token) {
    for (int depth = 0;; token++) {
        depth += opens(token->kind) || opens_string(token->kind);
        depth -= closes(token->kind) || token->kind == TOK_CLOSE_STRING;
        if (depth <= 0)
            return token;
    }
}

// Counts up to two, which is a blank line.
static int newlines_between(const Formatter *formatter, uint32_t start, uint32_t end) {
    int count = 0;
    for (uint32_t at = start; at < end && count < 2; at++)
        count += formatter->tree->source->text[at] == '\n';
    return count;
}

static const Span *comment_before(const Formatter *formatter, uint32_t offset) {
    const Tree *tree = formatter->tree;
    const Span *comment =
        formatter->next_comment < tree->comments.count ? tree->comments.items[formatter->next_comment] : NULL;
    return comment && comment->start < offset ? comment : NULL;
}

// Braces break if anything in them does. Brackets break only if a line ends next to them or their commas.
static bool is_broken(const Formatter *formatter, const Token *opener, bool separated) {
    const Token *closer = last_of(opener);
    if (closer == opener + 1 && !comment_before(formatter, closer->start))
        return false;
    if (is_brace(opener->kind))
        return newlines_between(formatter, opener->end, closer->start) > 0;
    for (const Token *token = opener + 1; token <= closer; token = last_of(token) + 1) {
        bool at_comma = separated && (token->kind == TOK_COMMA || token[-1].kind == TOK_COMMA);
        if ((token == opener + 1 || token == closer || at_comma) &&
            newlines_between(formatter, token[-1].end, token->start) > 0)
            return true;
    }
    return false;
}

static void start_line(Formatter *formatter, size_t indent, bool after_blank) {
    if (formatter->out.length > 0)
        buffer_add(&formatter->out, after_blank && !formatter->at_opening ? "\n\n" : "\n");
    if (after_blank)
        formatter->top->widest = NULL;
    formatter->line_indent = indent;
    buffer_repeat(&formatter->out, ' ', indent * INDENT_WIDTH);
}

static void copy_source(Formatter *formatter, uint32_t start, uint32_t end) {
    const char *text = formatter->tree->source->text;
    formatter->printed = end;
    formatter->at_opening = false;
    while (text[end - 1] == ' ' || text[end - 1] == '\t')
        end--;
    buffer_add_bytes(&formatter->out, text + start, end - start);
}

// Prints the comments before `offset`, each after the code that it followed or on a line of its own, as it
// was. Gives how the next token must join the last of them; `join` if there were none.
static Join print_comments(Formatter *formatter, uint32_t offset, Join join, size_t indent) {
    bool on_own_line = false;
    for (const Span *comment = NULL; (comment = comment_before(formatter, offset));) {
        int newlines = newlines_between(formatter, formatter->printed, comment->start);
        bool trails_opening = formatter->at_opening && newlines == 0 && formatter->out.length > 0;
        on_own_line |= newlines > 0 || formatter->out.length == 0;
        if (newlines > 0)
            start_line(formatter, indent, newlines > 1);
        else if (formatter->out.length > 0)
            buffer_add_char(&formatter->out, ' ');
        copy_source(formatter, comment->start, comment->end);
        formatter->at_opening = trails_opening;
        formatter->next_comment++;
        if (!comment_before(formatter, offset) && newlines_between(formatter, comment->end, offset) > 0)
            join = JOIN_NEW_LINE;
        else if (on_own_line || join == JOIN_TIGHT)
            join = JOIN_SPACE;
    }
    return join;
}

static bool is_tight(const Token *token) {
    int before = token[-1].kind;
    int kind = token->kind;
    if (before == TOK_OPEN_LIST || before == TOK_OPEN_PAREN || before == TOK_DOT || before == TOK_NOT)
        return true;
    if (before == TOK_MINUS)
        return !token_ends_value(token[-2].kind);
    if (kind == TOK_OPEN_LIST || kind == TOK_OPEN_PAREN)
        return token_ends_value(before) || before == TOK_RANGE;
    if (kind == TOK_DOT) // `1 .x` would become one token
        return before != TOK_INTEGER && before != TOK_BARE;
    return before == TOK_RANGE || kind == TOK_RANGE || kind == TOK_COMMA;
}

static void print_gap(Formatter *formatter, const Token *token, Join join, size_t indent) {
    join = print_comments(formatter, token->start, join, indent);
    if (join == JOIN_NEW_LINE)
        start_line(formatter, indent, newlines_between(formatter, formatter->printed, token->start) > 1);
    else if (join == JOIN_SPACE)
        buffer_add_char(&formatter->out, ' ');
}

static void start_item(Formatter *formatter, const Token *token) {
    Level *level = formatter->top;
    bool hugs_bracket = formatter->at_opening && !is_brace(level->opener);
    print_gap(formatter, token,
              level->broken  ? JOIN_NEW_LINE
              : hugs_bracket ? JOIN_TIGHT
                             : JOIN_SPACE,
              level->indent);
    level->item = token;
    level->item_offset = formatter->out.length;
    level->aligned = false;
}

// A line break within an item stays, but for one after `=` or before `else`.
static void continue_item(Formatter *formatter, const Token *token) {
    const Level *level = formatter->top;
    bool joins = token[-1].kind == TOK_ASSIGN || token->kind == TOK_ELSE || token->kind == TOK_COMMA;
    bool breaks = !joins && !comment_before(formatter, token->start) &&
                  newlines_between(formatter, formatter->printed, token->start) > 0;
    bool hangs = token->kind != TOK_ELSE && (level->separated || !level->broken);
    formatter->at_opening = true; // which leaves out a blank line
    print_gap(formatter, token,
              breaks            ? JOIN_NEW_LINE
              : is_tight(token) ? JOIN_TIGHT
                                : JOIN_SPACE,
              level->indent + hangs);
}

static bool item_spans_lines(const Formatter *formatter) {
    size_t start = formatter->top->item_offset;
    return memchr(formatter->out.bytes + start, '\n', formatter->out.length - start) != NULL;
}

static void align_assignment(Formatter *formatter) {
    Level *level = formatter->top;
    Arena *arena = formatter->out.arena;
    if (!level->broken || level->item->kind == TOK_LET || item_spans_lines(formatter) ||
        formatter->out.length - level->item_offset > WIDEST_ALIGNED_KEY)
        return;
    Alignment *alignment = NEW(arena, Alignment);
    level->widest = level->widest ? level->widest : NEW(arena, size_t);
    level->aligned = true;
    *alignment = (Alignment){formatter->out.length, 0, level->widest};
    for (size_t at = level->item_offset; at < formatter->out.length; at++)
        alignment->column += !utf8_continues_character(formatter->out.bytes[at]);
    if (alignment->column > *level->widest)
        *level->widest = alignment->column;
    list_add(arena, &formatter->alignments, alignment);
}

// `next` follows the separator. Broken braces need no commas, and broken brackets have one after each
// element.
static void end_item(Formatter *formatter, const Token *separator, const Token *next) {
    Level *level = formatter->top;
    bool last = closes(next->kind);
    if (!level->aligned || item_spans_lines(formatter))
        level->widest = NULL;
    if (!level->broken)
        print_comments(formatter, separator->start, JOIN_TIGHT, level->indent);
    if (level->broken ? !is_brace(level->opener) : !last)
        buffer_add_char(&formatter->out, ',');
    level->item = NULL;
}

static void open_level(Formatter *formatter, const Token *opener) {
    int kind = opener->kind;
    bool after_value = token_ends_value(opener[-1].kind);
    bool separated =
        is_brace(kind) || (kind == TOK_OPEN_PAREN ? after_value : !after_value && opener[1].kind != TOK_FOR);
    bool broken = is_broken(formatter, opener, separated);
    size_t outer = kind == TOK_OPEN_BLOCK ? formatter->top->indent : formatter->line_indent;
    *++formatter->top = (Level){kind, separated, broken, .indent = outer + broken};
    formatter->at_opening = true;
}

static void close_level(Formatter *formatter, const Token *closer) {
    Level *level = formatter->top;
    if (level->item && level->separated)
        end_item(formatter, closer, closer);
    bool spaced = is_brace(level->opener) && !opens(closer[-1].kind);
    Join join = print_comments(formatter, closer->start, spaced ? JOIN_SPACE : JOIN_TIGHT, level->indent);
    if (level->broken)
        start_line(formatter, level->indent - 1, false);
    else if (join != JOIN_TIGHT && is_brace(level->opener))
        buffer_add_char(&formatter->out, ' ');
    formatter->top--;
}

// Gives the last token that it took.
static const Token *print_token(Formatter *formatter, const Token *token) {
    if (token->kind == TOK_END ||
        (token->kind == TOK_COMMA && formatter->top->separated && !is_brace(formatter->top->opener))) {
        end_item(formatter, token, token + 1);
        return token;
    }
    if (closes(token->kind))
        close_level(formatter, token);
    else if (formatter->top->item)
        continue_item(formatter, token);
    else
        start_item(formatter, token);
    if (token->kind == TOK_ASSIGN)
        align_assignment(formatter);

    const Token *last = opens_string(token->kind) ? last_of(token) : token;
    copy_source(formatter, token->start, last->end);
    while (comment_before(formatter, last->end))
        formatter->next_comment++;
    if (opens(token->kind))
        open_level(formatter, token);
    return last;
}

static const char *with_alignment(Formatter *formatter) {
    Buffer out = {.arena = formatter->out.arena};
    const char *text = buffer_text(&formatter->out);
    size_t copied = 0;
    EACH (const Alignment, alignment, formatter->alignments) {
        buffer_add_bytes(&out, text + copied, alignment->offset - copied);
        buffer_repeat(&out, ' ', *alignment->widest - alignment->column);
        copied = alignment->offset;
    }
    buffer_add(&out, text + copied);
    buffer_add(&out, *text ? "\n" : "");
    return buffer_text(&out);
}

const char *format_source(Arena *arena, Diagnostics *diagnostics, const Source *source) {
    Tokens tokens;
    const Tree *tree = reader_parse(arena, diagnostics, source, &tokens);
    const char *text = NULL;
    if (!tree->has_errors) {
        Formatter formatter = {.tree = tree, .out = {.arena = arena}, .at_opening = true};
        formatter.top = formatter.levels;
        *formatter.top = (Level){TOK_OPEN_BLOCK, .separated = true, .broken = true};
        for (const Token *token = tokens.items; token->kind != TOK_END_OF_FILE; token++)
            token = print_token(&formatter, token);
        print_comments(&formatter, source->length, JOIN_NEW_LINE, 0);
        text = with_alignment(&formatter);
    }
    free(tokens.items);
    return text;
}
