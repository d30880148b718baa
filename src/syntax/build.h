// The constructors that the grammar's actions call.
#ifndef KC_SYNTAX_BUILD_H
#define KC_SYNTAX_BUILD_H

#include "syntax/reader.h"

Name *new_name(Reader *reader, Span span);
LoopVariables *new_variables(Reader *reader, Name *key, Name *value);

Item *new_item(Reader *reader, ItemKind kind, Span span, Name *name, Expr *value);
Item *new_failed_item(Reader *reader, Span span);
Item *new_branch(Reader *reader, Span span, Expr *condition, Body *body);
Item *add_branch(Reader *reader, Item *choice, Item *branch);

Expr *new_expr(Reader *reader, ExprKind kind, Span span);
Expr *new_literal(Reader *reader, ExprKind kind, Span span);
Expr *new_sequence(Reader *reader, ExprKind kind, Span span, Exprs operands);
// Operands that are NULL are left out.
Expr *new_compound(Reader *reader, ExprKind kind, Span span, Expr *first, Expr *second, Expr *third);
Expr *join_operands(Reader *reader, Expr *left, Operator op, Expr *right);
Expr *add_access(Reader *reader, Span span, Expr *subject, Expr *key);
Exprs add_entry(Reader *reader, Exprs entries, Expr *key, Expr *value);

// strings.c. The pieces of text are as written.
Expr *new_string(Reader *reader, Span span, Exprs pieces);
Expr *new_long_string(Reader *reader, Span span, Exprs pieces);

#endif
