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
