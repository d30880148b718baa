// Names, places and tags in the cloud.
#include "cloud/azure/azure.h"

const char *azure_name(const Azure *azure, const char *suffix, size_t limit) {
    return text_shorten(azure->arena, text_format(azure->arena, "%s-%s", azure->name, suffix), limit);
}

void azure_place(const Azure *azure, Node *node, const char *name) {
    set_text(node, "name", name);
    set(node, "resource_group_name", ref(azure->group, "name"));
    set(node, "location", ref(azure->group, "location"));
}

void azure_tag(const Azure *azure, Node *node) {
    set(node, "tags", cloud_tags(azure->lowering, NULL));
}

Node *azure_caller(Azure *azure) {
    if (!azure->caller) {
        azure->caller = lookup(azure->graph, "azurerm_client_config", "this");
        azure->caller->subject = "cluster";
    }
    return azure->caller;
}

Node *azure_random_name(const Azure *azure, const char *key, int length) {
    Node *node = resource(azure->graph, "random_string", "%s", key);
    set_int(node, "length", length);
    set_bool(node, "special", false);
    set_bool(node, "upper", false);
    return node;
}
