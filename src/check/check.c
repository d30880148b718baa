// Runs the rule table over a cluster.
#include "check/report.h"

#include "model/schema.h"

static void run_rules(const CheckRequest *request, const Cluster *cluster, const Deployment *deployment) {
    Check check = {.arena = arena_beside(request->arena),
                   .diagnostics = request->diagnostics,
                   .catalog = request->catalog,
                   .today = request->today,
                   .skipped = request->skipped,
                   .cluster = cluster,
                   .deployment = deployment};
    check.chooser = (Chooser){check.arena, check.catalog, cluster};
    for (const Subject *const *subject = subjects; *subject; subject++)
        EACH_RULE (rule, *subject) {
            void (*run)(Check *) = deployment ? rule->check_lowered : rule->check;
            check.rule = rule;
            if (run && admits(rule->clouds, 1U << cluster->on))
                run(&check);
        }
    arena_free(check.arena);
}

void check_cluster(const CheckRequest *request, const Cluster *cluster) {
    run_rules(request, cluster, NULL);
}

void check_deployment(const CheckRequest *request, const Cluster *cluster, const Deployment *deployment) {
    run_rules(request, cluster, deployment);
}
