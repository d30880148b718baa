// kc check: every stage but the writing.
#include "cli/run.h"

static Status check(const Invocation *invocation) {
    Run run;
    if (!run_start(&run, invocation))
        return STATUS_TROUBLE;
    run_sources(&run, NULL, NULL);
    Format format = report_format(invocation);
    report_diagnostics(invocation, &run.diagnostics, format);

    const char *tally = diagnostics_tally(invocation, &run.diagnostics);
    if (format == FORMAT_TEXT && (tally || !run.troubled))
        say(invocation, "Checked %s in %s: %s.", counted(run.arena, run.cluster_count, "cluster"),
            counted(run.arena, run.sources.count, "file"), tally ? tally : "no problems");
    return run_status(&run);
}

const Command check_command = {
    .name = "check",
    .operands = "FILE...",
    .summary = "report mistakes, and write nothing",
    .details = "Runs the whole compiler over each source, with the values and versions in kc.lock, reports "
               "every mistake, and writes nothing. A folder means every .kc file below it.",
    .flags = {REPORT_FLAGS, SOURCE_FLAGS, BACKEND_FLAGS},
    .run = check,
};
