// Literal text in HCL's strings and heredocs. This is the one place where it is escaped.
#ifndef KC_BACKENDS_TERRAFORM_LITERAL_H
#define KC_BACKENDS_TERRAFORM_LITERAL_H

#include "graph/term.h"

typedef enum {
    LITERAL_QUOTED,
    LITERAL_KEY, // quoted, and such that its width can be counted
    LITERAL_HEREDOC,
} LiteralStyle;

typedef struct {
    LiteralStyle style;
    size_t indent;      // of a heredoc's lines
    bool at_line_start; // of a heredoc; kept up to date
} LiteralPlace;

void literal_add(Buffer *out, LiteralPlace *place, const char *text, bool before_interpolation);

// `parts` is a list of strings and, for the interpolations between them, other terms. The answer is the word
// that ends the heredoc, or NULL if they are on one line or an indented heredoc would change them.
const char *heredoc_marker(const Term *parts);

#endif
