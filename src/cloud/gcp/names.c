// Names and network tags in the cloud.
#include "cloud/gcp/gcp.h"

static const char *own_name(const Cluster *cluster) {
    return known(&cluster->head.name) ? cluster->head.name.text : "cluster";
}

const char *gcp_name(Arena *arena, const Cluster *cluster, const char *suffix) {
    const char *name = text_format(arena, "%s-%s", own_name(cluster), kubernetes_name(arena, suffix));
    return text_shorten(arena, name, GCP_LONGEST_NAME);
}

// One project may hold a cluster of this name in every region.
const char *gcp_global_name(Arena *arena, const Cluster *cluster, const char *suffix, size_t limit) {
    const char *name = text_format(arena, "%s%s%s-%s", own_name(cluster), suffix ? "-" : "",
                                   suffix ? kubernetes_name(arena, suffix) : "",
                                   cluster->place ? cluster->place->name : "region");
    return text_shorten(arena, name, limit);
}

const char *gcp_own_tag(const Gcp *gcp) {
    return gcp_global_name(gcp->arena, gcp->cluster, "nodes", GCP_LONGEST_NAME);
}

Term *gcp_node_tags(const Gcp *gcp) {
    Strings tags = {0};
    list_add(gcp->arena, &tags, gcp_own_tag(gcp));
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
