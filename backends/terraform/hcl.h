// HCL text, laid out as `terraform fmt` leaves it.
#ifndef KC_BACKENDS_TERRAFORM_HCL_H
#define KC_BACKENDS_TERRAFORM_HCL_H

#include "graph/term.h"

typedef struct Assignment Assignment;

// Start with `Hcl hcl = {.out = {.arena = arena}}`.
typedef struct {
    Buffer out;
    size_t depth;
    size_t line;       // counts the line ends that `terraform fmt` sees: not those in a heredoc
    size_t line_start; // in `out`
    bool after_item;   // the open block or file has something in it already
    bool wants_gap;    // a blank line goes before its next item
    LIST(Assignment) assignments;
} Hcl;

// A line that ends in opening brackets indents what follows by one level, however many they are.
void hcl_new_line(Hcl *hcl);
void hcl_indent(Hcl *hcl);
void hcl_outdent(Hcl *hcl);

// Items of a file or block. Each starts its own line.
void hcl_gap(Hcl *hcl); // a blank line, unless nothing comes before or after it
void hcl_comment(Hcl *hcl, const char *text);
void hcl_open_block(Hcl *hcl, const char *comment, const char *format, ...) PRINTF_LIKE(3, 4);
void hcl_close_block(Hcl *hcl);
void hcl_start_item(Hcl *hcl);

// Call after writing a key at the start of a line; write the value, then end the assignment.
Assignment *hcl_start_assignment(Hcl *hcl);
void hcl_end_assignment(Hcl *hcl, Assignment *assignment);

// `name = expression`, where both are HCL already.
void hcl_assign(Hcl *hcl, const char *name, const char *expression);

// The whole text, with "=" aligned.
Buffer hcl_finish(Hcl *hcl, Arena *arena);

// expression.c

// Terms for what only Terraform has: `name(argument)`, and an expression that is written as it is.
Term *hcl_call(const char *name, Term *argument);
Term *hcl_verbatim(Arena *arena, const char *expression);

// Whether the term is written on one line, or is a list of such that is broken only for its length.
bool hcl_is_flat(const Term *term);

const char *hcl_one_line(const Term *term);

// `name = value` in a block. One that takes several lines is set apart. Does nothing with a NULL value.
void hcl_attribute(Hcl *hcl, const char *name, const Term *value);
void hcl_attributes(Hcl *hcl, const Term *map);

#endif
