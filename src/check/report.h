// What a rule's function works with. A setting that has been refused is not sound, so the rules that rest
// on it stay quiet, and one mistake gives one diagnostic.
#ifndef KC_CHECK_REPORT_H
#define KC_CHECK_REPORT_H

#include "capacity/schedule.h"
#include "check/check.h"
#include "model/schema.h"

// A suggestion reads every candidate, so one rule makes no more than these.
enum { MOST_NAME_SUGGESTIONS = 50 };

struct Check {
    Arena *arena; // lasts while the rules run
    Diagnostics *diagnostics;
    const Catalog *catalog;
    const char *today;
    const Cluster *cluster;
    const CloudChecks *facts;     // of its cloud
    const Graph *graph;           // for `check_graph` and `check_finished`
    const Deployment *deployment; // for `check_finished`
    const Rule *rule;             // the one that is running
    SkippedChecks *skipped;
    Map doubted; // by address
    Map refused; // by rule and place
    CapacityCache capacity_cache;
    const Schedule *schedule; // see check_schedule
};

// An error or a warning of the running rule. check_refuse also rejects the setting.
Diagnostic *check_refuse(Check *check, const Setting *setting, const char *format, ...) PRINTF_LIKE(3, 4);
Diagnostic *check_report(Check *check, Severity severity, Span span, const char *format, ...)
    PRINTF_LIKE(4, 5);
#define check_refuse_at(check, ...) check_report(check, SEVERITY_ERROR, __VA_ARGS__)
#define check_warn_at(check, ...) check_report(check, SEVERITY_WARNING, __VA_ARGS__)

// Says "NAME has no effect WHY" of a field, and rejects it. False, and nothing, unless it is written and
// unbroken.
bool check_refuse_idle(Check *check, const Setting *setting, const char *why, const char *remedy);

// A firm rule breaks the setting. Any other only doubts it, since a waiver may yet let it through.
void check_reject(Check *check, const Setting *setting);

// Marks a part of the model (a setting, a taint, a pool's `machines`) as resting on a reported mistake.
void check_doubt(Check *check, const void *part);
bool check_doubted(const Check *check, const void *part);

bool check_sound(const Check *check, const Setting *setting);        // known, and not doubted
bool check_wholly_sound(const Check *check, const Setting *setting); // and so is every item
bool check_mistaken(const Check *check, const Setting *setting);     // it or an item is broken or doubted

// Planned once, for all the rules that need it.
const Schedule *check_schedule(Check *check);

// A warning where a patch to a resource whose address starts with `type`, unless that is NULL, may have
// mended the fault.
Severity check_error_unless_patched(const Check *check, const char *type);

// What `seen` holds under `key`; or NULL the first time, when it puts `item` there.
const void *check_seen_before(const Check *check, Map *seen, const char *key, const void *item);

// As value_at_path, but NULL for `null` too.
const Value *check_given_at(const Check *check, const Value *value, const char *path);

// The place of the setting if it was written, else that of `otherwise`.
Span check_written_or(const Setting *setting, Span otherwise);

// `pool "general"`, or `network` for a block without a label.
const char *check_block_title(Arena *arena, const Head *block);

// Every sound zone that the program names: the cluster's, then its subnets', then its pools'.
Settings check_written_zones(const Check *check);

// Whether the region, the zones and the subnets rest on no mistake.
bool check_layout_is_sound(const Check *check);

// The pool's taints and startup taints, without those that kc adds.
Taints check_written_taints(Arena *arena, const Pool *pool);

// An amount in a pool's `kubelet`, as the kubelet reads it; -1 for NULL, and for what is no such amount.
int64_t check_kubelet_quantity(const Value *value); // in thousandths
double check_kubelet_seconds(const Value *value);   // of a duration as Go writes it

// Reports the add-ons that lack nodes: those that never run on Karpenter's, or else all the others.
void check_addons_have_nodes(Check *check, bool avoid_karpenter);

#endif
