#include "backends/terraform/address.h"

#include "graph/finish.h"

#include <ctype.h>
#include <string.h>

bool address_is_identifier(const char *text) {
    if (!isalpha((unsigned char)*text) && *text != '_')
        return false;
    while (isalnum((unsigned char)*text) || *text == '_' || *text == '-')
        text++;
    return !*text;
}

static const char *escaped_name(Arena *arena, const char *name, bool reserved) {
    return reserved || isdigit((unsigned char)*name) ? text_format(arena, "_%s", name) : name;
}

const char *address_variable_name(const Node *input) {
    static const char RESERVED[] =
        "count depends_on for_each lifecycle locals provider providers source version";
    return escaped_name(input->graph->arena, input->name, text_among(input->name, RESERVED));
}

const char *address_output_name(const Node *output) {
    return escaped_name(output->graph->arena, output->name, false);
}

const char *address_input_expression(const Node *input) {
    const Term *expression = term_get(deployment_arguments(input, TARGET_TERRAFORM), "terraform");
    return expression && expression->kind == TERM_STRING ? expression->text : NULL;
}

const char *address_release_name(Arena *arena, const char *bundle) {
    return text_format(arena, "objects_%s", text_replace(arena, bundle, "-", "_"));
}

// A namespace holds no "." and neither name holds "_", so two Secrets never share the result.
const char *address_secret_name(const Node *secret) {
    Arena *arena = secret->graph->arena;
    return escaped_name(arena, text_underscored(arena, secret->name, "-"), false);
}

const char *address_of(const Node *node) {
    Arena *arena = node->graph->arena;
    switch (node->kind) {
    case NODE_INPUT:
        return address_input_expression(node) ? address_input_expression(node)
                                              : text_format(arena, "var.%s", address_variable_name(node));
    case NODE_LOOKUP:
        return text_format(arena, "data.%s.%s", node->type, node->name);
    case NODE_OBJECT:
        return text_format(arena, "kubernetes_secret_v1.%s", address_secret_name(node));
    default:
        return text_format(arena, "%s.%s", node->type, node->name);
    }
}

const char *address_of_reference(const Term *reference) {
    const char *address = address_of(reference->node);
    const char *path = reference->path;
    if (reference->node->kind == NODE_OBJECT)
        return text_format(reference->arena, "%s.data[\"%s\"]", address, path + strlen("data."));
    return path && *path ? text_format(reference->arena, "%s.%s", address, path) : address;
}

bool address_moves_to_secret(const char *from) {
    return text_starts_with(from, "kubernetes_secret_v1.") || strstr(from, ".kubernetes_secret_v1.");
}
