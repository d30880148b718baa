// Tells the editor what the compiler found. A file's diagnostics come from every open program that reads it.
#include "lsp/methods.h"
#include "lsp/transport.h"

// More than this in one program help nobody, and would slow the editor down.
enum { MOST_DIAGNOSTICS = 1000 };
enum { PROTOCOL_ERROR = 1, PROTOCOL_WARNING = 2 };

json_t *diagnostic_json(Request *request, const Diagnostic *diagnostic) {
    Buffer message = {.arena = request->arena};
    buffer_add(&message, diagnostic->message);
    if (diagnostic->label)
        buffer_format(&message, " (%s)", diagnostic->label);
    if (diagnostic->help)
        buffer_format(&message, "\nhelp: %s", diagnostic->help);
    json_t *related = diagnostic->related.count ? json_array() : NULL;
    EACH (const Annotation, note, diagnostic->related)
        json_array_append_new(related, json_pack("{so so}", "location", location_json(request, note->span),
                                                 "message", text_json(request, note->text)));
    return json_pack("{so si ss ss so so*}", "range", range_json(request, diagnostic->span), "severity",
                     diagnostic->severity == SEVERITY_ERROR ? PROTOCOL_ERROR : PROTOCOL_WARNING, "code",
                     diagnostic->rule, "source", "kc", "message", text_json(request, buffer_text(&message)),
                     "relatedInformation", related);
}

static json_t *list_for(json_t *by_uri, const char *uri) {
    if (!json_object_get(by_uri, uri))
        json_object_set_new(by_uri, uri, json_array());
    return json_object_get(by_uri, uri);
}

static void gather(Request *request, const Document *document, json_t *by_uri, Map *seen) {
    Arena *arena = request->arena;
    EACH (const Diagnostic, found, document->findings.diagnostics.all) {
        if (found_index == MOST_DIAGNOSTICS)
            break;
        Diagnostic diagnostic = *found;
        // What has no text to point at (a lock, a flag) is shown at the top of the program.
        if (!found->span.source || found->span.source->length == 0) {
            diagnostic.span = whole_file(arena, document->path);
            if (found->span.source && !text_equal(found->span.source->path, document->path))
                diagnostic.message = text_format(arena, "%s: %s", found->span.source->path, found->message);
        }
        Span span = diagnostic.span;
        const char *uri = uri_of(arena, request->workspace, span.source->path);
        const char *key = text_format(arena, "%s %u %u %s", uri, span.start, span.end, diagnostic.message);
        if (!map_get(seen, key))
            json_array_append_new(list_for(by_uri, uri), diagnostic_json(request, &diagnostic));
        map_put(arena, seen, key, key);
    }
}

static void publish(const Workspace *workspace, const char *uri, json_t *diagnostics) {
    const Document *open = find_document(workspace, uri);
    send_call(NULL, "textDocument/publishDiagnostics",
              json_pack("{ss so* so}", "uri", uri, "version", open ? json_integer(open->version) : NULL,
                        "diagnostics", json_incref(diagnostics)));
}

void publish_diagnostics(Request *request) {
    Workspace *workspace = request->workspace;
    json_t *by_uri = json_object();
    Map seen = {0};
    for (Document *document = workspace->documents; document; document = document->next) {
        if (document->stale && document->is_program) {
            arena_free(document->findings.diagnostics.arena);
            document->findings = check_document(workspace, document);
            list_for(by_uri, document->uri);
        }
        gather(request, document, by_uri, &seen);
    }
    const char *uri = NULL;
    json_t *diagnostics = NULL;
    json_object_foreach(workspace->published, uri, diagnostics) {
        if (json_array_size(diagnostics) > 0)
            list_for(by_uri, uri);
    }
    json_object_foreach(by_uri, uri, diagnostics) {
        const Document *open = find_document(workspace, uri);
        if ((open && open->stale) || !json_equal(diagnostics, json_object_get(workspace->published, uri)))
            publish(workspace, uri, diagnostics);
    }
    for (Document *document = workspace->documents; document; document = document->next)
        document->stale = false;
    json_decref(workspace->published);
    workspace->published = by_uri;
}
