// Checks that each reference and edge leads somewhere, and tells which references give secrets.
#include "graph/finishing.h"
#include "graph/provider_table.h"

static bool table_can_read(const Node *node, const char *path) {
    EACH_STEP (step, node, path) {
        const PathFacts *facts = step.facts;
        if (!step.known || facts->pulumi_only || facts->pulumi_output.element == PULUMI_ABSENT)
            return false;
        if (step.index ? !facts->terraform_list : facts->terraform_list && !step.last)
            return false;
        if (facts->shape == SHAPE_MAP)
            break;
    }
    return true;
}

bool can_refer_to(const Node *node, const char *path) {
    switch (node->kind) {
    case NODE_INPUT:
    case NODE_LOCAL:
        return !path || !*path;
    case NODE_OBJECT:
        return text_equal(node->type, "Secret") && text_starts_with(path, "data.");
    case NODE_LOOKUP:
    case NODE_RESOURCE:
    case NODE_CHART:
        return path && table_can_read(node, path);
    default:
        return false;
    }
}

static void check_each(const Nodes *nodes, const Node *user, Terms references, Diagnostics *diagnostics) {
    EACH (const Term, reference, references) {
        const Node *node = reference->node;
        if (!is_among(node, nodes))
            internal_error(diagnostics, user, "refers to %s, which is not in the graph", patch_address(node));
        else if (!can_refer_to(node, reference->path))
            internal_error(diagnostics, user,
                           "refers to \"%s\" of %s, which the provider table does not have in that form",
                           reference->path ? reference->path : "", patch_address(node));
    }
}

void check_references(const Nodes *nodes, Diagnostics *diagnostics) {
    number_nodes(nodes);
    EACH (const Node, node, *nodes) {
        bool noted = !node->patched[TARGET_TERRAFORM];
        check_each(nodes, node, noted ? node->references[TARGET_TERRAFORM] : references_in(node->arguments),
                   diagnostics);
        for (Target target = 0; target < TARGET_COUNT; target++)
            check_each(nodes, node, references_in(node->patched[target]), diagnostics);
        if (node->finder)
            check_each(nodes, node, references_in(node->finder->arguments), diagnostics);
        EACH (const Node, earlier, node->after)
            if (!is_among(earlier, nodes))
                internal_error(diagnostics, node, "comes after %s, which is not in the graph",
                               patch_address(earlier));
    }
}

static bool attribute_is_secret(const Node *node, const char *path) {
    EACH_STEP (step, node, path)
        if (step.facts->sensitive)
            return true;
    // Terraform carries an argument's secrecy over to the attribute.
    Term *argument = node_arguments(node, TARGET_TERRAFORM);
    EACH_STEP (step, node, path)
        if (argument && argument->kind == TERM_MAP)
            argument = term_get(argument, text_copy(argument->arena, step.text, step.length));
    return argument && reveals_secret(argument);
}

static void note_secret(Term *reference, void *found) {
    const Node *node = reference->node;
    if (node->secret || node->kind == NODE_OBJECT)
        *(bool *)found = true;
    else if (node->kind == NODE_LOCAL)
        *(bool *)found |= reveals_secret(node->arguments);
    else if (node->kind != NODE_INPUT)
        *(bool *)found |= attribute_is_secret(node, reference->path);
}

bool reveals_secret(Term *term) {
    bool found = term_is_secret(term);
    if (!found)
        term_each_reference(term, note_secret, &found);
    return found;
}
