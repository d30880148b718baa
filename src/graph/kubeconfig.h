// The connection, as kubectl and Pulumi take it.
#ifndef KC_GRAPH_KUBECONFIG_H
#define KC_GRAPH_KUBECONFIG_H

#include "graph/graph.h"

// A kubeconfig that reaches the cluster as the connection does, as JSON text.
Term *connection_kubeconfig(const Node *connection);

#endif
