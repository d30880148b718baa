// Access that Kubernetes' own RBAC grants.
#include "cloud/kubernetes/contents.h"

#define RBAC "rbac.authorization.k8s.io"

static void bind_in(Lowering *lowering, const Access *access, Term *subject, const char *namespace) {
    const char *role = is(&access->level, "admin") && !namespace ? "cluster-admin" : access->level.text;
    // A binding's role cannot be changed, so another level needs another binding. The prefix keeps a label
    // such as "cluster" clear of the bindings that every cluster has.
    const char *name =
        text_format(lowering->arena, "%s%s:%s",
                    access->head.name.written ? "" : "access:", access->head.name.text, access->level.text);
    Node *binding = block_object(lowering, &access->head, RBAC "/v1",
                                 namespace ? "RoleBinding" : "ClusterRoleBinding", namespace, name);
    set_text(binding, "roleRef.apiGroup", RBAC);
    set_text(binding, "roleRef.kind", "ClusterRole");
    set_text(binding, "roleRef.name", role);
    set(binding, "subjects", term_list_of(lowering->arena, subject));
}

void bind_access(Lowering *lowering, const Access *access, Term *subject) {
    if (absent(&access->namespaces))
        bind_in(lowering, access, subject, NULL);
    EACH (const Setting, namespace, access->namespaces.items)
        bind_in(lowering, access, subject, namespace->text);
}

void lower_service_account_access(Lowering *lowering, const Access *access) {
    Arena *arena = lowering->arena;
    ServiceAccount account = access->account;
    section(lowering, "access", &access->head);
    Node *made =
        block_object(lowering, &access->head, "v1", "ServiceAccount", account.namespace, account.name);
    set_bool(made, "automountServiceAccountToken", false);

    Term *subject = term_map(arena);
    set_text(subject, "kind", "ServiceAccount");
    set_text(subject, "name", account.name);
    set_text(subject, "namespace", account.namespace);
    bind_access(lowering, access, subject);

    // Kubernetes deletes a token whose account does not exist yet, so the token is installed after it, apart.
    Node *token = object(lowering->graph, bundle_name(arena, "token", access->head.label), "v1", "Secret",
                         account.namespace, text_format(arena, "%s-token", account.name));
    term_put(map_at(token, "metadata.annotations"), "kubernetes.io/service-account.name",
             term_string(arena, account.name));
    set_text(token, "type", "kubernetes.io/service-account-token");
    after(token, made);
    Term *text = ref(token, "data.token");
    text->secret = true;
    provide(lowering, text, "access.%s.token", access->head.label);
}
