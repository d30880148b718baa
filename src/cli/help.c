// Prints --help from the table of commands.
#include "cli/command.h"

#include <string.h>

enum { HELP_WIDTH = 80, HELP_INDENT = 26 };

// Goes on from `column`, and starts further lines at `indent`.
static void add_wrapped(Buffer *out, const char *text, size_t column, size_t indent) {
    Strings words = text_split(out->arena, text, " ");
    EACH (const char, word, words) {
        if (word_index > 0 && column + 1 + strlen(word) > HELP_WIDTH) {
            buffer_add_char(out, '\n');
            buffer_repeat(out, ' ', column = indent);
        } else if (word_index > 0) {
            buffer_add_char(out, ' ');
            column++;
        }
        buffer_add(out, word);
        column += strlen(word);
    }
    buffer_add_char(out, '\n');
}

static void add_row(Buffer *out, const char *term, const char *meaning) {
    size_t start = out->length;
    buffer_format(out, "  %-*s  ", HELP_INDENT - 4, term);
    add_wrapped(out, meaning, out->length - start, HELP_INDENT);
}

static void add_flags(Buffer *out, const Command *command) {
    Arena *arena = out->arena;
    Flags flags = flags_of(arena, command);
    buffer_add(out, "\nFlags:\n");
    EACH (const Flag, flag, flags) {
        const char *letter = flag->letter ? text_format(arena, "-%c,", flag->letter) : "";
        const char *choices =
            flag->choices ? text_format(arena, " [%s]", text_replace(arena, flag->choices, " ", ", ")) : "";
        add_row(out, text_format(arena, "%-3s --%s %s", letter, flag->name, flag->value ? flag->value : ""),
                text_format(arena, "%s%s%s", flag->help, choices, flag->repeats ? " (repeatable)" : ""));
    }
}

void print_help(Arena *arena, FILE *stream, const Command *command) {
    Buffer out = {.arena = arena};
    if (command) {
        buffer_format(&out, "Usage: kc %s [FLAG...]%s%s\n\n", command->name, *command->operands ? " " : "",
                      command->operands);
        add_wrapped(&out, command->details ? command->details : command->summary, 0, 0);
    } else {
        buffer_add(&out, "Usage: kc COMMAND [FLAG...] [ARGUMENT...]\n\n");
        add_wrapped(&out,
                    "kc compiles a short description of a Kubernetes cluster to Terraform, Pulumi and "
                    "Kubernetes YAML.",
                    0, 0);
        buffer_add(&out, "\nCommands:\n");
        for (const Command *const *each = commands; *each; each++)
            add_row(&out, text_format(arena, "%s %s", (*each)->name, (*each)->operands), (*each)->summary);
    }
    add_flags(&out, command);
    if (!command)
        buffer_add(&out, "\n`kc COMMAND --help` gives a command's own flags.\n");
    buffer_add_char(&out, '\n');
    add_wrapped(&out,
                "Exit status: 0 fine, 1 the input has errors or differs, 2 wrong usage, an unreadable "
                "argument or a failed write.",
                0, 0);
    (void)fputs(buffer_text(&out), stream);
}
