// Facts about the clouds, from data/. They age, so a name that they lack is never an error.
#ifndef KC_CATALOG_CATALOG_H
#define KC_CATALOG_CATALOG_H

#include "base/list.h"
#include "base/map.h"
#include "base/table.h"
#include "base/version.h"
#include "catalog/cloud.h"

#include <stdint.h>

typedef struct Catalog Catalog;

const Catalog *catalog_builtin(Arena *arena);

// A figure that the cloud's tables lack is -1, and such a text is NULL.
typedef struct {
    const char *name; // as the cloud spells it
    // If not, the figures are unknown, and the rest is set as far as the name tells it. Google Cloud's custom
    // types of a listed series count as listed.
    bool listed;
    const char *arch;              // "amd64" or "arm64"
    const char *accelerator;       // "nvidia", "neuron", "amd", "habana", "tpu", or NULL for none
    const char *accelerator_maker; // who makes it, if it is no GPU
    const char *family;            // AWS "m7g", Azure "NC", Google Cloud "n2"
    const char *category;          // AWS "m", Azure "N": as Karpenter labels it
    int64_t generation;            // AWS and Azure: as Karpenter labels it
    int64_t vcpus, memory_mib;
    int64_t gpus;                                // part of a GPU is 0 on AWS, and 1 elsewhere
    const char *size;                            // "large"
    int64_t interfaces, addresses_per_interface; // of the default network card
    const char *hypervisor;                      // "nitro", "xen" or "metal"
    bool nitro;                                  // Nitro or bare metal
    bool mac;                                    // it runs only macOS, so it cannot be a node
    int64_t ephemeral_gib;                       // the largest ephemeral OS disk; 0 if it can have none
    bool ephemeral_is_old; // that figure, unless 0, may be too small: warn, do not refuse
    bool deprecated;
    const char *regions; // for catalog_offers
} Machine;

typedef LIST(const Machine) Machines;

// Never NULL.
const Machine *catalog_machine(Arena *arena, const Catalog *catalog, const Cloud *cloud, const char *name);
Machines catalog_machines(const Catalog *catalog, const Cloud *cloud); // the catalogue's own list
Strings catalog_machine_names(Arena *arena, const Catalog *catalog, const Cloud *cloud);

// False only where the tables say that the region lacks it.
bool catalog_offers(const Machine *machine, const char *region);

typedef struct {
    const char *name;
    bool listed;           // if not, `partition` and `zones` are what the name suggests
    const char *partition; // "aws-cn"; NULL on a cloud that has none
    // Those that a cluster gets by count, in order. No catalogue changes them, since that would move subnets.
    Strings zones;
    Strings other_zones;   // the rest that exist, in some accounts at least
    Strings refused_zones; // those of `other_zones` that, in most accounts, a cluster cannot use
    bool zones_vary;       // accounts differ in which letters they have, so `zones` may not all exist
} Region;

// Never NULL.
const Region *catalog_region(Arena *arena, const Catalog *catalog, const Cloud *cloud, const char *name);
Strings catalog_region_names(Arena *arena, const Catalog *catalog, const Cloud *cloud);

// A Kubernetes minor as a cloud offers it. Dates are YYYY-MM-DD, so strcmp orders them.
typedef struct {
    Version minor;
    const char *standard_end;
    const char *extended_end; // extended or long-term support; NULL if it has none
} Support;

typedef LIST(const Support) Supports;

const Support *catalog_support(Arena *arena, const Catalog *catalog, const Cloud *cloud,
                               Version kubernetes); // or NULL
Supports catalog_all_support(Arena *arena, const Catalog *catalog,
                             const Cloud *cloud); // oldest first; never empty

typedef struct {
    const char *name;       // its label in a program
    const char *chart;      // NULL for one that the cloud manages
    const char *repository; // of the chart
    const char *version;    // of the chart
    const char *namespace;
    const char *service_account; // NULL if it needs no cloud permissions
    const char *preset;          // the IAM preset that it needs, or NULL
    const char *policy;          // the cloud's own policy that it needs ("service-role/Name"), or NULL
    bool needs_identity;         // else it gets one only when its block asks for it
    bool before_nodes;           // nodes cannot become ready without it
    int64_t replicas;            // of its largest Deployment; 0 if it has only DaemonSets
    bool one_per_node;           // those replicas never share a node
    bool on_every_node;          // it has a DaemonSet that runs on every Linux node
    Strings placement; // the paths in its values that take nodeSelector and tolerations; "" is the top
    Strings tolerates; // the taint keys that its Deployments tolerate by default; "*" is all
    bool unlisted;     // the tables lack it, so only its name is known
} AddonFacts;

const AddonFacts *catalog_addon(Arena *arena, const Catalog *catalog, const Cloud *cloud,
                                const char *name); // or NULL
Strings catalog_addon_names(Arena *arena, const Catalog *catalog, const Cloud *cloud);

// The add-on that a label which names none is likely a slip for, or NULL.
const char *catalog_addon_meant(Arena *arena, const Catalog *catalog, const Cloud *cloud, const char *label);

// What makes a row of addons.tsv unusable though each of its cells is well formed, or NULL.
const char *catalog_addon_problem(Arena *arena, const Cloud *cloud, const Strings *row);

// `table` names data/CLOUD/TABLE.tsv. `key` is the first cell of a row, and may be any text of the user's.
Table catalog_table(Arena *arena, const Catalog *catalog, const Cloud *cloud, const char *table);
Table catalog_table_in(Arena *arena, const Catalog *catalog, const char *folder, const char *table);
bool catalog_row(Arena *arena, Table table, const char *key, Strings *row);
Strings catalog_keys(Arena *arena, Table table);

// A cloud's part of the catalogue. The steps that a cloud has no use for are NULL.
typedef struct CloudCatalog {
    const struct Column *machine_columns, *region_columns; // catalog/tables.h
    const struct TableSchema *own_tables;                  // the others that --catalog reads; or NULL

    void (*read_machine_name)(Arena *arena, Machine *machine);        // sets what the naming scheme tells
    void (*read_machine_cells)(Machine *machine, const char **cells); // those after MACHINE_COLUMNS
    // Lists a machine of a known family, if the user may choose its figures and its name spells them.
    void (*read_custom_machine)(Arena *arena, Machine *machine);
    // What follows the family in a machine's name. NULL if the machines of a family differ in their
    // processors, so that a listed one tells nothing of another.
    const char *family_separator;
    bool machines_ignore_case;

    const char *zone_separator; // after the region in a zone's name; NULL if the name lacks the region
    const char *default_zones;  // of a region that default-zones.tsv lacks, spelt as there
    const char *(*partition_of)(const char *region);

    // The Karpenter that kc installs on this Kubernetes, where it is a chart.
    const char *(*karpenter_release)(Arena *arena, const Catalog *catalog, Version kubernetes);
    // The add-ons that the cloud is known to manage, whether addons.tsv lists them or not.
    Strings (*managed_addons)(Arena *arena, const Catalog *catalog, const Cloud *cloud);
} CloudCatalog;

#endif
