// A diagnostic for programs: kc's JSON, SARIF 2.1.0, and the workflow commands of GitHub Actions.
#include "base/json.h"
#include "base/release.h"
#include "base/unicode.h"
#include "check/rule.h"
#include "cli/report.h"

#include <ctype.h>
#include <string.h>

// Adds `before`, then `text` as JSON.
static void add_text(Buffer *out, const char *before, const char *text) {
    buffer_add(out, before);
    json_add_nullable(out, text);
}

static void add_json_place(Buffer *out, Span span) {
    add_text(out, ", \"file\": ", span.source ? span.source->path : NULL);
    Position start = span.source ? source_position(span.source, span.start) : (Position){0};
    Position end = span.source ? source_position(span.source, span.end) : (Position){0};
    buffer_format(out, ", \"line\": %u, \"column\": %u, \"end_line\": %u, \"end_column\": %u", start.line,
                  start.column, end.line, end.column);
}

void add_json_diagnostic(Buffer *out, const Diagnostic *diagnostic) {
    add_text(out, "{\"rule\": ", diagnostic->rule);
    add_text(out, ", \"severity\": ", severity_name(diagnostic->severity));
    add_text(out, ", \"message\": ", diagnostic->message);
    add_text(out, ", \"help\": ", diagnostic->help);
    add_json_place(out, diagnostic->span);
    if (diagnostic->label)
        add_text(out, ", \"label\": ", diagnostic->label);
    buffer_add(out, ", \"related\": [");
    EACH (const Annotation, related, diagnostic->related) {
        add_text(out, related_index ? ", {\"message\": " : "{\"message\": ", related->text);
        add_json_place(out, related->span);
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, ']');
    if (diagnostic->fix.span.source) {
        add_text(out, ", \"fix\": {\"text\": ", diagnostic->fix.text);
        add_json_place(out, diagnostic->fix.span);
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, '}');
}

static const char *message_with_help(Arena *arena, const Diagnostic *diagnostic) {
    return diagnostic->help ? text_format(arena, "%s\nhelp: %s", diagnostic->message, diagnostic->help)
                            : diagnostic->message;
}

void add_github_text(Buffer *out, const char *text, bool is_property) {
    const char *special = is_property ? "%\r\n:," : "%\r\n";
    for (const char *at = valid_utf8(out->arena, text); *at; at++) {
        if (strchr(special, *at))
            buffer_format(out, "%%%02X", (unsigned char)*at);
        else if (iscntrl((unsigned char)*at))
            add_printable(out, at, 1);
        else
            buffer_add_char(out, *at);
    }
}

void add_github_diagnostic(Buffer *out, const Diagnostic *diagnostic) {
    Span span = diagnostic->span;
    buffer_format(out, "::%s ", severity_name(diagnostic->severity));
    if (span.source) {
        Position start = source_position(span.source, span.start);
        Position end = source_position(span.source, span.end);
        buffer_add(out, "file=");
        add_github_text(out, span.source->path, true);
        buffer_format(out, ",line=%u,endLine=%u,", start.line, end.line);
        // GitHub takes columns only within one line.
        if (start.line == end.line)
            buffer_format(out, "col=%u,endColumn=%u,", start.column, end.column);
    }
    buffer_format(out, "title=%s::", diagnostic->rule);
    add_github_text(out, message_with_help(out->arena, diagnostic), false);
    buffer_add_char(out, '\n');
}

static void add_sarif_artifact(Buffer *out, const char *path) {
    buffer_format(out, "\"artifactLocation\": {\"uri\": \"%s", *path == '/' ? "file://" : "");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        buffer_format(out, isalnum(*at) || strchr("/._-~", *at) ? "%c" : "%%%02X", *at);
    buffer_add(out, "\"}");
}

static void add_sarif_region(Buffer *out, Span span) {
    Position start = source_position(span.source, span.start);
    Position end = source_position(span.source, span.end);
    buffer_format(out, "{\"startLine\": %u, \"startColumn\": %u, \"endLine\": %u, \"endColumn\": %u}",
                  start.line, start.column, end.line, end.column);
}

static void add_sarif_location(Buffer *out, Span span) {
    buffer_add(out, "\"physicalLocation\": {");
    add_sarif_artifact(out, span.source->path);
    buffer_add(out, ", \"region\": ");
    add_sarif_region(out, span);
    buffer_add_char(out, '}');
}

static void add_sarif_fix(Buffer *out, const Annotation *fix) {
    buffer_add(out, ", \"fixes\": [{\"artifactChanges\": [{");
    add_sarif_artifact(out, fix->span.source->path);
    buffer_add(out, ", \"replacements\": [{\"deletedRegion\": ");
    add_sarif_region(out, fix->span);
    add_text(out, ", \"insertedContent\": {\"text\": ", fix->text);
    buffer_add(out, "}}]}]}]");
}

// In a SARIF message, braces are doubled, since one alone opens a placeholder.
static void add_sarif_message(Buffer *out, const char *key, const char *text) {
    buffer_format(out, ", \"%s\": ", key);
    add_text(out,
             "{\"text\": ", text_replace(out->arena, text_replace(out->arena, text, "{", "{{"), "}", "}}"));
    buffer_add_char(out, '}');
}

void add_sarif_result(Buffer *out, const Diagnostic *diagnostic) {
    add_text(out, "{\"ruleId\": ", diagnostic->rule);
    add_text(out, ", \"level\": ", severity_name(diagnostic->severity));
    add_sarif_message(out, "message", message_with_help(out->arena, diagnostic));
    if (diagnostic->span.source) {
        buffer_add(out, ", \"locations\": [{");
        add_sarif_location(out, diagnostic->span);
        buffer_add(out, "}]");
    }
    EACH (const Annotation, related, diagnostic->related) {
        buffer_format(out, "%s{\"id\": %zu, ", related_index ? ", " : ", \"relatedLocations\": [",
                      related_index + 1);
        add_sarif_location(out, related->span);
        add_sarif_message(out, "message", related->text);
        buffer_add(out, related_index + 1 == diagnostic->related.count ? "}]" : "}");
    }
    if (diagnostic->fix.span.source)
        add_sarif_fix(out, &diagnostic->fix);
    buffer_add_char(out, '}');
}

static void add_sarif_rule(Buffer *out, const char *name) {
    add_text(out, "{\"id\": ", name);
    const Rule *rule = find_rule(name);
    if (rule) {
        add_sarif_message(out, "shortDescription", rule->summary);
        add_sarif_message(out, "fullDescription", rule->explanation);
        add_sarif_message(out, "help", rule->explanation);
    }
    buffer_add_char(out, '}');
}

const char *sarif_start(Arena *arena, const Diagnostics *diagnostics) {
    Buffer out = {.arena = arena};
    buffer_add(&out,
               "{\"$schema\": \"https://json.schemastore.org/sarif-2.1.0.json\", \"version\": \"2.1.0\", "
               "\"runs\": [{\"tool\": {\"driver\": {\"name\": \"kc\", \"version\": \"" KC_VERSION
               "\", \"rules\": [");
    Strings rules = {0};
    EACH (const Diagnostic, diagnostic, diagnostics->all)
        strings_add_once(arena, &rules, diagnostic->rule);
    EACH (const char, name, rules) {
        buffer_add(&out, name_index ? ",\n  " : "\n  ");
        add_sarif_rule(&out, name);
    }
    buffer_add(&out, "]}},\n\"columnKind\": \"unicodeCodePoints\", \"results\": [");
    return buffer_text(&out);
}
