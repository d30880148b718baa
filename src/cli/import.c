// kc import: prints eksctl's and Karpenter's YAML as kc source.
#include "import/import.h"
#include "base/unicode.h"
#include "cli/run.h"
#include "cli/sources.h"

#include <string.h>

static Status read_flags(const Invocation *invocation, ImportRequest *request) {
    Arena *arena = invocation->arena;
    Version version;
    if (request->version && !version_parse(request->version, &version))
        return cli_complain(
            invocation,
            text_format(arena, "--kubernetes-version takes a version, not \"%s\"", request->version),
            "write it like 1.35");
    if (request->region && !text_is_alphanumeric_or(request->region, "-"))
        return cli_complain(invocation,
                            text_format(arena, "--region takes a region, not \"%s\"", request->region),
                            "write it like us-east-2");
    Strings values = cli_values(invocation, "set");
    EACH (const char, pair, values) {
        const char *equals = strchr(pair, '=');
        if (!equals || equals == pair || !text_equal(pair, utf8_mended(arena, pair)))
            return cli_complain(invocation, text_format(arena, "--set takes NAME=VALUE, not \"%s\"", pair),
                                "for ${CLUSTER_NAME}, write --set CLUSTER_NAME=shop");
        map_put(arena, &request->values, text_copy(arena, pair, (size_t)(equals - pair)), equals + 1);
    }
    return STATUS_FINE;
}

static Status read_sources(const Invocation *invocation, ImportRequest *request) {
    Arena *arena = invocation->arena;
    Files anywhere = files_on_disk(arena, NULL);
    Status status = STATUS_FINE;
    EACH (const char, operand, invocation->operands) {
        bool piped = text_equal(operand, "-");
        const char *path = piped ? STANDARD_INPUT : operand;
        FileContent content = piped ? sources_read_stdin(arena) : anywhere.read(&anywhere, arena, path);
        const Source *source =
            content.bytes ? files_decode(arena, request->diagnostics, path, content.bytes, content.length)
                          : NULL;
        if (source)
            list_add(arena, &request->sources, source);
        else if (!content.bytes)
            status = cli_complain(invocation, text_format(arena, "cannot read %s: %s", path, content.problem),
                                  content.remedy);
        else if (status == STATUS_FINE)
            status = STATUS_PROBLEM;
    }
    return status;
}

static void summarise(const Invocation *invocation, const Diagnostics *diagnostics) {
    size_t left = 0;
    bool unfinished = false;
    EACH (const Diagnostic, diagnostic, diagnostics->all) {
        left += text_among(diagnostic->rule, "import-left-behind import-retired");
        unfinished |= text_equal(diagnostic->rule, "import-unfinished");
    }
    Arena *arena = invocation->arena;
    cli_say(invocation, "Imported %s, with %s left behind. %s",
            text_counted(arena, invocation->operands.count, "file"),
            left ? text_counted(arena, left, "key") : "nothing",
            unfinished ? "The program needs mending before it compiles."
                       : "Read the program, then run `kc check` on it.");
}

static Status import(const Invocation *invocation) {
    Arena *arena = invocation->arena;
    Diagnostics diagnostics = {.arena = arena};
    ImportRequest request = {.arena = arena,
                             .diagnostics = &diagnostics,
                             .catalog = catalog_builtin(arena),
                             .today = run_today(invocation),
                             .region = cli_value(invocation, "region"),
                             .version = cli_value(invocation, "kubernetes-version")};
    Status status = read_flags(invocation, &request);
    if (status == STATUS_FINE)
        status = read_sources(invocation, &request);
    const char *program = status == STATUS_FINE ? import_yaml(&request) : NULL;
    report_diagnostics(invocation, &diagnostics, FORMAT_TEXT);
    if (!program)
        return status == STATUS_FINE ? STATUS_PROBLEM : status;
    (void)fputs(program, stdout);
    summarise(invocation, &diagnostics);
    return report_fails(invocation, &diagnostics) ? STATUS_PROBLEM : STATUS_FINE;
}

static const Flag IMPORT_FLAGS[] = {
    {"region", "REGION", .help = "the region, for files that name none"},
    {"kubernetes-version", "VERSION", .help = "the version, for files that name none or a retired one"},
    {"set", "NAME=VALUE", .repeats = true, .help = "put VALUE in place of ${NAME}, as envsubst would"},
    {"strict", .help = "exit 1 if anything is left behind or assumed"},
    {0},
};

const Command import_command = {
    .name = "import",
    .operands = "FILE...",
    .summary = "turn eksctl and Karpenter YAML into kc source",
    .details =
        "Reads eksctl's ClusterConfig and Karpenter's NodePools and node classes, and prints one program on "
        "standard output. Whatever it cannot carry over becomes a comment there, and a warning. - reads "
        "standard input.",
    .flags = {IMPORT_FLAGS},
    .run = import,
};
