// Prints the rule table as JSON, with each example completed to a program.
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
    buffer_format(out, "{\"waivable\": %s", rule_can_be_waived(rule) ? "true" : "false");
    add_member(out, "name", rule->name);
    add_member(out, "level", level_text(rule->level));
    add_member(out, "summary", rule->summary);
    add_member(out, "explanation", rule->explanation);
    add_member(out, "bad", example->bad ? example_program(out->arena, rule, example->bad) : NULL);
    add_member(out, "good", example->good ? example_program(out->arena, rule, example->good) : NULL);
    add_member(out, "file_name", example->file_name);
    add_member(out, "file_text", example->file_text);
    add_member(out, "flags", example->flags);
    buffer_add(out, "}");
}

int main(void) {
    Buffer out = {.arena = arena_new()};
    for (const Subject *const *subject = subjects; *subject; subject++)
        EACH_RULE (rule, *subject) {
            buffer_add(&out, out.length ? ",\n" : "[");
            add_rule(&out, rule);
        }
    int written = printf("%s]\n", buffer_text(&out));
    arena_free(out.arena);
    return written < 0;
}
