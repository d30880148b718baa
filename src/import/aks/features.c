// What AKS runs for a cluster: add-ons, logs and maintenance.
#include "import/aks/aks.h"

static const struct {
    const char *addon, *path;
    bool usually_on;
    const char *fields; // that it cannot do without
} ADDONS[] = {
    {"ai-toolchain", "ai_toolchain_operator_enabled"},
    {"app-gateway", "ingress_application_gateway",
     .fields = "gateway=gateway_id gateway_subnet=subnet_id gateway_cidr=subnet_cidr"},
    {"app-routing", "web_app_routing"},
    {"azure-policy", "azure_policy_enabled"},
    {"blob-csi", "storage_profile.blob_driver_enabled"},
    {"confidential-computing", "confidential_computing"},
    {"defender", "microsoft_defender"},
    {"disk-csi", "storage_profile.disk_driver_enabled", true},
    {"file-csi", "storage_profile.file_driver_enabled", true},
    {"image-cleaner", "image_cleaner_enabled"},
    {"istio", "service_mesh_profile", .fields = "revisions"},
    {"keda", "workload_autoscaler_profile.keda_enabled"},
    {"key-vault-secrets", "key_vault_secrets_provider"},
    {"open-service-mesh", "open_service_mesh_enabled"},
    {"prometheus", "monitor_metrics"},
    {"snapshot-controller", "storage_profile.snapshot_controller_enabled", true},
};

void aks_sketch_addons(Takeover *takeover) {
    Stored *cluster = takeover->cluster;
    for (size_t i = 0; i < COUNT_OF(ADDONS); i++) {
        const Term *value = state_value(cluster, ADDONS[i].path);
        bool is_on = value && (value->kind == TERM_MAP || !state_is_blank(value));
        if (!value || is_on == ADDONS[i].usually_on)
            continue;
        Draft *block = takeover_block(takeover, takeover->block, "addon", ADDONS[i].addon, NULL);
        if (!is_on)
            takeover_flag(block, "enabled", false);
        if (ADDONS[i].fields)
            takeover_copy_all(takeover, block, cluster, text_format(takeover->arena, "%s.", ADDONS[i].path),
                              ADDONS[i].fields, false);
    }
    if (text_equal(state_text(cluster, "node_provisioning_profile.mode"), "Auto"))
        takeover_block(takeover, takeover->block, "addon", "karpenter", NULL);
}

static Strings categories_of(const Takeover *takeover, Stored *setting) {
    Strings categories = {0};
    Terms logs = state_items(setting, "enabled_log");
    EACH (const Term, log, logs) {
        const char *group = state_text_inside(log, "category_group");
        list_add(takeover->arena, &categories,
                 text_equal(group, "allLogs") ? "all"
                 : group                      ? group
                                              : state_text_inside(log, "category"));
    }
    return categories;
}

void aks_sketch_logs(Takeover *takeover) {
    static const char WORKSPACE[] = "log_analytics_workspace_id";
    Stored *cluster = takeover->cluster;
    Stored *setting =
        takeover_first_naming(takeover, cluster, "azurerm_monitor_diagnostic_setting", "target_resource_id");
    Stored *user = cluster;
    const char *path = state_has(cluster, "oms_agent") ? "oms_agent.log_analytics_workspace_id"
                                                       : "microsoft_defender.log_analytics_workspace_id";
    if (!state_has(cluster, path)) {
        user = setting;
        path = WORKSPACE;
    }
    // kc sends all of these to one workspace.
    if (setting && state_has(setting, "enabled_log") &&
        text_equal_ignoring_case(state_text(setting, WORKSPACE), state_text(user, path))) {
        Strings categories = categories_of(takeover, setting);
        takeover_words(takeover->block, "logs", &categories);
        takeover_flag(takeover->block, "diagnostics.metrics", state_has(setting, "enabled_metric"));
        takeover_stands_for(takeover, takeover->block, setting);
    } else {
        takeover_flag(takeover->block, "logs", false);
        user = user == setting ? NULL : user;
    }
    if (!takeover_linked(takeover, user, path))
        takeover_copy(takeover, takeover->block, "diagnostics.workspace", user, path);
    if (!state_has(cluster, "oms_agent"))
        return;
    // With a managed identity, kc makes a collection rule too.
    Draft *monitoring = takeover_block(takeover, takeover->block, "addon", "monitoring", NULL);
    takeover_flag(monitoring, "managed_identity",
                  state_has(cluster, "oms_agent.msi_auth_for_monitoring_enabled") &&
                      takeover_first_naming(takeover, cluster,
                                            "azurerm_monitor_data_collection_rule_association",
                                            "target_resource_id"));
    takeover_flag(monitoring, "solution",
                  takeover_first_naming(takeover, takeover_linked(takeover, user, path),
                                        "azurerm_log_analytics_solution", "workspace_resource_id"));
}

static void copy_exceptions(Takeover *takeover, Draft *window, const Term *stored) {
    Strings spans = {0};
    Terms closed = state_items_inside(stored, "not_allowed");
    EACH (const Term, span, closed)
        if (state_text_inside(span, "start") && state_text_inside(span, "end"))
            list_add(takeover->arena, &spans,
                     text_format(takeover->arena, "%.10s/%.10s", state_text_inside(span, "start"),
                                 state_text_inside(span, "end")));
    if (spans.count > 0)
        takeover_words(window, "except", &spans);
}

static void sketch_schedule(Takeover *takeover, const char *kind, const char *path) {
    Arena *arena = takeover->arena;
    const Term *stored = state_value(takeover->cluster, path);
    if (!stored)
        return;
    Draft *window = draft_part(takeover->block, kind);
    takeover_text(window, "day", takeover_word(arena, state_text_inside(stored, "day_of_week")));
    takeover_text(window, "week", takeover_word(arena, state_text_inside(stored, "week_index")));
    takeover_copy_all(takeover, window, takeover->cluster, text_format(arena, "%s.", path),
                      "day_of_month interval start=start_time utc_offset", false);
    if (state_text_inside(stored, "duration"))
        takeover_bare(window, "duration", "%sh", state_text_inside(stored, "duration"));
    copy_exceptions(takeover, window, stored);
}

static Phrase *hour_ranges(Arena *arena, const Term *allowed) {
    enum { HOURS = 24 };
    bool is_open[HOURS + 1] = {0};
    Terms hours = state_items_inside(allowed, "hours");
    EACH (const Term, hour, hours) {
        int64_t number = 0;
        if (term_scalar_text(hour) && text_to_integer(term_scalar_text(hour), &number) && number >= 0 &&
            number < HOURS)
            is_open[number] = true;
    }
    Phrase *ranges = phrase_new(arena, PHRASE_LIST, NULL);
    for (int first = 0, last = 0; first < HOURS; first = last + 1) {
        for (last = first; is_open[last] && is_open[last + 1];)
            last++;
        if (is_open[first])
            phrase_add(ranges, phrase_new(arena, PHRASE_CODE,
                                          first == last ? text_format(arena, "%d", first)
                                                        : text_format(arena, "%d..%d", first, last)));
    }
    return ranges->parts.count == 1 ? ranges->parts.items[0] : phrase_if_any(ranges);
}

void aks_sketch_maintenance(Takeover *takeover) {
    sketch_schedule(takeover, "upgrade_window", "maintenance_window_auto_upgrade");
    sketch_schedule(takeover, "node_window", "maintenance_window_node_os");
    const Term *stored = state_value(takeover->cluster, "maintenance_window");
    Terms days = state_items_inside(stored, "allowed");
    EACH (const Term, day, days)
        if (state_text_inside(day, "day") && text_is_alphanumeric_or(state_text_inside(day, "day"), ""))
            draft_set(draft_part(takeover->block, "release_window"),
                      takeover_word(takeover->arena, state_text_inside(day, "day")),
                      hour_ranges(takeover->arena, day));
    if (stored)
        copy_exceptions(takeover, draft_part(takeover->block, "release_window"), stored);
}
