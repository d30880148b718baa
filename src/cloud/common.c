// What every cloud lowers alike: tags, the cluster's outputs, and what reaching its API takes.
#include "cloud/lowering.h"

void lower_tags(Lowering *lowering) {
    const Setting *tags = &lowering->cluster->tags;
    if (tags->items.count > 0)
        lowering->tags = local(lowering->graph, "tags", lower(lowering, tags));
}

static bool has_entries(const Term *map) {
    return map && map->entries.entries.count > 0;
}

Term *cloud_tags(Lowering *lowering, Term *own) {
    if (!has_entries(own))
        return lowering->tags ? ref(lowering->tags, NULL) : NULL;
    if (!lowering->tags)
        return own;
    Term *merged = term_call(CALL_MERGE, ref(lowering->tags, NULL));
    term_append(merged, own);
    return merged;
}

Term *spelt_tags(Lowering *lowering, Term *own) {
    Term *tags = term_merge(lower(lowering, &lowering->cluster->tags), own);
    return has_entries(tags) ? tags : NULL;
}

Term *shell_term(Term *text) {
    if (text->kind == TERM_STRING)
        return term_string(text->arena, text_shell_word(text->arena, text->text));
    if (text->kind != TERM_CALL || text->function != CALL_CONCAT)
        return text;
    Term *parts = term_list(text->arena);
    EACH (Term, part, text->items)
        term_append(parts, shell_term(part));
    return term_join(text->arena, parts);
}

void export_cluster(Lowering *lowering, Term *name, Term *endpoint, Term *kubeconfig_command) {
    Graph *graph = lowering->graph;
    section(lowering, "outputs", &lowering->cluster->head);
    set_text(output(graph, "cluster_name", name), "description", "The cluster's name");
    set_text(output(graph, "cluster_endpoint", endpoint), "description", "The URL of the Kubernetes API");
    set_text(output(graph, "kubeconfig_command", kubeconfig_command), "description",
             "Points kubectl at the cluster");
}

void state_api_needs(Lowering *lowering, const char *tools) {
    Arena *arena = lowering->arena;
    const Cluster *cluster = lowering->cluster;
    Strings *needs = &lowering->graph->needs;
    const Access *deployer = deployer_of(cluster);
    const char *who = deployer ? text_format(arena, "the principal of `access %s`", deployer->head.label)
                               : "a principal that an `access` block makes an admin";
    if (tools)
        list_add(arena, needs,
                 text_format(arena, "For charts and Kubernetes objects: %s, signed in as %s.", tools, who));
    if (cluster->api.dns.flag)
        return;
    if (!cluster->api.public.flag)
        list_add(arena, needs, "For charts and Kubernetes objects: a route to the API's private endpoint.");
    else if (present(&cluster->api.allow))
        list_add(arena, needs, "For charts and Kubernetes objects: an address that `api.allow` lists.");
}

const char *shouted_effect(const Taint *taint) {
    if (text_equal(taint->effect, "NoSchedule"))
        return "NO_SCHEDULE";
    return text_equal(taint->effect, "NoExecute") ? "NO_EXECUTE" : "PREFER_NO_SCHEDULE";
}
