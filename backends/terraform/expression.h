// Terms as Terraform expressions.
#ifndef KC_BACKENDS_TERRAFORM_EXPRESSION_H
#define KC_BACKENDS_TERRAFORM_EXPRESSION_H

#include "backends/terraform/hcl.h"
#include "graph/term.h"

// Terms for what only Terraform has: `name(argument)`, and an expression that is written as it is.
Term *hcl_call(const char *name, Term *argument);
Term *hcl_verbatim(Arena *arena, const char *expression);

// Whether the term is written on one line, or is a list of such that is broken only for its length.
bool is_flat(const Term *term);

const char *hcl_one_line(const Term *term);

// `name = value` in a block. One that takes several lines is set apart. Does nothing with a NULL value.
void hcl_attribute(Hcl *hcl, const char *name, const Term *value);
void hcl_attributes(Hcl *hcl, const Term *map);

#endif
