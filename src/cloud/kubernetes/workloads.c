// A workload: one Deployment that meets the "restricted" Pod Security Standard unless told otherwise.
#include "cloud/kubernetes/contents.h"

#include <string.h>

// Kubernetes expands $(NAME) in a variable's value, and reads $$ as $.
static Term *without_expansion(Term *value) {
    if (value->kind == TERM_CALL && value->function == CALL_CONCAT) {
        Term *parts = term_list(value->arena);
        EACH (Term, part, value->items)
            term_append(parts, without_expansion(part));
        return term_join(value->arena, parts);
    }
    if (value->kind != TERM_STRING || !(strstr(value->text, "$(") || strstr(value->text, "$$")))
        return value;
    return term_string(value->arena, text_replace(value->arena, value->text, "$", "$$"));
}

static void add_environment(Lowering *lowering, Node *deployment, Term *container, const Workload *workload,
                            const Map *secrets) {
    Arena *arena = lowering->arena;
    EACH (const Setting, variable, workload->env.items) {
        Term *entry = add_block(container, "env");
        set_text(entry, "name", variable->key);
        set(entry, "value", without_expansion(lower(lowering, variable)));
    }
    EACH (const Setting, variable, workload->secret_env.items) {
        SecretKey source = secret_key_of(arena, lowering->cluster, variable);
        Term *entry = add_block(container, "env");
        set_text(entry, "name", variable->key);
        set_text(entry, "valueFrom.secretKeyRef.name", source.name);
        set_text(entry, "valueFrom.secretKeyRef.key", source.key);
        after(deployment,
              map_get(secrets, text_format(arena, "%s/%s", workload->namespace.text, source.name)));
    }
}

// CPU has no limit, since throttling an idle node helps nobody.
static void set_resources(Term *container, const Workload *workload) {
    set_text(container, "resources.requests.cpu", workload->cpu.text);
    set_text(container, "resources.requests.memory", workload->memory.text);
    set_text(container, "resources.requests.ephemeral-storage", workload->ephemeral_storage.text);
    set_text(container, "resources.limits.memory", workload->memory.text);
    set_text(container, "resources.limits.ephemeral-storage", workload->ephemeral_storage.text);
}

static void harden_linux(Term *pod, Term *container, const Workload *workload) {
    enum { UNPRIVILEGED_USER = 65532 };
    if (!workload->run_as_root.flag) {
        set_bool(pod, "securityContext.runAsNonRoot", true);
        set_int(pod, "securityContext.runAsUser", UNPRIVILEGED_USER);
        set_int(pod, "securityContext.runAsGroup", UNPRIVILEGED_USER);
        set_int(pod, "securityContext.fsGroup", UNPRIVILEGED_USER);
    }
    set_text(pod, "securityContext.seccompProfile.type", "RuntimeDefault");
    set_bool(container, "securityContext.allowPrivilegeEscalation", false);
    set_bool(container, "securityContext.readOnlyRootFilesystem", !workload->writable_root.flag);
    // Root without capabilities cannot even change a file's owner, which is what such images run as root for.
    set(container, "securityContext.capabilities.drop",
        term_words(pod->arena, workload->run_as_root.flag ? "NET_RAW" : "ALL"));
    if (workload->writable_root.flag)
        return;
    Term *mount = add_block(container, "volumeMounts");
    set_text(mount, "name", "tmp");
    set_text(mount, "mountPath", "/tmp");
    Term *volume = add_block(pod, "volumes");
    set_text(volume, "name", "tmp");
    map_at(volume, "emptyDir");
}

static void place(Lowering *lowering, Node *deployment, Term *pod, Placement runs) {
    if (runs.identity)
        set_text(pod, "serviceAccountName", runs.identity->account.name);
    else
        set_bool(pod, "automountServiceAccountToken", false);
    if (runs.pool && runs.pool->is == POOL_FARGATE) {
        Term *own = term_map(lowering->arena);
        place_on_pool(own, runs.pool);
        Term *metadata = map_at(deployment, "spec.template.metadata");
        set(metadata, "labels", term_merge(term_get(metadata, "labels"), term_get(own, "podLabels")));
    } else if (runs.pool) {
        place_on_pool(pod, runs.pool);
    } else {
        term_put(map_at(pod, "nodeSelector"), "kubernetes.io/os", term_string(lowering->arena, "linux"));
        after_node_pools(lowering, deployment);
    }
    after_placement(lowering, deployment, runs);
    after_all(deployment, &lowering->ready);
}

void lower_workload(Lowering *lowering, const Workload *workload, const Map *secrets) {
    Arena *arena = lowering->arena;
    const char *name = workload->head.name.text;
    Placement runs = workload->runs;
    section(lowering, "workloads", &workload->head);
    Node *deployment =
        block_object(lowering, &workload->head, "apps/v1", "Deployment", workload->namespace.text, name);
    Term *labels = term_map(arena);
    term_put(labels, "app.kubernetes.io/name", term_string(arena, name));
    set(deployment, "metadata.labels", labels);
    set(deployment, "spec.replicas", lower(lowering, &workload->replicas));
    set(deployment, "spec.selector.matchLabels", labels);
    set(deployment, "spec.template.metadata.labels",
        term_merge(labels, runs.identity ? identity_link(lowering, runs.identity)->pod_labels : NULL));

    Term *pod = map_at(deployment, "spec.template.spec");
    place(lowering, deployment, pod, runs);
    Term *container = add_block(pod, "containers");
    set_text(container, "name", name);
    set(container, "image", lower(lowering, &workload->image));
    add_environment(lowering, deployment, container, workload, secrets);
    set_resources(container, workload);
    if (runs.pool && runs.pool->windows) {
        set_text(pod, "os.name", "windows");
        set_text(pod, "securityContext.windowsOptions.runAsUserName",
                 workload->run_as_root.flag ? "ContainerAdministrator" : "ContainerUser");
    } else {
        harden_linux(pod, container, workload);
    }
}
