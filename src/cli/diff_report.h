// Rendering what `kc diff` has found.
#ifndef KC_CLI_DIFF_REPORT_H
#define KC_CLI_DIFF_REPORT_H

#include "cli/cli.h"
#include "diff/diff.h"
#include "diff/secrets.h"

#define DIFF_FORMATS "text json markdown github"

// In one of DIFF_FORMATS; NULL is text.
void diff_report_print(FILE *file, const char *format, const Colours *colours, const Differences *differences,
                       const Diagnostics *warnings);

// Whether there were any.
bool diff_report_errors(const Invocation *invocation, const Secrets *secrets, const Diagnostics *diagnostics);

// The warnings that the change brings: those of the new side that the old side lacks.
Diagnostics diff_report_new_warnings(const Secrets *secrets, const Diagnostics *old, const Diagnostics *new);

// Those of the sources at --base, on standard error.
void diff_report_base_errors(const Invocation *invocation, const Diagnostics *diagnostics);

#endif
