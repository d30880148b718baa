#include "graph/kubeconfig.h"

static void set_exec(Term *user, const Term *exec) {
    set_text(user, "exec.apiVersion", "client.authentication.k8s.io/v1beta1");
    set(user, "exec.command", term_get(exec, "command"));
    set(user, "exec.args", term_get(exec, "args"));
    const Term *environment = term_get(exec, "env");
    if (!environment)
        return;
    EACH_TERM_ENTRY (entry, environment) {
        Term *variable = add_block(user, "exec.env");
        set_text(variable, "name", entry->key);
        set(variable, "value", entry->value);
    }
}

static Term *add_named(Term *config, const char *list, const char *name, const char *member) {
    Term *item = add_block(config, list);
    set_text(item, "name", name);
    return map_at(item, member);
}

Term *connection_kubeconfig(const Node *connection) {
    const Term *arguments = connection->arguments;
    const char *name = connection->graph->first_name;
    Term *config = term_map(connection->graph->arena);
    set_text(config, "apiVersion", "v1");
    set_text(config, "kind", "Config");

    Term *cluster = add_named(config, "clusters", name, "cluster");
    set(cluster, "server", term_get(arguments, "host"));
    set(cluster, "certificate-authority-data", term_get(arguments, "ca"));

    Term *user = add_named(config, "users", name, "user");
    set(user, "client-certificate-data", term_get(arguments, "client_certificate"));
    set(user, "client-key-data", term_get(arguments, "client_key"));
    if (term_get(arguments, "exec"))
        set_exec(user, term_get(arguments, "exec"));

    Term *context = add_named(config, "contexts", name, "context");
    set_text(context, "cluster", name);
    set_text(context, "user", name);
    set_text(config, "current-context", name);

    Term *text = term_call(CALL_JSON, config);
    text->secret = term_get(arguments, "client_key") != NULL;
    return text;
}
