// The arithmetic of the Amazon VPC CNI: how many pods a node holds, and how many addresses it takes.
// Every figure is -1 where the catalogue lacks the machine's network interfaces.
#ifndef KC_CLOUD_AWS_CNI_H
#define KC_CLOUD_AWS_CNI_H

#include "model/model.h"

typedef struct {
    bool replaced;          // another plugin gives pods their addresses
    bool ipv6;              // pods take no IPv4 address, and a node's prefix never runs out
    bool prefixes;          // addresses come sixteen at a time
    bool custom_networking; // pods use other subnets, and so not the first interface
    bool tuned;             // its values change how many addresses are kept warm
} Cni;

Cni cni_of(Arena *arena, const Cluster *cluster);

// Auto Mode's nodes have their own networking, whatever the add-on's is.
Cni cni_on(Cni cni, const Cluster *cluster, const Pool *pool);

// The pods that can get an address, and those that the kubelet accepts. Both count the two that use the
// node's own address.
int64_t cni_pod_limit(Cni cni, const Pool *pool, const Machine *machine);
int64_t cni_pods_per_node(Cni cni, const Pool *pool, const Machine *machine);

// The most pods that AWS advises on a node.
int64_t cni_advised_pods(const Machine *machine);

// The addresses that a node takes, its own included: as soon as it starts, and when full of pods.
typedef struct {
    int64_t idle, full;
} NodeAddresses;

NodeAddresses cni_node_addresses(Cni cni, const Pool *pool, const Machine *machine, int64_t most_pods);

#endif
