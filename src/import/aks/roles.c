// Managed identities and role assignments.
#include "import/aks/aks.h"

#define CLUSTER_ROLE "Azure Kubernetes Service "

static const char ASSIGNMENT[] = "azurerm_role_assignment";

static void add_grant(Takeover *takeover, Draft *parent, Stored *assignment, const char *to) {
    const char *role = state_text(assignment, "role_definition_name"),
               *scope = state_text(assignment, "scope");
    role = role ? role : state_text(assignment, "role_definition_id");
    const char *prefix = to ? "grant_"
                            : text_format(takeover->arena, "identity_%s_grant_",
                                          graph_address_name(takeover->arena, parent->label));
    Draft *block = takeover_block(takeover, parent, "grant",
                                  takeover_label_for(takeover, assignment, prefix, scope), assignment);
    takeover_text(block, "to", to);
    takeover_text(block, "role", role);
    takeover_copy(takeover, block, "scope", assignment, "scope");
}

static StoredList assignments_to(const Takeover *takeover, const char *principal) {
    StoredList all = principal ? state_of_type(takeover->state, ASSIGNMENT) : (StoredList){0}, found = {0};
    EACH (Stored, assignment, all)
        if (takeover_is_free(takeover, assignment) && state_mentions(assignment, "principal_id", principal))
            list_add(takeover->arena, &found, assignment);
    return found;
}

static void sketch_grants(Takeover *takeover, const char *principal, const char *to) {
    StoredList assignments = assignments_to(takeover, principal);
    EACH (Stored, assignment, assignments) {
        takeover_bring(takeover, assignment);
        if (!takeover->is_own || text_starts_with(assignment->name, "grant_"))
            add_grant(takeover, takeover->block, assignment, to);
    }
}

static void sketch_own_identities(Takeover *takeover) {
    Stored *cluster = takeover->cluster;
    Draft *block = takeover->block;
    Stored *own = takeover_linked(takeover, cluster, "identity.identity_ids");
    if (text_equal(state_text(cluster, "identity.type"), "SystemAssigned"))
        takeover_text(block, "cluster_identity", "system");
    else if (!own)
        takeover_copy(takeover, block, "cluster_identity", cluster, "identity.identity_ids");
    // AKS makes the nodes' identity in the nodes' group, unless it is given one.
    const char *nodes = state_text(cluster, "kubelet_identity.user_assigned_identity_id");
    if (takeover_linked(takeover, cluster, "kubelet_identity.user_assigned_identity_id"))
        takeover_keep(takeover, takeover_text(block, "node_identity", "own"));
    else if (nodes && !text_ends_with(nodes, "-agentpool"))
        takeover_keep(takeover, takeover_text(block, "node_identity", nodes));
    if (!takeover->is_own)
        takeover_keep(takeover, takeover_flag(block, "cluster_roles", false));
    sketch_grants(takeover,
                  own ? state_text(own, "principal_id") : state_text(cluster, "identity.principal_id"),
                  "cluster");
    sketch_grants(takeover, state_text(cluster, "kubelet_identity.object_id"), "nodes");
    sketch_grants(takeover, state_text(cluster, "key_vault_secrets_provider.secret_identity.object_id"),
                  "key-vault-secrets");
    sketch_grants(takeover, state_text(cluster, "web_app_routing.web_app_routing_identity.object_id"),
                  "app-routing");
    sketch_grants(
        takeover,
        state_text(cluster, "ingress_application_gateway.ingress_application_gateway_identity.object_id"),
        "app-gateway");
}

static void sketch_identities(Takeover *takeover) {
    static const char SUBJECT[] = "system:serviceaccount:";
    StoredList credentials = state_of_type(takeover->state, "azurerm_federated_identity_credential");
    EACH (Stored, credential, credentials) {
        const char *subject = state_text(credential, "subject");
        if (!takeover_is_free(takeover, credential) ||
            !state_mentions(credential, "issuer", state_text(takeover->cluster, "oidc_issuer_url")))
            continue;
        takeover_bring(takeover, credential);
        Stored *identity = takeover_linked(takeover, credential, "user_assigned_identity_id");
        if (!text_starts_with(subject, SUBJECT) || takeover_block_of(takeover, identity))
            continue;
        const char *account = text_replace(takeover->arena, subject + strlen(SUBJECT), ":", "/");
        Draft *block = takeover_identity(takeover, credential, account);
        takeover_stands_for(takeover, block, identity);
        if (!identity)
            takeover_copy(takeover, block, "id", credential, "user_assigned_identity_id");
        StoredList assignments = assignments_to(takeover, state_text(identity, "principal_id"));
        EACH (Stored, assignment, assignments)
            add_grant(takeover, block, assignment, NULL);
    }
}

static Stored *kubeconfig_grant(const StoredList *assignments, const char *principal) {
    EACH (Stored, assignment, *assignments)
        if (text_equal(state_text(assignment, "principal_id"), principal) &&
            text_equal(state_text(assignment, "role_definition_name"), CLUSTER_ROLE "Cluster User Role"))
            return assignment;
    return NULL;
}

// An `access` block makes two assignments. Any other on the cluster is a grant.
static void sketch_access(Takeover *takeover) {
    StoredList assignments = takeover_naming(takeover, takeover->cluster, ASSIGNMENT, "scope");
    Map admitted = {0};
    for (int grants = 0; grants <= 1; grants++)
        EACH (Stored, assignment, assignments) {
            const char *role = state_text(assignment, "role_definition_name"),
                       *principal = state_text(assignment, "principal_id");
            const char *level = text_equal(role, CLUSTER_ROLE "RBAC Cluster Admin") ? "admin"
                                : text_equal(role, CLUSTER_ROLE "RBAC Writer")      ? "edit"
                                : text_equal(role, CLUSTER_ROLE "RBAC Reader")      ? "view"
                                                                                    : NULL;
            if (!principal || takeover_block_of(takeover, assignment))
                continue;
            if (!grants && level && kubeconfig_grant(&assignments, principal) &&
                map_put_new(takeover->arena, &admitted, principal, principal)) {
                Draft *block = takeover_block(takeover, takeover->block, "access",
                                              takeover_label_for(takeover, assignment, "access_", level),
                                              kubeconfig_grant(&assignments, principal));
                takeover_stands_for(takeover, block, assignment);
                takeover_text(block, "principal", principal);
                takeover_text(block, "level", level);
            } else if (grants && !(map_get(&admitted, principal) &&
                                   text_equal(role, CLUSTER_ROLE "Cluster User Role"))) {
                add_grant(takeover, takeover->block, assignment, principal);
            }
        }
}

void aks_sketch_roles(Takeover *takeover) {
    sketch_own_identities(takeover);
    sketch_identities(takeover);
    sketch_access(takeover);
}
