// What the files that import a ClusterConfig share. The defaults are those of eksctl-io/eksctl at 99984ad:
// pkg/apis/eksctl.io/v1alpha5, pkg/cfn/builder, pkg/vpc and pkg/actions/addon.
#ifndef KC_IMPORT_EKSCTL_H
#define KC_IMPORT_EKSCTL_H

#include "base/cidr.h"
#include "import/importer.h"

typedef struct {
    Draft *block;
    const char *id; // or NULL
    bool public;
    bool only_named; // by groups, and not in vpc.subnets
} DraftSubnet;

typedef struct {
    ClusterDraft *cluster;
    Arena *arena;
    Draft *block; // the cluster's
    Key *config;
    bool oidc;

    const char *range; // of the VPC, or NULL if it is not known
    LIST(DraftSubnet) subnets;
    Map subnets_by_name; // and by id
    bool has_named_only;

    Map principals, node_roles; // by ARN: those with an `access` block, and the groups' existing roles
    bool autoscales, uses_pod_identity;
} Eksctl;

typedef struct {
    Eksctl *eksctl;
    Arena *arena;
    Key *key;
    Draft *pool;
    bool managed, public;
    const char *image; // in kc's words
} Group;

// cluster.c

Keys eksctl_all_groups(Key *config); // of both kinds

// network.c

void eksctl_network(Eksctl *eksctl);

// Sets the `subnets` of a pool from a list of names and ids, or from NULL.
void eksctl_pool_subnets(const Eksctl *eksctl, Draft *pool, Key *list, bool public);

// groups.c

void eksctl_groups(Eksctl *eksctl);

// nodes.c

void eksctl_node_settings(Group *group);
void eksctl_boot(const Group *group);

// iam.c

void eksctl_node_role(const Group *group);
void eksctl_identities(Eksctl *eksctl);
Draft *eksctl_association(Eksctl *eksctl, Key *association, const char *namespace);

// The keys of `owner` that grant permissions, by their names there.
void eksctl_permissions(const Eksctl *eksctl, Draft *block, Key *owner, const char *arns,
                        const char *document);

// access.c

void eksctl_access(Eksctl *eksctl);

// addons.c

void eksctl_addons(Eksctl *eksctl);
void eksctl_capabilities(const Eksctl *eksctl);

#endif
