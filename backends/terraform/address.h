// What Terraform calls the graph's nodes. These names are in people's state, so no release may change them.
#ifndef KC_BACKENDS_TERRAFORM_ADDRESS_H
#define KC_BACKENDS_TERRAFORM_ADDRESS_H

#include "graph/graph.h"

bool address_is_identifier(const char *text);

// No label starts with "_", so one in front escapes a name that is reserved or starts with a digit.
const char *address_variable_name(const Node *input);
const char *address_output_name(const Node *output);

// The expression that an input has in place of a variable, or NULL.
const char *address_input_expression(const Node *input);

// The names of the helm_release that installs a bundle, and of the kubernetes_secret_v1 for a Secret.
const char *address_release_name(Arena *arena, const char *bundle);
const char *address_secret_name(const Node *secret);

// The address of any node but a provider, connection or output. An object stands for its own Secret resource.
const char *address_of(const Node *node);
const char *address_of_reference(const Term *reference);

// Whether a `moved` block can lead from that address to a Secret's own resource, which takes the same type.
bool address_moves_to_secret(const char *from);

#endif
