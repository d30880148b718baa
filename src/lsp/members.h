// What can follow a dot: the keys of a map, or the labels and attributes of a deploy-time reference.
#ifndef KC_LSP_MEMBERS_H
#define KC_LSP_MEMBERS_H

#include "lsp/scene.h"

typedef struct {
    const char *name;
    const char *detail; // one line, or NULL
    Span place;         // where it is defined, or nowhere
} Member;

// For a site AT_MEMBER: from name to Member.
Map members_at(Request *request, const Site *site);

#endif
