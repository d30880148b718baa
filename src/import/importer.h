// What the files of the import share.
#ifndef KC_IMPORT_IMPORTER_H
#define KC_IMPORT_IMPORTER_H

#include "import/draft.h"
#include "import/import.h"

typedef struct {
    Arena *arena;
    const ImportRequest *request;
    Placeholders placeholders;
    Keys documents;
    Draft *file;
    bool has_karpenter_objects;
    const Cloud *cloud;
    bool on_azure; // else on AWS
} Importer;

// A cluster of the draft, and what its parts need to know of it.
typedef struct {
    Importer *importer;
    Arena *arena;
    Draft *block;
    Key *origin;      // where to warn of what concerns it as a whole
    const char *name; // these two may hold placeholders
    const char *region;
    const Region *place;
    Version version;
    bool version_moved; // from a retired one
    bool auto_mode;
} ClusterDraft;

#define LAST_FOR_AL2 ((Version){1, 32, -1})

// cluster.c

// Starts the cluster's block. `name_key`, `region` and `likely_region` may be NULL.
ClusterDraft *import_open_cluster(Importer *importer, Key *origin, const char *name, Key *name_key,
                                  Key *region, const char *likely_region);

// `usual` is for when neither the file nor the command line has a version, and `why` says where it is from.
void import_version(ClusterDraft *cluster, Key *version, Version usual, const char *why);
Version import_newest_version(const ClusterDraft *cluster);

// The key's value, with `stand_in` if it is a placeholder, which becomes a let.
const char *import_needed_text(ClusterDraft *cluster, Key *key, const char *stand_in);

// A placeholder for a zone becomes a let, for which the region's zone of that index stands in.
void import_fix_zone(ClusterDraft *cluster, const char *text, const Key *use, size_t index);

// The text of an input that the program will ask for.
const char *import_ask(ClusterDraft *cluster, const char *name, const char *description);

// A comment above `item`, and a warning, on something that the files do not tell.
void import_assume(ClusterDraft *cluster, Draft *item, const Key *near, const char *message,
                   const char *help);

const char *import_region_of_zones(const Key *zones); // by the first of a list; or NULL

// An `access` block for an admin whose ARN the program asks for.
Draft *import_add_admin(ClusterDraft *cluster, const char *label, const char *description);

const char *import_usual_device(const char *image); // the one that kc's `disk` is
const char *import_last_part(Key *key);             // "xvdb" of "/dev/xvdb"; NULL if it has no text
const char *import_policy_arn(const ClusterDraft *cluster, const char *name);
Phrase *import_taints(Key *list); // of Kubernetes' {key, value, effect}

// eksctl/cluster.c

// `configs` are the ClusterConfigs of one name.
ClusterDraft *import_eksctl(Importer *importer, const Keys *configs);

// karpenter/pools.c

typedef struct {
    Keys pools, classes;
} KarpenterObjects;

// Adds it, if it is one, to the objects of its cloud.
bool import_sort_karpenter_object(Key *document, KarpenterObjects *aws, KarpenterObjects *azure,
                                  Arena *arena);
void import_karpenter(ClusterDraft *cluster, const KarpenterObjects *objects);

// karpenter/cluster.c

ClusterDraft *import_cluster_for_karpenter(Importer *importer, const KarpenterObjects *objects);

// repair.c

// Compiles the draft, and takes out of it what kc has no way to say. False after an error.
bool import_repair_draft(Importer *importer);

// leftovers.c

// Gives a comment and a warning for each key that the draft does not carry over.
void import_report_leftovers(Importer *importer);

#endif
