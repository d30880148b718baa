// What ties a cluster to its folder: one state for each folder, and one folder for each cluster. A run notes
// its clusters as it compiles them, and holds them against the rest of the project at its end.
#ifndef KC_OUTPUT_DESTINATIONS_H
#define KC_OUTPUT_DESTINATIONS_H

#include "compile/compile.h"
#include "output/folder.h"

typedef struct {
    Arena *arena;
    const CompileRequest *request;
    Map folders;         // of the clusters so far
    Map states;          // a state's location to its Destination
    Map unlocked;        // the path of a source to the Destination of its first cluster that has no lock
    Map unlocked_labels; // of all such clusters
    Map search_roots;    // its values are the folders to search for others
    Map sources;         // copies, by path, for the spans
    Map neighbours;      // by folder, once they have been searched for
} Destinations;

// Reports a state that an earlier cluster of the run has. `files` reads the source's project.
void destinations_add(Destinations *all, Diagnostics *diagnostics, const Files *files, const Owner *owner,
                      const CompiledCluster *compiled);

// Reports a state that another folder has, and a source that has left its folder behind.
void destinations_check(Destinations *all, Diagnostics *diagnostics);

#endif
