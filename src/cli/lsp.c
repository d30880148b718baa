// kc lsp: the language server.
#include "cli/run.h"
#include "lsp/server.h"

#include <signal.h>

static Status lsp(const Invocation *invocation) {
    Run run;
    if (!run_start(&run, invocation))
        return STATUS_TROUBLE;
    report_diagnostics(invocation, &run.diagnostics, FORMAT_TEXT);
    if (run.failed)
        return STATUS_PROBLEM;
    Workspace workspace = {run.request, cli_value(invocation, "root"), cli_value(invocation, "output")};
    workspace.defaults.today = cli_value(invocation, "today");
    workspace.defaults.fixed = run_optional_inputs(run.arena, run.request.fixed);
    // An editor that has gone is then a failed write like any other.
    (void)signal(SIGPIPE, SIG_IGN);
    return server_run(&workspace) ? STATUS_FINE : STATUS_PROBLEM;
}

static const Flag LSP_FLAGS[] = {
    {"output", "DIR", .letter = 'o', .help = "the output folder whose locks to read, instead of generated/"},
    {"set", "NAME=VALUE", .repeats = true, .help = "fix an input in the programs that have it"},
    {"set-file", "FILE", .repeats = true, .help = "fix the inputs in a YAML map; --set wins over it"},
    {"root", "DIR", .help = "the folder outside which nothing is read, as for `kc check`"},
    {"catalog", "DIR", .help = "newer tables of versions, machines, regions and add-ons than those built in"},
    {"stdio", .help = "use standard input and output, as kc always does; some editors pass this"},
    {0},
};

const Command lsp_command = {
    .name = "lsp",
    .operands = "",
    .summary = "run the language server for an editor",
    .details =
        "Speaks the Language Server Protocol on standard input and output: diagnostics, completion, "
        "hover, definitions, symbols, formatting and quick fixes. An editor starts it. It writes no files.",
    .flags = {LSP_FLAGS},
    .run = lsp,
};
