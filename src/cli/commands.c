// The commands, in the order of --help, and the flags that all of them take.
#include "cli/command.h"

// One to a line, so that adding a command touches no other.
// clang-format off
extern const Command compile_command;
extern const Command check_command;
extern const Command diff_command;
extern const Command show_command;
extern const Command fmt_command;
extern const Command init_command;
extern const Command import_command;
extern const Command completion_command;
extern const Command explain_command;
extern const Command lsp_command;

const Command *const commands[] = {
    &compile_command,
    &check_command,
    &diff_command,
    &show_command,
    &fmt_command,
    &init_command,
    &import_command,
    &explain_command,
    &completion_command,
    &lsp_command,
    NULL,
};
// clang-format on

const Flag COMMON_FLAGS[] = {
    {"today", "YYYY-MM-DD", .help = "the date for warnings about end of support (default: today, in UTC)"},
    {"color", "WHEN", .choices = "auto always never", .bare = "always",
     .help = "when to use colour; auto, the default, honours NO_COLOR"},
    {"quiet", .letter = 'q', .help = "print no summary and no next steps"},
    {"help", .letter = 'h', .help = "print this help"},
    {"version", .letter = 'V', .help = "print the release of kc"},
    {0},
};

static void add_group(Arena *arena, Flags *flags, const Flag *group) {
    for (const Flag *flag = group; flag && flag->name; flag++)
        list_add(arena, flags, flag);
}

Flags flags_of(Arena *arena, const Command *command) {
    Flags flags = {0};
    for (size_t i = 0; command && i < MOST_FLAG_GROUPS; i++)
        add_group(arena, &flags, command->flags[i]);
    add_group(arena, &flags, COMMON_FLAGS);
    return flags;
}
