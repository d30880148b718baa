// What Terraform calls the graph's nodes. These names are in people's state, so no release may change them.
#ifndef KC_BACKENDS_TERRAFORM_ADDRESS_H
#define KC_BACKENDS_TERRAFORM_ADDRESS_H

#include "graph/graph.h"

bool is_identifier(const char *text);

// No label starts with "_", so one in front escapes a name that is reserved or starts with a digit.
const char *variable_name(const Node *input);
const char *output_name(const Node *output);

// The expression that an input has in place of a variable, or NULL.
const char *input_expression(const Node *input);

// The names of the helm_release that installs a bundle, and of the kubernetes_secret_v1 for a Secret.
const char *bundle_release_name(Arena *arena, const char *bundle);
const char *secret_resource_name(const Node *secret);

// The address of any node but a provider, connection or output. An object stands for its own Secret resource.
const char *node_address(const Node *node);
const char *reference_text(const Term *reference);

#endif
