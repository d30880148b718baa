// A Karpenter pool's node class: its own, one that several pools share, or one that something else makes.
#include "cloud/kubernetes/kubernetes.h"

const char *node_class_name(const Pool *pool) {
    const Setting *name = &pool->node_class.object.head.name;
    return name->written ? name->text : pool->head.name.text;
}

void describe_object(Lowering *lowering, Node *object, const KarpenterObject *block) {
    set(object, "metadata.labels", lower(lowering, &block->labels));
    set(object, "metadata.annotations", lower(lowering, &block->annotations));
}

static bool same_terms(const Term *left, const Term *right);

// The first key in which two maps differ, or NULL.
static const char *first_difference(const Term *left, const Term *right) {
    EACH_ENTRY (entry, left->entries)
        if (!same_terms(term_get(left, entry->key), term_get(right, entry->key)))
            return entry->key;
    EACH_ENTRY (entry, right->entries)
        if (!term_get(left, entry->key))
            return entry->key;
    return NULL;
}

static bool same_terms(const Term *left, const Term *right) {
    if (!left || !right || left->kind != right->kind)
        return left == right;
    switch (left->kind) {
    case TERM_NULL:
        return true;
    case TERM_BOOL:
        return left->boolean == right->boolean;
    case TERM_MAP:
        return !first_difference(left, right);
    case TERM_REFERENCE:
        return left->node == right->node &&
               (left->path == right->path || text_equal(left->path, right->path));
    case TERM_LIST:
    case TERM_CALL: {
        bool same = left->function == right->function && left->items.count == right->items.count;
        EACH (const Term, item, left->items)
            same = same && same_terms(item, right->items.items[item_index]);
        return same;
    }
    default:
        return text_equal(left->text, right->text);
    }
}

static void check_alike(Lowering *lowering, const Pool *pool, Node *class, const Term *spec) {
    const KarpenterObject *block = &pool->node_class.object;
    const char *difference = first_difference(map_at(class, "spec"), spec);
    if (!same_terms(term_at(class->arguments, "metadata.labels"), lower(lowering, &block->labels)))
        difference = "labels";
    if (!same_terms(term_at(class->arguments, "metadata.annotations"), lower(lowering, &block->annotations)))
        difference = "annotations";
    if (!difference)
        return;
    Diagnostic *error = error_at(lowering->diagnostics, "field-value",
                                 block->head.name.written ? block->head.name.span : pool->head.span,
                                 "the pools that share node class \"%s\" differ in its %s",
                                 node_class_name(pool), difference);
    add_related(error, class->origin.span, "the first of them");
    add_help(error, "give each pool a class of its own, or have both use one template for it");
}

static void note_written_names(Lowering *lowering) {
    EACH (const Pool, pool, lowering->cluster->pools)
        if (pool->node_class.object.head.name.written && node_class_name(pool))
            map_put(lowering->arena, &lowering->written_class_names, node_class_name(pool), pool);
}

// A class that has a name of its own has a bundle of its own, so that it outlives any one of its pools.
Node *lower_node_class(Lowering *lowering, const Pool *pool, const KarpenterFlavour *flavour, Term *spec) {
    const NodeClass *block = &pool->node_class;
    const char *name = node_class_name(pool);
    Node *class = map_get(&lowering->node_classes, name);
    if (known(&block->create) && !block->create.flag)
        return class;
    spec = term_merge(spec, lower(lowering, &block->object.spec));
    if (class) {
        check_alike(lowering, pool, class, spec);
        return class;
    }
    if (lowering->node_classes.entries.count == 0)
        note_written_names(lowering);
    class = map_get(&lowering->written_class_names, name)
                ? object(lowering->graph,
                         bundle_name(lowering->arena, "class", text_replace(lowering->arena, name, ".", "-")),
                         flavour->class_api_version, flavour->class_kind, NULL, name)
                : block_object(lowering, &pool->head, flavour->class_api_version, flavour->class_kind, NULL,
                               name);
    describe_object(lowering, class, &block->object);
    set(class, "spec", spec);
    map_put(lowering->arena, &lowering->node_classes, name, class);
    return class;
}
