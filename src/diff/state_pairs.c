// Follows addresses, `moved` blocks and `removed` blocks from a graph into a state, as Terraform does.
#include "backends/installs.h"
#include "backends/terraform/address.h"
#include "diff/state_effects.h"

#include <ctype.h>
#include <stdlib.h>

static Stored *stored_under(const StatePairs *pairs, const Node *node, const char *name) {
    Node named = *node;
    named.name = name;
    return state_at_address(pairs->forecast.state,
                            text_format(pairs->forecast.arena, "%s%s", pairs->prefix, address_of(&named)));
}

// Terraform makes no move onto an address that is taken, and by itself moves the first of a count.
static Stored *stored_for(const StatePairs *pairs, const Node *node) {
    Stored *found = stored_under(pairs, node, node->name);
    for (size_t i = node->former_names.count; !found && i-- > 0;)
        found = stored_under(pairs, node, node->former_names.items[i]);
    if (!found && node->adoption && node->adoption->from)
        found = state_at_address(pairs->forecast.state, node->adoption->from);
    if (!found && node->kind != NODE_OBJECT)
        found = stored_under(pairs, node, text_format(pairs->forecast.arena, "%s[0]", node->name));
    return found;
}

static const Node *control_plane(const Graph *graph) {
    EACH (const Node, node, graph->nodes) {
        const Cloud *cloud = node->kind == NODE_RESOURCE ? state_cloud_of(node->type) : NULL;
        if (cloud && text_equal(node->type, cloud->state->cluster_type))
            return node;
    }
    return NULL;
}

static bool has_name_of(const Forecast *forecast, Stored *stored, const Node *cluster) {
    const char *name = term_text(term_get(forecast_arguments(forecast, cluster), "name"));
    const char *stored_name = state_text(stored, "name");
    return name && stored_name &&
           forecast_text_fits(text_replace(forecast->arena, name, FORECAST_NEW, FORECAST_UNKNOWN),
                              stored_name);
}

// The root may call a child module by any name, so the cluster tells which.
static const char *prefix_of(const Forecast *forecast, const Node *cluster) {
    const char *label = forecast->graph->name;
    if (!forecast->graph->child_module)
        return "";
    StoredList clusters = state_of_type(forecast->state, cluster->type);
    EACH (Stored, stored, clusters)
        if (*stored->module && !stored->has_key && text_equal(stored->name, cluster->name) &&
            !(cluster->adoption && text_equal(cluster->adoption->from, stored->address)) &&
            has_name_of(forecast, stored, cluster))
            return stored->module;
    return text_format(forecast->arena, "module.%s%s.", isdigit((unsigned char)*label) ? "_" : "", label);
}

static void find_objects(StatePairs *pairs) {
    Arena *arena = pairs->forecast.arena;
    StoredList releases = state_of_type(pairs->forecast.state, "helm_release");
    EACH (Stored, release, releases) {
        const Term *objects =
            text_equal(release->module, pairs->prefix) ? state_release_objects(release) : NULL;
        if (!objects)
            continue;
        map_put(arena, &pairs->taken, release->address, release);
        EACH_TERM_ENTRY (entry, objects) {
            map_put(arena, &pairs->objects, entry->key, entry->value);
            map_put(arena, &pairs->holders, entry->key, release);
        }
    }
}

static void pair_node(StatePairs *pairs, Node *node) {
    Forecast *forecast = &pairs->forecast;
    Arena *arena = forecast->arena;
    bool is_object = node->kind == NODE_OBJECT;
    Stored *stored =
        !is_object || text_equal(node->type, "Secret") || node->adoption ? stored_for(pairs, node) : NULL;
    list_add(arena, &pairs->nodes, node);
    if (!stored)
        return;
    if (is_object)
        map_put_new(arena, &pairs->holders, install_key(node), stored);
    else
        map_put(arena, &forecast->resources, node_address(node), stored);
    if (!is_object || text_equal(stored->type, "kubernetes_secret_v1"))
        map_put(arena, &pairs->taken, stored->address, stored);
    else
        list_add(arena, &pairs->forgotten, state_address_without_keys(arena, stored->address));
}

// With two roots, a state that has no cluster but has releases is that of the second.
static const Root *root_of(const State *state, const Deployment *deployment, const Node *cluster) {
    bool is_second = deployment->roots.count > 1 && state_of_type(state, cluster->type).count == 0 &&
                     state_of_type(state, "helm_release").count > 0;
    return deployment->roots.items[is_second];
}

StatePairs state_pairs_find(Arena *arena, State *state, const Deployment *deployment) {
    const Graph *graph = deployment->graph;
    const Node *cluster = control_plane(graph);
    StatePairs pairs = {.forecast = {arena, state, graph, state_cloud_of(cluster->type)->state}};
    pairs.prefix = prefix_of(&pairs.forecast, cluster);
    list_add_all(arena, &pairs.forgotten, graph->left_to_others);
    EACH (const char, address, graph->dropped)
        list_add(arena, &pairs.forgotten, text_format(arena, "%s%s", pairs.prefix, address));
    find_objects(&pairs);
    const Root *root = root_of(state, deployment, cluster);
    EACH (Node, node, root->nodes) {
        if (node->forgotten)
            list_add(arena, &pairs.forgotten, text_format(arena, "%s%s", pairs.prefix, node_address(node)));
        else if (node->kind == NODE_RESOURCE || node_is_in_cluster(node))
            pair_node(&pairs, node);
    }
    pairs.forecast.cluster = forecast_resource(&pairs.forecast, cluster);
    strings_sort(&pairs.forgotten);
    return pairs;
}

bool state_pairs_hold_cluster(const StatePairs *pairs) {
    const Forecast *forecast = &pairs->forecast;
    return forecast->cluster && has_name_of(forecast, forecast->cluster, control_plane(forecast->graph));
}

static int compare_addresses(const void *address, const void *entry) {
    return strcmp(address, *(const char *const *)entry);
}

// An entry names the resource, or a module that it lies in.
bool state_pairs_forget(const StatePairs *pairs, const Stored *resource) {
    char *address = text_duplicate(pairs->forecast.arena,
                                   state_address_without_keys(pairs->forecast.arena, resource->address));
    for (char *end = address + strlen(address); end && pairs->forgotten.count > 0;
         end = strrchr(address, '.')) {
        *end = '\0';
        if (bsearch(address, (const void *)pairs->forgotten.items, pairs->forgotten.count, sizeof(char *),
                    compare_addresses))
            return true;
    }
    return false;
}
