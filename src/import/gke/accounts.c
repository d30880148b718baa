// The service accounts of the nodes and of pods, with their roles.
#include "import/gke/gke.h"

static const char PROJECT_GRANT[] = "google_project_iam_member";

// The grants to it on the cluster's project that have no condition.
static StoredList plain_grants(const Takeover *takeover, Stored *account) {
    StoredList all = takeover_naming(takeover, account, PROJECT_GRANT, "member"), plain = {0};
    EACH (Stored, grant, all)
        if (!state_value(grant, "condition") && state_text(grant, "role") &&
            text_equal(state_text(grant, "project"), state_text(takeover->cluster, "project")))
            list_add(takeover->arena, &plain, grant);
    return plain;
}

static void sketch_node_account(Takeover *takeover, const StoredList *pools) {
    bool is_autopilot = state_has(takeover->cluster, "enable_autopilot");
    Stored *user = pools->count > 0 ? pools->items[0] : takeover->cluster;
    const char *path = is_autopilot ? "cluster_autoscaling.auto_provisioning_defaults.service_account"
                                    : "node_config.service_account";
    Stored *account = takeover->is_own ? state_at_address(takeover->state, "google_service_account.nodes")
                                       : takeover_linked(takeover, user, path);
    // On Autopilot, kc lets GKE's agent use an account that it makes, as other code does not.
    if (account && is_autopilot && !takeover->is_own)
        takeover_declare(takeover, account);
    if (!account || takeover_is_declared(takeover, account)) {
        if (!takeover_copy(takeover, takeover->block, "node_account", user, path))
            takeover_text(takeover->block, "node_account", "default");
        return;
    }
    takeover_stands_for(takeover, takeover->block, account);
    StoredList grants = plain_grants(takeover, account);
    Strings roles = {0};
    EACH (Stored, grant, grants)
        if (!takeover->is_own || text_starts_with(grant->name, "nodes"))
            list_add(takeover->arena, &roles, state_text(grant, "role"));
    takeover_words(takeover->block, "node_roles", &roles);
}

static void sketch_identity(Takeover *takeover, Stored *binding, const char *service_account) {
    Stored *account = takeover_linked(takeover, binding, "service_account_id");
    if (takeover_block_of(takeover, account))
        return;
    Draft *block = takeover_identity(takeover, binding, service_account);
    takeover_stands_for(takeover, block, account);
    if (!account)
        takeover_text(block, "id", text_last_step(state_text(binding, "service_account_id")));
    StoredList grants = plain_grants(takeover, account);
    const char *prefix = text_format(takeover->arena, "%s_grant_", binding->name);
    EACH (Stored, grant, grants)
        takeover_text(takeover_block(takeover, block, "grant",
                                     takeover_label_for(takeover, grant, prefix, state_text(grant, "role")),
                                     grant),
                      "role", state_text(grant, "role"));
}

// The pods of all of a project's clusters go by the same names, so the first cluster has them.
static void sketch_identities(Takeover *takeover) {
    const char *pool = state_text(takeover->cluster, "workload_identity_config.workload_pool");
    const char *start = pool ? text_format(takeover->arena, "serviceAccount:%s[", pool) : NULL;
    StoredList bindings =
        start ? state_of_type(takeover->state, "google_service_account_iam_member") : (StoredList){0};
    EACH (Stored, binding, bindings) {
        const char *member = state_mentions(binding, "member", start) ? state_text(binding, "member") : NULL;
        if (!takeover_is_free(takeover, binding) || !text_starts_with(member, start) ||
            !state_text(binding, "service_account_id"))
            continue;
        takeover_bring(takeover, binding);
        if (text_equal(state_text(binding, "role"), "roles/iam.workloadIdentityUser") &&
            !state_value(binding, "condition"))
            sketch_identity(
                takeover, binding,
                text_copy(takeover->arena, member + strlen(start), strcspn(member + strlen(start), "]")));
    }
    bindings = start ? state_of_type(takeover->state, "google_service_account_iam_binding") : (StoredList){0};
    EACH (Stored, binding, bindings)
        if (text_starts_with(state_text(binding, "members"), start))
            takeover_bring(takeover, binding);
}

void gke_sketch_accounts(Takeover *takeover, const StoredList *pools) {
    sketch_node_account(takeover, pools);
    sketch_identities(takeover);
    // Nothing names the APIs that a project has switched on.
    StoredList services = state_of_type(takeover->state, "google_project_service");
    EACH (Stored, service, services)
        if (text_equal(state_text(service, "project"), state_text(takeover->cluster, "project")))
            takeover_bring(takeover, service);
}
