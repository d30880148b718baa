// A pool's kubelet settings, in the words of each image family.
#ifndef KC_CLOUD_AWS_KUBELET_H
#define KC_CLOUD_AWS_KUBELET_H

#include "cloud/lowering.h"

// A key of KubeletConfiguration, for the images that take no such file.
typedef struct {
    const char *key;
    const char *bottlerocket; // under settings.kubernetes, or NULL
    const char *flag;         // on Windows, or NULL
    const char *between;      // for a map: what the flag has between a key and its value
    bool karpenter;           // an EC2NodeClass takes it
} KubeletKey;

const KubeletKey *aws_kubelet_key(const char *key);       // or NULL
Strings aws_kubelet_keys(Arena *arena, const Pool *pool); // that the pool can take; empty if it takes any

// `max_pods`, or what the cluster's networking calls for where nothing else works it out. 0 for neither.
int64_t aws_max_pods(const Cluster *cluster, const Pool *pool);

// `kubelet` with maxPods. NULL if that leaves nothing.
Term *aws_kubelet_config(Lowering *lowering, const Pool *pool);

Strings aws_registration_flags(Arena *arena, const Pool *pool);                    // labels and taints
Strings aws_kubelet_flags(Arena *arena, const Cluster *cluster, const Pool *pool); // those, and all the rest

const Map *aws_kubelet_fields(const Pool *pool);               // key to Field
const char *aws_scalar_text(Arena *arena, const Value *value); // NULL for a list or a map

// The cluster's DNS address, or NULL where EKS chooses the range of services.
const char *aws_dns_address(Arena *arena, const Cluster *cluster);

#endif
