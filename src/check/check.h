// Checking: runs the rule table over a derived cluster.
#ifndef KC_CHECK_CHECK_H
#define KC_CHECK_CHECK_H

#include "base/diagnostic.h"
#include "eval/eval.h"
#include "graph/finish.h"
#include "model/model.h"

// For each deploy-time setting, the rules that asked for its value.
typedef struct {
    Map by_address;
} SkippedChecks;

const Strings *rules_that_skipped(const SkippedChecks *skipped, const Setting *setting); // or NULL

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const Catalog *catalog;
    const char *today; // YYYY-MM-DD
    SkippedChecks *skipped;
} CheckRequest;

void check_cluster(const CheckRequest *request, const Cluster *cluster);

// The rules that need lowered facts, such as the size of a policy.
void check_deployment(const CheckRequest *request, const Cluster *cluster, const Deployment *deployment);

// The program's waivers, and which of them have waived something.
typedef struct Waivers Waivers;

Waivers *waivers_new(Arena *arena, const Program *program);

// Drops the waived diagnostics. Call it before counting errors.
void apply_waivers(Waivers *waivers, Diagnostics *diagnostics);

// Warns of waivers that name no rule.
void report_unknown_waivers(const Waivers *waivers, Diagnostics *diagnostics);

// Once every cluster has been through every stage: warns of waivers that waived nothing.
void report_idle_waivers(const Waivers *waivers, Diagnostics *diagnostics);

#endif
