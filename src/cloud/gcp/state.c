// What a state of the google provider holds, and which differences its plan overlooks.
#include "cloud/gcp/cloud.h"
#include "state/forecast.h"

#define CLUSTER "google_container_cluster"
#define POOL "google_container_node_pool"

// Source: the provider's guides to the upgrades to versions 5, 6 and 7.
static const FormerAttribute FORMER[] = {
    {CLUSTER, "enable_binary_authorization", "binary_authorization.enabled"},
    {CLUSTER " " POOL, "node_config.disk_size_gb", "node_config.boot_disk.size_gb"},
    {CLUSTER " " POOL, "node_config.disk_type", "node_config.boot_disk.disk_type"},
    {0},
};

static const char *canonical_id(Arena *arena, const char *text) {
    (void)arena;
    if (text_starts_with(text, "b/")) // a bucket, in its grants
        return text + strlen("b/");
    const char *path = text_starts_with(text, "https://") && strstr(text, "googleapis.com/")
                           ? strstr(text, "/projects/")
                           : NULL;
    return path ? path + 1 : text;
}

// The provider adds this one to what it makes.
static const char ATTRIBUTION[] = "goog-terraform-provisioned";

static bool differ_only_in(const Term *old, const Term *new, bool (*is_added)(const char *key)) {
    size_t shared = 0;
    if (!old || old->kind != TERM_MAP || (new &&new->kind != TERM_MAP))
        return false;
    EACH_TERM_ENTRY (entry, old) {
        const Term *other = term_get(new, entry->key);
        if (other ? !text_equal(term_scalar_text(other), term_scalar_text(entry->value))
                  : !is_added(entry->key))
            return false;
        shared += other != NULL;
    }
    return shared == (new ? new->entries.entries.count : 0);
}

static bool is_attribution(const char *key) {
    return text_equal(key, ATTRIBUTION);
}

static bool is_gkes_label(const char *key) {
    return text_starts_with(key, "goog-gke");
}

// A name stands for the whole path of a network or of another resource in the same project.
static bool names_the_same(const Term *old, const Term *new) {
    const char *was = term_text(old), *now = term_text(new);
    return was && now && (!strchr(was, '/') || !strchr(now, '/')) &&
           text_equal(text_last_step(was), text_last_step(now));
}

static bool has_nothing_on(const Term *block) {
    bool is_off = block && block->kind == TERM_MAP;
    if (is_off)
        EACH_TERM_ENTRY (entry, block)
            is_off &= state_is_blank(entry->value) || has_nothing_on(entry->value) ||
                      text_equal(term_text(entry->value), "PROVIDER_UNSPECIFIED");
    return is_off;
}

// Source: the DiffSuppressFuncs in google/services/container/resource_container_cluster.go of the provider.
static bool cluster_overlooks(Stored *cluster, const char *path, const Term *old, const Term *new) {
    if (text_among(path, "binary_authorization network_policy secret_manager_config secret_sync_config"))
        return !new &&has_nothing_on(old);
    if (state_has(cluster, "enable_autopilot") &&
        text_among(path, "dns_config cluster_autoscaling.autoscaling_profile "
                         "cluster_autoscaling.auto_provisioning_defaults.disk_size "
                         "cluster_autoscaling.auto_provisioning_defaults.disk_type"))
        return true;
    // These describe the pools that the cluster has, which have resources of their own.
    return text_equal(path, "node_pool") && !new;
}

static bool overlooks(Stored *resource, const char *path, const Term *old, const Term *new) {
    if (text_equal(path, "terraform_labels"))
        return differ_only_in(old, new, is_attribution);
    if (text_equal(path, "node_config.resource_labels"))
        return differ_only_in(old, new, is_gkes_label);
    if (text_ends_with(path, "image_type"))
        return text_equal_ignoring_case(term_text(old), term_text(new));
    if (text_among(path, "network subnetwork router region next_hop_gateway subnetwork.name"))
        return names_the_same(old, new);
    return text_equal(resource->type, CLUSTER) && cluster_overlooks(resource, path, old, new);
}

static const char *place_of(Stored *cluster, const char *argument) {
    return text_equal(argument, "project") ? state_text(cluster, "project") : NULL;
}

static Term *look_up(const Forecast *forecast, const char *type, const Term *arguments, const char *path) {
    Stored *cluster = forecast->cluster;
    const char *subnet = state_text(cluster, "subnetwork");
    if (text_equal(type, CLUSTER) &&
        text_equal(state_text_inside(arguments, "name"), state_text(cluster, "name")))
        return text_equal(path, "master_version") ? (Term *)state_value(cluster, path) : NULL;
    if (!text_equal(type, "google_compute_subnetwork") || !subnet ||
        !text_equal(state_text_inside(arguments, "name"), text_last_step(subnet)))
        return NULL;
    return term_string(forecast->arena, text_equal(path, "network")        ? state_text(cluster, "network")
                                        : text_among(path, "id self_link") ? subnet
                                                                           : NULL);
}

const CloudState gcp_state = {.provider = "google",
                              .cluster_type = CLUSTER,
                              .former_attributes = FORMER,
                              .default_tags = "default_labels",
                              .own_tags = "labels resource_labels",
                              .all_tags = "terraform_labels",
                              .canonical_id = canonical_id,
                              .overlooks = overlooks,
                              .place_of = place_of,
                              .look_up = look_up};
