// Rules for IAM policies as they are written: their form, and what they give away.
#include "check/aws/arn.h"
#include "check/spelling.h"
#include "check/walk.h"

#include <fnmatch.h>
#include <string.h>

static void check_policy_arns(Check *check, const Setting *policies) {
    Settings arns = {0};
    add_values(check->arena, &arns, policies);
    EACH (const Setting, policy, arns)
        require_arn(check, policy, (ArnForm){"an IAM policy", "iam", "policy/", "aws:policy/NAME"},
                    &(Arn){0});
}

static bool is_key_id(const char *text) {
    return text_starts_with(text, "alias/") || text_starts_with(text, "mrk-") ||
           made_of(text, DIGITS "abcdef-");
}

static void check_key(Check *check, const Setting *key) {
    if (key->text && !text_among(key->text, "true false") && !is_key_id(key->text))
        require_arn(check, key, (ArnForm){"a KMS key", "kms", "key/ alias/", "111122223333:key/ID"},
                    &(Arn){0});
}

static void arn_form(Check *check) {
    const Cluster *cluster = check->cluster;
    if (sound(check, &cluster->account) && !is_account_id(cluster->account.text))
        add_help(refuse(check, &cluster->account, "\"%s\" is not an account's id", cluster->account.text),
                 "write its 12 digits, with any leading zeros and no dashes");
    check_key(check, &cluster->encryption);
    EACH (const Pool, pool, cluster->pools) {
        check_policy_arns(check, &pool->policies);
        check_key(check, &pool->disk.key);
    }
    EACH (const Identity, identity, cluster->identities) {
        check_policy_arns(check, &identity->policies);
        check_policy_arns(check, &identity->boundary);
        require_arn(check, &identity->id, (ArnForm){"an IAM role", "iam", "role/", "111122223333:role/NAME"},
                    &(Arn){0});
    }
}

static bool is_action(Arena *arena, const char *text) {
    Strings parts = text_split(arena, text, ":");
    return text_equal(text, "*") || (parts.count == 2 && made_of(parts.items[0], ALPHANUMERICS "-") &&
                                     made_of(parts.items[1], ALPHANUMERICS "*?-_"));
}

// IAM fills a short ARN out with wildcards.
static bool is_resource(const char *text) {
    return text_equal(text, "*") || text_starts_with(text, "arn:");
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
        if (known(resource) && !is_resource(resource->text))
            add_help(
                refuse(check, resource, "the resource \"%s\" is neither an ARN nor \"*\"", resource->text),
                "write it like \"arn:aws:s3:::BUCKET/*\"");
    const Value *conditions = known(&statement->conditions) ? statement->conditions.value : NULL;
    if (conditions && conditions->kind == VALUE_MAP)
        EACH_ENTRY (entry, conditions->fields)
            check_operator(check, entry->value);
}

static void statement_form(Check *check) {
    EACH (const Identity, identity, check->cluster->identities) {
        EACH (const Statement, statement, identity->allows)
            check_statement(check, statement);
        EACH (const Statement, statement, identity->denies)
            check_statement(check, statement);
    }
}

static void warn_of_broad_policies(Check *check, const Setting *policies, const char *holder) {
    EACH (const Setting, policy, policies->items) {
        const char *name = sound(check, policy) ? strstr(policy->text, ":aws:policy/") : NULL;
        if (name && text_among(strchr(name, '/') + 1, "AdministratorAccess PowerUserAccess IAMFullAccess"))
            add_help(warn_at(check, policy->span, "%s gives %s the run of the account", strchr(name, '/') + 1,
                             holder),
                     "attach a narrower policy, or allow only what is needed in an identity");
    }
}

static bool is_unbounded(const Identity *identity, const Statement *statement) {
    return absent(&identity->boundary) && absent(&statement->conditions) && is(&statement->resources, "*");
}

static void iam_wildcard(Check *check) {
    EACH (const Pool, pool, check->cluster->pools)
        warn_of_broad_policies(check, &pool->policies, "anything on these nodes");
    EACH (const Identity, identity, check->cluster->identities) {
        if (absent(&identity->boundary))
            warn_of_broad_policies(check, &identity->policies, "these pods");
        EACH (const Statement, statement, identity->allows) {
            bool unbounded = is_unbounded(identity, statement);
            EACH (const Setting, action, statement->actions.items) {
                if (!unbounded || !sound(check, action) ||
                    !(is(action, "*") || text_ends_with(action->text, ":*")))
                    continue;
                add_help(warn_at(check, action->span, "the wildcard \"%s\" is allowed on every resource",
                                 action->text),
                         "name the actions or the resources that the pods need");
                doubt(check, action);
            }
        }
    }
}

static const char *escalation_by(Arena *arena, const char *pattern) {
    static const char *const actions[] = {
        "iam:PassRole",
        "iam:AttachRolePolicy",
        "iam:PutRolePolicy",
        "iam:AttachUserPolicy",
        "iam:PutUserPolicy",
        "iam:AttachGroupPolicy",
        "iam:PutGroupPolicy",
        "iam:AddUserToGroup",
        "iam:CreateAccessKey",
        "iam:CreateLoginProfile",
        "iam:UpdateLoginProfile",
        "iam:CreatePolicyVersion",
        "sts:AssumeRole",
        "iam:SetDefaultPolicyVersion",
        "iam:UpdateAssumeRolePolicy",
        "eks:AssociateAccessPolicy",
    };
    const char *lowered = text_lower(arena, pattern);
    for (size_t i = 0;
         i < COUNT_OF(actions) && text_among(text_split(arena, lowered, ":").items[0], "iam sts eks"); i++)
        if (fnmatch(lowered, text_lower(arena, actions[i]), 0) == 0)
            return actions[i];
    return NULL;
}

static void iam_escalation(Check *check) {
    EACH (const Identity, identity, check->cluster->identities) {
        EACH (const Statement, statement, identity->allows) {
            bool unbounded = is_unbounded(identity, statement);
            EACH (const Setting, action, statement->actions.items) {
                const char *danger =
                    unbounded && sound(check, action) ? escalation_by(check->arena, action->text) : NULL;
                if (!danger)
                    continue;
                add_help(warn_at(check, action->span,
                                 "%s on every resource lets these pods escalate their own rights", danger),
                         "name the resources, add `conditions`, or give the identity a `boundary`");
                break;
            }
        }
    }
}

#define APP(item) "identity app {\n  service_account = \"shop/app\"\n  " item "\n}"

static const Rule rules[] = {
    {"arn-form", LEVEL_ERROR, ON_AWS, .check = arn_form,
     .summary = "An ARN or account id is not of the kind that the field takes",
     .explanation = "An ARN must name the right kind of thing, in the partition of the cluster's region. A "
                    "key must also be "
                    "in that region. An account's id has 12 digits.",
     .source = "IAM User Guide, Identify AWS resources with ARNs",
     .example = {APP("policies = \"AmazonS3ReadOnlyAccess\""),
                 APP("policies = \"arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess\"")}},
    {"iam-statement", LEVEL_ERROR, ON_AWS, .check = statement_form,
     .summary = "A policy statement is malformed",
     .explanation = "An action is `service:Action`, a resource is an ARN or `*`, and a condition starts with "
                    "one of IAM's operators.",
     .source = "IAM User Guide, Grammar of the IAM JSON policy language",
     .example = {APP("allow read { actions = \"s3:GetObject\", resources = \"reports/*\" }"),
                 APP("allow read { actions = \"s3:GetObject\", resources = \"arn:aws:s3:::reports/*\" }")}},
    {"iam-wildcard", LEVEL_WARNING, ON_AWS, .check = iam_wildcard,
     .summary = "Pods or nodes may do everything in a service or the account",
     .explanation =
         "Whoever takes over one pod gets all of it. Conditions or a permissions boundary quiet this.",
     .source = "IAM User Guide, Security best practices",
     .example = {APP("allow files { actions = \"s3:*\", resources = \"*\" }"),
                 APP("allow files { actions = \"s3:*\", resources = \"arn:aws:s3:::reports/*\" }")}},
    {"iam-escalation", LEVEL_WARNING, ON_AWS, .check = iam_escalation,
     .summary = "Pods may grant themselves more rights",
     .explanation =
         "Passing, assuming or editing any role is as good as having the rights of the strongest one.",
     .source = "IAM User Guide, Access Analyzer policy check reference",
     .example = {APP("allow pass { actions = \"iam:PassRole\", resources = \"*\" }"),
                 APP("allow pass { actions = \"iam:PassRole\", resources = "
                     "\"arn:aws:iam::111122223333:role/job\" }")}},
    {0},
};

const Subject aws_policy_rules = {"IAM policies", rules};
