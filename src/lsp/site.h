// What stands at an offset of a source, and what is around it.
#ifndef KC_LSP_SITE_H
#define KC_LSP_SITE_H

#include "syntax/tree.h"

typedef enum {
    AT_NOTHING,
    AT_COMMENT,
    AT_FIELD_NAME,
    AT_BLOCK_KIND,
    AT_LABEL,
    AT_DEFINITION, // the name of a let, a template, a parameter or a loop variable
    AT_TEMPLATE,   // its name after `use`
    AT_IMPORT,     // the path
    AT_VARIABLE,
    AT_FUNCTION,
    AT_MEMBER, // the name after a dot
    AT_LITERAL,
} Role;

typedef struct {
    const Tree *tree;
    Role role;
    Span span;        // of the name, the literal or the comment
    const char *text; // of the name or the literal, with no quotes
    Items items;      // those that hold the offset, outermost first; a branch follows its `if`
    Exprs exprs;      // likewise, in the last of them
} Site;

// The end of a word counts as in it.
Site find_site(Arena *arena, const Source *source, uint32_t offset);

// The innermost item, or NULL.
const Item *site_item(const Site *site);

// The expression so many levels around the innermost one, or NULL.
const Expr *site_expr(const Site *site, size_t outward);

// The body that holds the innermost item.
const Body *site_body(const Site *site);

// Whether the innermost expression is a field's value, or an element or an alternative of it.
bool is_field_value(const Site *site);

bool is_quoted(Span span);

// `source` with other text in place of a span of it.
const Source *source_with(Arena *arena, Span span, const char *replacement);

#endif
