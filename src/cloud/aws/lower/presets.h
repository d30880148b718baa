// The IAM policies that well-known controllers need.
#ifndef KC_CLOUD_AWS_LOWER_PRESETS_H
#define KC_CLOUD_AWS_LOWER_PRESETS_H

#include "graph/graph.h"

typedef struct {
    const char *partition, *region, *cluster_name;
    Term *account;        // karpenter: the account's id
    Term *cluster_arn;    // karpenter
    Term *node_role_arns; // karpenter: a list of the roles that it may pass
    Term *queue_arn;      // karpenter: its interruption queue
} PresetScope;

// The list of statements of "ebs-csi", "efs-csi", "load-balancer", "autoscaler", "external-dns",
// "cert-manager" or "karpenter".
Term *preset_statements(Arena *arena, const char *preset, const PresetScope *scope);

#endif
