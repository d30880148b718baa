// A child module's side of its caller: the output that connects to the cluster, and what the root must hold.
#include "backends/terraform/address.h"
#include "backends/terraform/hcl.h"
#include "backends/terraform/module.h"

#include <ctype.h>
#include <string.h>

static const char *call_name(const Module *module) {
    const char *label = module->emission->deployment->graph->name;
    return text_format(module->arena, "%s%s%s", isdigit((unsigned char)*label) ? "_" : "", label,
                       *module->root->suffix ? "_in_cluster" : "");
}

static const char *connection_output(const Module *module) {
    Strings taken = {0};
    EACH (const Node, node, module->nodes)
        if (node->kind == NODE_OUTPUT)
            list_add(module->arena, &taken, address_output_name(node));
    const char *name = "kubernetes_connection";
    while (strings_contain(&taken, name))
        name = text_format(module->arena, "%s_", name);
    return name;
}

void module_write_connection_output(const Module *module, Hcl *hcl) {
    Term *settings = module_connection_settings(module);
    hcl_open_block(hcl, NULL, "output \"%s\"", connection_output(module));
    hcl_assign(hcl, "description", "\"For the helm and kubernetes providers of the calling root\"");
    hcl_attribute(hcl, "value", settings);
    if (deployment_reveals_secret(settings))
        hcl_assign(hcl, "sensitive", "true");
    hcl_close_block(hcl);
}

// The fence is longer than any run of backticks in the code.
static void add_code(Buffer *readme, Hcl *hcl) {
    Buffer code = hcl_finish(hcl, hcl->out.arena);
    const char *text = buffer_text(&code);
    const char *fence = "```";
    while (strstr(text, fence))
        fence = text_format(readme->arena, "%s`", fence);
    buffer_format(readme, "\n%shcl\n%s%s\n", fence, text, fence);
}

static void add_call(const Module *module, Buffer *readme) {
    Arena *arena = module->arena;
    Hcl hcl = {.out = {.arena = arena}};
    hcl_open_block(&hcl, NULL, "module \"%s\"", call_name(module));
    hcl_attribute(
        &hcl, "source",
        term_format(arena, "./generated/%s/%s", module->emission->deployment->graph->name, module->folder));
    hcl_gap(&hcl);
    EACH (const Node, node, module->nodes)
        if (module_is_required_variable(node))
            hcl_assign(&hcl, address_variable_name(node), address_of(node));
    hcl_close_block(&hcl);
    module_write_adoptions(module, &hcl, text_format(arena, "module.%s.", call_name(module)));
    add_code(readme, &hcl);
}

// The same shape as `settings`, with each value read from `address`.
static Term *read_from(const Term *settings, const char *address) {
    Term *read = term_map(settings->arena);
    EACH_TERM_ENTRY (entry, settings) {
        const char *inner = text_format(read->arena, "%s.%s", address, entry->key);
        term_put(read, entry->key,
                 text_equal(entry->key, "exec") ? read_from(term_get(settings, "exec"), inner)
                                                : hcl_verbatim(read->arena, inner));
    }
    return read;
}

static void add_provider(Buffer *readme, const char *name, Hcl *body) {
    buffer_format(readme, "\n### %s\n", name);
    add_code(readme, body);
}

static void add_providers(const Module *module, Buffer *readme) {
    Arena *arena = module->arena;
    buffer_add(
        readme,
        "\n## Providers\n\nThe root configures each of these providers with these settings. Those of the "
        "cloud decide where the cluster is made: if the root's differ, give these an alias, and pass it in "
        "`providers`.\n");
    EACH (const Node, node, module->nodes) {
        if (node->kind != NODE_PROVIDER || !strings_contain(&module->providers, node->type))
            continue;
        Hcl body = {.out = {.arena = arena}};
        module_write_body(&body, node, module_arguments(node));
        add_provider(readme, node->type, &body);
    }
    if (!module->connection)
        return;
    const char *output = text_format(arena, "module.%s.%s", call_name(module), connection_output(module));
    Hcl kubernetes = {.out = {.arena = arena}};
    module_write_kubernetes_settings(&kubernetes, read_from(module_connection_settings(module), output));
    add_provider(readme, "kubernetes", &kubernetes);
    Hcl helm = {.out = {.arena = arena}};
    hcl_assign(&helm, "kubernetes", output);
    add_provider(readme, "helm", &helm);
}

void module_readme_add_caller(const Module *module, Buffer *readme) {
    buffer_add(readme, "\nThis is a child module. Call it from your own root, and apply that:\n");
    add_call(module, readme);
    if (module->connection)
        buffer_add(readme, "\nGive the call no `depends_on`, `count` or `for_each`: two of its providers are "
                           "configured from its output.\n");
    add_providers(module, readme);
}
