// What deriving, the rules and the lowering all ask about an EKS cluster.
#ifndef KC_CLOUD_AWS_EKS_H
#define KC_CLOUD_AWS_EKS_H

#include "model/model.h"

#define TERMINATION_HANDLER "termination-handler"

// Words that the lock holds for an add-on that EKS manages.
#define BUILD_UNPINNED "unpinned"       // it stays on whichever build it has
#define BUILD_NEWEST_ONCE "newest-once" // it started on the newest
#define VALUES_UNTOUCHED "untouched"

#define DISCOVERY_TAG "karpenter.sh/discovery"
#define NODE_GROUP_LABEL "eks.amazonaws.com/nodegroup" // EKS gives each managed node the name of its group
#define DISCOVERY_EVERYWHERE "everywhere" // held: an earlier release put it on all that the cluster has

#define INTERRUPTIONS "health spot rebalance state-change reservation" // the keys of `event_rules`
#define MAIN_ROUTE_TABLE "main"
#define GROUP_WORDS "nodes api endpoints" // what a firewall calls the security groups of a cluster
#define EKS_GROUP "eks"                   // as an `id`, the security group that EKS makes for the cluster

// What carries the group that EKS makes, and not kc's: "Fargate's pods", for one. NULL if nothing does.
const char *aws_eks_firewall_users(const Cluster *cluster);
bool aws_uses_eks_firewall(const Cluster *cluster);
bool aws_has_pool_on_eks_firewall(const Cluster *cluster); // one with machines
bool aws_opens_api_to_network(const Cluster *cluster);
bool aws_makes_secrets_key(const Cluster *cluster);

// Whether a Fargate pool's own selectors may take any pod of the namespace.
bool aws_fargate_may_select(const Pool *pool, const char *namespace);

// The Fargate pool that such pods are placed on, else one that takes their whole namespace; or NULL.
const Pool *aws_fargate_pool_of(const Cluster *cluster, const Pool *placed_on, const char *namespace);

bool aws_has_gateway_endpoint(const char *service); // which takes no address, unlike an interface endpoint

// Each is true also where a mistake or a deploy-time value hides the answer.
bool aws_may_be_admin(const Access *access); // of the whole cluster
bool aws_may_have_admin(const Cluster *cluster);
bool aws_assumed_role_may_have_access(const Cluster *cluster);

// The termination handler, if it reads a queue that kc makes. Else NULL.
const Addon *aws_queue_handler(const Cluster *cluster);

// Where the termination handler runs, unless its block says.
typedef struct {
    bool found;
    const Pool *pool; // NULL: wherever the scheduler puts it
} HandlerHome;

HandlerHome aws_handler_home(const Cluster *cluster, const char *namespace);

// Whether Pod Identity or IRSA can give it a role. Without one it can only watch Linux nodes' metadata.
bool aws_handler_can_sign_in(const Cluster *cluster);

// What keeps kc from installing a termination handler that the source has not asked for.
typedef struct {
    const char *reason, *remedy; // NULL if nothing does
} DrainObstacle;

DrainObstacle aws_drain_obstacle(const Cluster *cluster, bool windows); // for pools of Windows, or of Linux

bool aws_is_ipv6(const Cluster *cluster);       // its pods and services are
bool aws_has_karpenter(const Cluster *cluster); // whether kc, the user or Auto Mode runs it
bool aws_has_efa(const Cluster *cluster);

const Addon *aws_disabled_addon(const Cluster *cluster, const char *name); // NULL unless it is switched off

// Whether kc asks EKS for it by its label alone. A likely slip is left for the shared deriving to report.
bool aws_addon_is_unlisted(Arena *arena, const Catalog *catalog, const Addon *addon);

bool aws_has_subnet(const Network *network, bool public, const char *zone); // in any zone for NULL
bool aws_subnet_lacks_zone(const Network *network, const Subnet *subnet);   // and kc is to create it
const char *aws_zone_or_label(const Subnet *subnet); // one that names no zone is taken to be alone in its own

// The aws_route attribute that takes the route's gateway. NULL for "internet", and if its id does not tell.
const char *aws_route_target(const Route *route);
bool aws_is_default_route(const Route *route);
bool aws_lacks_internet(const Cluster *cluster);                     // private nodes have no way to it
Strings aws_endpoint_services(Arena *arena, const Cluster *cluster); // once identities are derived

#endif
