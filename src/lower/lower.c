// Lowers a cluster: its inputs, outputs, patches and state here, and the rest through its cloud.
#include "base/quantity.h"
#include "base/state_names.h"
#include "graph/ledger.h"
#include "lower/binding.h"
#include "lower/kubernetes.h"
#include "lower/names.h"
#include "lower/resources.h"
#include "model/renames.h"

#include <string.h>

static Term *as_text(Lowering *lowering, const Value *value) {
    return value->kind == VALUE_INTEGER
               ? term_concat(lowering->arena, "{}", term_int(lowering->arena, value->integer))
               : term_string(lowering->arena, value->text);
}

static Term *default_of(Lowering *lowering, const Input *declared) {
    const Value *value = declared->fallback.value;
    if (!setting_known(&declared->fallback))
        return NULL;
    if (setting_is(&declared->type, "string"))
        return as_text(lowering, value);
    if (!setting_is(&declared->type, "list"))
        return value->kind == VALUE_BARE
                   ? term_number(lowering->arena, quantity_plain_decimal(lowering->arena, value->text))
                   : lower_value(lowering, value);
    if (value->kind != VALUE_LIST)
        return term_list_of(lowering->arena, as_text(lowering, value));
    Term *list = term_list(lowering->arena);
    EACH (const Value, item, value->items)
        term_append(list, as_text(lowering, item));
    return list;
}

static void lower_inputs(Lowering *lowering) {
    EACH (const Input, declared, *lowering->cluster->inputs) {
        if (!lower_is_wanted(lowering, declared->head.path))
            continue;
        lower_section(lowering, "variables", &declared->head);
        Node *node = graph_input(lowering->graph, declared->head.name.text);
        node->secret = declared->secret.flag;
        set_text(node, "type", declared->type.text);
        set_text(node, "description", declared->description.text);
        set(node, "default", default_of(lowering, declared));
        set_text(node, "terraform", declared->terraform.text);
        lower_provide(lowering, node_ref(node, NULL), "%s", declared->head.path);
    }
}

static void lower_outputs(Lowering *lowering) {
    EACH (const Output, declared, lowering->cluster->outputs) {
        lower_section(lowering, "outputs", &declared->head);
        graph_output(lowering->graph, declared->head.name.text, lower_setting(lowering, &declared->value))
            ->secret |= declared->secret.flag;
    }
}

static void lower_targets(Lowering *lowering) {
    const Setting *targets = &lowering->cluster->targets;
    Strings names = text_split(lowering->arena, TARGET_NAMES, " ");
    EACH (const char, name, names)
        lowering->graph->left_out[name_index] = !setting_absent(targets) && !setting_is(targets, name);
}

// Unlike term_merge, this keeps a null. The keys of `own` come first, since they may be another spelling.
static Term *both_parts(Term *shared, Term *own) {
    if (!shared || !own || shared->kind != TERM_MAP || own->kind != TERM_MAP)
        return own ? own : shared;
    Term *both = term_map(own->arena);
    EACH_TERM_ENTRY (entry, own)
        term_put(both, entry->key, both_parts(term_get(shared, entry->key), entry->value));
    EACH_TERM_ENTRY (entry, shared)
        if (!term_get(own, entry->key))
            term_put(both, entry->key, entry->value);
    return both;
}

static void lower_patches(Lowering *lowering) {
    EACH (const PatchBlock, block, lowering->cluster->patches) {
        Patch *patch = COPY(lowering->arena, Patch, {.address = block->head.label, .span = block->head.span});
        patch->removes = block->remove.flag;
        patch->shared = lower_setting(lowering, &block->set);
        patch->own[TARGET_TERRAFORM] = lower_setting(lowering, &block->terraform);
        patch->own[TARGET_PULUMI] = lower_setting(lowering, &block->pulumi);
        patch->own[TARGET_K8S] = lower_setting(lowering, &block->k8s);
        for (Target target = 0; target < TARGET_COUNT; target++)
            patch->changes[target] = both_parts(patch->shared, patch->own[target]);
        list_add(lowering->arena, &lowering->graph->patches, patch);
    }
}

static const char *text_at(const Term *settings, const char *path) {
    const Term *term = term_at(settings, path);
    return term && (term->kind == TERM_STRING || term->kind == TERM_NUMBER) ? term->text : NULL;
}

static const char *second_state_name(Arena *arena, const char *name) {
    static const char ENDING[] = ".tfstate";
    size_t stem = strlen(name) - (text_ends_with(name, ENDING) ? strlen(ENDING) : 0);
    while (stem > 0 && name[stem - 1] == '/')
        stem--;
    return text_format(arena, "%.*s%sin-cluster%s", (int)stem, name, stem ? "-" : "", name + stem);
}

static Term *second_root_settings(Term *settings, const char *path, const char *name) {
    static const char *const LOCK_ADDRESSES[] = {"lock_address", "unlock_address"};
    Arena *arena = settings->arena;
    const char *second = second_state_name(arena, name);
    Term *changes = term_map(arena);
    set_text(changes, path, second);
    for (size_t i = 0; i < COUNT_OF(LOCK_ADDRESSES); i++) {
        const char *address = text_at(settings, LOCK_ADDRESSES[i]);
        if (text_starts_with(address, name))
            set(changes, LOCK_ADDRESSES[i], term_format(arena, "%s%s", second, address + strlen(name)));
    }
    return term_merge(settings, changes);
}

static void lower_backend(Lowering *lowering, const TerraformBlock *block) {
    Arena *arena = lowering->arena;
    StateBackend *backend = &lowering->graph->backend;
    Term *settings =
        block->backend_settings ? lower_value(lowering, block->backend_settings) : term_map(arena);
    *backend = (StateBackend){block->backend_type, settings, settings, .span = block->backend.span};
    const StateName *naming = state_name_of(backend->type);
    const char *written = naming ? text_at(settings, naming->path) : NULL;
    if (written || (naming && naming->fallback))
        backend->second_settings =
            second_root_settings(settings, naming->path, written ? written : naming->fallback);
}

static void lower_provider_constraints(Lowering *lowering) {
    for (Target target = TARGET_TERRAFORM; target <= TARGET_PULUMI; target++)
        EACH (const Setting, entry, cluster_providers(lowering->cluster, target)->items)
            map_put(lowering->arena, &lowering->graph->provider_constraints[target], entry->key, entry->text);
}

static void lower_adoption(Lowering *lowering) {
    const Cluster *cluster = lowering->cluster;
    lowering->graph->child_module = cluster->terraform.module.flag;
    if (cluster->terraform.backend_type)
        lower_backend(lowering, &cluster->terraform);
    EACH (const Setting, address, cluster->terraform.forget.items)
        list_add(lowering->arena, &lowering->graph->left_to_others, address->text);
    EACH (const AdoptBlock, block, cluster->adoptions) {
        Adoption *adoption = NEW(lowering->arena, Adoption);
        *adoption = (Adoption){block->head.label, block->from.text, block->id.text,
                               block->head.span,  block->from.span, block->id.span};
        list_add(lowering->arena, &lowering->graph->adoptions, adoption);
    }
}

static Graph *lower_as_labelled(Arena *arena, const Catalog *catalog, const Cluster *cluster) {
    Graph *graph = graph_new(arena, cluster->head.label);
    if (!setting_is(&cluster->in_cluster, "together"))
        graph->in_cluster =
            setting_is(&cluster->in_cluster, "separate") ? IN_CLUSTER_SEPARATE : IN_CLUSTER_GITOPS;
    graph->protect = cluster->protect.flag;
    Lowering lowering = {.arena = arena, .catalog = catalog, .cluster = cluster, .graph = graph};

    lower_inputs(&lowering);
    resources_declare(&lowering);
    cluster->on->lowering->lower(&lowering);
    binding_set_remaining(&lowering);
    resources_add_to_graph(&lowering);
    kube_lower_contents(&lowering);
    kube_mark_namespaces(&lowering);
    lower_outputs(&lowering);
    lower_targets(&lowering);
    lower_patches(&lowering);
    lower_adoption(&lowering);
    lower_provider_constraints(&lowering);
    lower_resolve_references(&lowering);
    kube_lower_after(&lowering);
    return graph;
}

// New addresses for the nodes of renamed blocks.
// Twins come from one block and are of one type. Among those, nodes of one name are twins, and the rest are
// paired in the order of their making.

static const char *family_of(const Node *node) {
    return text_format(node->graph->arena, "%s %d %s", node->origin.path, (int)node->kind, node->type);
}

static const char *full_name(const Node *node) {
    return text_format(node->graph->arena, "%s %s", family_of(node), node->name);
}

static void remember(Arena *arena, Strings *formers, const char **name, const char *next) {
    strings_add_once(arena, formers, *name);
    *name = next;
}

// An object is known by its name in the cluster, which stays. A lookup has no state to move.
static void take_address(Node *node, const Node *twin) {
    Arena *arena = node->graph->arena;
    node->first_name = node->first_name ? node->first_name : node->name;
    if (node->kind == NODE_OBJECT && node->bundle)
        remember(arena, &node->former_bundles, &node->bundle, twin->bundle);
    else if (node->kind == NODE_RESOURCE || node->kind == NODE_CHART)
        remember(arena, &node->former_names, &node->name, twin->name);
    else if (node->kind == NODE_LOOKUP || node->kind == NODE_LOCAL)
        node->name = twin->name;
    if (node->finder)
        node->finder->name = node->name;
}

static Map by_full_name(const Graph *graph) {
    Map nodes = {0};
    EACH (const Node, node, graph->nodes)
        map_put(graph->arena, &nodes, full_name(node), node);
    return nodes;
}

// Both graphs are one cluster's, lowered under different labels. Each node of `graph` takes the address of
// its twin in `relabelled`, and remembers the one that it had. Its arguments stay as they are.
static void take_addresses(Graph *graph, const Graph *relabelled) {
    Map own = by_full_name(graph);
    Map others = by_full_name(relabelled);
    Map unpaired = {0};
    EACH (Node, node, relabelled->nodes) {
        Nodes *family = map_get_or_new(graph->arena, &unpaired, family_of(node), Nodes);
        if (!map_get(&own, full_name(node)))
            list_add(graph->arena, family, node);
    }
    EACH (Node, node, graph->nodes) {
        const Node *twin = map_get(&others, full_name(node));
        Nodes *family = map_get(&unpaired, family_of(node));
        if (!twin && family && family->count > 0) {
            twin = *family->items++;
            family->count--;
        }
        if (twin)
            take_address(node, twin);
    }
    graph->name = relabelled->name;
}

static void forget(Strings *names, const char *name) {
    size_t kept = 0;
    EACH (const char, former, *names)
        if (!text_equal(former, name))
            names->items[kept++] = former;
    names->count = kept;
}

// An address may hold the labels of two kinds of block, and either may have been renamed first.
static void follow_each_kind(Graph *graph, const Catalog *catalog, Cluster *cluster) {
    Map kinds = {0};
    EACH (const Head, head, cluster->renamed)
        map_put(graph->arena, &kinds, head->schema->kind, head);
    for (size_t i = 0; kinds.entries.count > 1 && i < kinds.entries.count; i++) {
        renames_use_labels(cluster, 0);
        EACH (Head, head, cluster->renamed)
            if (text_equal(head->schema->kind, kinds.entries.items[i]->key))
                head->label = head->block->label;
        take_addresses(graph, lower_as_labelled(graph->arena, catalog, cluster));
    }
}

// What is deployed comes from the first labels. Each later set is lowered only for its addresses.
Graph *lower_cluster(Arena *arena, const Catalog *catalog, Cluster *cluster) {
    size_t most = 0;
    EACH (const Head, head, cluster->renamed)
        most = MAX(head->renamed_from.items.count, most);
    renames_use_labels(cluster, 0);
    Graph *graph = lower_as_labelled(arena, catalog, cluster);
    for (size_t renames = 1; renames <= most; renames++) {
        if (renames == most)
            follow_each_kind(graph, catalog, cluster);
        renames_use_labels(cluster, renames);
        take_addresses(graph, lower_as_labelled(graph->arena, catalog, cluster));
    }
    renames_use_labels(cluster, PRESENT_LABELS);
    // The address that a node ends with is not one of its former ones.
    EACH (Node, node, graph->nodes) {
        forget(&node->former_names, node->name);
        forget(&node->former_bundles, node->bundle);
    }
    resources_link(graph, cluster);
    ledger_place_grants(graph, cluster->memory);
    ledger_place_grant_items(graph, cluster->memory);
    ledger_spare_stores(graph, cluster->memory);
    lower_exact_names(graph, cluster);
    if (cluster->on->lowering->finish)
        cluster->on->lowering->finish(graph, cluster);
    return graph;
}
