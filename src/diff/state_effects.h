// The effects of applying one compiled cluster to a state.
#ifndef KC_DIFF_STATE_EFFECTS_H
#define KC_DIFF_STATE_EFFECTS_H

#include "diff/effects.h"
#include "state/forecast.h"

// state_pairs.c

// Where the state has each node of one root.
typedef struct {
    Forecast forecast;
    Nodes nodes;        // those of the root that an apply creates, in order
    const char *prefix; // of their addresses: "", or the call of a child module
    Map objects;        // an object's install_key to the Term that a release of kc's has of it
    Map holders;        // the same keys to the Stored that holds the object
    Map taken;          // the addresses of the Stored that a node stands for
    Strings forgotten;  // what `removed` blocks name
} StatePairs;

StatePairs state_pairs_find(Arena *arena, State *state, const Deployment *deployment);

// Whether the state has this very cluster, and not just one at the same address.
bool state_pairs_hold_cluster(const StatePairs *pairs);
bool state_pairs_forget(const StatePairs *pairs, const Stored *resource);

// state_effects.c

Effects state_effects_find(Arena *arena, ImpactTables *tables, StatePairs *pairs);

#endif
