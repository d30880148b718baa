// The rule for the form of IAM statements.
#include "check/aws/arn.h"
#include "check/spelling.h"

#include <string.h>

static bool is_action(Arena *arena, const char *text) {
    Strings parts = text_split(arena, text, ":");
    return text_equal(text, "*") || (parts.count == 2 && made_of(parts.items[0], ALPHANUMERICS "-") &&
                                     made_of(parts.items[1], ALPHANUMERICS "*?-_"));
}

// S3's other resources, such as access points, have a region and an account.
static bool is_bucket_or_object(Arena *arena, const Arn *arn) {
    const char *first = text_copy(arena, arn->resource, strcspn(arn->resource, "/*"));
    return text_equal(arn->service, "s3") && *first &&
           !text_among(first, "accesspoint job storage-lens storage-lens-group access-grants async-request");
}

// IAM fills a short ARN out with wildcards.
static void check_resource(Check *check, const Setting *resource) {
    const Region *region = sound(check, &check->cluster->region) ? check->cluster->place : NULL;
    Arn arn;
    if (!is(resource, "*") && !text_starts_with(resource->text, "arn:"))
        add_help(refuse(check, resource, "the resource \"%s\" is neither an ARN nor \"*\"", resource->text),
                 "write it like \"arn:aws:s3:::BUCKET/*\"");
    else if (!arn_parse(check->arena, resource->text, &arn))
        return;
    else if (region && region->listed && !strchr(arn.partition, '*') &&
             !text_equal(arn.partition, region->partition))
        add_help(
            refuse(check, resource, "IAM refuses the partition \"%s\" in %s", arn.partition, region->name),
            "write \"arn:%s%s\"", region->partition, resource->text + strlen("arn:") + strlen(arn.partition));
    else if (*arn.region && !text_equal(arn.region, "*") &&
             (text_among(arn.service, "iam route53") || is_bucket_or_object(check->arena, &arn)))
        add_help(refuse(check, resource, "this kind of ARN has no region"), "write \"arn:%s:%s::%s:%s\"",
                 arn.partition, arn.service, text_equal(arn.service, "iam") ? arn.account : "", arn.resource);
}

static bool names_only_buckets(Check *check, const Setting *resources) {
    Arn arn;
    EACH (const Setting, resource, resources->items)
        if (!sound(check, resource) || !arn_parse(check->arena, resource->text, &arn) ||
            !text_equal(arn.service, "s3") || strpbrk(arn.resource, "/*$"))
            return false;
    return sound(check, resources) && resources->items.count > 0;
}

static void check_object_actions(Check *check, const Statement *statement) {
    EACH (const Setting, action, statement->actions.items) {
        if (!text_among(action->text, "s3:GetObject s3:PutObject s3:DeleteObject"))
            continue;
        if (names_only_buckets(check, &statement->resources))
            add_help(warn_at(check, statement->resources.span,
                             "%s acts on objects, and this names only buckets", action->text),
                     "add \"%s/*\"", statement->resources.items.items[0]->text);
        return;
    }
}

// IAM User Guide, "Condition operators".
static void check_operator(Check *check, const Field *field) {
    static const char operators[] = "StringEquals StringNotEquals StringEqualsIgnoreCase "
                                    "StringNotEqualsIgnoreCase StringLike StringNotLike NumericEquals "
                                    "NumericNotEquals NumericLessThan NumericLessThanEquals "
                                    "NumericGreaterThan NumericGreaterThanEquals DateEquals "
                                    "DateNotEquals DateLessThan DateLessThanEquals DateGreaterThan "
                                    "DateGreaterThanEquals Bool BinaryEquals IpAddress "
                                    "NotIpAddress ArnEquals ArnLike ArnNotEquals ArnNotLike Null";
    const char *name = field->name;
    if (text_starts_with(name, "ForAllValues:") || text_starts_with(name, "ForAnyValue:"))
        name = strchr(name, ':') + 1;
    if (text_ends_with(name, "IfExists"))
        name = text_copy(check->arena, name, strlen(name) - strlen("IfExists"));
    const char *shape =
        "write conditions like { StringEquals = { \"aws:RequestedRegion\" = \"us-east-2\" } }";
    if (!text_among(name, operators)) {
        Diagnostic *diagnostic =
            refuse_at(check, field->name_span, "IAM has no condition operator \"%s\"", field->name);
        Strings names = text_split(check->arena, operators, " ");
        if (!add_suggestion(diagnostic, name, &names))
            add_help(diagnostic, "%s", shape);
    } else if (field->value->kind != VALUE_MAP && field->value->kind != VALUE_ERROR &&
               field->value->kind != VALUE_NULL) {
        add_help(refuse_at(check, field->value->span, "an operator takes a map of keys and their values"),
                 "%s", shape);
    }
}

static void check_statement(Check *check, const Statement *statement) {
    EACH (const Setting, action, statement->actions.items)
        if (known(action) && !is_action(check->arena, action->text))
            add_help(
                refuse(check, action, "\"%s\" is not an IAM action", action->text),
                "write the service, a colon and the action, like \"s3:GetObject\"; several go in a list");
    EACH (const Setting, resource, statement->resources.items)
        if (sound(check, resource))
            check_resource(check, resource);
    check_object_actions(check, statement);
    const Value *conditions = known(&statement->conditions) ? statement->conditions.value : NULL;
    if (conditions && conditions->kind == VALUE_MAP)
        EACH_ENTRY (entry, conditions->fields)
            check_operator(check, entry->value);
}

static void check_statements(Check *check, const Statements *statements) {
    EACH (const Statement, statement, *statements)
        check_statement(check, statement);
}

static void statement_form(Check *check) {
    EACH (const Pool, pool, check->cluster->pools) {
        check_statements(check, &pool->allows);
        check_statements(check, &pool->denies);
    }
    EACH (const Identity, identity, check->cluster->identities) {
        check_statements(check, &identity->allows);
        check_statements(check, &identity->denies);
    }
}

#define READ(resource)                                                                                       \
    "identity app {\n  service_account = \"shop/app\"\n  allow read { actions = \"s3:GetObject\", "          \
    "resources = \"" resource "\" }\n}"

static const Rule rules[] = {
    {"iam-statement", LEVEL_EITHER, ON_AWS, .check = statement_form,
     .summary = "A policy statement is malformed",
     .explanation =
         "An action is `service:Action`, and a condition starts with one of IAM's operators. A resource is "
         "`*` or an ARN of the cluster's partition, with no region for IAM, Route 53 or a bucket. It is a "
         "warning when an action on S3 objects has only buckets for resources, which matches nothing.",
     .source = "IAM User Guide, Grammar of the IAM JSON policy language",
     .example = {READ("reports/*"), READ("arn:aws:s3:::reports/*")}},
    {0},
};

const Subject aws_statement_rules = {"IAM statements", rules};
