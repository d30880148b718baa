// The steps of lower_in_cluster.
#ifndef KC_CLOUD_KUBERNETES_CONTENTS_H
#define KC_CLOUD_KUBERNETES_CONTENTS_H

#include "cloud/kubernetes/kubernetes.h"

void lower_service_account_access(Lowering *lowering, const Access *access);
Node *lower_chart(Lowering *lowering, const Chart *block);

// `secrets` has the Secrets that kc makes, by "namespace/name".
void lower_workload(Lowering *lowering, const Workload *workload, const Map *secrets);

// Their objects come after the charts, which may define their kinds, and after the objects that they name.
void lower_manifests(Lowering *lowering, const Nodes *charts);

#endif
