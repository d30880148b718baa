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
    Site *site;
    Arena *arena;
    Draft *cluster;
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

Keys all_groups(Key *config); // of both kinds

// network.c

void import_network(Eksctl *eksctl);
Draft *network_of(const Eksctl *eksctl);
bool is_private_cluster(const Eksctl *eksctl);

// subnets.c

void import_listed_subnets(Eksctl *eksctl, Key *vpc, bool existing);
void add_subnets_of_groups(Eksctl *eksctl);
void complete_existing_subnets(Eksctl *eksctl, Key *vpc); // asks for two if the file has none
void carve_subnets(Eksctl *eksctl, Cidr range);
void set_purposes(const Eksctl *eksctl, Key *vpc, size_t listed);

// Sets the `subnets` of a pool from a list of names and ids, or from NULL.
void choose_pool_subnets(const Eksctl *eksctl, Draft *pool, Key *list, bool public);

// groups.c

void import_groups(Eksctl *eksctl);

// machines.c

void import_machines(const Group *group);

// nodes.c

void import_node_settings(Group *group);

// boot.c

void import_boot(const Group *group);

// iam.c

void import_node_role(const Group *group);
void import_identities(Eksctl *eksctl);
Draft *import_association(Eksctl *eksctl, Key *association, const char *namespace);

// The keys of `owner` that grant permissions, by their names there.
void import_permissions(const Eksctl *eksctl, Draft *block, Key *owner, const char *arns,
                        const char *document);

// access.c

void import_access(Eksctl *eksctl);

// capabilities.c

void import_capabilities(const Eksctl *eksctl);

// addons.c

void import_addons(Eksctl *eksctl);

#endif
