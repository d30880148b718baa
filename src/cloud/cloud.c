#include "cloud/cloud.h"

#include "cloud/around.h"
#include "cloud/aws/entry.h"
#include "cloud/azure/entry.h"
#include "cloud/gcp/entry.h"
#include "cloud/kubernetes/kubernetes.h"

static const struct {
    void (*derive)(Derivation *derivation);
    void (*lower)(Lowering *lowering);
} clouds[CLOUD_COUNT] = {
    [CLOUD_AWS] = {derive_aws, lower_aws},
    [CLOUD_AZURE] = {derive_azure, lower_azure},
    [CLOUD_GCP] = {derive_gcp, lower_gcp},
};

void derive_cluster(Arena *arena, Diagnostics *diagnostics, const Catalog *catalog, Pins *pins,
                    Cluster *cluster) {
    clouds[cluster->on].derive(&(Derivation){arena, diagnostics, catalog, pins, cluster});
}

Graph *lower_cluster(Arena *arena, Diagnostics *diagnostics, const Catalog *catalog, const Cluster *cluster) {
    size_t reported = diagnostics->all.count;
    Graph *graph = graph_new(arena, cluster->head.label);
    if (!is(&cluster->in_cluster, "together"))
        graph->in_cluster = is(&cluster->in_cluster, "separate") ? IN_CLUSTER_SEPARATE : IN_CLUSTER_GITOPS;
    Lowering lowering = {
        .arena = arena, .diagnostics = diagnostics, .catalog = catalog, .cluster = cluster, .graph = graph};

    lower_inputs(&lowering);
    clouds[cluster->on].lower(&lowering);
    lower_in_cluster(&lowering);
    lower_outputs(&lowering);
    lower_targets(&lowering);
    lower_patches(&lowering);
    lower_adoption(&lowering);
    resolve_references(&lowering);
    for (size_t i = reported; i < diagnostics->all.count; i++)
        if (diagnostics->all.items[i]->severity == SEVERITY_ERROR)
            return NULL;
    return graph;
}
