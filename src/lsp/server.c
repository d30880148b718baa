// The protocol's life cycle, and the table of methods. Messages are handled one at a time, in order.
#include "lsp/server.h"

#include "base/limits.h"
#include "base/release.h"
#include "base/unicode.h"
#include "lsp/methods.h"
#include "lsp/transport.h"

enum {
    PARSE_ERROR = -32700,
    INVALID_REQUEST = -32600,
    METHOD_NOT_FOUND = -32601,
    INVALID_PARAMS = -32602,
    NOT_INITIALIZED = -32002,
};
enum { SYNC_WHOLE_TEXT = 1 };

typedef struct {
    Workspace *workspace;
    enum { STARTING, SERVING, SHUT_DOWN } state;
    bool leaving;
    bool unpublished; // something has changed since diagnostics were last published
    bool snippets, watches_files;
} Server;

typedef struct {
    const char *name;
    void (*take)(Request *request);      // a notification
    json_t *(*answer)(Request *request); // a request about a document
    const char *position;                // where its parameters hold one, or NULL
    bool needs_diagnostics;
} Method;

static const Method methods[] = {
    {"textDocument/didOpen", did_open},
    {"textDocument/didChange", did_change},
    {"textDocument/didClose", did_close},
    {"textDocument/didSave", did_change_disk},
    {"workspace/didChangeWatchedFiles", did_change_disk},
    {"textDocument/completion", .answer = completion, .position = "position"},
    {"textDocument/hover", .answer = hover, .position = "position"},
    {"textDocument/definition", .answer = definition, .position = "position"},
    {"textDocument/documentSymbol", .answer = document_symbols},
    {"textDocument/formatting", .answer = formatting},
    {"textDocument/codeAction", .answer = code_actions, .position = "range.start", .needs_diagnostics = true},
};

static const Method *find_method(const char *name) {
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (text_equal(methods[i].name, name))
            return &methods[i];
    return NULL;
}

static json_t *initialize(Server *server, json_t *params) {
    server->state = SERVING;
    server->snippets =
        json_is_true(member(params, "capabilities.textDocument.completion.completionItem.snippetSupport"));
    server->watches_files =
        json_is_true(member(params, "capabilities.workspace.didChangeWatchedFiles.dynamicRegistration"));
    json_t *capabilities =
        json_pack("{ss s{sb si sb} s{s[ss]} s{s[s]}}", "positionEncoding", "utf-16", "textDocumentSync",
                  "openClose", true, "change", SYNC_WHOLE_TEXT, "save", true, "completionProvider",
                  "triggerCharacters", "\"", ".", "codeActionProvider", "codeActionKinds", "quickfix");
    static const char *const plain[] = {"hoverProvider", "definitionProvider", "documentSymbolProvider",
                                        "documentFormattingProvider"};
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        json_object_set_new(capabilities, plain[i], json_true());
    return json_pack("{so s{ss ss}}", "capabilities", capabilities, "serverInfo", "name", "kc", "version",
                     KC_VERSION);
}

// `kc compile --set` in a terminal, or a checkout, changes what the open programs mean.
static void ask_to_watch_files(void) {
    send_call("watch", "client/registerCapability",
              json_pack("{s[{ss ss s{s[{ss} {ss}]}}]}", "registrations", "id", "watch", "method",
                        "workspace/didChangeWatchedFiles", "registerOptions", "watchers", "globPattern",
                        "**/*.{kc,yaml,yml,json}", "globPattern", "**/" LOCK_NAME));
}

static void catch_up(Server *server) {
    if (!server->unpublished)
        return;
    Request request = {.arena = arena_new(), .workspace = server->workspace};
    publish_diagnostics(&request);
    arena_free(request.arena);
    server->unpublished = false;
}

static void answer_about_document(Request *request, json_t *id, const Method *method) {
    json_t *position = method->position ? member(request->params, method->position) : NULL;
    if (!member_text(request->params, "textDocument.uri") || (method->position && !is_position(position))) {
        send_error(id, INVALID_PARAMS, "the document or the position is missing or malformed");
        return;
    }
    const Document *document = request->document;
    Diagnostics unreported = {.arena = request->arena};
    if (document && document->is_program && document->text.length <= MAX_FILE_BYTES)
        request->source = source_decode(request->arena, &unreported, document->path, document->text.bytes,
                                        document->text.length);
    if (request->source)
        request->offset = source_offset(request, position);
    send_result(id, request->source ? method->answer(request) : NULL);
}

static void answer(Server *server, Request *request, json_t *id, const char *name) {
    const Method *method = find_method(name);
    if (server->state == STARTING && text_equal(name, "initialize")) {
        send_result(id, initialize(server, request->params));
    } else if (server->state == STARTING) {
        send_error(id, NOT_INITIALIZED, "the first request must be initialize");
    } else if (server->state == SHUT_DOWN || text_equal(name, "initialize")) {
        send_error(id, INVALID_REQUEST,
                   server->state == SERVING ? "the server is initialized already"
                                            : "the server has shut down");
    } else if (text_equal(name, "shutdown")) {
        catch_up(server);
        server->state = SHUT_DOWN;
        send_result(id, NULL);
    } else if (!method || !method->answer) {
        send_error(id, METHOD_NOT_FOUND, "kc does not have this method");
    } else {
        if (method->needs_diagnostics)
            catch_up(server);
        answer_about_document(request, id, method);
    }
}

static void take_notice(Server *server, Request *request, const char *name) {
    const Method *method = find_method(name);
    server->leaving = text_equal(name, "exit");
    if (server->state != SERVING)
        return;
    if (text_equal(name, "initialized") && server->watches_files)
        ask_to_watch_files();
    if (method && method->take) {
        method->take(request);
        server->unpublished = true;
    }
}

static void handle(Server *server, json_t *message) {
    const char *name = member_text(message, "method");
    json_t *id = member(message, "id");
    bool has_id = json_is_number(id) || json_is_string(id);
    if (!name && (member(message, "result") || member(message, "error")))
        return; // the answer to ask_to_watch_files
    if (!name || (id && !has_id)) {
        send_error(has_id ? id : NULL, INVALID_REQUEST, "this is not a JSON-RPC request");
        return;
    }
    Request request = {arena_new(), server->workspace, member(message, "params"), server->snippets};
    request.document = find_document(server->workspace, member_text(request.params, "textDocument.uri"));
    if (has_id)
        answer(server, &request, id, name);
    else
        take_notice(server, &request, name);
    arena_free(request.arena);
}

static void refuse_malformed(const json_error_t *problem) {
    Arena *arena = arena_new();
    send_error(NULL, PARSE_ERROR, valid_utf8(arena, problem->text));
    arena_free(arena);
}

bool serve(Workspace *workspace) {
    Server server = {.workspace = workspace};
    Inbox inbox = {0};
    while (!server.leaving && !ferror(stdout)) {
        // Keys that were typed during one check cost one more, and not one each.
        if (!input_is_waiting(&inbox))
            catch_up(&server);
        Received received = receive(&inbox);
        if (received.ended) {
            catch_up(&server);
            break;
        }
        if (received.message)
            handle(&server, received.message);
        else
            refuse_malformed(&received.problem);
        json_decref(received.message);
    }
    while (workspace->documents)
        remove_document(workspace, workspace->documents);
    json_decref(workspace->published);
    return server.state == SHUT_DOWN;
}
