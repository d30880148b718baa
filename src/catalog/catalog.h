// Facts about the clouds, from data/. They age, so a name that they lack is never an error.
#ifndef KC_CATALOG_CATALOG_H
#define KC_CATALOG_CATALOG_H

#include "base/list.h"
#include "base/version.h"

#include <stdint.h>

typedef enum { CLOUD_AWS, CLOUD_AZURE, CLOUD_GCP, CLOUD_COUNT } Cloud;

// Sets of clouds.
enum {
    ON_AWS = 1 << CLOUD_AWS,
    ON_AZURE = 1 << CLOUD_AZURE,
    ON_GCP = 1 << CLOUD_GCP,
    ON_ALL = (1 << CLOUD_COUNT) - 1,
};

const char *cloud_name(Cloud cloud);  // "aws": as programs write it, and its folder in data/
const char *cloud_title(Cloud cloud); // "AWS", "Azure", "Google Cloud"

typedef struct Catalog Catalog;

const Catalog *builtin_catalog(Arena *arena);

// A figure that the tables lack is -1.
typedef struct {
    const char *name;        // as the cloud spells it
    bool listed;             // if not, only `arch` and `accelerator` are set, as far as the name tells them
    const char *arch;        // "amd64", "arm64", or NULL
    const char *accelerator; // "nvidia", "neuron"..., or NULL
    int64_t vcpus, memory_mib, gpus;
    int64_t interfaces, addresses_per_interface; // AWS: of the default network card
    bool nitro;                                  // AWS: Nitro or bare metal
} Machine;

const Machine *find_machine(Arena *arena, const Catalog *catalog, Cloud cloud, const char *name);

typedef struct {
    const char *name;
    bool listed;           // if not, `partition` and `zones` are what the name suggests
    const char *partition; // AWS: "aws", "aws-cn", "aws-us-gov"...
    Strings zones;         // those that a cluster gets by default come first
    Strings other_zones;   // seen by some source, or in some accounts only
} Region;

const Region *find_region(Arena *arena, const Catalog *catalog, Cloud cloud, const char *name);

typedef struct {
    const char *name;       // its label in a program
    const char *chart;      // NULL for one that the cloud manages
    const char *repository; // of the chart
    const char *version;    // of the chart; kc never picks a managed add-on's
    const char *namespace;
    const char *service_account; // NULL if it needs no cloud permissions
    const char *preset;          // the IAM preset that it needs, or NULL
    const char *policy;          // the cloud's own policy that it needs ("service-role/Name"), or NULL
    bool needs_identity;         // else it gets one only when its block asks for it
    bool before_nodes;           // nodes cannot become ready without it
    int64_t replicas;            // of its largest Deployment; 0 if it has only DaemonSets
    Strings placement; // the paths in its values that take nodeSelector and tolerations; "" is the top
    Strings tolerates; // the taint keys that its Deployments tolerate by default; "*" is all
} AddonFacts;

const AddonFacts *find_addon(Arena *arena, const Catalog *catalog, Cloud cloud, const char *name); // or NULL
Strings addon_names(Arena *arena, const Catalog *catalog, Cloud cloud);

// The newest listed Karpenter that supports this Kubernetes, else the newest of all.
const char *karpenter_for(Arena *arena, const Catalog *catalog, Version kubernetes);

// The cluster-autoscaler image tag for this Kubernetes minor ("v1.35.2"); ".0" where none is listed.
const char *autoscaler_tag_for(Arena *arena, const Catalog *catalog, Version kubernetes);

#endif
