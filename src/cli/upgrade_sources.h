// The sources that `kc upgrade` was asked for, and all else in the project that their edits could reach.
#ifndef KC_CLI_UPGRADE_SOURCES_H
#define KC_CLI_UPGRADE_SOURCES_H

#include "cli/run.h"
#include "upgrade/upgrade.h"

UpgradeSources upgrade_sources_of(Run *run);

#endif
