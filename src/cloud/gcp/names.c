// Network tags, and names with a random end.
#include "cloud/gcp/gcp.h"

Term *gcp_node_tags(const Gcp *gcp) {
    Strings tags = {0};
    list_add(gcp->arena, &tags, gcp_own_tag(gcp->arena, gcp->cluster));
    EACH (const Setting, tag, gcp->cluster->network_tags.items)
        strings_add_once(gcp->arena, &tags, tag->text);
    return term_strings(gcp->arena, &tags);
}

Term *gcp_with_suffix(const Gcp *gcp, const char *label, const char *name) {
    Node *suffix = resource(gcp->graph, "random_string", "%s", label);
    set_int(suffix, "length", 4);
    set_bool(suffix, "special", false);
    set_bool(suffix, "upper", false);
    return term_concat(gcp->arena, "{}-{}", term_string(gcp->arena, name), ref(suffix, "result"));
}
