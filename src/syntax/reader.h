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
    Diagnostics *diagnostics;
    Tree *tree;
    Tokens tokens;
    size_t next; // the token that the grammar gets next
    size_t error_count;
    bool lost_brackets; // an error hid some, so a missing one is no mistake of its own
    bool abandoned;     // a limit was passed
} Reader;

void tokens_add(Tokens *tokens, Token token);
Span reader_token_span(const Reader *reader, Token token);
const char *reader_span_text(Arena *arena, Span span);

// Like tree_parse, and leaves the laid-out tokens for the caller to free.
Tree *reader_parse(Arena *arena, Diagnostics *diagnostics, const Source *source, Tokens *tokens);

// grammar/kc.l. Each mistake that it reports leaves a TOK_BAD, which no rule of the grammar accepts.
void reader_scan(Reader *reader);

// For the grammar's actions.

Name *reader_new_name(Reader *reader, Span span);
LoopVariables *reader_new_variables(Reader *reader, Name *key, Name *value);

Item *reader_new_item(Reader *reader, ItemKind kind, Span span, Name *name, Expr *value);
Item *reader_new_failed_item(Reader *reader, Span span);
Item *reader_new_branch(Reader *reader, Span span, Expr *condition, Body *body);
Item *reader_add_branch(Reader *reader, Item *choice, Item *branch);

Expr *reader_new_expr(Reader *reader, ExprKind kind, Span span);
Expr *reader_new_literal(Reader *reader, ExprKind kind, Span span);
Expr *reader_new_sequence(Reader *reader, ExprKind kind, Span span, Exprs operands);
// Operands that are NULL are left out.
Expr *reader_new_compound(Reader *reader, ExprKind kind, Span span, Expr *first, Expr *second, Expr *third);
Expr *reader_join_operands(Reader *reader, Expr *left, Operator op, Expr *right);
Expr *reader_add_access(Reader *reader, Span span, Expr *subject, Expr *key);
Exprs reader_add_entry(Reader *reader, Exprs entries, Expr *key, Expr *value);

// The pieces of text are as written.
Expr *reader_new_string(Reader *reader, Span span, Exprs pieces);
Expr *reader_new_long_string(Reader *reader, Span span, Exprs pieces);

// layout.c
void reader_lay_out(Reader *reader);
bool token_ends_value(int kind);

// mistakes.c
Diagnostic *reader_syntax_error(Reader *reader, Span span, const char *format, ...) PRINTF_LIKE(3, 4);
void reader_refuse_nesting(Reader *reader, Span span);
void reader_refuse_long_chain(Reader *reader, Span span);
void reader_report_bad_number(Reader *reader, Span span);
void reader_report_wrong_quotes(Reader *reader, Span span);
void reader_report_odd_space(Reader *reader, Span span);
void reader_report_stray_character(Reader *reader, Span span, bool interpolating);
void reader_report_conflict_marker(Reader *reader, Span span);

// Reports the token that the grammar just refused, and drops the rest of its item.
void reader_recover(Reader *reader, const char *expected);

#endif
