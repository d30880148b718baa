// What cloud.c calls for a cluster on AWS.
#ifndef KC_CLOUD_AWS_ENTRY_H
#define KC_CLOUD_AWS_ENTRY_H

#include "cloud/lowering.h"
#include "model/derive.h"

void derive_aws(Derivation *derivation);
void refuse_aws(Derivation *derivation); // the last step of deriving
void lower_aws(Lowering *lowering);

#endif
