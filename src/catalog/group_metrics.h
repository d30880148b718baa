// The metrics of an Auto Scaling group, without those of warm pools.
// Source: Amazon EC2 Auto Scaling API, EnableMetricsCollection.
#ifndef KC_CATALOG_GROUP_METRICS_H
#define KC_CATALOG_GROUP_METRICS_H

#define AWS_GROUP_METRICS                                                                                    \
    "GroupDesiredCapacity GroupInServiceCapacity GroupInServiceInstances GroupMaxSize GroupMinSize "         \
    "GroupPendingCapacity GroupPendingInstances GroupStandbyCapacity GroupStandbyInstances "                 \
    "GroupTerminatingCapacity GroupTerminatingInstances GroupTotalCapacity GroupTotalInstances"

#endif
