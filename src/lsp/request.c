#include "lsp/request.h"

#include <string.h>

json_t *request_member(json_t *object, const char *path) {
    size_t length = strcspn(path, ".");
    json_t *found = json_object_getn(object, path, length);
    return path[length] ? request_member(found, path + length + 1) : found;
}

const char *request_text(json_t *object, const char *path) {
    return json_string_value(request_member(object, path));
}

json_t *request_markdown(const char *text) {
    return json_pack("{ss so}", "kind", "markdown", "value", json_from_text(text));
}

// How many UTF-16 units the character has that starts with this byte; 0 if none does.
static int units_of(char byte) {
    return (byte & 0xc0) == 0x80 ? 0 : (byte & 0xf8) == 0xf0 ? 2 : 1;
}

bool request_is_position(json_t *position) {
    json_t *line = request_member(position, "line");
    json_t *character = request_member(position, "character");
    return json_is_integer(line) && json_is_integer(character) && json_integer_value(line) >= 0 &&
           json_integer_value(character) >= 0;
}

size_t request_offset_in(const char *text, size_t length, json_t *position) {
    size_t at = 0;
    for (json_int_t lines = json_integer_value(request_member(position, "line")); lines > 0 && at < length;
         at++)
        lines -= text[at] == '\n' || (text[at] == '\r' && text[at + 1] != '\n');
    json_int_t units = json_integer_value(request_member(position, "character"));
    for (; at < length && text[at] != '\n' && text[at] != '\r' && units_of(text[at]) <= units; at++)
        units -= units_of(text[at]);
    return at;
}

// To an editor, a carriage return by itself ends a line too.
static const Source *as_editor_sees(Request *request, const Source *source) {
    Arena *arena = request->arena;
    const Source *seen = map_get_by_address(&request->lines, source);
    if (seen)
        return seen;
    seen = source;
    if (memchr(source->text, '\r', source->length))
        seen = source_new(arena, source->path, text_replace(arena, source->text, "\r", "\n"), source->length);
    map_put_by_address(arena, &request->lines, source, seen);
    return seen;
}

uint32_t request_offset(Request *request, json_t *position) {
    const Source *source = as_editor_sees(request, request->source);
    return (uint32_t)request_offset_in(source->text, source->length, position);
}

static json_t *position_json(const Source *source, uint32_t offset) {
    uint32_t line = source_position(source, offset).line - 1;
    int units = 0;
    for (uint32_t at = source->line_starts[line]; at < offset && at < source->length; at++)
        units += units_of(source->text[at]);
    return json_pack("{si si}", "line", (int)line, "character", units);
}

json_t *request_range(Request *request, Span span) {
    const Source *source = as_editor_sees(request, span.source);
    return json_pack("{so so}", "start", position_json(source, span.start), "end",
                     position_json(source, span.end));
}

json_t *request_location(Request *request, Span span) {
    const char *uri = workspace_uri(request->arena, request->workspace, span.source->path);
    return json_pack("{ss so}", "uri", uri, "range", request_range(request, span));
}

json_t *request_edit(Request *request, Span span, const char *replacement) {
    const char *text = request->document->text.bytes;
    const char *newline = strchr(text, '\n');
    if (newline && newline > text && newline[-1] == '\r')
        replacement = text_replace(request->arena, replacement, "\n", "\r\n");
    return json_pack("{so so}", "range", request_range(request, span), "newText",
                     json_from_text(replacement));
}

enum { PROTOCOL_ERROR = 1, PROTOCOL_WARNING = 2 };

json_t *request_diagnostic(Request *request, const Diagnostic *diagnostic) {
    Buffer message = {.arena = request->arena};
    buffer_add(&message, diagnostic->message);
    if (diagnostic->label)
        buffer_format(&message, " (%s)", diagnostic->label);
    if (diagnostic->help)
        buffer_format(&message, "\nhelp: %s", diagnostic->help);
    json_t *related = diagnostic->related.count ? json_array() : NULL;
    EACH (const Annotation, note, diagnostic->related)
        json_array_append_new(related, json_pack("{so so}", "location", request_location(request, note->span),
                                                 "message", json_from_text(note->text)));
    return json_pack("{so si ss ss so so*}", "range", request_range(request, diagnostic->span), "severity",
                     diagnostic->severity == SEVERITY_ERROR ? PROTOCOL_ERROR : PROTOCOL_WARNING, "code",
                     diagnostic->rule, "source", "kc", "message", json_from_text(buffer_text(&message)),
                     "relatedInformation", related);
}
