// Prints, as JSON lines, the pools that kc believes each add-on, chart and workload of a program selects and
// tolerates. `make verify` holds that against the real scheduler.
#include "base/json.h"
#include "capacity/schedule.h"
#include "compile/compile.h"

#include <stdio.h>

static void add_member(Buffer *out, const char *key, const char *text) {
    buffer_format(out, "\"%s\": ", key);
    json_add_string(out, text ? text : "");
    buffer_add(out, ", ");
}

static const char *release_or_object(const PodSet *pod_set) {
    if (pod_set->kind != POD_SET_ADDON)
        return pod_set->block->name.text ? pod_set->block->name.text : pod_set->block->label;
    return ((const Addon *)pod_set->block)->facts->name;
}

static void add_pod_set(Buffer *out, const Cluster *cluster, const Schedule *schedule,
                        const PodSet *pod_set) {
    static const char *const KINDS[] = {
        [POD_SET_ADDON] = "addon", [POD_SET_CHART] = "chart", [POD_SET_WORKLOAD] = "workload"};
    buffer_add(out, "{");
    add_member(out, "cluster", cluster->head.label);
    add_member(out, "kind", KINDS[pod_set->kind]);
    add_member(out, "name", release_or_object(pod_set));
    add_member(out, "namespace", pod_set->namespace);
    add_member(out, "home", pod_set->home ? pod_set->home->pool->head.label : NULL);
    buffer_format(out, "\"self_placed\": %s, \"pools\": [", pod_set->self_placed ? "true" : "false");
    EACH (const NodeSet, node_set, schedule->node_sets) {
        Fit fit = schedule_fit(pod_set, node_set);
        bool admitted = fit == FIT_YES || fit == FIT_NO_NODES || fit == FIT_TOO_SMALL;
        buffer_add(out, node_set_index > 0 ? ", {" : "{");
        add_member(out, "label", node_set->pool->head.label);
        add_member(out, "name", node_set->pool->head.name.text);
        buffer_format(out, "\"admitted\": %s}", admitted ? "true" : "false");
    }
    buffer_add(out, "]}\n");
}

static void add_pod_sets(Buffer *out, const CompileRequest *request, const Source *source) {
    Compilation *compilation = compile_start(out->arena, request, source);
    EACH (const Unit, unit, compilation->units) {
        const CompiledCluster *compiled = compile_cluster(compilation, out->arena, unit);
        if (compiled->failed)
            continue;
        const Schedule *schedule = schedule_plan(
            &(CapacityCache){.arena = out->arena, .catalog = request->catalog, .cluster = compiled->cluster});
        EACH (const PodSet, pod_set, schedule->pod_sets)
            add_pod_set(out, compiled->cluster, schedule, pod_set);
    }
}

int main(int argc, char **argv) {
    if (argc != 3)
        return fputs("usage: placements FILE.kc TODAY\n", stderr), 2;
    Buffer out = {.arena = arena_new()};
    Diagnostics diagnostics = {.arena = out.arena};
    Files files = files_on_disk(out.arena, NULL);
    CompileRequest request = {.diagnostics = &diagnostics,
                              .files = &files,
                              .catalog = catalog_builtin(out.arena),
                              .today = argv[2]};
    FileContent content = files.read(&files, out.arena, argv[1]);
    const Source *source =
        content.bytes ? files_decode(out.arena, &diagnostics, argv[1], content.bytes, content.length) : NULL;
    if (source)
        add_pod_sets(&out, &request, source);
    int status = !source || diagnostic_error_count(&diagnostics) > 0 || fputs(buffer_text(&out), stdout) < 0;
    arena_free(out.arena);
    return status;
}
