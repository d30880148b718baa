// What the files that import Karpenter's objects share. The defaults are those of its CRDs, and of
// pkg/providers/amifamily in aws/karpenter-provider-aws at 1d92708.
#ifndef KC_IMPORT_KARPENTER_H
#define KC_IMPORT_KARPENTER_H

#include "import/importer.h"

// objects.c

bool karpenter_is_beta(Key *object);     // of the version that Karpenter has retired
const char *karpenter_name(Key *object); // "" if it has none

// Sets `annotations` and `labels` of `block`, and accounts for the rest of the object but its name and spec.
void karpenter_metadata(Draft *block, Key *object);

// Puts a key as it is into the `spec` of `block`, at a path with "|" between its steps, as keys hold dots.
void karpenter_put_in_spec(Draft *block, const char *path, Phrase *value);

bool karpenter_is_builtin(Key *object);
void karpenter_builtins(ClusterDraft *cluster, const KarpenterObjects *objects);

// classes.c

// Writes an EC2NodeClass into a pool, or into a template for several.
void karpenter_ec2_class(ClusterDraft *cluster, Draft *pool, Key *class);
const char *karpenter_class_image(Key *class); // in kc's words; NULL for a family that kc has no word for
void karpenter_aks_class(Draft *pool, Key *class);

// cluster.c

// kc makes nothing for a role that a node class names, so its nodes need their way into the cluster.
void karpenter_admit_nodes(ClusterDraft *cluster, const KarpenterObjects *objects);

#endif
