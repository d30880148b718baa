// kc show: what kc has worked out about each cluster.
#include "cli/run.h"
#include "show/overview.h"

#include <string.h>

static const Flag FLAGS[] = {
    {"format", "FORMAT", .choices = "text json markdown",
     .help = "how to print it; markdown has a Mermaid picture"},
    {0},
};

static size_t display_width(Arena *arena, const char *text) {
    return add_printable(&(Buffer){.arena = arena}, text, strlen(text));
}

static void add_sheet(Buffer *out, const Colours *colours, const Sheet *sheet) {
    size_t *widths = arena_alloc(out->arena, sheet->rows.items[0]->count * sizeof(size_t));
    EACH (const Strings, row, sheet->rows)
        EACH (const char, cell, *row) {
            size_t width = display_width(out->arena, cell);
            widths[cell_index] = width > widths[cell_index] ? width : widths[cell_index];
        }
    buffer_format(out, "\n%s%s%s\n", colours->bold, sheet->title, colours->plain);
    EACH (const Strings, row, sheet->rows) {
        size_t padding = 2;
        buffer_add(out, row_index == 0 ? colours->blue : "");
        EACH (const char, cell, *row) {
            if (*cell) {
                buffer_repeat(out, ' ', padding);
                padding = 0;
            }
            padding += widths[cell_index] + 2 - add_printable(out, cell, strlen(cell));
        }
        buffer_format(out, "%s\n", row_index == 0 ? colours->plain : "");
    }
    if (sheet->note)
        buffer_format(out, "  %s\n", sheet->note);
}

static void add_text_overview(Buffer *out, const Colours *colours, const Overview *overview) {
    buffer_format(out, "%sCluster %s%s\n%s\n", colours->bold, overview->cluster->head.label, colours->plain,
                  printable(out->arena, overview_heading(overview)));
    Sheets sheets = overview_sheets(overview);
    EACH (const Sheet, sheet, sheets)
        add_sheet(out, colours, sheet);
}

// A cluster with mistakes is shown too: its sums are what explains some of them.
static void show_cluster(Run *run, Arena *arena, const Owner *owner, const CompiledCluster *compiled,
                         void *shown) {
    (void)owner;
    if (!compiled->cluster || !compiled->cluster->head.label)
        return;
    const char *format = flag_value(run->invocation, "format");
    const Overview *overview =
        survey_cluster(arena, run->request.catalog, compiled->cluster, &compiled->skipped);
    Buffer out = {.arena = arena};
    if (*(bool *)shown)
        buffer_add(&out, text_equal(format, "json") ? ",\n" : "\n");
    *(bool *)shown = true;
    if (text_equal(format, "json"))
        add_json_overview(&out, overview);
    else if (text_equal(format, "markdown"))
        add_markdown_overview(&out, overview);
    else
        add_text_overview(&out, colours_for(run->invocation, stdout), overview);
    (void)fputs(buffer_text(&out), stdout);
}

static Status show(const Invocation *invocation) {
    Run run;
    if (!run_start(&run, invocation))
        return STATUS_TROUBLE;
    bool as_json = text_equal(flag_value(invocation, "format"), "json");
    bool shown = false;
    (void)fputs(as_json ? "{\"clusters\": [\n" : "", stdout);
    run_sources(&run, show_cluster, &shown);
    (void)fputs(as_json ? "\n]}\n" : "", stdout);
    (void)fflush(stdout);
    report_diagnostics(invocation, &run.diagnostics, FORMAT_TEXT);
    if (!shown && run_status(&run) == STATUS_FINE)
        say(invocation, "There is no cluster to show.");
    return run_status(&run);
}

const Command show_command = {
    .name = "show",
    .operands = "FILE...",
    .summary = "print zones, the address map, capacity and who runs where",
    .details =
        "Prints what kc works out for each cluster: its zones, how full each address range gets and why, "
        "its pools, who runs on which, and the checks that wait for deploy-time values.",
    .flags = {FLAGS, SOURCE_FLAGS},
    .run = show,
};
