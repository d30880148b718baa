// Deriving: who has access, and what the user runs in the cluster.
#include "model/convert.h"
#include "model/derive.h"

static void name_after_label(Derivation *derivation, Head *block, size_t limit) {
    default_text(&block->name,
                 text_shorten(derivation->arena, kubernetes_name(derivation->arena, block->label), limit));
}

enum { LONGEST_LABEL = 63, LONGEST_RELEASE = 53, LONGEST_OBJECT_NAME = 253 };

static void derive_access_entry(Derivation *derivation, Access *access) {
    name_after_label(derivation, &access->head, LONGEST_OBJECT_NAME);
    if (access->principal.written)
        refuse_field(derivation, &access->service_account, "beside a principal",
                     "give each an access block of its own");
    if (absent(&access->service_account)) {
        require_field(derivation, &access->head, &access->principal, "or \"service_account\"");
    } else if (known(&access->service_account)) {
        refuse_field(derivation, &access->groups, "on a service account",
                     "give it a level, or bind it in a manifest");
        refuse_field(derivation, &access->policies, "on a service account", "give it a level");
        refuse_field(derivation, &access->node_type, "on a service account", "name a role in principal");
        if (access->deployer.flag)
            refuse_field(derivation, &access->deployer, "on a service account, which the apply itself makes",
                         "mark a principal");
    }
    if (absent(&access->groups) && absent(&access->policies) && absent(&access->node_type))
        require_field(derivation, &access->head, &access->level, "to say what it may do");
    else if (absent(&access->level) && absent(&access->policies))
        refuse_field(derivation, &access->namespaces, "without a level",
                     "add level = \"edit\" or \"view\", or remove it");
    access->account = service_account_of(derivation->arena, &access->service_account);
}

static void derive_access(Derivation *derivation) {
    Access *admin = NULL;
    size_t admins = 0;
    bool marked = false;
    EACH (Access, access, derivation->cluster->access) {
        derive_access_entry(derivation, access);
        marked |= access->deployer.flag;
        if (present(&access->principal) && is(&access->level, "admin") && absent(&access->namespaces) &&
            absent(&access->deployer)) {
            admin = access;
            admins++;
        }
    }
    EACH (Access, access, derivation->cluster->access)
        default_flag(&access->deployer, !marked && admins == 1 && access == admin);
}

static void derive_identity(Derivation *derivation, Identity *identity) {
    // Every namespace is born with a service account of this name.
    default_flag(&identity->create_service_account, !text_equal(identity->account.name, "default"));
    if (known(&identity->create_service_account) && !identity->create_service_account.flag) {
        const char *why = "on a service account that kc does not create";
        refuse_field(derivation, &identity->labels, why, "set them where it is made");
        refuse_field(derivation, &identity->annotations, why, "set them where it is made");
    }
    if (identity->id.written)
        refuse_field(derivation, &identity->head.name, "on an existing identity", "remove it, or id");
}

static Placement derive_placement(Derivation *derivation, Setting *pool, Setting *identity,
                                  Setting *namespace) {
    Placement runs = {.pool = resolve_setting(derivation, "pool", pool)};
    runs.identity = resolve_setting(derivation, "identity", identity);
    if (absent(namespace) && !absent(identity) && !(runs.identity && runs.identity->account.namespace))
        break_setting(namespace);
    default_text(namespace, runs.identity ? runs.identity->account.namespace : "default");
    return runs;
}

static void derive_workload(Derivation *derivation, Workload *workload) {
    name_after_label(derivation, &workload->head, LONGEST_LABEL);
    workload->runs = derive_placement(derivation, &workload->pool, &workload->identity, &workload->namespace);
    if (workload->runs.pool && workload->runs.pool->windows)
        refuse_field(derivation, &workload->writable_root, "on Windows, where a container can always write",
                     "remove it");
    EACH (Setting, entry, workload->secret_env.items) {
        Strings parts = text_split(derivation->arena, known(entry) ? entry->text : "", "/");
        if (!known(entry) || (parts.count == 2 && *parts.items[0] && *parts.items[1]))
            continue;
        add_help(error_at(derivation->diagnostics, "field-value", entry->span,
                          "\"%s\" names no key of a secret", entry->text),
                 "write \"SECRET/KEY\"");
        break_setting(entry);
    }
}

static void check_reference(Derivation *derivation, const Value *value) {
    const Reference *reference = value->reference;
    if (reference->label && !text_equal(reference->kind, "input"))
        resolve_name(derivation, reference->kind, reference->label, value->span);
}

static void derive_patch(Derivation *derivation, const PatchBlock *patch) {
    if (!absent(&patch->terraform) || !absent(&patch->pulumi) || !absent(&patch->k8s))
        return;
    Diagnostic *error =
        error_at(derivation->diagnostics, "missing-field", patch->head.span, "this patch changes nothing");
    add_help(error, "add terraform = { ... }, pulumi = { ... } or k8s = { ... }");
}

void derive_contents(Derivation *derivation) {
    Cluster *cluster = derivation->cluster;
    derive_access(derivation);
    EACH (Identity, identity, cluster->identities)
        derive_identity(derivation, identity);
    EACH (Chart, chart, cluster->charts) {
        name_after_label(derivation, &chart->head, LONGEST_RELEASE);
        default_text(&chart->chart, chart->head.label);
        chart->runs = derive_placement(derivation, &chart->pool, &chart->identity, &chart->namespace);
    }
    EACH (Storage, storage, cluster->storage) {
        name_after_label(derivation, &storage->head, LONGEST_OBJECT_NAME);
        const char *driver =
            known(&storage->driver) ? match_word(derivation->arena, "disk file", storage->driver.text) : NULL;
        storage->driver.text = driver ? driver : storage->driver.text;
        if (storage->per_zone.flag && storage->is_default.flag)
            refuse_field(derivation, &storage->is_default,
                         "with per_zone, since only one class can be the default",
                         "add another storage block for the default");
    }
    EACH (Secret, secret, cluster->secrets)
        name_after_label(derivation, &secret->head, LONGEST_OBJECT_NAME);
    EACH (Workload, workload, cluster->workloads)
        derive_workload(derivation, workload);
    derive_manifests(derivation);
    EACH (Output, output, cluster->outputs)
        settle_identifier(derivation->diagnostics, &output->head);
    EACH (const PatchBlock, patch, cluster->patches)
        derive_patch(derivation, patch);
    derive_adoption(derivation);
    EACH_ENTRY (entry, cluster->references)
        check_reference(derivation, entry->value);
}
