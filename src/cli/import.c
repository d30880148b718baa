// kc import: prints a Terraform state, or eksctl's and Karpenter's YAML, as kc source.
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

static Status refuse_flags(const Invocation *invocation, const char *flags, const char *other_input) {
    Strings names = text_split(invocation->arena, flags, " ");
    EACH (const char, name, names)
        if (cli_has(invocation, name))
            return cli_complain(invocation,
                                text_format(invocation->arena, "--%s is only for %s", name, other_input),
                                "leave it out");
    return STATUS_FINE;
}

static void summarise_takeover(const Invocation *invocation, const ImportTally *tally) {
    Arena *arena = invocation->arena;
    cli_say(
        invocation,
        "Imported %s: %s taken over, %zu of them with an update in place; %zu left to you; %s to be deleted. "
        "Read the program, compile it, and read the plan.",
        text_counted(arena, tally->clusters, "cluster"), text_counted(arena, tally->taken, "resource"),
        tally->updated, tally->left, text_counted(arena, tally->helpers, "helper"));
}

static Status take_over(const Invocation *invocation, ImportRequest *request, const char *path,
                        FileContent content) {
    if (invocation->operands.count > 1)
        return cli_complain(invocation,
                            text_format(invocation->arena, "%s is a state, which kc imports by itself", path),
                            "give it as the only file");
    if (refuse_flags(invocation, "region kubernetes-version set", "YAML") != STATUS_FINE)
        return STATUS_TROUBLE;
    ImportTally tally = {0};
    State *state = state_read(request->arena, request->diagnostics, path, content.bytes, content.length);
    const char *program = state ? import_state(request, state, &tally) : NULL;
    if (state)
        state_close(state);
    report_diagnostics(invocation, request->diagnostics, FORMAT_TEXT);
    if (!program)
        return STATUS_PROBLEM;
    (void)fputs(program, stdout);
    summarise_takeover(invocation, &tally);
    return report_fails(invocation, request->diagnostics) ? STATUS_PROBLEM : STATUS_FINE;
}

static Status add_source(const Invocation *invocation, ImportRequest *request, const char *path,
                         FileContent content) {
    Arena *arena = invocation->arena;
    if (content.length > MAX_FILE_BYTES)
        content = files_too_large(arena, MAX_FILE_BYTES);
    if (!content.bytes)
        return cli_complain(invocation, text_format(arena, "cannot read %s: %s", path, content.problem),
                            content.remedy);
    const Source *source = files_decode(arena, request->diagnostics, path, content.bytes, content.length);
    if (source)
        list_add(arena, &request->sources, source);
    return source ? STATUS_FINE : STATUS_PROBLEM;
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
                             .version = cli_value(invocation, "kubernetes-version"),
                             .clusters = cli_values(invocation, "cluster"),
                             .left = cli_values(invocation, "leave"),
                             .as_module = cli_has(invocation, "module")};
    Status status = read_flags(invocation, &request);
    if (status != STATUS_FINE)
        return status;
    EACH (const char, operand, invocation->operands) {
        const char *path = text_equal(operand, "-") ? STANDARD_INPUT : operand;
        FileContent content = sources_read_state(arena, operand);
        if (content.bytes &&
            (state_is_meant(arena, content.bytes, content.length) || strstr(path, ".tfstate")))
            return take_over(invocation, &request, path, content);
        Status read = add_source(invocation, &request, path, content);
        status = MAX(status, read);
    }
    if (status == STATUS_FINE)
        status = refuse_flags(invocation, "cluster leave module", "a Terraform state");
    const char *program = status == STATUS_FINE ? import_yaml(&request) : NULL;
    report_diagnostics(invocation, &diagnostics, FORMAT_TEXT);
    if (!program)
        return status == STATUS_FINE ? STATUS_PROBLEM : status;
    (void)fputs(program, stdout);
    summarise(invocation, &diagnostics);
    return report_fails(invocation, &diagnostics) ? STATUS_PROBLEM : STATUS_FINE;
}

static const Flag IMPORT_FLAGS[] = {
    {"cluster", "NAME", .repeats = true, .help = "of a state: take over only the cluster of this name"},
    {"leave", "ADDRESS", .repeats = true,
     .help = "of a state: leave this resource or module to your own code"},
    {"module", .help = "of a state: write a child module, for a root that goes on managing the rest"},
    {"region", "REGION", .help = "the region, for files that name none"},
    {"kubernetes-version", "VERSION", .help = "the version, for files that name none or a retired one"},
    {"set", "NAME=VALUE", .repeats = true, .help = "put VALUE in place of ${NAME}, as envsubst would"},
    {"strict", .help = "exit 1 if anything is left behind or assumed"},
    {0},
};

const Command import_command = {
    .name = "import",
    .operands = "FILE...",
    .summary = "turn a Terraform state, or eksctl and Karpenter YAML, into kc source",
    .details =
        "Prints one program on standard output. From a Terraform state, or the output of `terraform show "
        "-json`, "
        "that program takes over each EKS, AKS or GKE cluster as it runs. From YAML, it describes eksctl's "
        "ClusterConfig and Karpenter's NodePools and node classes. Whatever it cannot carry over gets a "
        "warning. "
        "- reads standard input.",
    .flags = {IMPORT_FLAGS},
    .run = import,
};
