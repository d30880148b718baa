// The lets, parameters, loop variables and templates that are visible at a site, imported ones too.
#ifndef KC_LSP_SCOPE_H
#define KC_LSP_SCOPE_H

#include "base/files.h"
#include "lsp/site.h"

typedef struct {
    const Name *name;
    const Item *item; // the let or the template; NULL for a parameter or a loop variable
    const Tree *tree;
} Definition;

// Each from a name to its innermost Definition.
typedef struct {
    Map variables, templates;
} Visible;

Visible visible_at(Arena *arena, const Files *files, const Site *site);

// What the name at the site stands for or defines, or NULL.
const Definition *definition_at(Arena *arena, const Files *files, const Site *site);

// The file that `path` names when written in `source`; NULL if it cannot be read.
const Source *read_beside(Arena *arena, const Files *files, const Source *source, const char *path);

#endif
