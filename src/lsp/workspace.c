#include "lsp/workspace.h"

#include "base/limits.h"
#include "lsp/uri.h"
#include "output/folder.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct {
    const Workspace *workspace;
    const Document *reader;
    Files disk;
    Findings *findings; // or NULL
} Overlay;

// The real path of a file, or what that will be once it has been saved.
static const char *identity_of(Arena *arena, const char *path) {
    char *real = realpath(path, NULL);
    if (real) {
        const char *copy = text_copy(arena, real, strlen(real));
        free(real);
        return copy;
    }
    real = realpath(path_parent(arena, path), NULL);
    const char *identity = real ? path_below(arena, real, text_last_step(path)) : path;
    free(real);
    return identity;
}

Document *find_document(const Workspace *workspace, const char *uri) {
    Document *document = workspace->documents;
    while (document && !text_equal(document->uri, uri))
        document = document->next;
    return document;
}

Document *add_document(Workspace *workspace, const char *uri) {
    Arena *arena = arena_new();
    Document *document = NEW(arena, Document);
    const char *path = uri_to_path(arena, uri);
    *document = (Document){.next = workspace->documents, .arena = arena, .has_file = path != NULL};
    document->uri = text_copy(arena, uri, strlen(uri));
    document->path = path ? path : document->uri;
    document->identity = path ? identity_of(arena, path) : document->uri;
    workspace->documents = document;
    return document;
}

static void outdate_readers(Workspace *workspace, const Document *changed) {
    for (Document *document = workspace->documents; document; document = document->next)
        document->stale |= document == changed || map_get(&document->findings.files_read, changed->identity);
}

void remove_document(Workspace *workspace, Document *document) {
    outdate_readers(workspace, document);
    Document **link = &workspace->documents;
    while (*link != document)
        link = &(*link)->next;
    *link = document->next;
    arena_free(document->findings.diagnostics.arena);
    arena_free(document->text.arena);
    arena_free(document->arena);
}

void replace_text(Workspace *workspace, Document *document, Buffer text) {
    arena_free(document->text.arena);
    document->text = text;
    (void)buffer_text(&document->text);
    outdate_readers(workspace, document);
}

static Document *document_with(const Workspace *workspace, const char *identity) {
    Document *document = workspace->documents;
    while (document && !text_equal(document->identity, identity))
        document = document->next;
    return document;
}

Document *document_at(Arena *arena, const Workspace *workspace, const char *path) {
    for (Document *document = workspace->documents; document; document = document->next)
        if (text_equal(document->path, path))
            return document;
    return document_with(workspace, identity_of(arena, path));
}

const char *uri_of(Arena *arena, const Workspace *workspace, const char *path) {
    const Document *open = document_at(arena, workspace, path);
    return open ? open->uri : path_to_uri(arena, identity_of(arena, path));
}

static FileContent content_of(const Document *document) {
    if (document->text.length > MAX_FILE_BYTES)
        return (FileContent){.problem = "it is larger than the limit of 16 MiB",
                             .remedy = "split it into smaller files"};
    return (FileContent){document->text.bytes, document->text.length, document->identity};
}

static FileContent read_overlaid(const Files *files, Arena *arena, const char *path) {
    const Overlay *overlay = files->context;
    if (text_equal(path, overlay->reader->path))
        return content_of(overlay->reader);
    if (!overlay->reader->has_file)
        return (FileContent){.problem = "this document is in no folder yet", .remedy = "save it first"};
    const char *identity = identity_of(arena, path);
    Findings *findings = overlay->findings;
    if (findings && !map_get(&findings->files_read, identity)) {
        const char *key = text_copy(findings->diagnostics.arena, identity, strlen(identity));
        map_put(findings->diagnostics.arena, &findings->files_read, key, key);
    }
    const Document *open = document_with(overlay->workspace, identity);
    if (open && text_starts_with(identity,
                                 text_format(arena, "%s/", text_equal(files->root, "/") ? "" : files->root)))
        return content_of(open);
    return overlay->disk.read(&overlay->disk, arena, path);
}

const Files *files_for(Arena *arena, const Workspace *workspace, const Document *document,
                       Findings *findings) {
    Overlay *overlay = NEW(arena, Overlay);
    const char *root = workspace->root ? workspace->root : project_root(arena, document->path);
    *overlay = (Overlay){workspace, document, disk_files(arena, root), findings};
    Files *files = NEW(arena, Files);
    *files = (Files){read_overlaid, overlay->disk.root, overlay};
    return files;
}

static Locks locks_of(Arena *arena, const Workspace *workspace, const Document *document) {
    if (!document->has_file)
        return (Locks){0};
    const char *folder =
        workspace->output ? workspace->output : path_beside(arena, document->path, DEFAULT_OUTPUT_FOLDER);
    Owner owner = owner_in(read_output_folder(arena, folder, workspace->output != NULL), document->path);
    return locks_for(arena, &owner);
}

// A server may run for days.
static const char *date_now(Arena *arena) {
    time_t now = time(NULL);
    struct tm parts = {0};
    (void)gmtime_r(&now, &parts);
    return text_format(arena, "%04d-%02d-%02d", 1900 + parts.tm_year, 1 + parts.tm_mon, parts.tm_mday);
}

Compilation *start_compiling(Arena *arena, const Workspace *workspace, const Document *document,
                             const Source *source, Findings *findings) {
    CompileRequest request = workspace->defaults;
    request.diagnostics = &findings->diagnostics;
    request.files = files_for(arena, workspace, document, findings);
    request.locks = locks_of(arena, workspace, document);
    request.today = request.today ? request.today : date_now(arena);
    return compilation_start(arena, &request, source);
}

static const Source *read_document(Arena *arena, const Document *document, Diagnostics *diagnostics) {
    Diagnostics found = {.arena = arena};
    FileContent content = content_of(document);
    const Source *source = NULL;
    if (content.bytes)
        source = source_decode(arena, &found, document->path, content.bytes, content.length);
    else
        add_help(error_at(&found, "limit", whole_file(arena, document->path), "cannot check this file: %s",
                          content.problem),
                 "%s", content.remedy);
    copy_diagnostics(diagnostics, &found);
    return source;
}

Findings check_document(const Workspace *workspace, const Document *document) {
    Findings findings = {.diagnostics.arena = arena_new()};
    Arena *arena = arena_new();
    const Source *source = read_document(arena, document, &findings.diagnostics);
    if (source) {
        Compilation *compilation = start_compiling(arena, workspace, document, source, &findings);
        EACH (const Unit, unit, compilation->units) {
            Arena *own = arena_new();
            compile_cluster(compilation, own, unit);
            arena_free(own);
        }
        compilation_finish(compilation);
    }
    arena_free(arena);
    return findings;
}
