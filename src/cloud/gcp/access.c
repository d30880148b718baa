// Access for people and pipelines, and the connection that charts and objects are applied through.
#include "cloud/gcp/gcp.h"
#include "cloud/kubernetes/kubernetes.h"
#include "graph/kubeconfig.h"

#include <string.h>

static const char *iam_role(const Access *access) {
    if (is(&access->level, "admin"))
        return "roles/container.admin";
    return is(&access->level, "edit") ? "roles/container.developer" : "roles/container.viewer";
}

static Term *subject_of(const Gcp *gcp, const Access *access) {
    const char *outline = setting_outline(gcp->arena, &access->principal);
    const char *kind = text_copy(gcp->arena, outline, strcspn(outline, ":") + 1);
    Term *member = lower(gcp->lowering, &access->principal);
    Term *subject = term_map(gcp->arena);
    set_text(subject, "apiGroup", "rbac.authorization.k8s.io");
    set_text(subject, "kind", text_equal(kind, "group:") ? "Group" : "User");
    set(subject, "name", text_starts_with(kind, "principal") ? member : gcp_without_prefix(member, kind));
    return subject;
}

// Returns the grant in IAM.
static Node *lower_entry(Gcp *gcp, const Access *access) {
    bool by_rbac = gke_binds_in_cluster(gcp->arena, gcp->cluster, access);
    section(gcp->lowering, "access", &access->head);
    if (by_rbac)
        bind_access(gcp->lowering, access, subject_of(gcp, access));
    return gcp_grant(gcp, text_format(gcp->arena, "access_%s", access->head.label), &gcp_project_scope,
                     gcp->project,
                     term_string(gcp->arena, by_rbac ? "roles/container.clusterViewer" : iam_role(access)),
                     gcp_principal(gcp, &access->principal));
}

static Node *lower_connection(const Gcp *gcp) {
    section(gcp->lowering, "cluster", &gcp->cluster->head);
    Node *link = connection(gcp->graph);
    set(link, "identifier", ref(gcp->gke, "id"));
    set(link, "host", gcp_endpoint(gcp));
    // The DNS endpoint has a public certificate.
    if (!gcp->cluster->api.dns.flag)
        set(link, "ca", ref(gcp->gke, GCP_CA));
    set_text(link, "exec.command", "gke-gcloud-auth-plugin");
    set(link, "exec.args", term_words(gcp->arena, "--use_application_default_credentials"));
    if (wanted(gcp->lowering, "cluster.kubeconfig"))
        provide(gcp->lowering, connection_kubeconfig(link), "cluster.kubeconfig");
    return link;
}

void gcp_lower_access(Gcp *gcp) {
    const Access *deployer = deployer_of(gcp->cluster);
    Node *link = lower_connection(gcp);
    EACH (const Access, access, gcp->cluster->access) {
        if (!present(&access->principal))
            continue;
        Node *granted = lower_entry(gcp, access);
        if (access->deployer.flag || (!deployer && is(&access->level, "admin")))
            after(link, granted);
    }
    state_api_needs(gcp->lowering, "`gke-gcloud-auth-plugin`");
}
