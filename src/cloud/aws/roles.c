// IAM roles and their policies. A part's address is its role's key and one more word, so no two can clash.
#include "cloud/aws/aws.h"

#include "base/hash.h"

#include <ctype.h>
#include <string.h>

Term *aws_policy_text(const Aws *aws, Term *statements) {
    Term *document = term_map(aws->arena);
    set_text(document, "Version", "2012-10-17");
    set(document, "Statement", statements);
    return term_call(CALL_JSON, document);
}

Term *aws_allow(const Aws *aws, const char *actions, Term *resource) {
    Term *statement = term_map(aws->arena);
    set_text(statement, "Effect", "Allow");
    set(statement, "Action",
        strchr(actions, ' ') ? term_words(aws->arena, actions) : term_string(aws->arena, actions));
    set(statement, "Resource", resource);
    return statement;
}

Term *aws_service_trust(const Aws *aws, const char *service) {
    Term *principal = term_format(aws->arena, "%s.amazonaws.com", service);
    if (text_equal(service, "ec2") && text_equal(aws->partition, "aws-cn"))
        principal = term_concat(aws->arena, "{}.cn", principal);
    bool tags_sessions = text_among(service, "eks pods.eks capabilities.eks");
    Term *statement =
        aws_allow(aws, tags_sessions ? "sts:AssumeRole sts:TagSession" : "sts:AssumeRole", NULL);
    set(statement, "Principal.Service", principal);
    return statement;
}

Role *aws_role(const Aws *aws, const char *key, const char *name, Term *trust) {
    Role *role = NEW(aws->arena, Role);
    Node *node = resource(aws->graph, "aws_iam_role", "%s", key);
    *role = (Role){.key = key, .node = node, .arn = ref(node, "arn"), .name = ref(node, "name")};
    set_text(role->node, "name", name);
    set(role->node, "assume_role_policy", aws_policy_text(aws, term_list_of(aws->arena, trust)));
    set(role->node, "permissions_boundary", lower(aws->lowering, &aws->cluster->boundary));
    aws_tag(aws, role->node, NULL);
    set_text(finder(role->node), "name", name);
    return role;
}

Term *aws_last_step(Term *arn) {
    return arn->kind == TERM_STRING ? term_string(arn->arena, text_last_step(arn->text))
                                    : term_call(CALL_LAST_STEP, arn);
}

Role *aws_existing_role(const Aws *aws, const char *key, Term *arn) {
    Role *role = NEW(aws->arena, Role);
    *role = (Role){.key = key, .arn = arn, .name = aws_last_step(arn)};
    return role;
}

// Two attachments of one policy are the same thing to IAM: deleting either would take it off the role.
static void attach(const Aws *aws, Role *role, const char *word, const char *policy_key, Term *arn) {
    if (map_get(&role->attached, policy_key))
        return;
    Node *attachment = resource(aws->graph, "aws_iam_role_policy_attachment", "%s_%s", role->key, word);
    set(attachment, "role", ref(role->node, "name"));
    set(attachment, "policy_arn", arn);
    map_put(aws->arena, &role->attached, policy_key, attachment);
    list_add(aws->arena, &role->granted, attachment);
}

void aws_attach_own(const Aws *aws, Role *role, const char *word, const char *aws_policy) {
    Term *arn = term_format(aws->arena, "arn:%s:iam::aws:policy/%s", aws->partition, aws_policy);
    attach(aws, role, word, arn->text, arn);
}

static const char *one_word(Arena *arena, const char *text) {
    Buffer word = {.arena = arena};
    for (const char *at = text; *at; at++)
        if (isalnum((unsigned char)*at))
            buffer_add_char(&word, *at);
    return buffer_text(&word);
}

// AWS's own policies have unique names. For the rest, a hash tells accounts and paths apart.
const char *aws_arn_word(Arena *arena, const char *arn) {
    const char *word = one_word(arena, text_last_step(arn));
    if (strstr(arn, ":iam::aws:policy/"))
        return word;
    return text_format(arena, "%s%06x", word, (unsigned)(text_hash(arn, strlen(arn)) & 0xffffff));
}

void aws_attach_all(const Aws *aws, Role *role, const Setting *arns) {
    EACH (const Setting, arn, arns->items) {
        const char *key = item_key(aws->lowering, arn);
        attach(aws, role, aws_arn_word(aws->arena, key), key, lower(aws->lowering, arn));
    }
}

void aws_inline_policy(const Aws *aws, Role *role, const char *word, Term *statements) {
    Node *policy =
        resource(aws->graph, "aws_iam_role_policy", "%s_%s", role->key, one_word(aws->arena, word));
    set_text(policy, "name", word);
    set(policy, "role", ref(role->node, "name"));
    set(policy, "policy", aws_policy_text(aws, statements));
    list_add(aws->arena, &role->granted, policy);
}
