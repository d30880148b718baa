// A request, its answers, and the way between kc's data and the protocol's, whose lines count from 0 and
// whose columns count UTF-16 units.
#ifndef KC_LSP_REQUEST_H
#define KC_LSP_REQUEST_H

#include "base/json.h"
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

    Map lines; // private to request.c
} Request;

// The member at a dotted path, or NULL; as text, NULL too if it is no string.
json_t *request_member(json_t *object, const char *path);
const char *request_text(json_t *object, const char *path);

json_t *request_markdown(const char *text);

bool request_is_position(json_t *position);

// A position past the end of its line, or of the text, is that end.
size_t request_offset_in(const char *text, size_t length,
                         json_t *position);                  // in a text as the editor holds it
uint32_t request_offset(Request *request, json_t *position); // in the request's source

json_t *request_range(Request *request, Span span);
json_t *request_location(Request *request, Span span);

// In the line endings of the request's document.
json_t *request_edit(Request *request, Span span, const char *replacement);
json_t *request_diagnostic(Request *request, const Diagnostic *diagnostic);

// The answer to each kind of request. It is the caller's to release, and NULL is null.
json_t *request_answer_completion(Request *request); // completion.c
json_t *request_answer_hover(Request *request);      // navigation.c
json_t *request_answer_definition(Request *request);
json_t *request_answer_symbols(Request *request);
json_t *request_answer_code_actions(Request *request); // edits.c
json_t *request_answer_formatting(Request *request);

#endif
