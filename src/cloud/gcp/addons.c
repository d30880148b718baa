// GKE's add-ons, each of which is a switch on the cluster.
#include "cloud/gcp/addons.h"

#include "cloud/gcp/gcp.h"

static const GkeAddon addons[] = {
    {"backup", "addons_config.gke_backup_agent_config.enabled", "gkebackup", AUTOPILOT_FREE},
    {"config-connector", "addons_config.config_connector_config.enabled", NULL, AUTOPILOT_NEVER},
    {"disk-csi", "addons_config.gce_persistent_disk_csi_driver_config.enabled", NULL, AUTOPILOT_ALWAYS},
    {"dns-cache", "addons_config.dns_cache_config.enabled", NULL, AUTOPILOT_ALWAYS},
    {"filestore-csi", "addons_config.gcp_filestore_csi_driver_config.enabled", "file", AUTOPILOT_ALWAYS},
    {"gateway-api", "gateway_api_config.channel", NULL, AUTOPILOT_ALWAYS},
    {"gcs-fuse-csi", "addons_config.gcs_fuse_csi_driver_config.enabled", NULL, AUTOPILOT_ALWAYS},
    {"load-balancer", "addons_config.http_load_balancing.disabled", NULL, AUTOPILOT_ALWAYS},
    {"prometheus", "monitoring_config.managed_prometheus.enabled", NULL, AUTOPILOT_ALWAYS},
    {"secret-manager", "secret_manager_config.enabled", "secretmanager", AUTOPILOT_FREE},
};

const GkeAddon *gke_addon(const Addon *addon) {
    for (size_t i = 0; addon->facts && i < COUNT_OF(addons); i++)
        if (text_equal(addons[i].name, addon->facts->name))
            return &addons[i];
    return NULL;
}

static Term *switch_value(Arena *arena, const char *path, bool on) {
    if (text_ends_with(path, ".channel"))
        return term_string(arena, on ? "CHANNEL_STANDARD" : "CHANNEL_DISABLED");
    return term_bool(arena, on != text_ends_with(path, ".disabled"));
}

void gcp_set_addons(Gcp *gcp) {
    EACH (const Addon, addon, gcp->cluster->addons) {
        const GkeAddon *facts = gke_addon(addon);
        if (facts->api && addon->enabled.flag)
            after(gcp->gke, gcp_service(gcp, facts->api));
        if (!is_autopilot(gcp->cluster) || facts->on_autopilot == AUTOPILOT_FREE)
            set(gcp->gke, facts->path, switch_value(gcp->arena, facts->path, addon->enabled.flag));
    }
}
