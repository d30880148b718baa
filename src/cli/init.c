// kc init: prints a starter from data/starters/.
#include "base/table.h"
#include "cli/terminal.h"

static Status init(const Invocation *invocation) {
    static const char *const CLOUDS[][2] = {
        {"aws", "aws eks"}, {"azure", "azure aks"}, {"gcp", "gcp gke google"}};
    Arena *arena = invocation->arena;
    const char *given = invocation->operands.items[0];
    for (size_t i = 0; i < COUNT_OF(CLOUDS); i++) {
        if (!text_among(text_lower(arena, given), CLOUDS[i][1]))
            continue;
        (void)fputs(data_file(text_format(arena, "starters/%s.kc", CLOUDS[i][0]))->text, stdout);
        return STATUS_FINE;
    }
    return complain(invocation, text_format(arena, "there is no cloud \"%s\"", given),
                    "name aws, azure or gcp");
}

const Command init_command = {
    .name = "init",
    .operands = "CLOUD",
    .operand_choices = "aws azure gcp",
    .summary = "print a starter for aws, azure or gcp",
    .details =
        "Prints a small, commented cluster for aws, azure or gcp. Save it with `kc init aws > cluster.kc`, "
        "and change the values that it marks.",
    .run = init,
};
