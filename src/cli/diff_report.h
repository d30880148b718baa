// Rendering what `kc diff` has found.
#ifndef KC_CLI_DIFF_REPORT_H
#define KC_CLI_DIFF_REPORT_H

#include "cli/command.h"
#include "diff/diff.h"

// On standard output, as --format says.
void print_differences(const Invocation *invocation, const Differences *differences);

#endif
