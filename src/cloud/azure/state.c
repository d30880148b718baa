// What a state of the azurerm provider holds, and which differences its plan overlooks.
#include "cloud/azure/cloud.h"
#include "state/forecast.h"

#define CLUSTER "azurerm_kubernetes_cluster"
#define POOL(former, name)                                                                                   \
    {CLUSTER, "default_node_pool." former, "default_node_pool." name}, {                                     \
        CLUSTER "_node_pool", former, name                                                                   \
    }

// Source: the provider's guide to the upgrade to version 4.
static const FormerAttribute FORMER[] = {
    POOL("enable_auto_scaling", "auto_scaling_enabled"),
    POOL("enable_host_encryption", "host_encryption_enabled"),
    POOL("enable_node_public_ip", "node_public_ip_enabled"),
    {CLUSTER, "automatic_channel_upgrade", "automatic_upgrade_channel"},
    {CLUSTER, "node_os_channel_upgrade", "node_os_upgrade_channel"},
    {CLUSTER, "api_server_authorized_ip_ranges", "api_server_access_profile.authorized_ip_ranges"},
    {CLUSTER, "network_profile.ebpf_data_plane", "network_profile.network_data_plane"},
    {"azurerm_route_table", "disable_bgp_route_propagation", "bgp_route_propagation_enabled", true},
    {"azurerm_log_analytics_workspace", "local_authentication_disabled", "local_authentication_enabled",
     true},
    {"azurerm_storage_account", "enable_https_traffic_only", "https_traffic_only_enabled"},
    {"azurerm_key_vault", "enable_rbac_authorization", "rbac_authorization_enabled"},
    {"azurerm_federated_identity_credential", "parent_id", "user_assigned_identity_id"},
    {0},
};

// Azure changes the letter case of an id as it likes.
static const char *canonical_id(Arena *arena, const char *text) {
    return *text == '/' ? text_lower(arena, text) : text;
}

static bool overlooks(Stored *resource, const char *path, const Term *old, const Term *new) {
    Arena *arena = resource->state->arena;
    if (text_equal(path, "location") && term_text(old) && term_text(new))
        return text_equal_ignoring_case(text_replace(arena, old->text, " ", ""),
                                        text_replace(arena, new->text, " ", ""));
    if (text_equal(path, "role_definition_name"))
        return text_equal_ignoring_case(term_text(old), term_text(new));
    return false;
}

static const char *subscription_of(Stored *cluster) {
    const char *id = state_text(cluster, "id");
    Strings steps = id ? text_split(cluster->state->arena, id, "/") : (Strings){0};
    return steps.count > 2 ? steps.items[2] : NULL;
}

static const char *place_of(Stored *cluster, const char *argument) {
    return text_equal(argument, "subscription_id") ? subscription_of(cluster) : NULL;
}

static const char *tenant_of(Stored *cluster) {
    const char *tenant = state_text(cluster, "identity.tenant_id");
    return tenant ? tenant : state_text(state_linked(cluster, "identity.identity_ids"), "tenant_id");
}

// The id of what a lookup names in the cluster's subscription, or NULL.
static const char *id_of(const Forecast *forecast, const char *type, const Term *arguments) {
    Arena *arena = forecast->arena;
    const char *subscription = subscription_of(forecast->cluster),
               *name = state_text_inside(arguments, "name");
    const char *group = text_equal(type, "azurerm_resource_group")
                            ? name
                            : state_text_inside(arguments, "resource_group_name");
    const char *network = state_text_inside(arguments, "virtual_network_name");
    if (!subscription || !name || !group)
        return NULL;
    const char *id = text_format(arena, "/subscriptions/%s/resourceGroups/%s", subscription, group);
    if (text_equal(type, "azurerm_virtual_network"))
        return text_format(arena, "%s/providers/Microsoft.Network/virtualNetworks/%s", id, name);
    if (network)
        return text_format(arena, "%s/providers/Microsoft.Network/virtualNetworks/%s/subnets/%s", id, network,
                           name);
    if (text_equal(type, "azurerm_user_assigned_identity"))
        return text_format(arena, "%s/providers/Microsoft.ManagedIdentity/userAssignedIdentities/%s", id,
                           name);
    return group == name ? id : NULL;
}

static Term *look_up(const Forecast *forecast, const char *type, const Term *arguments, const char *path) {
    return term_string(forecast->arena, text_equal(path, "subscription_id")
                                            ? subscription_of(forecast->cluster)
                                        : text_equal(path, "tenant_id") ? tenant_of(forecast->cluster)
                                        : text_equal(path, "id")        ? id_of(forecast, type, arguments)
                                                                        : NULL);
}

const CloudState azure_state = {.provider = "azurerm",
                                .cluster_type = CLUSTER,
                                .former_attributes = FORMER,
                                .canonical_id = canonical_id,
                                .overlooks = overlooks,
                                .place_of = place_of,
                                .look_up = look_up};
