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

static bool has_entries(const Term *map) {
    return map && map->entries.entries.count > 0;
}

Term *aws_tags(const Aws *aws, Term *own) {
    if (!has_entries(own))
        return aws->tags ? ref(aws->tags, NULL) : NULL;
    if (!aws->tags)
        return own;
    Term *merged = term_call(CALL_MERGE, ref(aws->tags, NULL));
    term_append(merged, own);
    return merged;
}

void aws_tag(const Aws *aws, Node *node, Term *own) {
    set(node, "tags", aws_tags(aws, own));
}

Term *aws_name_tag(const Aws *aws, const char *name) {
    Term *tags = term_map(aws->arena);
    set_text(tags, "Name", name);
    return tags;
}

Term *aws_spelt_tags(const Aws *aws, Term *own) {
    Term *tags = term_merge(lower(aws->lowering, &aws->cluster->tags), own);
    return has_entries(tags) ? tags : NULL;
}
