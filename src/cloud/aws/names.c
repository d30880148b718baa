// Names and tags in the cloud.
#include "cloud/aws/aws.h"

enum { ROLE_NAME_LIMIT = 64 };

const char *aws_name(const Aws *aws, const char *suffix, size_t limit) {
    return text_shorten(aws->arena, text_format(aws->arena, "%s-%s", aws->name, suffix), limit);
}

// One account may hold a cluster of this name in every region.
const char *aws_global_name(const Aws *aws, const char *suffix) {
    return aws_name(aws, text_format(aws->arena, "%s-%s", aws->region, suffix), ROLE_NAME_LIMIT);
}

const char *aws_ownership_tag(const Aws *aws) {
    return text_format(aws->arena, "kubernetes.io/cluster/%s", aws->name);
}

void aws_tag(const Aws *aws, Node *node, Term *own) {
    set(node, "tags", cloud_tags(aws->lowering, own));
}

Term *aws_name_tag(const Aws *aws, const char *name) {
    Term *tags = term_map(aws->arena);
    set_text(tags, "Name", name);
    return tags;
}

Term *aws_replace(Term *text, const char *part, const char *by) {
    Term *call = term_call(CALL_REPLACE, text);
    term_append(call, term_string(text->arena, part));
    term_append(call, term_string(text->arena, by));
    return call;
}

// Unless the source gives it, it is cut out of the cluster's ARN.
Term *aws_account_id(Aws *aws) {
    if (known(&aws->cluster->account))
        return term_string(aws->arena, aws->cluster->account.text);
    if (!aws->account) {
        Term *rest = aws_replace(ref(aws->eks, "arn"),
                                 text_format(aws->arena, "arn:%s:eks:%s:", aws->partition, aws->region), "");
        Term *id = aws_replace(rest, text_format(aws->arena, ":cluster/%s", aws->name), "");
        aws->account = ref(local(aws->graph, "account_id", id), NULL);
    }
    return aws->account;
}
