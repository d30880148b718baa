// What only the catalogue of AWS has: the releases of Karpenter and the autoscaler, and the builds and values
// of add-ons.
#ifndef KC_CLOUD_AWS_CATALOG_H
#define KC_CLOUD_AWS_CATALOG_H

#include "catalog/catalog.h"

// The metrics of an Auto Scaling group, without those of warm pools.
// Source: Amazon EC2 Auto Scaling API, EnableMetricsCollection.
#define AWS_GROUP_METRICS                                                                                    \
    "GroupDesiredCapacity GroupInServiceCapacity GroupInServiceInstances GroupMaxSize GroupMinSize "         \
    "GroupPendingCapacity GroupPendingInstances GroupStandbyCapacity GroupStandbyInstances "                 \
    "GroupTerminatingCapacity GroupTerminatingInstances GroupTotalCapacity GroupTotalInstances"

// Each path that its values may have, to the JSON types that it takes ("string", "integer,number", "any").
// Any key will do below a path that ends in "*". Empty if they are not listed.
Map aws_addon_value_types(Arena *arena, const AddonFacts *addon);

// The newest listed Karpenter that supports this Kubernetes, else the newest of all.
const char *aws_karpenter_for(Arena *arena, const Catalog *catalog, Version kubernetes);

// The Kubernetes minors that a Karpenter release supports, both included. False if it is not listed.
bool aws_karpenter_range(Arena *arena, const Catalog *catalog, Version karpenter, Version *oldest,
                         Version *newest);

// The oldest listed Karpenter that supports this Kubernetes ("1.9.0"), or NULL.
const char *aws_first_karpenter_for(Arena *arena, const Catalog *catalog, Version kubernetes);

// The newest cluster-autoscaler for this Kubernetes minor ("1.35.2"), or NULL.
const char *aws_autoscaler_release(Arena *arena, const Catalog *catalog, Version kubernetes);

// The cluster-autoscaler image tag for this Kubernetes minor ("v1.35.2"); ".0" where none is listed.
const char *aws_autoscaler_tag_for(Arena *arena, const Catalog *catalog, Version kubernetes);

// The releases of a managed add-on that EKS offers for this Kubernetes, both included. False if it is not
// listed.
bool aws_addon_builds(Arena *arena, const Catalog *catalog, const char *addon, Version kubernetes,
                      Version *oldest, Version *newest);

// The build that EKS installs by default on this Kubernetes ("v1.35.3-eksbuild.18"), or NULL.
const char *aws_default_build(Arena *arena, const Catalog *catalog, const char *addon, Version kubernetes);

// Every build that EKS is known to offer on this Kubernetes, in no order.
Strings aws_builds_on(Arena *arena, const Catalog *catalog, const char *addon, Version kubernetes);

// False also where the catalogue does not know.
bool aws_build_is_too_old(Arena *arena, const Catalog *catalog, const char *addon, const char *build,
                          Version kubernetes);

// Unlisted add-ons are among them.
Strings aws_names_with_builds(Arena *arena, const Catalog *catalog, const Cloud *cloud);

bool aws_is_build(const char *text); // false for NULL
int aws_compare_builds(const char *left, const char *right);

// The last minor of Kubernetes 1 that this version of the add-on works on; 0 if there is none, or it is
// unknown.
int aws_last_minor_for(Arena *arena, const Catalog *catalog, const char *addon, const char *version);

#endif
