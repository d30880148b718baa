// The choices that the files of an EKS cluster show.
#include "migrate/migrate.h"
#include "base/memory.h"
#include "cloud/aws/cloud.h"
#include "cloud/aws/eks.h"

#include <ctype.h>

// A subnet's id gets a "/" before it, by which a choice tells it from a label.
static const char *subnet_words(const Migration *migration, const Strings *values) {
    Strings words = {0};
    EACH (const char, value, *values)
        list_add(migration->arena, &words,
                 text_starts_with(value, "subnet-") ? text_format(migration->arena, "/%s", value)
                                                    : migrate_label(migration, value));
    return text_join(migration->arena, &words, " ");
}

static const char *zones_of(const Migration *migration, const Strings *subnets) {
    Strings zones = {0};
    EACH (const char, name, *subnets) {
        const char *zone =
            migrate_value(migration, migrate_find(migration, "aws_subnet", name), "availability_zone");
        if (zone)
            strings_add_once(migration->arena, &zones, zone);
    }
    return text_join(migration->arena, &zones, " ");
}

static void find_pools(Migration *migration, const char *type, const char *key) {
    EACH_RELEASED (pool, migration, type) {
        Strings subnets = migrate_values(migration, pool, key);
        migrate_hold(migration, subnet_words(migration, &subnets), "pool.%s.subnets",
                     migrate_label(migration, pool->name));
        migrate_hold(migration, zones_of(migration, &subnets), "pool.%s.zones",
                     migrate_label(migration, pool->name));
    }
}

static Strings service_subnets(const Migration *migration) {
    Strings subnets = {0};
    EACH (const Released, resource, migration->released) {
        if (!text_among(resource->type, "aws_efs_mount_target aws_vpc_endpoint"))
            continue;
        const char *key = text_equal(resource->type, "aws_vpc_endpoint") ? "subnet_ids" : "subnet_id";
        Strings own = migrate_values(migration, resource, key);
        EACH (const char, subnet, own)
            strings_add_once(migration->arena, &subnets, subnet);
    }
    return subnets;
}

// The CNI's values have an entry for each zone.
static Strings pod_subnets(const Migration *migration) {
    const Released *cni = migrate_find(migration, "aws_eks_addon", "vpc_cni");
    Strings subnets = {0};
    for (const char *at = cni ? cni->text : ""; (at = strstr(at, " id")); at++) {
        const char *subnet = migrate_value(migration, &(Released){.text = at}, "id");
        if (subnet)
            strings_add_once(migration->arena, &subnets, subnet);
    }
    return subnets;
}

// Among the subnets that there were, kc chooses today as it did then, but for endpoints and mount targets.
static void find_subnets(Migration *migration, const Released *cluster) {
    Strings api = migrate_values(migration, cluster, "subnet_ids");
    migrate_hold(migration, subnet_words(migration, &api), "network.api_subnets");
    Strings made = {0};
    EACH_RELEASED (subnet, migration, "aws_subnet")
        list_add(migration->arena, &made, subnet->name);
    migrate_hold(migration, zones_of(migration, &made), "zones");
    migrate_hold(migration, subnet_words(migration, &made), "network.nat_subnets");
    bool own_network = migrate_find(migration, "aws_vpc", "this") != NULL;
    Strings services = service_subnets(migration);
    services = own_network && services.count == 0 ? made : services;
    Strings pods = own_network ? made : pod_subnets(migration);
    migrate_hold(migration, subnet_words(migration, &services), "network.service_subnets");
    migrate_hold(migration, subnet_words(migration, &pods), "network.pod_subnets");
}

static void found_set(Migration *migration, const char *block, const char *field) {
    migrate_hold(migration, "true", "%s%s.was_set", block, field);
}

// As both tools spell it, once letter case and underscores are gone.
static const char *plain(Arena *arena, const char *text) {
    return text_replace(arena, text_lower(arena, text_replace(arena, text, "_", "")), ":", " ");
}

static bool has_argument(Arena *arena, const char *text, const char *key) {
    return strstr(plain(arena, text), text_format(arena, " %s ", plain(arena, key))) != NULL;
}

static void find_disk_settings(Migration *migration, const Released *template, const char *pool) {
    static const char *const KEYS[] = {"iops", "throughput", "volume_size"};
    Arena *arena = migration->arena;
    const char *start = strstr(plain(arena, template->text), " blockdevicemappings ");
    const char *mappings = start ? text_split(arena, start, " metadataoptions ").items[0] : "";
    Strings disks = text_split(arena, mappings, " devicename ");
    for (size_t place = 1; place < disks.count; place++)
        for (size_t i = 0; i < COUNT_OF(KEYS); i++)
            if (has_argument(arena, disks.items[place], KEYS[i]))
                found_set(migration, pool, text_format(arena, "disk_%zu.%s", place, KEYS[i]));
}

// The fields that an edit in the same step may remove: see aws_spells_default in held.h.
static void find_set_fields(Migration *migration) {
    static const struct {
        const char *type, *argument, *block, *field; // "%" in the block is the resource's label
        bool always;                                 // today's output has it for every new cluster
    } FIELDS[] = {
        {"aws_eks_cluster", "block_storage", "", "mode", true},
        {"aws_eks_cluster", "support_type", "", "support", true},
        {"aws_eks_cluster", "control_plane_scaling_config", "", "tier", true},
        {"aws_eks_cluster", "zonal_shift_config", "", "zonal_shift", true},
        {"aws_subnet", "assign_ipv6_address_on_creation", "network.", "ipv6_ranges"},
        {"aws_subnet", "private_dns_hostname_type_on_launch", "network.", "hostnames"},
        {"aws_nat_gateway", "secondary_allocation_ids", "network.", "nat.addresses"},
        {"aws_eks_node_group", "node_repair_config", "pool.%.", "repair", true},
        {"aws_autoscaling_group", "on_demand_base_capacity", "pool.%.", "on_demand.base", true},
        {"aws_autoscaling_group", "spot_instance_pools", "pool.%.", "spot_pools"},
        {"aws_autoscaling_group", "spot_allocation_strategy", "pool.%.", "spot_strategy"},
        {"aws_autoscaling_group", "target_group_arns", "pool.%.", "target_groups"},
        {"aws_autoscaling_group", "load_balancers", "pool.%.", "classic_load_balancers"},
        {"aws_eks_capability", "namespace", "capability.%.", "namespace"},
        {"aws_eks_capability", "idc_region", "capability.%.", "identity_center_region"},
    };
    Arena *arena = migration->arena;
    EACH (const Released, resource, migration->released) {
        const char *label = migrate_label(migration, resource->name);
        const Released *own = resource->lookup ? resource : migrate_unpatched(migration, resource);
        for (size_t i = 0; i < COUNT_OF(FIELDS); i++) {
            if (resource->lookup || !text_equal(resource->type, FIELDS[i].type))
                continue;
            if (has_argument(arena, own->text, FIELDS[i].argument))
                found_set(migration, text_replace(arena, FIELDS[i].block, "%", label), FIELDS[i].field);
            else if (FIELDS[i].always && !has_argument(arena, resource->text, FIELDS[i].argument))
                migrate_hold(migration, "left alone", "unwritten_settings");
        }
        if (text_equal(resource->type, "aws_launch_template"))
            find_disk_settings(migration, own,
                               text_format(arena, "pool.%s.", text_split(arena, label, "-ubuntu-").items[0]));
    }
}

// The access entry of the role that an existing profile has, which is looked up under `profile`.
static const char *entry_of_profile(const Migration *migration, const char *profile) {
    EACH_RELEASED (entry, migration, "aws_eks_access_entry")
        if (text_equal(migrate_value(migration, entry, "principal_arn"), profile))
            return entry->name;
    return NULL;
}

// A profile that kc makes shares its address with its role. lower/node_roles.c reads the words.
static void find_group_role(Migration *migration, const Released *template, const char *pool) {
    Arena *arena = migration->arena;
    const char *group = map_get(&migration->lock->choices, text_format(arena, "pool.%s.group_name", pool));
    const char *key = migrate_value(migration, template, "arn");
    if (!group || !key)
        return;
    const char *name = migrate_own_value(migration, "aws_iam_role", key, "name");
    if (!migrate_find(migration, "aws_iam_instance_profile", key)) {
        key = entry_of_profile(migration, key);
        name = "-";
    }
    if (key && (name || text_starts_with(key, "existing_")))
        migrate_hold(migration,
                     text_format(arena, "%s:%s:%s", migrate_label(migration, key), name ? name : "profile",
                                 text_underscored(arena, group, ".-")),
                     "pool.%s.roles", pool);
}

static void find_templates(Migration *migration) {
    EACH_RELEASED (template, migration, "aws_launch_template") {
        const char *pool =
            text_split(migration->arena, migrate_label(migration, template->name), "-ubuntu-").items[0];
        find_group_role(migration, migrate_unpatched(migration, template), pool);
        const Released *tags =
            migrate_part(migration, template, " tag_specifications {", " tagSpecifications: ");
        const char *name = migrate_value(migration, tags, "Name");
        if (name)
            migrate_hold(migration, text_replace(migration->arena, name, " ", "?"), "pool.%s.name_tags",
                         pool);
    }
}

// After the groups' roles. Any other pool that has a role of its own is Karpenter's, or never asks.
static void find_karpenter_roles(Migration *migration) {
    static const char *const SORTS[] = {"node-", "windows-node-", "auto-node-"};
    EACH_RELEASED (role, migration, "aws_iam_role") {
        const char *key = migrate_label(migration, role->name);
        const char *name = migrate_value(migration, migrate_unpatched(migration, role), "name");
        for (size_t i = 0; name && i < COUNT_OF(SORTS); i++)
            if (text_starts_with(key, SORTS[i]))
                migrate_hold(migration,
                             text_format(migration->arena, "%s:%s:%s", key, name,
                                         text_starts_with(key, "auto-") ? "auto" : "karpenter"),
                             "pool.%s.roles", key + strlen(SORTS[i]));
    }
}

// A rule's name is "firewall_LABEL_PORTS".
static void find_protocols(Migration *migration) {
    static const char PREFIX[] = "firewall_";
    EACH_RELEASED (rule, migration, "aws_security_group_rule") {
        const char *rest = text_starts_with(rule->name, PREFIX) ? rule->name + strlen(PREFIX) : "";
        const char *ports = strrchr(rest, '_');
        if (ports && isdigit((unsigned char)ports[1]))
            migrate_hold(migration, migrate_value(migration, migrate_unpatched(migration, rule), "protocol"),
                         "firewall.%s.first_protocol",
                         migrate_label(migration, text_copy(migration->arena, rest, (size_t)(ports - rest))));
    }
}

static void found_written(Migration *migration, const char *kind, const char *label, const char *version) {
    const char *name = text_format(migration->arena, WRITTEN_PIN "%s.%s", kind, label);
    if (version && !map_get(&migration->lock->pins, name))
        map_put(migration->arena, &migration->lock->pins, name, version);
}

static void find_addon_choices(Migration *migration, const Released *addon) {
    const char *label = migrate_label(migration, addon->name);
    const char *version = migrate_value(migration, addon, "addon_version");
    if (text_starts_with(version, "v") && strchr(version, '.'))
        found_written(migration, "addon", label, version);
    else
        migrate_hold(migration,
                     migrate_part(migration, addon, "addon_version", "addonVersion") ? BUILD_NEWEST_ONCE
                                                                                     : BUILD_UNPINNED,
                     "addon.%s.version", label);
    if (migrate_part(migration, addon, "service_account_role_arn", "serviceAccountRoleArn"))
        migrate_hold(migration, "true", "addon.%s.irsa.was_set", label);
    if (!migrate_part(migration, addon, "configuration_values", "configurationValues"))
        migrate_hold(migration, VALUES_UNTOUCHED, "addon.%s.values", label);
}

// The cluster's tags are a local in Terraform, and a constant in Pulumi.
static void find_discovery_tag(Migration *migration) {
    EACH (const LockedFile, file, migration->lock->files) {
        bool is_terraform = text_ends_with(file->path, ".tf");
        if (!is_terraform && !text_ends_with(file->path, "/index.js"))
            continue;
        const char *text = migrate_file_text(migration, file->path);
        const char *start = strstr(text, is_terraform ? "\nlocals {\n" : "\nconst tags = {");
        const char *end = start ? strstr(start, is_terraform ? "\n}" : "};\n") : NULL;
        const char *tag = end ? strstr(start, "\"" DISCOVERY_TAG "\"") : NULL;
        if (tag && tag < end)
            migrate_hold(migration, DISCOVERY_EVERYWHERE, "discovery_tag");
    }
}

static void find_first_accounts(Migration *migration) {
    Strings accounts = {0};
    EACH_RELEASED (association, migration, "aws_eks_pod_identity_association") {
        const char *namespace = migrate_value(migration, association, "namespace");
        const char *name = migrate_value(migration, association, "service_account");
        if (text_starts_with(association->name, "identity_") &&
            migrate_part(migration, association, "target_role_arn", "targetRoleArn"))
            migrate_hold(migration, "true", "identity.%s.target_role.was_set",
                         migrate_label(migration, association->name + strlen("identity_")));
        if (namespace && name)
            list_add(migration->arena, &accounts, text_format(migration->arena, "%s/%s", namespace, name));
    }
    migrate_hold(migration, accounts.count > 0 ? text_join(migration->arena, &accounts, " ") : "none",
                 "first_accounts");
}

static void find_addons(Migration *migration) {
    EACH_RELEASED (addon, migration, "aws_eks_addon")
        find_addon_choices(migration, addon);
    if (migrate_find(migration, "aws_eks_addon", "aws_guardduty_agent") &&
        !migrate_find(migration, "aws_vpc_endpoint", "guardduty_data"))
        migrate_hold(migration, "elsewhere", "addon.aws-guardduty-agent.endpoint");
    find_discovery_tag(migration);
    find_first_accounts(migration);
    migrate_hold(
        migration,
        migrate_value(migration, migrate_find(migration, "helm_release", "karpenter_crd"), "namespace"),
        "addon.karpenter.crd_namespace");
    found_written(migration, "chart", "karpenter",
                  migrate_value(migration, migrate_find(migration, "helm_release", "karpenter"), "version"));
}

static void find_choices(Migration *migration) {
    const Released *cluster = migrate_find(migration, "aws_eks_cluster", "this");
    if (!cluster)
        return;
    migrate_hold(migration,
                 migrate_value(migration, migrate_unpatched(migration, cluster), "service_ipv4_cidr"),
                 "network.services");
    migrate_hold(migration, migrate_own_value(migration, "aws_vpc", "this", "cidr_block"),
                 "network.first_cidr");
    find_subnets(migration, cluster);
    EACH_RELEASED (gateway, migration, "aws_nat_gateway") // the first is held
        migrate_hold(migration, migrate_label(migration, gateway->name), "network.nat_zone");
    if (migrate_find(migration, "aws_iam_openid_connect_provider", "this"))
        migrate_hold(migration, "true", "oidc");
    if (migrate_find(migration, "aws_default_security_group", "this"))
        migrate_hold(migration, "managed", "network.default_security_group");
    find_set_fields(migration);
    find_protocols(migration);
    EACH_RELEASED (group, migration, "aws_autoscaling_group")
        migrate_hold(migration, migrate_value(migration, migrate_unpatched(migration, group), "name"),
                     "pool.%s.group_name", migrate_label(migration, group->name));
    find_templates(migration);
    find_karpenter_roles(migration);
    EACH_RELEASED (group, migration, "aws_eks_node_group")
        migrate_hold(migration, "true", "pool.%s.node_group", migrate_label(migration, group->name));
    EACH_RELEASED (hook, migration, "aws_autoscaling_lifecycle_hook")
        migrate_hold(migration, migrate_value(migration, hook, "heartbeat_timeout"), "pool.%s.hook_seconds",
                     migrate_label(migration, hook->name));
    find_pools(migration, "aws_eks_node_group", "subnet_ids");
    find_pools(migration, "aws_eks_fargate_profile", "subnet_ids");
    find_pools(migration, "aws_autoscaling_group", "vpc_zone_identifier");
    find_addons(migration);
}

const CloudMigration aws_migration = {
    .pulumi_prefix = "aws.",
    .terraform_prefix = "aws_",
    .data_types = "aws_kms_key aws_cloudwatch_log_group",
    .protected_types = "aws_efs_file_system",
    .find_choices = find_choices,
};
