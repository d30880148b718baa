// The syntax tree. It lives in the arena given to tree_parse, and is whole even after errors: what could not
// be read is an ITEM_ERROR or an EXPR_ERROR, already reported.
#ifndef KC_SYNTAX_TREE_H
#define KC_SYNTAX_TREE_H

#include "base/diagnostic.h"

typedef struct {
    const char *text;
    Span span;
    struct Symbol *symbol; // what it defines or refers to; NULL until evaluation resolves it
} Name;

typedef LIST(Name) Names;

typedef enum {
    OPERATOR_NONE,
    OPERATOR_FALLBACK,
    OPERATOR_OR,
    OPERATOR_AND,
    OPERATOR_EQUAL,
    OPERATOR_NOT_EQUAL,
    OPERATOR_LESS,
    OPERATOR_LESS_EQUAL,
    OPERATOR_GREATER,
    OPERATOR_GREATER_EQUAL,
    OPERATOR_RANGE,
    OPERATOR_ADD,
    OPERATOR_SUBTRACT,
    OPERATOR_MULTIPLY,
    OPERATOR_DIVIDE,
} Operator;

// Each comment gives the operands. Chains are flat, so that a long one makes no deep tree.
typedef enum {
    EXPR_ERROR,
    EXPR_NULL,
    EXPR_BOOL,
    EXPR_INTEGER,
    EXPR_BARE,
    EXPR_TEXT,
    EXPR_NAME,
    EXPR_INTERPOLATION, // pieces of text and expressions
    EXPR_LIST,          // elements
    EXPR_MAP,           // key, value, key, value...
    EXPR_CALL,          // arguments
    EXPR_ACCESS,        // the subject, then a key for each `.name` or `[index]`
    EXPR_GROUP,         // what is in parentheses
    EXPR_NOT,           // one
    EXPR_NEGATE,        // one
    EXPR_CHAIN,         // two or more, joined by operators of one precedence
    EXPR_CONDITIONAL,   // condition, then, else
    EXPR_COMPREHENSION, // collection, element, and perhaps a condition
} ExprKind;

// `for key, value in`; `key` may be NULL.
typedef struct {
    Name *key, *value;
} LoopVariables;

typedef struct Expr Expr;
typedef LIST(Expr) Exprs;

struct Expr {
    ExprKind kind;
    Operator joined_by; // in a chain, the operator on its left
    int depth;
    Span span;
    union {
        bool boolean;
        int64_t integer;
        const char *text; // bare, text: with escapes worked out
        Name *name;       // name, call
        LoopVariables *variables;
    };
    Exprs operands;
};

typedef enum {
    ITEM_ERROR,    // `name` is its second word, if any: what it may have meant to define
    ITEM_FIELD,    // name = value
    ITEM_BLOCK,    // name [value] body
    ITEM_LET,      // let name = value
    ITEM_FOR,      // for variables in value body
    ITEM_IF,       // branches
    ITEM_BRANCH,   // [value] body; the `else` has no value
    ITEM_TEMPLATE, // template name (parameters) body
    ITEM_USE,      // use name (arguments)
    ITEM_IMPORT,   // import value
} ItemKind;

typedef struct Item Item;
typedef LIST(Item) Items;

typedef struct {
    Span span; // with its braces
    Items items;
    Items lets; // each after those it needs; empty until evaluation resolves it
} Body;

struct Item {
    ItemKind kind;
    Span span;
    Name *name;
    Expr *value;
    Body *body;
    union {
        LoopVariables *variables;
        Items branches;
        Names parameters;
        Exprs arguments;
    };
};

typedef struct {
    const Source *source;
    Body *body;
    LIST(const Span) comments; // in order, with their marks
    bool has_errors;
    bool lost_text; // an error hid part of the file, so a name that seems undefined may not be
} Tree;

Tree *tree_parse(Arena *arena, Diagnostics *diagnostics, const Source *source);

const char *tree_operator_spelling(Operator op);

#endif
