// The kubelet settings that AKS takes.
#ifndef KC_CLOUD_AZURE_KUBELET_H
#define KC_CLOUD_AZURE_KUBELET_H

#include "cloud/lowering.h"
#include "model/derive.h"

void refuse_azure_kubelet(Derivation *derivation, Pool *pool);

// As a node pool's kubelet_config, or for Karpenter as its node class has them. NULL if there are none.
Term *azure_kubelet_config(Lowering *lowering, const Pool *pool);

#endif
