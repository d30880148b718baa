// Prints kc.1 from the table of commands.
#include "base/release.h"
#include "cli/cli.h"

static const char *roff(Arena *arena, const char *text) {
    Buffer out = {.arena = arena};
    bool in_code = false;
    buffer_add(&out, *text == '.' ? "\\&" : "");
    for (const char *at = text; *at; at++) {
        if (*at == '`')
            buffer_add(&out, (in_code = !in_code) ? "\\fB" : "\\fR");
        else if (*at == '\\' || *at == '-' || *at == '\'')
            buffer_add(&out, *at == '\\' ? "\\e" : *at == '-' ? "\\-" : "\\(aq");
        else
            buffer_add_char(&out, *at);
    }
    return buffer_text(&out);
}

static void print_flags(Arena *arena, const Flag *flags) {
    for (const Flag *flag = flags; flag && flag->name; flag++) {
        (void)printf(".TP\n%s\\fB\\-\\-%s\\fR",
                     flag->letter ? text_format(arena, "\\fB\\-%c\\fR, ", flag->letter) : "",
                     roff(arena, flag->name));
        if (flag->value)
            (void)printf(" \\fI%s\\fR", roff(arena, flag->value));
        const char *choices =
            flag->choices ? text_format(arena, " [%s]", text_replace(arena, flag->choices, " ", ", ")) : "";
        (void)printf("\n%s\n", roff(arena, text_format(arena, "%s%s%s", flag->help, choices,
                                                       flag->repeats ? " (repeatable)" : "")));
    }
}

int main(void) {
    Arena *arena = arena_new();
    (void)puts(
        ".TH KC 1 \"\" \"kc " KC_VERSION "\"\n"
        ".SH NAME\nkc \\- compile a Kubernetes cluster to Terraform, Pulumi and Kubernetes YAML\n"
        ".SH SYNOPSIS\n.B kc\n\\fICOMMAND\\fR [\\fIFLAG\\fR...] [\\fIARGUMENT\\fR...]\n"
        ".SH DESCRIPTION\nkc checks a short description of clusters on EKS, AKS or GKE, and writes the files "
        "that build them.\nIt needs no credentials and no network.\n.SH COMMANDS");
    for (const Command *const *row = commands; *row; row++) {
        const Command *command = *row;
        (void)printf(".SS \"kc %s %s\"\n%s\n", command->name, command->operands,
                     roff(arena, command->details ? command->details : command->summary));
        for (size_t i = 0; i < MOST_FLAG_GROUPS; i++)
            print_flags(arena, command->flags[i]);
    }
    (void)puts(".SH FLAGS OF EVERY COMMAND");
    print_flags(arena, COMMON_FLAGS);
    (void)puts(".SH EXIT STATUS\n.TP\n.B 0\nfine; there may be warnings\n.TP\n.B 1\nthe input has errors, or "
               "differs\n"
               ".TP\n.B 2\nwrong usage, an unreadable argument or a failed write\n"
               ".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nturns colour off\n"
               ".SH FILES\n.TP\n.I generated/CLUSTER/kc.lock\nthe files, values and versions of the last "
               "compile; commit it\n"
               ".SH SEE ALSO\nThe manual and examples, in\n.I share/doc/kc\nunder the prefix that kc is "
               "installed in.");
    arena_free(arena);
    return ferror(stdout) ? 1 : 0;
}
