// New addresses for the nodes of renamed blocks.
#ifndef KC_GRAPH_MOVES_H
#define KC_GRAPH_MOVES_H

#include "graph/graph.h"

// Both graphs are one cluster's, lowered under different labels. Each node of `graph` takes the address of
// its twin in `relabelled`, and remembers the one that it had. Its arguments stay as they are.
void move_addresses(Graph *graph, const Graph *relabelled);

// After the last of those: the address that a node ends with is not one of its former ones.
void finish_moves(Graph *graph);

#endif
