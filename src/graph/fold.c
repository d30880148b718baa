// Rewrites the references in a term, for a node that is printed apart from what it refers to.
#include "graph/finishing.h"
#include "graph/provider_table.h"

typedef Term *Replace(Term *reference, void *context);

static Term *replace_in_map(Term *map, Replace *replace, void *context) {
    Term *result = term_map(map->arena);
    EACH_ENTRY (slot, map->entries) {
        Entry *entry = NEW(map->arena, Entry);
        *entry = *(const Entry *)slot->value;
        entry->value = replace_references(entry->value, replace, context);
        if (entry->computed_key)
            entry->computed_key = replace_references(entry->computed_key, replace, context);
        if (entry->computed_key && entry->computed_key->kind == TERM_STRING)
            *entry = (Entry){.key = entry->computed_key->text, .value = entry->value};
        map_put(map->arena, &result->entries, entry->key, entry);
    }
    return result;
}

static Term *replace_in_items(Term *term, Replace *replace, void *context) {
    Term *result = term_list(term->arena);
    EACH (Term, item, term->items)
        term_append(result, replace_references(item, replace, context));
    if (term->kind == TERM_CALL && term->function == CALL_CONCAT)
        return term_join(term->arena, result);
    result->kind = term->kind;
    result->function = term->function;
    return result;
}

Term *replace_references(Term *term, Replace *replace, void *context) {
    if (term->kind == TERM_REFERENCE)
        return replace(term, context);
    if (term_is_literal(term))
        return term;
    Term *result = term->kind == TERM_MAP ? replace_in_map(term, replace, context)
                                          : replace_in_items(term, replace, context);
    result->secret |= term->secret;
    return result;
}

static Term *literal_or_itself(Term *reference, void *unused) {
    (void)unused;
    Term *literal = folded_literal(reference);
    return literal ? literal : reference;
}

static Term *literal_argument(const Node *node, const char *path, Target target) {
    Lifecycle lifecycle = node_lifecycle(node, target);
    EACH (const char, ignored, lifecycle.ignored)
        if (text_starts_with(text_format(node->graph->arena, "%s.", path),
                             text_format(node->graph->arena, "%s.", ignored)))
            return NULL;
    Term *argument = term_at(node_arguments(node, target), path);
    if (!argument || argument->kind == TERM_MAP || argument->kind == TERM_LIST)
        return NULL;
    argument = replace_references(argument, literal_or_itself, NULL);
    return argument->kind == TERM_STRING ? argument : NULL;
}

static bool is_open_text(const Node *node, const char *path) {
    PathStep step = last_step(node, path);
    return step.known && !strchr(path, '[') && step.facts->shape == SHAPE_STRING && !step.facts->sensitive;
}

Term *folded_literal(const Term *reference) {
    const Node *node = reference->node;
    if (node->kind == NODE_INPUT || node->kind == NODE_OBJECT)
        return NULL;
    const char *path =
        node->kind == NODE_LOCAL ? "value" : text_replace(node->graph->arena, reference->path, "[0]", "");
    if (node->kind != NODE_LOCAL && !is_open_text(node, path))
        return NULL;
    Term *literal = literal_argument(node, path, TARGET_TERRAFORM);
    if (!literal || (!node->patched[TARGET_TERRAFORM] && !node->patched[TARGET_PULUMI]))
        return literal;
    const Term *in_pulumi = literal_argument(node, path, TARGET_PULUMI);
    return in_pulumi && text_equal(literal->text, in_pulumi->text) ? literal : NULL;
}
