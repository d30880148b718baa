// Prints docs/rules.md from the rule table.
#include "base/text.h"
#include "check/rule.h"

#include <stdio.h>

static const char introduction[] =
    "# Rules\n\n"
    "<!-- Generated from the rule table in src/check by `make goldens`. -->\n\n"
    "Every diagnostic names its rule, and `kc explain RULE` prints the entry below. A rule is an error only "
    "where the\n"
    "cloud is certain to refuse, or the cluster certain to be broken. What rests on the catalogue or the "
    "date is a\n"
    "warning. `--strict` fails on warnings, except those that rest on the date. Checks that need a value "
    "known only at\n"
    "deploy time are skipped; `--set` gives them one. The limits come from the sources named here, and none "
    "has been\n"
    "tried against a live cloud.\n\n"
    "The ledgers in `tests/limits/` say what became of each of 177 documented limits: a rule, impossible in "
    "the\n"
    "language, or not knowable offline. Beside them are model-written mistakes, each with its corrected "
    "twin.\n\n"
    "To waive a rule, put a comment on the line of an item, or above it. It covers the diagnostics that "
    "point into\n"
    "that item, or into a block's whole body:\n\n"
    "```kc\n# kc:ignore machine-unknown it is newer than kc\npool next { machine = \"m99i.large\", size = 1 "
    "}\n```\n\n"
    "An example that is not a whole program is laid over a small cluster, which has `access admins` and "
    "`pool general`.\n\n";

static void print_example(const char *title, const char *language, const char *text) {
    printf("\n%s:\n\n```%s\n%s%s```\n", title, language, text, text_ends_with(text, "\n") ? "" : "\n");
}

static void print_rule(Arena *arena, const Rule *rule) {
    const Example *example = &rule->example;
    printf("\n### %s\n\n%s (%s%s).\n\n%s\n", rule->name, rule->summary, rule_scope(arena, rule),
           rule_can_be_waived(rule) ? "" : "; cannot be waived", rule->explanation);
    if (example->bad) {
        print_example("Wrong", "kc", example->bad);
        print_example("Right", "kc", example->good);
    }
    if (example->file_name)
        print_example(text_format(arena, "With `%s`", example->file_name), "", example->file_text);
    if (example->flags)
        printf("\nWith the flags `%s`.\n", example->flags);
    if (rule->source)
        printf("\nSource: %s.\n", rule->source);
}

int main(void) {
    Arena *arena = arena_new();
    printf("%s| Subject | Rules |\n|---|---|\n", introduction);
    Subjects subjects = rule_subjects(arena, ALL_CLOUDS);
    EACH (const Subject, subject, subjects) {
        if (!subject->title)
            continue;
        printf("| %s |", subject->title);
        size_t listed = 0;
        EACH_RULE (rule, subject)
            printf("%s [%s](#%s)", listed++ ? "," : "", rule->name, rule->name);
        printf(" |\n");
    }
    EACH (const Subject, subject, subjects) {
        if (!subject->title)
            continue;
        printf("\n## %s\n", subject->title);
        EACH_RULE (rule, subject)
            print_rule(arena, rule);
    }
    arena_free(arena);
    return 0;
}
