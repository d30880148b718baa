// Keeps the workspace's documents the same as the editor's buffers.
#include "lsp/methods.h"
#include "lsp/transport.h"

#include <string.h>

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

// What was not Unicode becomes a byte that is not UTF-8, so that it is reported as it would be in a file. A
// byte order mark becomes a space, because the editor counts a column for it.
static void add_received(Buffer *out, json_t *string) {
    const char *text = json_string_value(string);
    const char *end = text + json_string_length(string);
    if (out->length == 0 && text_starts_with(text, BYTE_ORDER_MARK)) {
        buffer_add_char(out, ' ');
        text += strlen(BYTE_ORDER_MARK);
    }
    for (const char *mark = NULL; (mark = strstr(text, NOT_UNICODE)); text = mark + strlen(NOT_UNICODE)) {
        buffer_add_bytes(out, text, (size_t)(mark - text));
        buffer_add_char(out, '\xff');
    }
    buffer_add_bytes(out, text, (size_t)(end - text));
}

static void replace(Request *request, Document *document, size_t start, size_t end, json_t *string) {
    const char *old = document->text.bytes ? document->text.bytes : "";
    Buffer text = {.arena = arena_new()};
    buffer_add_bytes(&text, old, start);
    add_received(&text, string);
    buffer_add_bytes(&text, old + end, document->text.length - end);
    replace_text(request->workspace, document, text);
    document->version = json_integer_value(member(request->params, "textDocument.version"));
}

void did_open(Request *request) {
    const char *uri = member_text(request->params, "textDocument.uri");
    json_t *text = member(request->params, "textDocument.text");
    if (!uri || !json_is_string(text))
        return;
    Document *document = request->document ? request->document : add_document(request->workspace, uri);
    document->is_program = text_ends_with(document->path, ".kc") ||
                           text_equal(member_text(request->params, "textDocument.languageId"), "kc");
    replace(request, document, 0, document->text.length, text);
}

// The server asks for whole texts, which cannot drift from the editor's, and takes ranges as well.
static void apply_change(Request *request, Document *document, json_t *change) {
    const Buffer *text = &document->text;
    json_t *from = member(change, "range.start");
    json_t *to = member(change, "range.end");
    json_t *string = member(change, "text");
    bool ranged = json_is_object(member(change, "range"));
    if (!json_is_string(string) || (ranged && !(is_position(from) && is_position(to))))
        return;
    size_t start = ranged ? offset_in(text->bytes, text->length, from) : 0;
    size_t end = ranged ? offset_in(text->bytes, text->length, to) : text->length;
    replace(request, document, start < end ? start : end, start < end ? end : start, string);
}

void did_change(Request *request) {
    json_t *changes = member(request->params, "contentChanges");
    for (size_t i = 0; request->document && i < json_array_size(changes); i++)
        apply_change(request, request->document, json_array_get(changes, i));
}

void did_close(Request *request) {
    if (request->document)
        remove_document(request->workspace, request->document);
}

void did_change_disk(Request *request) {
    for (Document *document = request->workspace->documents; document; document = document->next)
        document->stale = true;
}
