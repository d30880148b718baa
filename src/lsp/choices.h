// The values that a field or a label can take, from the schema, the catalogue and the program's other blocks.
#ifndef KC_LSP_CHOICES_H
#define KC_LSP_CHOICES_H

#include "lsp/scene.h"

typedef struct {
    const char *text;
    bool bare;          // it is written without quotes
    const char *detail; // one line, or NULL
    const Block *block; // that it names, or NULL
} Choice;

// For a site at a label, or in a field's value: from text to Choice, the likeliest first.
Map choices_at(const Scene *scene, const Site *site);

#endif
