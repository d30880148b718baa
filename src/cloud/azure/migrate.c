// The choices that the files of an AKS cluster show.
#include "migrate/migrate.h"
#include "cloud/azure/aks.h"
#include "cloud/azure/cloud.h"
#include "cloud/azure/held.h"

// "true" if the resource has the argument with this value, or for NULL with any.
static const char *true_if(const Migration *migration, const Released *resource, const char *key,
                           const char *value) {
    const char *found = migrate_value(migration, resource, key);
    return found && (!value || text_equal(found, value)) ? "true" : NULL;
}

static void find_pool_settings(Migration *migration, const Released *pool, const char *label) {
    migrate_hold(migration, true_if(migration, pool, "max_pods", NULL), "pool.%s.max_pods" WAS_SET, label);
    migrate_hold(migration, true_if(migration, pool, "os_disk_size_gb", NULL), "pool.%s.disk.size" WAS_SET,
                 label);
    migrate_hold(migration, true_if(migration, pool, "drain_timeout_in_minutes", NULL),
                 "pool.%s.drain_timeout" WAS_SET, label);
    migrate_hold(migration, true_if(migration, pool, "ultra_ssd_enabled", "true") ? "true" : "false",
                 "pool.%s.ultra_disks", label);
    migrate_hold(migration, migrate_value(migration, pool, "container_log_max_files"),
                 "pool.%s." AZURE_LOG_FILES, label);
}

static void find_switches(Migration *migration, const Released *cluster) {
    static const struct {
        const char *key, *value, *choice;
    } switches[] = {
        {"keda_enabled", "true", "pod_autoscalers" WAS_SET},
        {"vertical_pod_autoscaler_enabled", "true", "pod_autoscalers" WAS_SET},
        {"blob_driver_enabled", "true", "addon.blob-csi" WAS_SET},
        {"image_cleaner_enabled", "true", "addon.image-cleaner" WAS_SET},
        {"azure_rbac_enabled", "true", AZURE_ENTRA WAS_SET},
        {"local_account_disabled", "false", AZURE_CERTIFICATE WAS_SET},
        {"ip_versions", NULL, "network.ip_family" WAS_SET},
        {"expander", "least-waste", "autoscaler_profile" WAS_SET},
        {"network_policy", "azure", "network.network_policy" WAS_SET},
        {"network_policy", "calico", "network.network_policy" WAS_SET},
    };
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        migrate_hold(migration, true_if(migration, cluster, switches[i].key, switches[i].value), "%s",
                     switches[i].choice);
    if (strstr(cluster->text, "\"UserAssigned\""))
        migrate_hold(migration, "own 0", AZURE_IDENTITY);
    // Its ranges may be any expression.
    if (migrate_part(migration, cluster, " authorized_ip_ranges ", " authorizedIpRanges: "))
        migrate_hold(migration, "true", "api.allow" WAS_SET);
}

static void find_pool(Migration *migration, const Released *resource, const char *label) {
    find_pool_settings(migration, resource, label);
    migrate_hold(migration, migrate_label(migration, migrate_value(migration, resource, "vnet_subnet_id")),
                 "pool.%s.subnet", label);
    migrate_hold(migration, migrate_label(migration, migrate_value(migration, resource, "pod_subnet_id")),
                 "pool.%s.pod_subnet", label);
    migrate_hold(migration, migrate_words(migration, resource, "zones"), "pool.%s.zones", label);
}

// The subnet that a line refers to. Pulumi's lookups are only in the file's text.
static Released referred_subnet(const Migration *migration, const char *line) {
    Arena *arena = migration->arena;
    const char *end = strstr(line, ".id");
    const char *reference = end ? text_copy(arena, line, (size_t)(end - line)) : "";
    const Released *subnet = map_get(&migration->by_reference, reference);
    if (subnet)
        return *subnet;
    const char *call = strstr(migrate_file_text(migration, "pulumi/index.js"),
                              text_format(arena, "\nconst %s = ", reference));
    return (Released){.text = call ? text_copy(arena, call, strcspn(call, ";")) : ""};
}

// The existing network of the default pool, as "GROUP/NAME", where the files spell both out.
static const char *home_network(const Migration *migration, const Released *pool) {
    Arena *arena = migration->arena;
    if (migrate_find(migration, "azurerm_virtual_network", "this"))
        return NULL;
    const Released *argument = migrate_part(migration, pool, " vnet_subnet_id", " vnetSubnetId");
    const char *line = argument ? argument->text + 1 + strcspn(argument->text + 1, " =:") : "";
    line += strspn(line, " =:");
    line = text_copy(arena, line, strcspn(line, "\n"));
    Strings steps = text_split(arena, line, "/");
    Released subnet = referred_subnet(migration, line);
    bool is_id = steps.count > ID_NAME;
    const char *group =
        is_id ? steps.items[ID_GROUP] : migrate_value(migration, &subnet, "resource_group_name");
    const char *name =
        is_id ? steps.items[ID_NAME] : migrate_value(migration, &subnet, "virtual_network_name");
    const char *home = group && name ? text_format(arena, "%s/%s", group, name) : NULL;
    return home && !strchr(home, '$') ? home : NULL;
}

static void find_default_pool(Migration *migration, const Released *cluster) {
    const Released *pool = migrate_part(migration, cluster, "default_node_pool {", "defaultNodePool: {");
    const char *name = migrate_value(migration, pool, "name");
    if (!name)
        return;
    migrate_hold(migration, name, "system_pool");
    migrate_hold(migration, migrate_words(migration, pool, "zones"), "zones");
    migrate_hold(migration, home_network(migration, pool), "network.home");
    find_pool(migration, pool, name);
}

static void find_way_out(Migration *migration, const Released *cluster) {
    bool has_addresses = migrate_find(migration, "azurerm_public_ip", "egress_1");
    bool has_gateway = migrate_find(migration, "azurerm_nat_gateway", "this");
    const char *type = migrate_value(migration, cluster, "outbound_type"); // NULL if it is patched
    if (has_gateway) {
        migrate_hold(migration, "nat", "network.egress");
    } else if (text_equal(type, "loadBalancer")) {
        migrate_hold(migration, "load-balancer", "network.egress");
        migrate_hold(migration, has_addresses ? "1" : "automatic", "network.nat_addresses");
        if (has_addresses || migrate_value(migration, cluster, "outbound_ports_allocated"))
            migrate_hold(migration, BALANCER_CUSTOM, "network." AZURE_BALANCER);
    } else if (type) {
        migrate_hold(migration, BALANCER_NONE, "network." AZURE_BALANCER);
    }
    if (has_addresses)
        migrate_hold(migration, has_gateway ? "nat" : "load-balancer", "network." AZURE_FIRST_ADDRESSES);
}

static void find_wide_roles(Migration *migration) {
    Strings names = {0};
    EACH_RELEASED (role, migration, "azurerm_role_assignment")
        if (text_among(role->name, "cluster_network cluster_addresses") ||
            text_starts_with(role->name, "cluster_addresses_in_"))
            list_add(migration->arena, &names, role->name);
    migrate_hold(migration, text_join(migration->arena, &names, " "), AZURE_WIDE_ROLES);
}

// `text` is the class, in any of the three languages.
static void find_class(Migration *migration, const char *name, const char *text) {
    const char *lower = text_lower(migration->arena, text);
    if (!strstr(text, ".csi.azure.com"))
        return;
    // Only a class that would now get another default goes on holding this.
    if ((strstr(lower, "ultrassd_lrs") && !strstr(lower, "cachingmode")) ||
        (strstr(lower, "nfs") && strstr(text, "Standard_LRS")))
        migrate_hold(migration, "true", "%s", azure_unfit_class_choice(migration->arena, name));
    const char *home = strstr(text, "Retain") ? VOLUMES_AT_RISK : VOLUMES_WITH_NODES;
    // A class that names a group has the user's own, unless the output makes one.
    if (strstr(lower, " resourcegroup"))
        home = migrate_find(migration, "azurerm_subscription_template_deployment", "volumes") ? VOLUMES_APART
                                                                                              : NULL;
    migrate_hold(migration, home, "%s", azure_volumes_choice(migration->arena, name));
}

// Each class starts with `mark`, and then its name.
static void find_classes_in(Migration *migration, const char *text, const char *mark) {
    Strings classes = text_split(migration->arena, text, mark);
    for (size_t i = 1; i < classes.count; i++) {
        const char *name = classes.items[i] + (*classes.items[i] == '"');
        find_class(migration, text_copy(migration->arena, name, strcspn(name, "\"\n")), classes.items[i]);
    }
}

static void find_classes(Migration *migration) {
    EACH (const Released, resource, migration->released) {
        if (text_starts_with(resource->name, "objects_storage_"))
            find_classes_in(migration, resource->text, "\"StorageClass.storage.k8s.io/");
        else if (text_equal(resource->type, "StorageClass"))
            find_class(migration, resource->name, resource->text);
    }
    EACH (const LockedFile, file, migration->lock->files)
        if (text_starts_with(file->path, "k8s/storage-"))
            find_classes_in(migration, migrate_file_text(migration, file->path), "\nmetadata:\n  name: ");
}

static void find_choices(Migration *migration) {
    // An output of Kubernetes YAML alone has classes and no cluster.
    find_classes(migration);
    const Released *cluster =
        migrate_unpatched(migration, migrate_find(migration, "azurerm_kubernetes_cluster", "this"));
    if (!cluster)
        return;
    migrate_hold(migration, migrate_own_value(migration, "azurerm_resource_group", "this", "location"),
                 AZURE_REGION);
    find_wide_roles(migration);
    migrate_hold(migration, migrate_value(migration, cluster, "pod_cidr"), "network.pods");
    migrate_hold(migration, migrate_value(migration, cluster, "service_cidr"), "network.services");
    const char *nodes = migrate_own_value(migration, "azurerm_subnet", "nodes", "address_prefixes");
    migrate_hold(migration, nodes, "network.nodes_cidr");
    migrate_hold(migration, nodes, "network.first_cidr");
    find_way_out(migration, cluster);
    find_switches(migration, cluster);
    EACH_RELEASED (pool, migration, "azurerm_kubernetes_cluster_node_pool")
        find_pool(migration, migrate_unpatched(migration, pool), migrate_label(migration, pool->name));
    find_default_pool(migration, cluster);
}

const CloudMigration azure_migration = {
    .pulumi_prefix = "azure.",
    .terraform_prefix = "azurerm_",
    .data_types = "azurerm_log_analytics_workspace azurerm_storage_account",
    .find_choices = find_choices,
};
