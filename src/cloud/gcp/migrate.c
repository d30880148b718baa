// The choices that the files of a GKE cluster show.
#include "migrate/migrate.h"
#include "cloud/gcp/access.h"
#include "cloud/gcp/cloud.h"
#include "cloud/gcp/gke.h"
#include "cloud/gcp/shape.h"

#include <inttypes.h>

#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

// The pods' range is a subnet's first secondary one.
static const char *pod_range_of(const Migration *migration, const Released *subnet) {
    const Released *ranges = migrate_part(migration, subnet, "secondary_ip_range {", "secondaryIpRanges: [");
    return migrate_value(migration, ranges, "ip_cidr_range");
}

static void find_subnets(Migration *migration, const Released *cluster) {
    const char *own = migrate_value(migration, cluster, "subnetwork");
    migrate_hold(migration, migrate_label(migration, own), "network.cluster_subnet");
    EACH_RELEASED (whole, migration, "google_compute_subnetwork") {
        const Released *subnet = migrate_unpatched(migration, whole);
        const char *pods = pod_range_of(migration, subnet);
        const char *label = migrate_label(migration, subnet->name);
        if (text_equal(subnet->name, own)) {
            migrate_hold(migration, pods, "network.pods");
            migrate_hold(migration, migrate_value(migration, subnet, "ip_cidr_range"), "network.first_cidr");
        } else if (pods) {
            migrate_hold(migration, pods, "network.subnet.%s.pods", label);
            migrate_hold(migration, "true", "network.subnet.%s.pods.was_set", label);
            migrate_hold(migration, "true", "network.subnet.%s.pod_range", label);
        }
    }
}

static void find_grant(Migration *migration, const Released *resource, const GkeGrantPlace *place) {
    GkeGrant grant = {place, migrate_value(migration, resource, "role"),
                      !strstr(resource->text, "resource.name.endsWith('/")};
    if (!grant.role || !text_starts_with(resource->name, place->prefix))
        return;
    // A member that is known only at deploy time has no text, or the name of what it comes from.
    const char *member = migrate_value(migration, resource, "member");
    bool is_text = member && (strchr(member, ':') || text_among(member, "allUsers allAuthenticatedUsers"));
    migrate_hold(migration, gke_grant_text(migration->arena, grant, is_text ? member : "*"), "access.%s.%s",
                 migrate_label(migration, resource->name) + strlen(place->prefix), place->field);
}

// The text from the block or argument of this name on, in either tool's spelling. It has none if that is
// absent.
static Released from_key(const Migration *migration, const Released *resource, const char *key) {
    Released rest = *resource;
    const char *wanted = text_squeezed(migration->arena, key);
    for (rest.text = resource->text; *rest.text; rest.text++) {
        size_t length = strspn(rest.text, WORD);
        bool is_key = length > 0 && (text_starts_with(rest.text + length, " {") || rest.text[length] == ':' ||
                                     rest.text[length + strspn(rest.text + length, " ")] == '=');
        if (is_key &&
            text_equal(text_squeezed(migration->arena, text_copy(migration->arena, rest.text, length)),
                       wanted))
            break;
        rest.text += length > 0 ? length - 1 : 0;
    }
    return rest;
}

// The keys of labels are the user's own, and may be those of arguments.
static const Released *without_labels(const Migration *migration, const Released *resource) {
    static const char *const maps[] = {"labels", "resource_labels"};
    Released *plain = NEW(migration->arena, Released);
    *plain = *resource;
    for (size_t i = 0; i < COUNT_OF(maps); i++) {
        const char *start = from_key(migration, plain, maps[i]).text;
        const char *end = start + strcspn(start, "{\n");
        for (int depth = *end == '{'; depth > 0 && *++end;)
            depth += (*end == '{') - (*end == '}');
        plain->text = text_format(migration->arena, "%.*s%s", (int)(start - plain->text), plain->text, end);
    }
    return plain;
}

typedef struct {
    const char *hold, *value;
    const char *key;      // the resource shows it by having this
    const char *inner;    // and, unless that is NULL, a value of this from there on
    const char *equal_to; // which must be this, unless it is NULL
} Sign;

static void find_signs(Migration *migration, const Released *resource, const char *block, const Sign *signs) {
    for (const Sign *sign = signs; sign->hold; sign++) {
        Released rest = from_key(migration, resource, sign->key);
        const char *inner = sign->inner ? migrate_value(migration, &rest, sign->inner) : NULL;
        if (*rest.text && (!sign->inner || inner) && (!sign->equal_to || text_equal(inner, sign->equal_to)))
            migrate_hold(migration, sign->value, "%s%s", block, sign->hold);
    }
}

// What must be undone if it goes, or cannot be.
static void find_cluster_settings(Migration *migration, const Released *cluster) {
    static const Sign signs[] = {
        {"autoscaler_profile.was_set", "true", "autoscaling_profile"},
        {"rbac_group.was_set", "true", "authenticator_groups_config"},
        {"autopilot_zones.was_set", "true", "enable_autopilot", "node_locations"},
        {"network.calico.was_set", "true", "network_policy_config", "disabled", "false"},
        {"network.calico_addon", "true", "network_policy_config", "disabled", "false"},
        {"network.ipv6.was_set", "true", "stack_type", "stack_type", "IPV4_IPV6"},
        {"network.subnet_ipv6", "true", "stack_type", "stack_type", "IPV4_IPV6"},
        {"network.dataplane_v2", "true", "datapath_provider", "datapath_provider", "ADVANCED_DATAPATH"},
        {"network.control_plane.was_set", "true", "master_ipv4_cidr_block"},
        {"network.services.was_set", "true", "services_secondary_range_name"},
        {"network.services.was_set", "true", "services_ipv4_cidr_block"},
        {"network.pods.was_set", "true", "cluster_secondary_range_name"},
        {"network.pods.was_set", "true", "cluster_ipv4_cidr_block"},
        {0},
    };
    find_signs(migration, cluster, "", signs);
    for (size_t i = 0; i < GKE_ADDON_COUNT; i++) {
        Strings steps = text_split(migration->arena, gke_addons[i].path, ".");
        if (*from_key(migration, cluster, steps.items[steps.count - 2]).text)
            migrate_hold(migration, "true", "addon.%s.was_set", gke_addons[i].name);
    }
}

// Of the block that starts at `at`.
static const char *digest_of(Arena *arena, const char *at) {
    uint64_t sum = 0;
    const char *key = "";
    at += strcspn(at, "{");
    for (int depth = 0; *at && (depth += (*at == '{') - (*at == '}')) > 0;) {
        bool quoted = *at == '"';
        size_t length = quoted ? (size_t)(migrate_past_string(at) - at) : strspn(at, WORD);
        const char *next = at + length + strspn(at + length, " ");
        if (quoted && length >= 2)
            sum += shape_setting_digest(arena, key, text_copy(arena, at + 1, length - 2));
        else if (length > 0 && *next && strchr("=:{", *next))
            key = text_copy(arena, at, length);
        else if (length > 0)
            sum += shape_setting_digest(arena, key, text_copy(arena, at, length));
        at += length > 0 ? length : 1;
    }
    return text_format(arena, "%016" PRIx64, sum);
}

static void find_pool(Migration *migration, const Released *cluster, const Released *pool) {
    static const Sign signs[] = {
        {"subnets.was_set", "true", "subnetwork"},
        {"gpu.was_set", "true", "gpu_driver_installation_config"},
        {"secure_boot.was_set", "true", "enable_secure_boot", "enable_secure_boot", "true"},
        {"hyperdisk.was_set", "true", "disk_type", "disk_type", "hyperdisk-balanced"},
        {"disk_iops.was_set", "true", "provisioned_iops"},
        {"disk_throughput.was_set", "true", "provisioned_throughput"},
        {"kubelet.was_set", "true", "kubelet_config"},
        {"kubelet_image_pulls.was_set", "true", "max_parallel_image_pulls"},
        {"kubelet_memory_policy.was_set", "true", "memory_manager"},
        {"kubelet_topology_policy.was_set", "true", "topology_manager", "policy"},
        {"kubelet_topology_scope.was_set", "true", "topology_manager", "scope"},
        {0},
    };
    const char *block = text_format(migration->arena, "pool.%s.", migrate_label(migration, pool->name));
    migrate_hold(migration, migrate_words(migration, pool, "node_locations"), "%szones", block);
    find_signs(migration, pool, block, signs);
    bool quota_off = text_equal(migrate_value(migration, pool, "cpu_cfs_quota"), "false");
    const char *digest =
        quota_off ? digest_of(migration->arena, from_key(migration, pool, "kubelet_config").text) : "";
    migrate_hold(migration, text_format(migration->arena, GKE_RELEASED_KUBELET "%s", digest),
                 "%sfirst_kubelet", block);
    const char *subnet = migrate_value(migration, pool, "subnetwork");
    if (subnet && !text_equal(subnet, migrate_value(migration, cluster, "subnetwork")))
        migrate_hold(migration, strchr(subnet, '/') ? strrchr(subnet, '/') : migrate_label(migration, subnet),
                     "%ssubnet", block);
    if (migrate_part(migration, pool, ".master_version", ".masterVersion"))
        migrate_hold(migration, migrate_value(migration, cluster, "min_master_version"), "direct_version");
}

typedef struct {
    const Migration *migration;
    const Released *resource;
} Reading;

static const char *read_path(void *context, const char *path) {
    const Reading *reading = context;
    const char *dot = strrchr(path, '.');
    const char *words = migrate_words(reading->migration, reading->resource, dot ? dot + 1 : path);
    return *words ? words : NULL;
}

static void find_shapes(Migration *migration, const Released *cluster) {
    Arena *arena = migration->arena;
    const char *own = migrate_value(migration, cluster, "subnetwork");
    EACH (const Released, resource, migration->released) {
        if (resource->lookup || !text_starts_with(resource->type, "google_"))
            continue;
        Reading reading = {migration, without_labels(migration, resource)};
        const char *shape = shape_text(arena, resource->type, read_path, &reading, own, "");
        const char *name = text_format(arena, SHAPE_IN_LEDGER "%s.%s", resource->type, resource->name);
        if (shape && !map_get(&migration->lock->resources, name))
            map_put(arena, &migration->lock->resources, name, shape);
    }
}

static void find_choices(Migration *migration) {
    const Released *cluster = migrate_find(migration, "google_container_cluster", "this");
    if (!cluster)
        return;
    find_shapes(migration, cluster);
    cluster = migrate_unpatched(migration, cluster);
    find_subnets(migration, cluster);
    EACH_RELEASED (grant, migration, "google_project_iam_member")
        for (size_t i = 0; i < GKE_GRANT_PLACES; i++)
            find_grant(migration, grant, &gke_grant_places[i]);
    find_cluster_settings(migration, without_labels(migration, cluster));
    // A region here is the location of no zonal cluster, and is passed over.
    migrate_hold(migration, migrate_value(migration, cluster, "location"), "zonal");
    migrate_hold(migration, migrate_words(migration, cluster, "node_locations"), "zones");
    migrate_hold(migration, migrate_value(migration, cluster, "location"), "zones");
    if (migrate_find(migration, "google_compute_address", "nat_1"))
        migrate_hold(migration, "1", "network.nat_addresses");
    else if (migrate_find(migration, "google_compute_router_nat", "this"))
        migrate_hold(migration, "automatic", "network.nat_addresses");
    EACH_RELEASED (pool, migration, "google_container_node_pool")
        find_pool(migration, cluster, without_labels(migration, migrate_unpatched(migration, pool)));
}

const CloudMigration gcp_migration = {
    .pulumi_prefix = "gcp.",
    .terraform_prefix = "google_",
    .data_types = "google_kms_crypto_key google_logging_project_bucket_config",
    .find_choices = find_choices,
};
