// The sketch of an EKS cluster, a file for each subject.
#ifndef KC_IMPORT_EKS_EKS_H
#define KC_IMPORT_EKS_EKS_H

#include "import/state/takeover.h"

// One that has nodes or pods of the cluster.
typedef struct {
    Stored *group;    // a node group, an Auto Scaling group or a Fargate profile
    Stored *template; // its launch template, if the state has that
    Terms subnets, security_groups;
} EksGroup;

typedef LIST(EksGroup) EksGroups;

// network.c. The blocks of subnets that the state only names are kept in `named`, by id.
void eks_sketch_network(Takeover *takeover, const EksGroups *groups, Map *named);
const char *eks_subnet_label(const Takeover *takeover, const Map *named, const Term *id);

// firewalls.c. It returns the ids of the security groups that every pool has without naming them.
Strings eks_sketch_firewalls(Takeover *takeover, const EksGroups *pools);

// pools.c
EksGroups eks_find_groups(Takeover *takeover);
void eks_sketch_pools(Takeover *takeover, const EksGroups *groups, const Map *subnets,
                      const Strings *shared_firewalls);

// roles.c

// Whether kc would make the role just so: it trusts `service` alone, and has the policies of those names.
bool eks_is_plain_role(Takeover *takeover, Stored *role, const char *service, const char *policies);

// Writes the other policies of such a role to `field`.
void eks_copy_policies(Takeover *takeover, Draft *block, const char *field, Stored *role,
                       const char *own_policies);

// Writes `field` as the ARN at `path`, and gives the role a `resource` block if the state has it.
void eks_name_role(Takeover *takeover, Draft *block, const char *field, Stored *user, const char *path);
void eks_sketch_identities(Takeover *takeover);
void eks_sketch_access(Takeover *takeover);

#endif
