// Cron schedules, as Karpenter reads them.
#ifndef KC_CHECK_CRON_H
#define KC_CHECK_CRON_H

#include "base/arena.h"

// What is wrong with the schedule ("has 6 fields, not 5"), or NULL.
const char *cron_problem(Arena *arena, const char *schedule);

#endif
