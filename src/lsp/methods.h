// What the server does for each method. A result is the caller's to release, and NULL is null.
#ifndef KC_LSP_METHODS_H
#define KC_LSP_METHODS_H

#include "lsp/protocol.h"

// sync.c
void did_open(Request *request);
void did_change(Request *request);
void did_close(Request *request);
void did_change_disk(Request *request);

// diagnostics.c
void publish_diagnostics(Request *request); // checks the stale documents first
json_t *diagnostic_json(Request *request, const Diagnostic *diagnostic);

// A file for each.
json_t *completion(Request *request);
json_t *hover(Request *request);
json_t *definition(Request *request);
json_t *document_symbols(Request *request);
json_t *formatting(Request *request);
json_t *code_actions(Request *request);

#endif
