// What `kc upgrade` prints.
#ifndef KC_CLI_UPGRADE_REPORT_H
#define KC_CLI_UPGRADE_REPORT_H

#include "cli/cli.h"
#include "upgrade/upgrade.h"

// On standard output, in the --format. With `written`, the steps that are next have been taken.
void upgrade_report_print(const Invocation *invocation, const Upgrade *upgrade, bool written);

#endif
