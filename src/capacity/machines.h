// The machines that a pool may launch: those it names, or those that Karpenter's requirements leave.
#ifndef KC_CAPACITY_MACHINES_H
#define KC_CAPACITY_MACHINES_H

#include "model/model.h"

// A label's value before it is spelt: a text, a number that is not negative, or one of the two below.
typedef struct {
    const char *text;
    int64_t number;
} LabelValue;

enum { LABEL_UNKNOWN = -1, LABEL_LACKING = -2 };

#define LABEL_TEXT(text) ((LabelValue){text, LABEL_UNKNOWN})
#define LABEL_NUMBER(number) ((LabelValue){NULL, number})

// The labels that one cloud's Karpenter puts on nodes.
typedef struct {
    const char *domain;                        // "karpenter.k8s.aws"
    const char *auto_mode_domain;              // stands for it in a cluster whose `mode` is "auto"; or NULL
    const char *category_key, *generation_key; // that the fields `categories` and `min_generation` stand for
    // The keys that its NodePools may use, beside those of Kubernetes: a prefix, and then the names that may
    // follow it, with spaces between. It ends with NULL.
    const char *const *well_known;
    const char *machine_prefix; // follows the domain in the labels that describe a machine: "instance-"
    LabelValue (*machine_label)(const Machine *machine, const char *name); // `name` follows that prefix
} KarpenterLabels;

// The keys that the cluster's NodePools may use though their domains are reserved. None without Karpenter.
Strings machines_well_known_keys(Arena *arena, const Cluster *cluster);

// For `machine_label`: the names that mean the same on every cloud, such as "cpu". Others are unknown.
LabelValue machines_common_label(const Machine *machine, const char *name);

// One requirement of a NodePool, from a `require` block or from a field that stands for one.
typedef struct {
    const char *key;
    const char *comparison; // "In", "NotIn", "Gt"...
    Strings values;
    const char *title; // "`arch`", `require "KEY"`
    Span span;
    bool written;
} Constraint;

typedef LIST(const Constraint) Constraints;

Constraints machines_constraints(Arena *arena, const Cloud *cloud, const Pool *pool);

// Whether a node whose label has this value (NULL: it lacks the label) meets the constraint.
bool machines_constraint_admits(const Constraint *constraint, const char *value);

typedef struct {
    bool known;       // the catalogue tells this label of this machine
    const char *text; // NULL if the machine lacks the label
    char digits[24];  // where `text` points for a number
} MachineLabel;

void machines_read_label(const Machine *machine, const char *key, MachineLabel *label);

// Start with `CapacityCache cache = {arena, catalog, cluster}`. It works each choice out once, however many
// pools and rules ask.
typedef struct {
    Arena *arena;
    const Catalog *catalog;
    const Cluster *cluster;
    Machines all;
    Map narrowed;     // a list and a constraint, to the Machines that are left
    void *cloud_memo; // what the cloud's steps work out once
} CapacityCache;

// Those of `machines` that may meet the constraint.
Machines machines_admitted(CapacityCache *cache, const Machines *machines, const Constraint *constraint);

const Machines *machines_for_nodes(CapacityCache *cache); // every listed machine that can be a node
Machines machines_of_pool(CapacityCache *cache, const Pool *pool);

#endif
