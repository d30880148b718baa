// What the two files of rules for Karpenter pools share.
#ifndef KC_CHECK_KARPENTER_H
#define KC_CHECK_KARPENTER_H

#include "check/report.h"

static inline bool karpenter_is_offered(const CloudChecks *facts) {
    return facts->karpenter != NULL;
}

// For examples.
#define BURST(items) "pool burst {\n  kind = \"karpenter\"\n  image_version = \"v20260801\"\n  " items "\n}"

#endif
