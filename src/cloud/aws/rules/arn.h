// Amazon Resource Names.
#ifndef KC_CLOUD_AWS_RULES_ARN_H
#define KC_CLOUD_AWS_RULES_ARN_H

#include "check/report.h"

typedef struct {
    const char *partition, *service, *region, *account, *resource;
} Arn;

bool arn_parse(Arena *arena, const char *text, Arn *arn);
bool arn_is_account_id(const char *text);

// Refuses a sound setting unless it is an ARN of the cluster's partition and of `service`, whose resource
// starts with one of the space-separated `kinds`. True if it is one; `what` and `example` are for the
// message.
typedef struct {
    const char *what, *service, *kinds, *example;
} ArnForm;

bool arn_require(Check *check, const Setting *setting, ArnForm form, Arn *arn);

#endif
