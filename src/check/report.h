// What a rule's function works with. A setting that has been refused is not `sound`, so the rules that rest
// on it stay quiet, and one mistake gives one diagnostic.
#ifndef KC_CHECK_REPORT_H
#define KC_CHECK_REPORT_H

#include "check/check.h"
#include "check/rule.h"
#include "check/sums/schedule.h"

struct Check {
    Arena *arena; // lasts while the rules run
    Diagnostics *diagnostics;
    const Catalog *catalog;
    const char *today;
    const Cluster *cluster;
    const Deployment *deployment; // for `check_lowered`
    const Rule *rule;             // the one that is running
    SkippedChecks *skipped;
    Map doubted; // by address
    Map refused; // by rule and place
    Chooser chooser;
    const Schedule *schedule; // see schedule_of
};

// An error or a warning of the running rule. `refuse` also doubts the setting.
Diagnostic *refuse(Check *check, const Setting *setting, const char *format, ...) PRINTF_LIKE(3, 4);
Diagnostic *refuse_at(Check *check, Span span, const char *format, ...) PRINTF_LIKE(3, 4);
Diagnostic *warn_at(Check *check, Span span, const char *format, ...) PRINTF_LIKE(3, 4);
Diagnostic *report_at(Check *check, Severity severity, Span span, const char *format, ...) PRINTF_LIKE(4, 5);

// Marks a part of the model (a setting, a taint, a pool's `machines`) as resting on a reported mistake.
void doubt(Check *check, const void *part);
bool doubted(const Check *check, const void *part);

bool sound(const Check *check, const Setting *setting);        // known, and not doubted
bool wholly_sound(const Check *check, const Setting *setting); // and so is every item
bool mistaken(const Check *check, const Setting *setting);     // it or an item is broken or doubted

// Planned once, for all the rules that need it.
const Schedule *schedule_of(Check *check);

// A warning where a patch to a resource whose address starts with `type` may have mended the fault.
Severity error_unless_patched(const Check *check, const char *type);

// The place of the setting if it was written, else that of `otherwise`.
Span written_or(const Setting *setting, Span otherwise);

// `pool "general"`, or `network` for a block without a label.
const char *block_title(Arena *arena, const Head *block);

#endif
