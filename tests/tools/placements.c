// Prints, as JSON lines, the pools that kc believes each add-on, chart and workload of a program selects and
// tolerates. `make verify` holds that against the real scheduler.
#include "base/json.h"
#include "check/sums/schedule.h"
#include "compile.h"

#include <stdio.h>

static void add_member(Buffer *out, const char *key, const char *text) {
    buffer_format(out, "\"%s\": ", key);
    json_add_string(out, text ? text : "");
    buffer_add(out, ", ");
}

static const char *release_or_object(const Tenant *tenant) {
    if (tenant->kind != TENANT_ADDON)
        return tenant->block->name.text ? tenant->block->name.text : tenant->block->label;
    return ((const Addon *)tenant->block)->facts->name;
}

static void add_tenant(Buffer *out, const Cluster *cluster, const Schedule *schedule, const Tenant *tenant) {
    static const char *const KINDS[] = {
        [TENANT_ADDON] = "addon", [TENANT_CHART] = "chart", [TENANT_WORKLOAD] = "workload"};
    buffer_add(out, "{");
    add_member(out, "cluster", cluster->head.label);
    add_member(out, "kind", KINDS[tenant->kind]);
    add_member(out, "name", release_or_object(tenant));
    add_member(out, "namespace", tenant->namespace);
    add_member(out, "home", tenant->home ? tenant->home->pool->head.label : NULL);
    buffer_format(out, "\"self_placed\": %s, \"pools\": [", tenant->self_placed ? "true" : "false");
    EACH (const Host, host, schedule->hosts) {
        Fit fit = host_fit(tenant, host);
        bool admitted = fit == FIT_YES || fit == FIT_NO_NODES || fit == FIT_TOO_SMALL;
        buffer_add(out, host_index > 0 ? ", {" : "{");
        add_member(out, "label", host->pool->head.label);
        add_member(out, "name", host->pool->head.name.text);
        buffer_format(out, "\"admitted\": %s}", admitted ? "true" : "false");
    }
    buffer_add(out, "]}\n");
}

static void add_tenants(Buffer *out, const CompileRequest *request, const Source *source) {
    Compilation *compilation = compilation_start(out->arena, request, source);
    EACH (const Unit, unit, compilation->units) {
        const CompiledCluster *compiled = compile_cluster(compilation, out->arena, unit);
        if (compiled->failed)
            continue;
        const Schedule *schedule = plan_schedule(
            &(Chooser){.arena = out->arena, .catalog = request->catalog, .cluster = compiled->cluster});
        EACH (const Tenant, tenant, schedule->tenants)
            add_tenant(out, compiled->cluster, schedule, tenant);
    }
}

int main(int argc, char **argv) {
    if (argc != 3)
        return fputs("usage: placements FILE.kc TODAY\n", stderr), 2;
    Buffer out = {.arena = arena_new()};
    Diagnostics diagnostics = {.arena = out.arena};
    Files files = disk_files(out.arena, NULL);
    CompileRequest request = {.diagnostics = &diagnostics,
                              .files = &files,
                              .catalog = builtin_catalog(out.arena),
                              .today = argv[2]};
    FileContent content = files.read(&files, out.arena, argv[1]);
    const Source *source =
        content.bytes ? source_decode(out.arena, &diagnostics, argv[1], content.bytes, content.length) : NULL;
    if (source)
        add_tenants(&out, &request, source);
    int status = !source || error_count(&diagnostics) > 0 || fputs(buffer_text(&out), stdout) < 0;
    arena_free(out.arena);
    return status;
}
