// The rule for NodePools and EC2NodeClasses that are written as manifests, which no pool's rules see.
#include "base/quantity.h"
#include "check/cron.h"
#include "check/report.h"
#include "check/walk.h"

#include <string.h>

static const Value *part(const Check *check, const Value *value, const char *path) {
    const Value *found = value_at(check->arena, value, path);
    return found && found->kind != VALUE_NULL ? found : NULL;
}

static void check_duration(Check *check, const Value *value) {
    const char *text = value_spelling(value);
    int64_t seconds = 0;
    if (!text || text_equal(text, "Never") || (!text[strspn(text, "0123456789hms")] && strpbrk(text, "hms")))
        return;
    add_help(refuse_at(check, value->span, "Karpenter cannot read the duration \"%s\"", text),
             "write \"%s\": it takes only h, m and s, or \"Never\"",
             duration_parse(text, &seconds) ? duration_text(check->arena, seconds) : "720h");
}

static void check_disruption(Check *check, const Value *disruption) {
    const Value *policy = part(check, disruption, "consolidationPolicy");
    const Value *after = part(check, disruption, "consolidateAfter");
    const Value *budgets = part(check, disruption, "budgets");
    if (value_spelling(policy) && !text_among(policy->text, "WhenEmpty WhenEmptyOrUnderutilized Balanced"))
        add_help(refuse_at(check, policy->span, "Karpenter has no policy \"%s\"", policy->text),
                 "use \"WhenEmptyOrUnderutilized\" or \"WhenEmpty\"");
    if (!after)
        add_help(refuse_at(check, disruption->span, "a NodePool's disruption needs consolidateAfter"),
                 "add it, such as \"1m\"");
    check_duration(check, after);
    if (!budgets || budgets->kind != VALUE_LIST)
        return;
    EACH (const Value, budget, budgets->items) {
        const Value *schedule = part(check, budget, "schedule");
        const char *problem = value_spelling(schedule) ? cron_problem(check->arena, schedule->text) : NULL;
        if (problem)
            add_help(refuse_at(check, schedule->span, "the schedule %s", problem),
                     "write minute, hour, day, month and weekday, in UTC: \"0 9 * * mon-fri\"");
    }
}

static void check_node_pool(Check *check, const Map *classes, const Value *spec) {
    const Value *disruption = part(check, spec, "disruption");
    const Value *name = part(check, spec, "template.spec.nodeClassRef.name");
    if (disruption && disruption->kind == VALUE_MAP)
        check_disruption(check, disruption);
    check_duration(check, part(check, spec, "template.spec.expireAfter"));
    if (value_spelling(name) && !map_get(classes, name->text) &&
        text_equal(value_spelling(part(check, spec, "template.spec.nodeClassRef.kind")), "EC2NodeClass"))
        add_help(
            warn_at(
                check, name->span,
                "nothing here makes the EC2NodeClass \"%s\", and the NodePool launches nothing without it",
                name->text),
            "name that of a Karpenter pool or of a manifest; waive this if it comes from elsewhere");
}

static void check_alias(Check *check, const Value *alias, const char *family) {
    Strings halves = text_split(check->arena, alias->text, "@");
    if (halves.count != 2 || !*halves.items[1] ||
        !text_among(halves.items[0], "al2 al2023 bottlerocket windows2019 windows2022 windows2025"))
        add_help(refuse_at(check, alias->span, "\"%s\" is not the alias of an image", alias->text),
                 "write a family and a release, like \"al2023@v20260801\"");
    else if (text_starts_with(alias->text, "windows") && !text_equal(halves.items[1], "latest"))
        add_help(refuse_at(check, alias->span, "a Windows alias cannot be pinned"),
                 "write \"%s@latest\", or select the image by name", halves.items[0]);
    else if (family && !text_equal(family, "Custom") && !text_equal_ignoring_case(family, halves.items[0]))
        add_help(refuse_at(check, alias->span, "this alias is not of the amiFamily %s", family),
                 "remove amiFamily, which follows from the alias");
}

static void check_images(Check *check, const Value *spec, const Value *terms) {
    const Value *family = part(check, spec, "amiFamily");
    bool aliased = false;
    EACH (const Value, term, terms->items) {
        const Value *alias = part(check, term, "alias");
        aliased |= alias != NULL;
        if (alias && (terms->items.count > 1 || term->fields.entries.count > 1))
            add_help(
                refuse_at(check, alias->span, "an alias cannot stand beside other ways to select the image"),
                "keep only the alias, or only the others");
        else if (value_spelling(alias))
            check_alias(check, alias, value_spelling(family));
    }
    if (!aliased && !family)
        add_help(refuse_at(check, terms->span, "without an alias, an EC2NodeClass needs amiFamily"),
                 "add it, such as \"AL2023\"");
}

static void check_node_class(Check *check, const Value *spec) {
    static const char *const selectors[] = {"amiSelectorTerms", "subnetSelectorTerms",
                                            "securityGroupSelectorTerms"};
    if (!part(check, spec, "role") == !part(check, spec, "instanceProfile"))
        add_help(refuse_at(check, spec->span, "an EC2NodeClass has exactly one of role and instanceProfile"),
                 "keep or add one; kc makes the profile CLUSTER-REGION-node");
    for (size_t i = 0; i < COUNT_OF(selectors); i++) {
        const Value *terms = part(check, spec, selectors[i]);
        if (!terms || (terms->kind == VALUE_LIST && terms->items.count == 0))
            add_help(refuse_at(check, (terms ? terms : spec)->span, "an EC2NodeClass needs %s", selectors[i]),
                     "add at least one term");
        else if (i == 0 && terms->kind == VALUE_LIST)
            check_images(check, spec, terms);
    }
}

static void karpenter_manifest(Check *check) {
    const Cluster *cluster = check->cluster;
    Map classes = {0};
    EACH (const Pool, pool, cluster->pools)
        if (pool->is == POOL_KARPENTER && pool->head.name.text)
            map_put(check->arena, &classes, pool->head.name.text, pool);
    EACH (const Manifest, manifest, cluster->manifests)
        EACH (const ManifestObject, object, manifest->objects)
            if (text_equal(object->kind, "EC2NodeClass"))
                map_put(check->arena, &classes, object->name, object);
    EACH (const Manifest, manifest, cluster->manifests) {
        EACH (const ManifestObject, object, manifest->objects) {
            const Value *spec = part(check, object->value, "spec");
            if (!spec || spec->kind != VALUE_MAP)
                continue;
            if (text_equal(object->api_version, "karpenter.sh/v1") && text_equal(object->kind, "NodePool"))
                check_node_pool(check, &classes, spec);
            if (text_equal(object->api_version, "karpenter.k8s.aws/v1") &&
                text_equal(object->kind, "EC2NodeClass"))
                check_node_class(check, spec);
        }
    }
}

#define NODE_POOL(age)                                                                                       \
    "pool burst { kind = \"karpenter\", image_version = \"v20260801\" }\n"                                   \
    "manifest batch {\n  object = {\n    apiVersion = \"karpenter.sh/v1\", kind = \"NodePool\"\n"            \
    "    spec = { template = { spec = {\n      nodeClassRef = { group = \"karpenter.k8s.aws\", kind = "      \
    "\"EC2NodeClass\", name = \"burst\" }\n"                                                                 \
    "      requirements = [], expireAfter = \"" age "\"\n    } } }\n  }\n}"

static const Rule rules[] = {
    {"karpenter-manifest", LEVEL_EITHER, ON_AWS, .check = karpenter_manifest,
     .summary = "A NodePool or an EC2NodeClass in a manifest is malformed",
     .explanation = "kc checks a manifest's durations, consolidation, schedules, role, selectors and image "
                    "alias. A class that nothing here makes is a warning. A pool with `kind = \"karpenter\"` "
                    "derives all of these, and is checked much further.",
     .source = "Karpenter's NodePool and EC2NodeClass definitions",
     .example = {NODE_POOL("30d"), NODE_POOL("720h")}},
    {0},
};

const Subject karpenter_object_rules = {"Karpenter's objects in manifests", rules};
