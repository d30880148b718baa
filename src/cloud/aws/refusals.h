// Accepted fields that AWS cannot honour together. All of it copes with broken settings.
#ifndef KC_CLOUD_AWS_REFUSALS_H
#define KC_CLOUD_AWS_REFUSALS_H

#include "model/derive.h"

void refuse_aws_pool(Derivation *derivation, Pool *pool);
void refuse_aws_nodes(Derivation *derivation, Pool *pool);
void refuse_node_class(Derivation *derivation, Pool *pool);
void refuse_aws_cluster(Derivation *derivation);

// `existing` is the field that would name an existing role for them.
void refuse_statements(Derivation *derivation, const Statements *statements, const Setting *existing);

#endif
