// Between kc's data and the protocol's, whose lines count from 0 and whose columns count UTF-16 units.
#ifndef KC_LSP_PROTOCOL_H
#define KC_LSP_PROTOCOL_H

#include "lsp/workspace.h"

// One message being handled.
typedef struct {
    Arena *arena; // freed when it has been
    Workspace *workspace;
    json_t *params;
    bool snippets; // the editor expands them

    // For a message about a document.
    Document *document;
    const Source *source;
    uint32_t offset; // of its `position`, if it has one

    Map lines; // private to protocol.c
} Request;

// The member at a dotted path, or NULL; as text, NULL too if it is no string.
json_t *member(json_t *object, const char *path);
const char *member_text(json_t *object, const char *path);

// Whatever its bytes: a file's name need not be UTF-8.
json_t *text_json(Request *request, const char *text);
json_t *markdown_json(Request *request, const char *text);

bool is_position(json_t *position);

// A position past the end of its line, or of the text, is that end.
size_t offset_in(const char *text, size_t length, json_t *position); // in a text as the editor holds it
uint32_t source_offset(Request *request, json_t *position);          // in the request's source

json_t *range_json(Request *request, Span span);
json_t *location_json(Request *request, Span span);

// In the line endings of the request's document.
json_t *edit_json(Request *request, Span span, const char *replacement);

#endif
