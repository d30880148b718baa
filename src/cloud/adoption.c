// Lowers the terraform block, and what is adopted.
#include "cloud/around.h"

#include <string.h>

// The setting that tells one state of a backend from another, and what it is when it is not written.
static const struct {
    const char *type, *path, *fallback;
} STATE_NAMES[] = {
    {"azurerm", "key"},
    {"cloud", "workspaces.name"},
    {"consul", "path"},
    {"cos", "key", "terraform.tfstate"},
    {"gcs", "prefix", ""},
    {"http", "address"},
    {"kubernetes", "secret_suffix"},
    {"local", "path"},
    {"oci", "key", "terraform.tfstate"},
    {"oss", "key", "terraform.tfstate"},
    {"pg", "schema_name", "terraform_remote_state"},
    {"remote", "workspaces.name"},
    {"s3", "key"},
};

static const char *text_at(const Term *settings, const char *path) {
    const Term *term = term_at(settings, path);
    return term && (term->kind == TERM_STRING || term->kind == TERM_NUMBER) ? term->text : NULL;
}

static const char *second_state_name(Arena *arena, const char *name) {
    static const char ENDING[] = ".tfstate";
    size_t stem = strlen(name) - (text_ends_with(name, ENDING) ? strlen(ENDING) : 0);
    while (stem > 0 && name[stem - 1] == '/')
        stem--;
    return text_format(arena, "%.*s%sin-cluster%s", (int)stem, name, stem ? "-" : "", name + stem);
}

static Term *second_root_settings(Term *settings, const char *path, const char *name) {
    static const char *const LOCK_ADDRESSES[] = {"lock_address", "unlock_address"};
    Arena *arena = settings->arena;
    const char *second = second_state_name(arena, name);
    Term *changes = term_map(arena);
    set_text(changes, path, second);
    for (size_t i = 0; i < COUNT_OF(LOCK_ADDRESSES); i++) {
        const char *address = text_at(settings, LOCK_ADDRESSES[i]);
        if (text_starts_with(address, name))
            set(changes, LOCK_ADDRESSES[i], term_format(arena, "%s%s", second, address + strlen(name)));
    }
    return term_merge(settings, changes);
}

// NULL unless the settings say where the states are, since -backend-config may then tell clusters apart.
static const char *state_place(Arena *arena, const char *type, const Term *settings, const char *name) {
    static const char STORES[] = "hostname organization address storage_account_name container_name bucket "
                                 "conn_str workspace_key_prefix prefix";
    Strings parts = {0};
    Strings keys = text_split(arena, STORES, " ");
    EACH (const char, key, keys)
        if (text_at(settings, key) && !text_equal(text_at(settings, key), name))
            list_add(arena, &parts, text_at(settings, key));
    bool is_whole_place = *name == '/' ? text_equal(type, "local") : text_equal(type, "http");
    if (parts.count == 0 && !is_whole_place)
        return NULL;
    list_add(arena, &parts, name);
    return text_format(arena, "%s:%s", type, text_join(arena, &parts, "/"));
}

static void lower_backend(Lowering *lowering, const TerraformBlock *block) {
    Arena *arena = lowering->arena;
    StateBackend *backend = &lowering->graph->backend;
    Term *settings =
        block->backend_settings ? lower_value(lowering, block->backend_settings) : term_map(arena);
    *backend = (StateBackend){block->backend_type, settings, settings, .span = block->backend.span};
    for (size_t i = 0; i < COUNT_OF(STATE_NAMES); i++) {
        if (!text_equal(STATE_NAMES[i].type, backend->type))
            continue;
        const char *written = text_at(settings, STATE_NAMES[i].path);
        const char *name = written ? written : STATE_NAMES[i].fallback;
        if (name)
            backend->second_settings = second_root_settings(settings, STATE_NAMES[i].path, name);
        if (written)
            backend->place = state_place(arena, backend->type, settings, name);
    }
}

void lower_adoption(Lowering *lowering) {
    const Cluster *cluster = lowering->cluster;
    lowering->graph->child_module = cluster->terraform.module.flag;
    if (cluster->terraform.backend_type)
        lower_backend(lowering, &cluster->terraform);
    EACH (const AdoptBlock, block, cluster->adoptions) {
        Adoption *adoption = NEW(lowering->arena, Adoption);
        *adoption = (Adoption){block->head.label, block->from.text, block->id.text,
                               block->head.span,  block->from.span, block->id.span};
        list_add(lowering->arena, &lowering->graph->adoptions, adoption);
    }
}
