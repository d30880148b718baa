// The machines that a pool may launch: those it names, or those that Karpenter's requirements leave.
#ifndef KC_CHECK_SUMS_CHOICE_H
#define KC_CHECK_SUMS_CHOICE_H

#include "model/model.h"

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

Constraints pool_constraints(Arena *arena, Cloud cloud, const Pool *pool);

// Whether a node whose label has this value (NULL: it lacks the label) meets the constraint.
bool constraint_admits(const Constraint *constraint, const char *value);

typedef struct {
    bool known;       // the catalogue tells this label of this machine
    const char *text; // NULL if the machine lacks the label
    char digits[24];  // where `text` points for a number
} MachineLabel;

void read_machine_label(const Machine *machine, const char *key, MachineLabel *label);

// Start with `Chooser chooser = {arena, catalog, cluster}`. It works each choice out once, however many pools
// and rules ask.
typedef struct {
    Arena *arena;
    const Catalog *catalog;
    const Cluster *cluster;
    Machines all;
    Map narrowed; // a list and a constraint, to the Machines that are left
} Chooser;

// Those of `machines` that may meet the constraint.
Machines machines_admitted(Chooser *chooser, const Machines *machines, const Constraint *constraint);

const Machines *node_machines(Chooser *chooser); // every listed machine that can be a node
Machines pool_choice(Chooser *chooser, const Pool *pool);

#endif
