#ifndef KC_CLOUD_AWS_DEFAULTS_H
#define KC_CLOUD_AWS_DEFAULTS_H

#include "model/derive.h"

void derive_aws_network(Derivation *derivation);

#endif
