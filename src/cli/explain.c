// kc explain: what a rule means, or the list of rules.
#include "base/suggest.h"
#include "check/rule.h"
#include "cli/cli.h"

static void print_wrapped(Arena *arena, const char *text) {
    Buffer out = {.arena = arena};
    Strings lines = text_split(arena, text, "\n");
    EACH (const char, line, lines)
        cli_add_wrapped(&out, line, 0, 0);
    (void)fputs(buffer_text(&out), stdout);
}

static void print_program(Arena *arena, const char *title, const char *text) {
    printf("\n%s:\n\n", title);
    Strings lines = text_split(arena, text, "\n");
    EACH (const char, line, lines)
        if (*line || line_index + 1 < lines.count)
            printf("%s%s\n", *line ? "    " : "", line);
}

static void print_rule(Arena *arena, const Rule *rule) {
    const Example *example = &rule->example;
    printf("%s (%s)\n%s.\n\n", rule->name, rule_scope(arena, rule), rule->summary);
    print_wrapped(arena, rule->explanation);
    if (example->bad) {
        print_program(arena,
                      example->whole ? "Wrong"
                                     : "Wrong, in a cluster that has `access admins` and `pool general`",
                      example->bad);
        print_program(arena, "Right", example->good);
    }
    if (example->file_name)
        print_program(arena, text_format(arena, "With %s", example->file_name), example->file_text);
    if (example->flags)
        printf("\nWith the flags: %s\n", example->flags);
    printf("\n");
    if (rule->source)
        print_wrapped(arena, text_format(arena, "Source: %s.", rule->source));
    if (rule_can_be_waived(rule))
        printf("To waive it, write above the item: # kc:ignore %s REASON\n", rule->name);
    else
        printf("It cannot be waived.\n");
}

static void list_rules(Arena *arena) {
    Subjects subjects = rule_subjects(arena, ALL_CLOUDS);
    EACH (const Subject, subject, subjects) {
        if (!subject->title)
            continue;
        printf("%s%s\n", subject_index == 0 ? "" : "\n", subject->title);
        EACH_RULE (rule, subject)
            printf("  %-28s %s\n", rule->name, rule->summary);
    }
}

static Status explain(const Invocation *invocation) {
    if (invocation->operands.count == 0) {
        list_rules(invocation->arena);
        return STATUS_FINE;
    }
    const char *name = invocation->operands.items[0];
    const Rule *rule = rule_named(name);
    if (rule) {
        print_rule(invocation->arena, rule);
        return STATUS_FINE;
    }
    Strings names = rule_names(invocation->arena);
    const char *nearest = suggest_nearest(name, &names);
    return cli_complain(invocation, text_format(invocation->arena, "there is no rule \"%s\"", name),
                        nearest ? text_format(invocation->arena, "did you mean \"%s\"?", nearest)
                                : "`kc explain` lists the rules");
}

const Command explain_command = {
    .name = "explain",
    .operands = "[RULE]",
    .summary = "say what a rule means, or list the rules",
    .details =
        "Prints the harm that the rule prevents, its source, and a wrong and a right example. A diagnostic "
        "names its rule in brackets.",
    .run = explain,
};
