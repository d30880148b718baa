// Look-ups in the tables that scripts/provider_table.py derives.
#include "graph/provider_table.h"

#include "base/table.h"

#include <string.h>

static const PathFacts *member_named(const PathFacts *block, const char *name, size_t length) {
    if (block)
        EACH_MEMBER (member, block)
            if (member->name_length == length && member->initial == *name &&
                memcmp(terraform_name(member), name, length) == 0)
                return member;
    return NULL;
}

const PathFacts *provider_member(const PathFacts *block, const char *name) {
    return member_named(block, name, strlen(name));
}

const PathFacts *provider_type(Arena *arena, NodeKind kind, const char *type) {
    if (kind == NODE_LOOKUP || kind == NODE_PROVIDER)
        return provider_member(provider_rows,
                               path_join(arena, kind == NODE_LOOKUP ? "data" : "provider", type));
    return kind == NODE_RESOURCE || kind == NODE_CHART ? provider_member(provider_rows, type) : NULL;
}

const char *path_join(Arena *arena, const char *path, const char *step) {
    return *path ? text_format(arena, "%s.%s", path, step) : step;
}

static PathStep step_in(const PathFacts *block, const char *text) {
    static const PathFacts unknown = {0};
    size_t length = strcspn(text, ".[");
    const PathFacts *facts = member_named(block, text, length);
    return (PathStep){.text = text,
                      .length = length,
                      .index = text[length] == '[' ? text + length + 1 : NULL,
                      .last = !text[length] || !strchr(text + length, '.'),
                      .known = facts != NULL,
                      .facts = facts ? facts : &unknown};
}

PathStep first_step(const Node *node, const char *path) {
    return step_in(node->facts, path);
}

PathStep step_after(const PathStep *step) {
    return step->last ? (PathStep){0} : step_in(step->facts, strchr(step->text + step->length, '.') + 1);
}

PathStep last_step(const Node *node, const char *path) {
    PathStep step = first_step(node, path);
    while (!step.last)
        step = step_after(&step);
    return step;
}

const char *pulumi_object_class(Arena *arena, const char *api_version, const char *kind) {
    Strings row;
    const char *key = text_format(arena, "%s\t%s", api_version, kind);
    return table_find(arena, data_table("provider-objects.tsv"), key, &row) ? row.items[2] : NULL;
}

bool provider_facts(Arena *arena, const char *name, ProviderFacts *facts) {
    Strings row;
    if (!table_find(arena, data_table("provider-versions.tsv"), name, &row))
        return false;
    *facts = (ProviderFacts){row.items[0], row.items[1], row.items[2], row.items[3], row.items[4]};
    return true;
}
