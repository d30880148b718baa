// The deploy-time values that a program refers to. A use may come before its value is provided: it then gets
// a promise, an empty reference that is overwritten in place at the end.
#include "cloud/lowering.h"

typedef struct Promise {
    Term term; // first, so that the promise is found from its term
    const Value *use;
    enum { WAITING, RESOLVING, KEPT } state;
} Promise;

void provide(Lowering *lowering, Term *value, const char *key, ...) {
    va_list arguments;
    va_start(arguments, key);
    map_put(lowering->arena, &lowering->provided, text_vformat(lowering->arena, key, arguments), value);
    va_end(arguments);
}

bool wanted(const Lowering *lowering, const char *key) {
    return map_get(&lowering->cluster->references, key) != NULL;
}

const char *use_key(const Lowering *lowering, const Reference *reference) {
    const char *kind = text_equal(reference->kind, "subnet") ? "network.subnet" : reference->kind;
    const Head *block =
        reference->label ? find_block(lowering->arena, lowering->cluster, kind, reference->label) : NULL;
    Reference worn = *reference;
    worn.label = block ? block->label : reference->label;
    return reference_key(lowering->arena, &worn);
}

static Term *provided_for(Lowering *lowering, const Value *use) {
    return map_get(&lowering->provided, use_key(lowering, use->reference));
}

Term *lower_reference(Lowering *lowering, const Value *use) {
    Term *value = provided_for(lowering, use);
    if (value)
        return value;
    Promise *promise = NEW(lowering->arena, Promise);
    promise->term = (Term){.kind = TERM_REFERENCE, .secret = use->secret, .arena = lowering->arena};
    promise->use = use;
    list_add(lowering->arena, &lowering->promises, promise);
    return &promise->term;
}

static void report_unavailable(Lowering *lowering, const Value *use) {
    Arena *arena = lowering->arena;
    const char *key = reference_key(arena, use->reference);
    Reference holder = {.kind = use->reference->kind, .label = use->reference->label};
    const char *prefix = text_format(arena, "%s.", reference_key(arena, &holder));
    Strings others = {0};
    EACH_ENTRY (entry, lowering->provided)
        if (entry->value && text_starts_with(entry->key, prefix))
            list_add(arena, &others, entry->key);
    Diagnostic *error =
        error_at(lowering->diagnostics, "deploy-time-value", use->span, "this cluster has no %s", key);
    if (others.count > 0)
        add_help(error, "it has %s", text_join(arena, &others, ", "));
    else
        add_help(error, "only an access block with a service_account has a token; remove this use, or add "
                        "what makes the value");
}

static void keep_promise(Term *term, void *context) {
    if (term->node)
        return;
    Lowering *lowering = context;
    Promise *promise = (Promise *)term;
    Term *value = provided_for(lowering, promise->use);
    if (promise->state == RESOLVING) {
        Diagnostic *error =
            error_at(lowering->diagnostics, "deploy-time-value", promise->use->span,
                     "%s is defined by itself", reference_key(lowering->arena, promise->use->reference));
        add_help(error, "write the value, or take it from an input");
        value = NULL;
    } else if (value) {
        promise->state = RESOLVING;
        term_each_reference(value, keep_promise, lowering);
    } else {
        report_unavailable(lowering, promise->use);
    }
    if (promise->state == KEPT)
        return;
    bool secret = term->secret;
    *term = value ? *value : *term_string(lowering->arena, "");
    term->secret |= secret;
    promise->state = KEPT;
}

// A kept promise may have put plain text, or joined text, inside joined text.
static void rejoin(Term *term) {
    if (term->kind == TERM_MAP) {
        EACH_ENTRY (slot, term->entries)
            rejoin(((Entry *)slot->value)->value);
    } else if (term->kind == TERM_LIST || term->kind == TERM_CALL) {
        EACH (Term, item, term->items)
            rejoin(item);
    }
    if (term->kind == TERM_CALL && term->function == CALL_CONCAT) {
        bool secret = term->secret;
        *term = *term_join(term->arena, term);
        term->secret |= secret;
    }
}

void resolve_references(Lowering *lowering) {
    if (lowering->promises.count == 0)
        return;
    EACH (Promise, promise, lowering->promises)
        if (promise->state == WAITING)
            keep_promise(&promise->term, lowering);
    EACH (Node, node, lowering->graph->nodes)
        rejoin(node->arguments);
}
