// Sorts diagnostics, and prints them in the chosen format.
#include "cli/report.h"

#include <stdlib.h>
#include <string.h>

const Flag REPORT_FLAGS[] = {
    {"format", "FORMAT", .choices = "text json github sarif",
     .help = "how to print diagnostics; all but text go to standard output"},
    {"strict", .help = "fail on warnings too, but for those that rest on the date"},
    {0},
};

Format report_format(const Invocation *invocation) {
    static const char *const NAMES[] = {
        [FORMAT_TEXT] = "text", [FORMAT_JSON] = "json", [FORMAT_GITHUB] = "github", [FORMAT_SARIF] = "sarif"};
    for (size_t format = 0; format < COUNT_OF(NAMES); format++)
        if (text_equal(flag_value(invocation, "format"), NAMES[format]))
            return (Format)format;
    return FORMAT_TEXT;
}

const char *severity_name(Severity severity) {
    return severity == SEVERITY_ERROR ? "error" : "warning";
}

bool diagnostics_fail(const Invocation *invocation, const Diagnostics *diagnostics) {
    bool strict = flag_given(invocation, "strict");
    EACH (const Diagnostic, diagnostic, diagnostics->all)
        if (diagnostic->severity == SEVERITY_ERROR || (strict && !diagnostic->dated))
            return true;
    return false;
}

const char *diagnostics_tally(const Invocation *invocation, const Diagnostics *diagnostics) {
    Arena *arena = invocation->arena;
    size_t errors = error_count(diagnostics);
    size_t warnings = diagnostics->all.count - errors;
    if (errors && warnings)
        return text_format(arena, "%s and %s", counted(arena, errors, "error"),
                           counted(arena, warnings, "warning"));
    if (errors)
        return counted(arena, errors, "error");
    if (diagnostics_fail(invocation, diagnostics))
        return text_format(arena, "%s, with --strict", counted(arena, warnings, "warning"));
    return warnings ? counted(arena, warnings, "warning") : NULL;
}

static int compare_diagnostics(const void *left_item, const void *right_item) {
    const Diagnostic *left = *(Diagnostic *const *)left_item;
    const Diagnostic *right = *(Diagnostic *const *)right_item;
    int order = strcmp(left->span.source ? left->span.source->path : "",
                       right->span.source ? right->span.source->path : "");
    if (order == 0)
        order = (left->span.start > right->span.start) - (left->span.start < right->span.start);
    if (order == 0)
        order = (int)left->severity - (int)right->severity;
    if (order == 0)
        order = strcmp(left->rule, right->rule);
    return order ? order : strcmp(left->message, right->message);
}

static void print_diagnostic(const Diagnostic *diagnostic, bool first, Format format,
                             const Colours *colours) {
    Buffer out = {.arena = arena_new()};
    if (format == FORMAT_TEXT) {
        add_text_diagnostic(&out, colours, diagnostic);
    } else if (format == FORMAT_GITHUB) {
        add_github_diagnostic(&out, diagnostic);
    } else {
        buffer_add(&out, first ? "\n  " : ",\n  ");
        (format == FORMAT_JSON ? add_json_diagnostic : add_sarif_result)(&out, diagnostic);
    }
    (void)fputs(buffer_text(&out), format == FORMAT_TEXT ? stderr : stdout);
    arena_free(out.arena);
}

void report_diagnostics(const Invocation *invocation, Diagnostics *diagnostics, Format format) {
    size_t count = diagnostics->all.count;
    if (count > 1)
        qsort((void *)diagnostics->all.items, count, sizeof(Diagnostic *), compare_diagnostics);
    bool document = format == FORMAT_JSON || format == FORMAT_SARIF;
    if (document)
        (void)fputs(format == FORMAT_JSON ? "{\"diagnostics\": ["
                                          : sarif_start(invocation->arena, diagnostics),
                    stdout);
    const Colours *colours = count ? colours_for(invocation, stderr) : NULL;
    EACH (const Diagnostic, diagnostic, diagnostics->all)
        print_diagnostic(diagnostic, diagnostic_index == 0, format, colours);
    if (document)
        (void)printf("%s]}%s\n", count ? "\n" : "", format == FORMAT_SARIF ? "]}" : "");
}
