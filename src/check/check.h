// Checking: runs the rule table over a cluster, at four moments of its compilation.
#ifndef KC_CHECK_CHECK_H
#define KC_CHECK_CHECK_H

#include "check/rule.h"
#include "eval/eval.h"
#include "graph/finish.h"
#include "model/model.h"

// For each deploy-time setting, the rules that asked for its value.
typedef struct {
    Map by_address;
} SkippedChecks;

const Strings *check_rules_that_skipped(const SkippedChecks *skipped, const Setting *setting); // or NULL

// Each runs one of a Rule's functions.
typedef enum { MOMENT_WRITTEN, MOMENT_DERIVED, MOMENT_GRAPH, MOMENT_FINISHED, MOMENT_COUNT } Moment;

typedef LIST(const Rule) Rules;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const Catalog *catalog;
    const char *today; // YYYY-MM-DD
    SkippedChecks *skipped;
    const Cluster *cluster;
    const Graph *graph;                                        // from MOMENT_GRAPH on
    const Deployment *deployment;                              // at MOMENT_FINISHED
    Rules firm_rules[MOMENT_COUNT], other_rules[MOMENT_COUNT]; // gathered at the first moment
} CheckRequest;

// Call it at each moment in turn.
void check_cluster(CheckRequest *request, Moment moment);

// How many minors a node may be behind this control plane.
int check_kubelet_skew(const Cloud *cloud, Version control_plane);

// The program's waivers, and which of them have waived something.
typedef struct Waivers Waivers;

Waivers *waivers_new(Arena *arena, const Program *program);

// Drops the waived diagnostics. Call it before counting errors.
void waivers_apply(Waivers *waivers, Diagnostics *diagnostics);

// Warns of waivers that name no rule.
void waivers_report_unknown(const Waivers *waivers, Diagnostics *diagnostics);

// Once every cluster has been through every stage: warns of waivers that waived nothing.
void waivers_report_idle(const Waivers *waivers, Diagnostics *diagnostics);

#endif
