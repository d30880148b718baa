// The blocks that name a node by its address: patches, whose changes are merged for each target, and
// adoptions.
#include "graph/finishing.h"

static const char *const TARGET_WORDS[TARGET_COUNT] = {"terraform", "pulumi", "k8s"};

// How each backend spells a Lifecycle in a patch. Pulumi's flag is the opposite of create_first.
typedef struct {
    const char *block, *ignored, *protect, *order;
} LifecycleWords;

static const LifecycleWords LIFECYCLE_WORDS[] = {
    [TARGET_TERRAFORM] = {"lifecycle", "ignore_changes", "prevent_destroy", "create_before_destroy"},
    [TARGET_PULUMI] = {"options", "ignoreChanges", "protect", "deleteBeforeReplace"},
};

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const Patch *patch;
    Node *node;
    Target target;
} Patching;

static Span span_of(const Patching *patching, const Entry *entry) {
    return entry->key_span.source ? entry->key_span : patching->patch->span;
}

static Diagnostic *refuse(const Patching *patching, const Entry *entry, const char *fault) {
    return diagnostic_error(patching->diagnostics, "patch", span_of(patching, entry), "\"%s\" of %s %s",
                            entry->key, patching->patch->address, fault);
}

static void refuse_unknown(const Patching *patching, const Entry *entry, const char *words) {
    Strings known = text_split(patching->arena, words, " ");
    Diagnostic *error = refuse(patching, entry, "cannot be patched here");
    if (!diagnostic_suggest(error, entry->key, &known))
        diagnostic_help(error, "use %s", text_alternatives(patching->arena, &known));
}

static void patch_ignored(const Patching *patching, const Entry *entry, Lifecycle *lifecycle) {
    Term *paths =
        entry->value->kind == TERM_LIST ? entry->value : term_list_of(patching->arena, entry->value);
    Strings ignored = {0};
    list_add_all(patching->arena, &ignored, lifecycle->ignored);
    EACH (const Term, written, paths->items) {
        const char *text = written->kind == TERM_STRING ? written->text : "";
        const char *path = finish_conform_path(patching->node, text, patching->target);
        if (path)
            strings_add_once(patching->arena, &ignored, path);
        else
            diagnostic_help(
                refuse(patching, entry,
                       text_format(patching->arena, "names \"%s\", which is not an argument", text)),
                "list whole arguments in quotes, with dots between the steps, such as \"tags\"");
    }
    lifecycle->ignored = ignored;
}

static void patch_lifecycle(const Patching *patching, const Entry *block) {
    const LifecycleWords *words = &LIFECYCLE_WORDS[patching->target];
    const char *known =
        text_format(patching->arena, "%s %s %s", words->ignored, words->protect, words->order);
    if (block->value->kind != TERM_MAP) {
        diagnostic_help(refuse(patching, block, "takes a map"), "write it as { %s = true }", words->protect);
        return;
    }
    Lifecycle *lifecycle =
        COPY(patching->arena, Lifecycle, deployment_lifecycle(patching->node, patching->target));
    EACH_TERM_ENTRY (entry, block->value) {
        if (!text_among(entry->key, known))
            refuse_unknown(patching, entry, known);
        else if (text_equal(entry->key, words->ignored))
            patch_ignored(patching, entry, lifecycle);
        else if (entry->value->kind != TERM_BOOL)
            diagnostic_help(refuse(patching, entry, "takes true or false"),
                            "write true or false, without quotes");
        else if (text_equal(entry->key, words->protect))
            lifecycle->protect = entry->value->boolean;
        else
            lifecycle->create_first = entry->value->boolean == (patching->target == TARGET_TERRAFORM);
    }
    patching->node->patched_lifecycle[patching->target] = lifecycle;
}

// The changes that are arguments, once the rest have been applied or refused.
static Term *argument_changes(const Patching *patching, const Term *changes) {
    static const char K8S_CHART_KEYS[] = "name namespace repository chart version values";
    Term *arguments = term_map(patching->arena);
    EACH_ENTRY (slot, changes->entries) {
        if (patching->target == TARGET_K8S && !text_among(slot->key, K8S_CHART_KEYS))
            refuse_unknown(patching, slot->value, K8S_CHART_KEYS);
        else if (patching->target != TARGET_K8S && finish_is_created(patching->node) &&
                 text_equal(slot->key, LIFECYCLE_WORDS[patching->target].block))
            patch_lifecycle(patching, slot->value);
        else
            map_put(patching->arena, &arguments->entries, slot->key, slot->value);
    }
    return arguments;
}

// `carried` has the keys of `changes` for which kubernetes_secret_v1 has an argument.
static void refuse_uncarried(const Patching *patching, const Term *changes, const char *carried) {
    if (!changes || changes->kind != TERM_MAP)
        return;
    EACH_TERM_ENTRY (entry, changes)
        if (entry->value->kind != TERM_NULL && !text_among(entry->key, carried))
            diagnostic_help(refuse(patching, entry, "has no place in Terraform's kubernetes_secret_v1"),
                            "remove it from `terraform`%s",
                            patching->node->stands_alone ? ", or write the Secret in a `manifest` block"
                                                         : "");
}

// Other nodes find an object by its kind and name, so those stay.
static Term *patched_object(const Patching *patching, Term *base, Term *changes) {
    static const char *const FIXED[] = {"kind", "metadata.name", "metadata.namespace"};
    if (patching->target == TARGET_TERRAFORM &&
        (patching->node->stands_alone || node_is_token_secret(patching->node))) {
        refuse_uncarried(patching, changes, "apiVersion kind metadata type immutable data stringData");
        refuse_uncarried(patching, term_get(changes, "metadata"), "name namespace labels annotations");
    }
    Term *merged = term_merge(base, changes);
    const char *changed = term_text(term_get(merged, "apiVersion")) ? NULL : "apiVersion";
    for (size_t i = 0; i < COUNT_OF(FIXED) && !changed; i++) {
        const Term *was = term_at(base, FIXED[i]), *now = term_at(merged, FIXED[i]);
        changed = was == now || text_equal(term_text(was), term_text(now)) ? NULL : FIXED[i];
    }
    if (!changed)
        return merged;
    diagnostic_help(diagnostic_error(patching->diagnostics, "patch", patching->patch->span,
                                     "this patch changes \"%s\", which identifies %s", changed,
                                     patching->patch->address),
                    "change it in the block that makes the object");
    return base;
}

// What to do about a target that does not hold the node, or NULL if it does.
static const char *remedy_for_absence(const Node *node, Target target) {
    if (node->graph->left_out[target])
        return "the cluster's targets leave that output out: add it there, or remove this part of the patch";
    if (target == TARGET_K8S)
        return node_is_in_cluster(node)
                   ? NULL
                   : "it has only charts and Kubernetes objects: use terraform or pulumi here";
    if (node_is_in_cluster(node) && node->graph->in_cluster == IN_CLUSTER_GITOPS)
        return "with in_cluster = \"gitops\", charts and objects are only in the k8s output: use k8s here";
    return NULL;
}

static bool target_holds_node(const Patching *patching) {
    const char *remedy = remedy_for_absence(patching->node, patching->target);
    if (remedy)
        diagnostic_help(diagnostic_error(patching->diagnostics, "patch", patching->patch->span,
                                         "the %s output does not hold %s", TARGET_WORDS[patching->target],
                                         patching->patch->address),
                        "%s", remedy);
    return !remedy;
}

static void apply_patch(const Patching *patching) {
    Term *changes = patching->patch->changes[patching->target];
    if (!changes || !target_holds_node(patching))
        return;
    Node *node = patching->node;
    Term *base = deployment_arguments(node, patching->target);
    node->patched[patching->target] =
        node->kind == NODE_OBJECT
            ? patched_object(patching, base, changes)
            : finish_conform_patch(node, base, argument_changes(patching, changes), patching->target,
                                   patching->patch->span, patching->diagnostics);
}

bool node_is_patchable(const Node *node) {
    return (finish_is_created(node) && !node->forgotten) || node->kind == NODE_LOOKUP ||
           node->kind == NODE_PROVIDER;
}

// Reports that `written` is none of the keys of `by_address`, and names those that are near.
static void report_unknown_address(Diagnostics *diagnostics, const char *rule, const char *written, Span span,
                                   const Map *by_address) {
    Arena *arena = diagnostics->arena;
    enum { MOST_SHOWN = 8 };
    Diagnostic *error =
        diagnostic_error(diagnostics, rule, span, "nothing generated has the address \"%s\"", written);
    Strings addresses = map_keys(arena, by_address);
    if (diagnostic_suggest(error, written, &addresses))
        return;
    size_t type_end = text_starts_with(written, "data.") ? strlen("data.") : 0;
    type_end += strcspn(written + type_end, ".");
    Strings alike = {0};
    EACH (const char, address, addresses)
        if (alike.count < MOST_SHOWN && strncmp(address, written, type_end) == 0 && address[type_end] == '.')
            list_add(arena, &alike, address);
    if (alike.count > 0)
        diagnostic_help(error, "did you mean %s?", text_alternatives(arena, &alike));
    else
        diagnostic_help(error, "use TYPE.NAME as the generated Terraform spells it, or Kind.name or "
                               "Kind.namespace/name for a Kubernetes object");
}

static void add_patchable(Map *by_address, Node *node) {
    if (node_is_patchable(node))
        map_put(node->graph->arena, by_address, node_address(node), node);
}

void finish_apply_patches(Graph *graph, Diagnostics *diagnostics) {
    if (graph->patches.count == 0)
        return;
    Map by_address = {0};
    EACH (Node, node, graph->nodes) {
        add_patchable(&by_address, node);
        if (node->finder && graph->in_cluster == IN_CLUSTER_SEPARATE)
            add_patchable(&by_address, node->finder);
    }
    EACH (const Patch, patch, graph->patches) {
        Node *node = map_get(&by_address, patch->address);
        if (!node)
            report_unknown_address(diagnostics, "patch", patch->address, patch->span, &by_address);
        else
            for (Target target = 0; target < TARGET_COUNT; target++)
                apply_patch(&(Patching){graph->arena, diagnostics, patch, node, target});
    }
}

void finish_check_patches_landed(const Deployment *deployment, Diagnostics *diagnostics) {
    Map by_address = {0};
    EACH (const Root, root, deployment->roots)
        EACH (Node, node, root->nodes)
            if (node->patched[TARGET_TERRAFORM] || node->patched[TARGET_PULUMI])
                add_patchable(&by_address, node);
    EACH (const Patch, patch, deployment->graph->patches)
        if ((patch->changes[TARGET_TERRAFORM] || patch->changes[TARGET_PULUMI]) &&
            !map_get(&by_address, patch->address))
            diagnostic_help(diagnostic_error(diagnostics, "patch", patch->span,
                                             "%s is not generated, because nothing uses it", patch->address),
                            "remove this patch");
}

// Adoptions: finds the node that each names, and refuses two claims on one thing that exists.

static bool can_be_adopted(const Node *node, const Adoption *adoption, Diagnostics *diagnostics) {
    bool left_to_gitops = node->kind == NODE_CHART && node->graph->in_cluster == IN_CLUSTER_GITOPS;
    if (node->kind != NODE_OBJECT && !left_to_gitops)
        return true;
    Diagnostic *error =
        diagnostic_error(diagnostics, "adopt", adoption->span, "%s cannot be adopted", adoption->address);
    if (left_to_gitops)
        diagnostic_help(
            error, "remove this: with in_cluster = \"gitops\", neither Terraform nor Pulumi holds a chart");
    else
        diagnostic_help(
            error,
            "remove this: Terraform installs objects through Helm, which takes one over once it has the "
            "release's annotations and label");
    return false;
}

static void claim_once(Map *claims, const Node *node, const char *what, Span span, Diagnostics *diagnostics) {
    const Node *first = map_get(claims, what);
    if (!first) {
        map_put(node->graph->arena, claims, what, node);
        return;
    }
    Diagnostic *error = diagnostic_error(diagnostics, "adopt", span, "%s is adopted twice", what);
    diagnostic_related(error, first->adoption->span, "%s adopts it here", first->adoption->address);
    diagnostic_help(error, "give each resource its own, or remove one of the two blocks");
}

static void check_claims(Map *claims, const Map *by_address, const Node *node, Diagnostics *diagnostics) {
    const Adoption *adoption = node->adoption;
    const Node *generated = adoption->from ? map_get(by_address, adoption->from) : NULL;
    if (generated)
        diagnostic_help(diagnostic_error(diagnostics, "adopt", adoption->from_span,
                                         "%s is an address that kc generates", adoption->from),
                        "%s",
                        generated == node
                            ? "remove `from`: a resource that has this address already needs no move"
                            : "move it aside with `terraform state mv`, and adopt it from its new address");
    else if (adoption->from)
        claim_once(claims, node, adoption->from, adoption->from_span, diagnostics);
    if (adoption->id)
        claim_once(claims, node, text_format(node->graph->arena, "the %s \"%s\"", node->type, adoption->id),
                   adoption->id_span, diagnostics);
}

void finish_apply_adoptions(Graph *graph, Diagnostics *diagnostics) {
    if (graph->adoptions.count == 0)
        return;
    Map by_address = {0};
    Map claims = {0};
    EACH (Node, node, graph->nodes)
        if (finish_is_created(node) && !node->forgotten)
            map_put(graph->arena, &by_address, node_address(node), node);
    EACH (const Adoption, adoption, graph->adoptions) {
        Node *node = map_get(&by_address, adoption->address);
        if (!node) {
            report_unknown_address(diagnostics, "adopt", adoption->address, adoption->span, &by_address);
        } else if (can_be_adopted(node, adoption, diagnostics)) {
            node->adoption = adoption;
            check_claims(&claims, &by_address, node, diagnostics);
        }
    }
}
