// A kubeconfig for a cluster connection.
#include "cloud/kubernetes/kubernetes.h"

static void add_named(Term *parent, const char *list, const char *name, const char *body_key, Term *body) {
    Term *entry = add_block(parent, list);
    set_text(entry, "name", name);
    set(entry, body_key, body);
}

Term *kubeconfig_text(Lowering *lowering, Node *connection) {
    Arena *arena = lowering->arena;
    const char *name = lowering->cluster->head.label;
    const Term *from = connection->arguments;
    Term *cluster = term_map(arena);
    set(cluster, "server", term_get(from, "host"));
    set(cluster, "certificate-authority-data", term_get(from, "ca"));

    Term *user = term_map(arena);
    set(user, "client-certificate-data", term_get(from, "client_certificate"));
    set(user, "client-key-data", term_get(from, "client_key"));
    if (term_get(from, "exec")) {
        set_text(user, "exec.apiVersion", "client.authentication.k8s.io/v1beta1");
        set(user, "exec.command", term_at(from, "exec.command"));
        set(user, "exec.args", term_at(from, "exec.args"));
    }
    const Term *variables = term_at(from, "exec.env");
    if (variables)
        EACH_ENTRY (entry, variables->entries)
            add_named(user, "exec.env", entry->key, "value", term_get(variables, entry->key));

    Term *context = term_map(arena);
    set_text(context, "cluster", name);
    set_text(context, "user", name);
    Term *config = term_map(arena);
    set_text(config, "apiVersion", "v1");
    set_text(config, "kind", "Config");
    add_named(config, "clusters", name, "cluster", cluster);
    add_named(config, "users", name, "user", user);
    add_named(config, "contexts", name, "context", context);
    set_text(config, "current-context", name);
    return term_call(CALL_JSON, config);
}
