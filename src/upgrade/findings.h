// Adds to a cluster's plan. The text is copied, so it may come from any arena.
#ifndef KC_UPGRADE_FINDINGS_H
#define KC_UPGRADE_FINDINGS_H

#include "upgrade/upgrade.h"

// The patch of an exact version that kc does not know. It lets the later steps be planned, and is shown as
// "x".
#define UNKNOWN_PATCH ".9999"

const char *findings_text(const ClusterUpgrade *plan, const char *text);

// To one of the plan's lists, or of its steps', unless it is there.
void findings_add(const ClusterUpgrade *plan, Strings *list, const char *format, ...) PRINTF_LIKE(3, 4);

// Each error that is at a line which has no blocker yet. Returns whether there was any error.
bool findings_add_blockers(ClusterUpgrade *plan, const Diagnostics *diagnostics);

#endif
