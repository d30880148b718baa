// Roles, and who may use the cluster. A role that kc would make otherwise keeps its shape in `resource`
// blocks.
#include "import/eks/eks.h"

static const char ATTACHMENT[] = "aws_iam_role_policy_attachment";

// Its one statement, if that has no id, as kc's have not; or NULL.
static const Term *plain_trust(const Takeover *takeover, Stored *role) {
    const Term *policy =
        state_parsed(takeover->arena, takeover->state, state_text(role, "assume_role_policy"));
    Terms statements = state_items_inside(policy, "Statement");
    bool is_plain = statements.count == 1 && !state_text_inside(statements.items[0], "Sid") &&
                    !state_has(role, "force_detach_policies");
    return is_plain ? statements.items[0] : NULL;
}

static size_t count_of(const Term *term) {
    return !term                     ? 0
           : term->kind == TERM_LIST ? term->items.count
           : term->kind == TERM_MAP  ? term->entries.entries.count
                                     : 1;
}

static bool trusts_alone(const Term *trust, const char *service, size_t actions) {
    const Term *principal = state_inside(trust, "Principal.Service");
    const char *name = count_of(principal) == 1 ? state_text_inside(principal, "") : NULL;
    return text_starts_with(name, service) && text_starts_with(name + strlen(service), ".amazonaws.com") &&
           count_of(state_inside(trust, "Action")) == actions;
}

bool eks_is_plain_role(Takeover *takeover, Stored *role, const char *service, const char *policies) {
    const Term *trust = role ? plain_trust(takeover, role) : NULL;
    if (!trusts_alone(trust, service, text_equal(service, "eks") ? 2 : 1) ||
        !state_inside(trust, "Condition") == text_equal(service, "eks-fargate-pods"))
        return false;
    StoredList attachments = takeover_naming(takeover, role, ATTACHMENT, "role");
    size_t found = 0;
    EACH (Stored, attachment, attachments)
        found += state_text(attachment, "policy_arn") &&
                 text_among(text_last_step(state_text(attachment, "policy_arn")), policies);
    return found == text_split(takeover->arena, policies, " ").count;
}

void eks_copy_policies(Takeover *takeover, Draft *block, const char *field, Stored *role,
                       const char *own_policies) {
    StoredList attachments = takeover_naming(takeover, role, ATTACHMENT, "role");
    Term *arns = term_list(takeover->arena);
    EACH (Stored, attachment, attachments) {
        const char *arn = state_text(attachment, "policy_arn");
        takeover_declare(takeover, takeover_linked(takeover, attachment, "policy_arn"));
        if (arn && !text_among(text_last_step(arn), own_policies))
            term_append(arns, term_string(takeover->arena, arn));
    }
    if (arns->items.count > 0)
        draft_set(block, field, takeover_field_value(takeover, role, "policy_arn", arns));
}

void eks_name_role(Takeover *takeover, Draft *block, const char *field, Stored *user, const char *path) {
    takeover_declare(takeover, takeover_linked(takeover, user, path));
    takeover_copy(takeover, block, field, user, path);
}

static void copy_statements(Takeover *takeover, Draft *block, Stored *role) {
    StoredList policies = takeover_naming(takeover, role, "aws_iam_role_policy", "role");
    Strings presets = {0};
    EACH (Stored, policy, policies) {
        const char *name = state_text(policy, "name");
        if (takeover->is_own && name &&
            text_among(name, "ebs-csi efs-csi load-balancer autoscaler external-dns cert-manager"))
            list_add(takeover->arena, &presets, name);
        Terms statements = text_equal(name, "statements")
                               ? state_items_inside(state_parsed(takeover->arena, takeover->state,
                                                                 state_text(policy, "policy")),
                                                    "Statement")
                               : (Terms){0};
        EACH (const Term, statement, statements) {
            const char *id = state_text_inside(statement, "Sid");
            Draft *inner =
                takeover_block(takeover, block,
                               text_equal(state_text_inside(statement, "Effect"), "Deny") ? "deny" : "allow",
                               takeover_label(takeover, id), NULL);
            takeover_text(inner, "name", id);
            draft_set(inner, "actions",
                      takeover_field_value(takeover, policy, "policy", state_inside(statement, "Action")));
            draft_set(inner, "resources",
                      takeover_field_value(takeover, policy, "policy", state_inside(statement, "Resource")));
            draft_set(inner, "conditions",
                      takeover_phrase(takeover, policy, "policy", state_inside(statement, "Condition")));
        }
    }
    if (presets.count > 0)
        takeover_words(block, "presets", &presets);
}

static Draft *add_identity(Takeover *takeover, Stored *main, Stored *role, const char *account,
                           bool makes_role) {
    Draft *block = takeover_identity(takeover, main, account);
    if (makes_role) {
        takeover_stands_for(takeover, block, role == main ? NULL : role);
        eks_copy_policies(takeover, block, "policies", role, "");
        copy_statements(takeover, block, role);
    }
    return block;
}

// "namespace/name" of the one service account that an IRSA role trusts, or NULL.
static const char *trusted_account(const Takeover *takeover, Stored *role) {
    static const char SUBJECT[] = "system:serviceaccount:";
    const char *policy = state_text(role, "assume_role_policy"),
               *start = policy ? strstr(policy, SUBJECT) : NULL;
    if (!start || strstr(start + 1, SUBJECT))
        return NULL;
    start += strlen(SUBJECT);
    return text_replace(takeover->arena, text_copy(takeover->arena, start, strcspn(start, "\"")), ":", "/");
}

// The add-on makes its own, as it did.
static bool is_addons_own(const Takeover *takeover, const Stored *resource) {
    if (!takeover->is_own || !text_starts_with(resource->name, "addon_"))
        return false;
    const char *addon = resource->name + strlen("addon_");
    return state_at_address(
        takeover->state,
        text_format(takeover->arena, text_equal(addon, "autoscaler") ? "helm_release.%s" : "aws_eks_addon.%s",
                    addon));
}

static void sketch_addon_roles(Takeover *takeover) {
    StoredList addons = takeover_naming(takeover, takeover->cluster, "aws_eks_addon", "cluster_name");
    EACH (Stored, addon, addons) {
        Stored *role = state_linked(addon, "service_account_role_arn");
        Draft *block = takeover_block_of(takeover, addon);
        if (!block || !state_has(addon, "service_account_role_arn"))
            continue;
        if (role && is_addons_own(takeover, role)) {
            takeover_text(block, "via", "irsa");
            continue;
        }
        const char *account = trusted_account(takeover, role);
        if (!account)
            continue;
        Draft *identity = add_identity(takeover, addon, role, account, false);
        takeover_stands_for(takeover, block, addon);
        takeover_text(identity, "via", "irsa");
        eks_name_role(takeover, identity, "id", addon, "service_account_role_arn");
        takeover_text(block, "identity", identity->label);
    }
}

void eks_sketch_identities(Takeover *takeover) {
    Arena *arena = takeover->arena;
    StoredList associations =
        takeover_naming(takeover, takeover->cluster, "aws_eks_pod_identity_association", "cluster_name");
    EACH (Stored, association, associations) {
        const char *namespace = state_text(association, "namespace"),
                   *name = state_text(association, "service_account");
        Stored *role = takeover_linked(takeover, association, "role_arn");
        if (!namespace || !name || is_addons_own(takeover, association))
            continue;
        const Term *trust = role && !takeover_block_of(takeover, role) ? plain_trust(takeover, role) : NULL;
        size_t conditions = count_of(state_inside(trust, "Condition.StringEquals"));
        bool makes_role = trusts_alone(trust, "pods.eks", 2) &&
                          conditions == (state_has(association, "disable_session_tags") ? 0 : 3);
        Draft *block = add_identity(takeover, association, role, text_format(arena, "%s/%s", namespace, name),
                                    makes_role);
        takeover_text(block, "via", "pod-identity");
        if (!makes_role)
            eks_name_role(takeover, block, "id", association, "role_arn");
    }
    sketch_addon_roles(takeover);
    const char *provider =
        state_text(takeover_linked(takeover, takeover->cluster, "identity.oidc.issuer"), "arn");
    StoredList roles = provider ? state_of_type(takeover->state, "aws_iam_role") : (StoredList){0};
    EACH (Stored, role, roles) {
        if (!takeover_is_free(takeover, role) || !state_mentions(role, "assume_role_policy", provider) ||
            is_addons_own(takeover, role))
            continue;
        const Term *trust = takeover_is_declared(takeover, role) ? NULL : plain_trust(takeover, role);
        if (count_of(state_inside(trust, "Condition")) == 1 &&
            count_of(state_inside(trust, "Condition.StringEquals")) == 2 &&
            count_of(state_inside(trust, "Action")) == 1 && trusted_account(takeover, role))
            takeover_text(add_identity(takeover, role, role, trusted_account(takeover, role), true), "via",
                          "irsa");
    }
}

static const char *level_of(const char *policy, bool is_namespaced) {
    return text_equal(policy, is_namespaced ? "AmazonEKSAdminPolicy" : "AmazonEKSClusterAdminPolicy")
               ? "admin"
           : text_equal(policy, "AmazonEKSEditPolicy") ? "edit"
           : text_equal(policy, "AmazonEKSViewPolicy") ? "view"
                                                       : NULL;
}

// A block gives all its policies one scope, which is that of the first. The others become `resource` blocks.
static void copy_grants(Takeover *takeover, Draft *block, const char *principal,
                        const StoredList *associations) {
    Stored *first = NULL;
    Strings policies = {0};
    EACH (Stored, association, *associations) {
        const char *arn = state_text(association, "policy_arn");
        if (!arn || !text_equal(state_text(association, "principal_arn"), principal) ||
            (first &&
             !term_equal(state_value(first, "access_scope"), state_value(association, "access_scope"))))
            continue;
        first = first ? first : association;
        const char *level = level_of(text_last_step(arn), state_has(association, "access_scope.namespaces"));
        if (level && !draft_find(block, "level"))
            takeover_text(block, "level", level);
        else
            list_add(takeover->arena, &policies, text_last_step(arn));
    }
    takeover_copy(takeover, block, "namespaces", first, "access_scope.namespaces");
    if (policies.count > 0)
        takeover_words(block, "policies", &policies);
}

void eks_sketch_access(Takeover *takeover) {
    StoredList entries = takeover_naming(takeover, takeover->cluster, "aws_eks_access_entry", "cluster_name");
    StoredList associations =
        takeover_naming(takeover, takeover->cluster, "aws_eks_access_policy_association", "cluster_name");
    EACH (Stored, entry, entries) {
        const char *principal = state_text(entry, "principal_arn");
        bool is_for_nodes = state_has(entry, "type") && !text_equal(state_text(entry, "type"), "STANDARD");
        if (!principal || (is_for_nodes && takeover->is_own && !text_starts_with(entry->name, "access_")))
            continue;
        Draft *block = takeover_block(takeover, takeover->block, "access",
                                      takeover_label_for(takeover, entry, "access_", principal), entry);
        takeover_copy(takeover, block, "principal", entry, "principal_arn");
        const char *type = state_text(entry, "type"), *user = state_text(entry, "user_name");
        if (is_for_nodes) {
            takeover_text(block, "node_type", takeover_word_for(takeover, "access.node_type", type));
            continue;
        }
        takeover_keep(takeover, takeover_copy(takeover, block, "groups", entry, "kubernetes_groups"));
        if (user && !text_starts_with(user, "arn:"))
            takeover_keep(takeover, takeover_text(block, "name", user));
        copy_grants(takeover, block, principal, &associations);
    }
}
