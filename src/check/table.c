// Gathers the subjects of the rule table, and finds rules in it.
#include "check/rule.h"

#include "base/text.h"

// One to a line, so that adding a subject touches no other.
// clang-format off
extern const Subject language_rules;
extern const Subject model_rules;
extern const Subject cidr_rules;
extern const Subject zone_rules;
extern const Subject vpc_rules;
extern const Subject network_rules;
extern const Subject spread_rules;
extern const Subject version_rules;
extern const Subject pool_rules;
extern const Subject label_rules;
extern const Subject aws_image_rules;
extern const Subject aws_node_rules;
extern const Subject aws_addon_rules;
extern const Subject capacity_rules;
extern const Subject aws_reach_rules;
extern const Subject scheduling_rules;
extern const Subject graph_rules;
extern const Subject waiver_rules;
extern const Subject output_rules;

const Subject *const subjects[] = {
    &language_rules,
    &model_rules,
    &cidr_rules,
    &zone_rules,
    &vpc_rules,
    &network_rules,
    &spread_rules,
    &version_rules,
    &pool_rules,
    &label_rules,
    &aws_image_rules,
    &aws_node_rules,
    &aws_addon_rules,
    &capacity_rules,
    &aws_reach_rules,
    &scheduling_rules,
    &graph_rules,
    &waiver_rules,
    &output_rules,
    NULL,
};
// clang-format on

const Rule *find_rule(const char *name) {
    for (const Subject *const *subject = subjects; *subject; subject++)
        EACH_RULE (rule, *subject)
            if (text_equal(rule->name, name))
                return rule;
    return NULL;
}

Strings rule_names(Arena *arena) {
    Strings names = {0};
    for (const Subject *const *subject = subjects; *subject; subject++)
        EACH_RULE (rule, *subject)
            list_add(arena, &names, rule->name);
    return names;
}

bool rule_can_be_waived(const Rule *rule) {
    return rule->check || rule->check_lowered;
}

const char *level_text(Level level) {
    return level == LEVEL_ERROR ? "error" : level == LEVEL_WARNING ? "warning" : "error or warning";
}
