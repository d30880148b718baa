// What deriving, the rules and the lowering all ask about the nodes of a pool.
#ifndef KC_CLOUD_AWS_NODES_H
#define KC_CLOUD_AWS_NODES_H

#include "graph/graph.h"
#include "model/model.h"

bool aws_pool_is_public(const Pool *pool);
bool aws_adds_to_role(const Pool *pool); // so it cannot have the role that pools share
int64_t aws_refresh_share(const Pool *pool, const Setting *amount); // in percent

// Whether kc's user data joins the nodes to the cluster. Otherwise EKS or Karpenter adds what does.
bool aws_joins_by_itself(const Pool *pool);
bool aws_has_whole_user_data(const Pool *pool);       // kc adds nothing to it
const char *aws_driven_accelerator(const Pool *pool); // the one that its image has a driver for, or NULL

// The disks of a pool's nodes: `data` holds images and pods' files; `system` is NULL where that is the same.
typedef struct {
    const char *system, *data;
} Devices;

Devices aws_devices(const Pool *pool);

#define AWS_EFA_LABEL "vpc.amazonaws.com/efa.present"

int64_t aws_network_cards(const Pool *pool); // that each of its machines has

typedef enum { SSH_FROM_NOTHING, SSH_FROM_IPV4, SSH_FROM_IPV6, SSH_FROM_GROUP } SshSource;

SshSource aws_ssh_source(const Setting *source);
bool aws_is_public_key(const char *text);
bool aws_has_ssh_key(const Pool *pool);

// `user_data`, ending in a newline, and with an interpreter if it is a shell script. NULL without one.
const char *aws_user_script(Arena *arena, const Pool *pool);
bool aws_is_mime(const char *user_data);
const char *aws_content_type(const char *script); // as a MIME part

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

Strings aws_registration_flags(Arena *arena, const Pool *pool);                    // labels and taints
Strings aws_kubelet_flags(Arena *arena, const Cluster *cluster, const Pool *pool); // those, and all the rest

const char *aws_scalar_text(Arena *arena, const Value *value); // NULL for a list or a map

// The cluster's DNS address, or NULL where EKS chooses the range of services.
const char *aws_dns_address(Arena *arena, const Cluster *cluster);

// bottlerocket.c

// What only the running cluster can tell.
typedef struct {
    Term *endpoint, *ca, *ipv6_dns;
} Contact;

// NULL if there are none.
Term *aws_bottlerocket_settings(Arena *arena, const Cluster *cluster, const Pool *pool, Contact contact);

// A setting in `user_data` that kc's own cannot stand beside, with dots; or NULL.
const char *aws_bottlerocket_clash(Arena *arena, const Cluster *cluster, const Pool *pool);

// The first line of a TOML text that is neither a header nor a key with a value; 0 if there is none.
size_t aws_bad_toml_line(Arena *arena, const char *text);

#endif
