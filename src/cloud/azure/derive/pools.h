// The steps of deriving on Azure that concern pools. They cope with broken settings.
#ifndef KC_CLOUD_AZURE_DERIVE_POOLS_H
#define KC_CLOUD_AZURE_DERIVE_POOLS_H

#include "model/derive.h"

void azure_derive_pools(Derivation *derivation);
void azure_derive_ultra_disks(Derivation *derivation); // once the manifests are read

#endif
