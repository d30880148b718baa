// What the item at a site becomes when the program runs: the blocks that it lands in, with their clouds and
// pool kinds, whatever lets, loops and templates decide those.
#ifndef KC_LSP_SCENE_H
#define KC_LSP_SCENE_H

#include "lsp/protocol.h"
#include "lsp/scope.h"

// A block that holds the item.
typedef struct {
    const BlockSchema *schema;
    Context context;
    const Block *block;
    const Block *cluster; // the one around it, or NULL
} Home;

typedef struct {
    Request *request;
    const Files *files;
    const Block *root;
    LIST(const Home) homes; // several in a loop or a template, of which the like ones are left out
    const Value *value;     // of the expression that was asked for, or NULL
    Span probe;             // private to scene.c
} Scene;

// `expression`, which may be NULL, is evaluated where the item stands.
Scene find_scene(Request *request, const Site *site, const char *expression);

// A place in the evaluated blocks and values, as it is in the site's source or in another file.
Span scene_place(const Scene *scene, const Site *site, Span span);

const FieldSchema *home_field(const Home *home, const char *name); // or NULL
const ChildSchema *home_child(const Home *home, const char *kind); // or NULL
const char *home_region(const Home *home);                         // or NULL

typedef LIST(const Block) Blocks;

// The labelled blocks of a kind that the item can name. `kind` may be a path, as in "network.subnet".
Blocks blocks_in_reach(const Scene *scene, const char *kind);

#endif
