#include "syntax/build.h"

#include <string.h>

// Room for every precedence at each level of brackets. It bounds the stack of whatever walks the tree.
enum { DEEPEST_EXPRESSION = 1000 };

static const struct {
    const char *spelling;
    int precedence;
} operators[] = {
    [OPERATOR_FALLBACK] = {"??", 1},   [OPERATOR_OR] = {"||", 2},        [OPERATOR_AND] = {"&&", 3},
    [OPERATOR_EQUAL] = {"==", 4},      [OPERATOR_NOT_EQUAL] = {"!=", 4}, [OPERATOR_LESS] = {"<", 4},
    [OPERATOR_LESS_EQUAL] = {"<=", 4}, [OPERATOR_GREATER] = {">", 4},    [OPERATOR_GREATER_EQUAL] = {">=", 4},
    [OPERATOR_RANGE] = {"..", 5},      [OPERATOR_ADD] = {"+", 6},        [OPERATOR_SUBTRACT] = {"-", 6},
    [OPERATOR_MULTIPLY] = {"*", 7},    [OPERATOR_DIVIDE] = {"/", 7},
};

const char *operator_spelling(Operator op) {
    return operators[op].spelling;
}

Name *new_name(Reader *reader, Span span) {
    Name *name = NEW(reader->arena, Name);
    *name = (Name){.text = span_text(reader->lasting, span), .span = span};
    return name;
}

LoopVariables *new_variables(Reader *reader, Name *key, Name *value) {
    LoopVariables *variables = NEW(reader->arena, LoopVariables);
    *variables = (LoopVariables){key, value};
    return variables;
}

Item *new_item(Reader *reader, ItemKind kind, Span span, Name *name, Expr *value) {
    Item *item = NEW(reader->arena, Item);
    item->kind = kind;
    item->span = span;
    item->name = name;
    item->value = value;
    return item;
}

Item *new_failed_item(Reader *reader, Span span) {
    const char *letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-";
    const char *text = span.source->text;
    reader->tree->lost_text |= text_starts_with(text + span.start, "import");
    Span word = {span.source, span.start + (uint32_t)strspn(text + span.start, letters), 0};
    word.start += (uint32_t)strspn(text + word.start, " \t");
    word.end = word.start + (uint32_t)strspn(text + word.start, letters);
    return new_item(reader, ITEM_ERROR, span, word.end > word.start ? new_name(reader, word) : NULL, NULL);
}

Item *new_branch(Reader *reader, Span span, Expr *condition, Body *body) {
    Item *branch = new_item(reader, ITEM_BRANCH, span, NULL, condition);
    branch->body = body;
    return branch;
}

Item *add_branch(Reader *reader, Item *choice, Item *branch) {
    list_add(reader->arena, &choice->branches, branch);
    choice->span.end = branch->span.end;
    return choice;
}

Expr *new_expr(Reader *reader, ExprKind kind, Span span) {
    Expr *expr = NEW(reader->arena, Expr);
    expr->kind = kind;
    expr->span = span;
    return expr;
}

Expr *new_literal(Reader *reader, ExprKind kind, Span span) {
    Expr *expr = new_expr(reader, kind, span);
    const char *text = span_text(reader->lasting, span);
    if (kind == EXPR_INTEGER)
        text_to_integer(text, &expr->integer);
    else
        expr->text = text;
    return expr;
}

static void deepen(Reader *reader, Expr *expr, const Expr *operand) {
    if (operand->depth >= expr->depth)
        expr->depth = operand->depth + 1;
    if (expr->depth > DEEPEST_EXPRESSION)
        refuse_long_chain(reader, (Span){expr->span.source, expr->span.start, expr->span.start + 1});
}

static void add_operand(Reader *reader, Expr *expr, Expr *operand) {
    if (!operand)
        return;
    list_add(reader->arena, &expr->operands, operand);
    deepen(reader, expr, operand);
}

Expr *new_sequence(Reader *reader, ExprKind kind, Span span, Exprs operands) {
    Expr *expr = new_expr(reader, kind, span);
    expr->operands = operands;
    EACH (const Expr, operand, operands)
        deepen(reader, expr, operand);
    return expr;
}

Expr *new_compound(Reader *reader, ExprKind kind, Span span, Expr *first, Expr *second, Expr *third) {
    Expr *expr = new_expr(reader, kind, span);
    add_operand(reader, expr, first);
    add_operand(reader, expr, second);
    add_operand(reader, expr, third);
    return expr;
}

static Operator chain_operator(const Expr *expr) {
    return expr->kind == EXPR_CHAIN ? expr->operands.items[1]->joined_by : OPERATOR_NONE;
}

// Languages disagree on how tightly `??` binds, so kc has the reader spell it out.
static Expr *beside_fallback(Reader *reader, Expr *operand) {
    Operator op = chain_operator(operand);
    if (op == OPERATOR_NONE || op == OPERATOR_FALLBACK)
        return operand;
    const char *other = operator_spelling(op);
    add_help(syntax_error(reader, operand->span, "`??` needs parentheses beside `%s`", other),
             "write (a ?? b) %s c, or a ?? (b %s c)", other, other);
    return new_expr(reader, EXPR_ERROR, operand->span);
}

Expr *join_operands(Reader *reader, Expr *left, Operator op, Expr *right) {
    if (op == OPERATOR_FALLBACK) {
        left = beside_fallback(reader, left);
        right = beside_fallback(reader, right);
    }
    Expr *chain = left;
    if (operators[chain_operator(left)].precedence != operators[op].precedence)
        chain = new_compound(reader, EXPR_CHAIN, left->span, left, NULL, NULL);
    right->joined_by = op;
    add_operand(reader, chain, right);
    chain->span.end = right->span.end;
    return chain;
}

Expr *add_access(Reader *reader, Span span, Expr *subject, Expr *key) {
    if (subject->kind != EXPR_ACCESS)
        return new_compound(reader, EXPR_ACCESS, span, subject, key, NULL);
    add_operand(reader, subject, key);
    subject->span = span;
    return subject;
}

Exprs add_entry(Reader *reader, Exprs entries, Expr *key, Expr *value) {
    list_add(reader->arena, &entries, key);
    list_add(reader->arena, &entries, value);
    return entries;
}
