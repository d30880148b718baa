// What the three steps of parsing share. The scanner (grammar/kc.l) makes tokens; layout.c applies the
// newline rules and balances the brackets; the grammar (grammar/kc.y) builds the tree.
#ifndef KC_SYNTAX_READER_H
#define KC_SYNTAX_READER_H

#include "syntax/tree.h"

typedef struct {
    int16_t kind;  // a TOK_ of the grammar
    int16_t depth; // the braces around it, once laid out
    uint32_t start, end;
} Token;

// On the heap, since they are not needed for as long as the tree.
typedef struct {
    Token *items;
    size_t count, capacity;
} Tokens;

typedef struct Reader {
    Arena *arena;
    Arena *lasting; // for the texts of names and literals
    Diagnostics *diagnostics;
    Span part;
    bool skims;
    Tree *tree;
    Tokens tokens;
    size_t next; // the token that the grammar gets next
    size_t error_count;
    bool lost_brackets; // an error hid some, so a missing one is no mistake of its own
    bool abandoned;     // a limit was passed
} Reader;

void tokens_add(Tokens *tokens, Token token);
Span token_span(const Reader *reader, Token token);
const char *span_text(Arena *arena, Span span);

// Like `parse`, and leaves the laid-out tokens for the caller to free.
Tree *parse_keeping_tokens(Arena *arena, Diagnostics *diagnostics, const Source *source, Tokens *tokens);

// grammar/kc.l. Each mistake that it reports leaves a TOK_BAD, which no rule of the grammar accepts.
void scan(Reader *reader);

// skim.c

typedef struct {
    long braces;
    size_t line_start; // the first token of the line, or of the lines, that braces hold together
} Skimmer;

// After each token outside strings: one that ends a cluster becomes, with those before it, a TOK_UNREAD.
void skim(Reader *reader, Skimmer *skimmer);

// layout.c
void lay_out(Reader *reader);
bool token_ends_value(int kind);

// mistakes.c
Diagnostic *syntax_error(Reader *reader, Span span, const char *format, ...) PRINTF_LIKE(3, 4);
void refuse_nesting(Reader *reader, Span span);
void refuse_long_chain(Reader *reader, Span span);
void report_bad_number(Reader *reader, Span span);
void report_wrong_quotes(Reader *reader, Span span);
void report_odd_space(Reader *reader, Span span);
void report_stray_character(Reader *reader, Span span, bool interpolating);
void report_conflict_marker(Reader *reader, Span span);

// Reports the token that the grammar just refused, and drops the rest of its item.
void recover(Reader *reader, const char *expected);

#endif
