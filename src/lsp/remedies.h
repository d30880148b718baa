// The edits that a diagnostic's remedy spells out, and the waiver that would silence it.
#ifndef KC_LSP_REMEDIES_H
#define KC_LSP_REMEDIES_H

#include "lsp/site.h"

typedef struct {
    const char *title;
    Span span;
    const char *replacement;
} Edit;

typedef LIST(const Edit) Edits;

// Read from the help's wording ("write `size = 3`", "remove `iops`"), so each must be tried before it is
// offered. `site` is at the start of the diagnostic.
Edits edits_in_help(Arena *arena, const Site *site, const Diagnostic *diagnostic);

// NULL if the rule cannot be waived.
const Edit *waiver_edit(Arena *arena, const Site *site, const Diagnostic *diagnostic);

#endif
