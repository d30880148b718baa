// Prints the rule table as JSON, further checks included, with each example completed to a program.
#include "base/json.h"
#include "check/rule.h"

#include <stdio.h>

static void add_member(Buffer *out, const char *key, const char *text) {
    buffer_format(out, ", \"%s\": ", key);
    if (text)
        json_add_string(out, text);
    else
        buffer_add(out, "null");
}

static void add_rule(Buffer *out, const Rule *rule) {
    const Example *example = &rule->example;
    buffer_format(out, "{\"waivable\": %s, \"firm\": %s", rule_can_be_waived(rule) ? "true" : "false",
                  rule->firm ? "true" : "false");
    buffer_format(out, ", \"early\": %s", rule->check_written || rule->check_graph ? "true" : "false");
    add_member(out, "name", rule->name);
    add_member(out, "level", rule_level_text(rule->level));
    add_member(out, "summary", rule->summary);
    add_member(out, "explanation", rule->explanation);
    add_member(out, "bad", example->bad ? rule_example_program(out->arena, rule, example->bad) : NULL);
    add_member(out, "good", example->good ? rule_example_program(out->arena, rule, example->good) : NULL);
    add_member(out, "file_name", example->file_name);
    add_member(out, "file_text", example->file_text);
    add_member(out, "flags", example->flags);
    buffer_add(out, "}");
}

int main(void) {
    Buffer out = {.arena = arena_new()};
    Subjects subjects = rule_subjects(out.arena, ALL_CLOUDS);
    EACH (const Subject, subject, subjects)
        for (const Rule *rule = subject->rules; rule->name; rule++) {
            buffer_add(&out, out.length ? ",\n" : "[");
            add_rule(&out, rule);
        }
    int written = printf("%s]\n", buffer_text(&out));
    arena_free(out.arena);
    return written < 0;
}
