// Look-ups in the tables that scripts/provider_table.py derives.
#include "graph/provider_table.h"

#include "base/table.h"

#include <ctype.h>
#include <string.h>

enum { PATH_TYPE, PATH_PATH, PATH_SHAPE, PATH_FLAGS, PATH_INPUT, PATH_OUTPUT, PATH_NAME };

static const char *table_type(const Node *node) {
    const char *prefix = node->kind == NODE_LOOKUP ? "data." : node->kind == NODE_PROVIDER ? "provider." : "";
    return *prefix ? text_format(node->graph->arena, "%s%s", prefix, node->type) : node->type;
}

static Shape shape_named(const char *name) {
    static const char *const names[] = {"string", "number", "bool",   "list",   "map",
                                        "block",  "blocks", "object", "objects"};
    size_t shape = 0;
    while (shape + 1 < COUNT_OF(names) && !text_equal(names[shape], name))
        shape++;
    return (Shape)shape;
}

static PulumiType pulumi_type(const char *code) {
    static const char elements[] = "-snbox";
    return (PulumiType){
        .element = (PulumiElement)(strchr(elements, code[0]) - elements),
        .array = code[1] == '[',
        .map = code[1] == '{',
        .optional = text_ends_with(code, "?"),
    };
}

static const char *last_step_in_camel_case(Arena *arena, const char *path) {
    const char *dot = strrchr(path, '.');
    const char *step = dot ? dot + 1 : path;
    char *name = arena_alloc(arena, strlen(step) + 1);
    char *end = name;
    for (const char *at = step; *at; at++)
        if (*at != '_')
            *end++ = (char)(at > step && at[-1] == '_' ? toupper((unsigned char)*at) : *at);
    return name;
}

static bool read_path(const Node *node, const char *path, PathFacts *facts) {
    Arena *arena = node->graph->arena;
    Strings row;
    const char *key = text_format(arena, "%s\t%s", table_type(node), path);
    if (strpbrk(path, "\t\n") || !table_find(arena, data_table("providers.tsv"), key, &row))
        return false;
    const char *flags = row.items[PATH_FLAGS];
    *facts = (PathFacts){
        .pulumi_name = row.count > PATH_NAME ? row.items[PATH_NAME] : last_step_in_camel_case(arena, path),
        .shape = shape_named(row.items[PATH_SHAPE]),
        .terraform_list = strchr(flags, 'l') != NULL,
        .writable = strchr(flags, 'w') != NULL,
        .required = strchr(flags, 'r') != NULL,
        .sensitive = strchr(flags, 's') != NULL,
        .pulumi_only = strchr(flags, 'p') != NULL,
        .pulumi_input = pulumi_type(row.items[PATH_INPUT]),
        .pulumi_output = pulumi_type(row.items[PATH_OUTPUT]),
    };
    return true;
}

// Finishing and each backend ask about the same paths, many times over.
bool provider_path(const Node *node, const char *path, PathFacts *facts) {
    Graph *graph = node->graph;
    const char *type = table_type(node);
    Map *paths = map_get(&graph->path_facts, type);
    if (!paths)
        map_put(graph->arena, &graph->path_facts, type, paths = NEW(graph->arena, Map));
    PathFacts *found = map_get(paths, path);
    if (!found) {
        if (!read_path(node, path, found = NEW(graph->arena, PathFacts)))
            return false;
        map_put(graph->arena, paths, text_copy(graph->arena, path, strlen(path)), found);
    }
    *facts = *found;
    return true;
}

static bool has_flag(const char *line, char flag) {
    for (int column = PATH_TYPE; column < PATH_FLAGS; column++)
        line = strchr(line, '\t') + 1;
    return memchr(line, flag, strcspn(line, "\t")) != NULL;
}

static Strings members_of(const Node *node, const char *path, bool only_required) {
    Arena *arena = node->graph->arena;
    const char *prefix = path_join(arena, path, "");
    size_t length = strlen(prefix);
    Table rows = table_select(data_table("providers.tsv"), table_type(node));
    Strings members = {0};
    // Only the rows that match are copied: a cluster's type has hundreds.
    for (const char *line = rows.text; line < rows.text + rows.length; line = strchr(line, '\n') + 1) {
        const char *row_path = strchr(line, '\t') + 1;
        if (strncmp(row_path, prefix, length) != 0)
            continue;
        size_t step = strcspn(row_path + length, ".\t");
        if (row_path[length + step] == '\t' && (!only_required || has_flag(line, 'r')))
            list_add(arena, &members, text_copy(arena, row_path + length, step));
    }
    return members;
}

Strings provider_members(const Node *node, const char *path) {
    return members_of(node, path, false);
}

Strings provider_required_members(const Node *node, const char *path) {
    return members_of(node, path, true);
}

const char *provider_name(const Node *node) {
    return text_copy(node->graph->arena, node->type, strcspn(node->type, "_"));
}

const char *path_join(Arena *arena, const char *path, const char *step) {
    return *path ? text_format(arena, "%s.%s", path, step) : step;
}

PathSteps provider_steps(const Node *node, const char *path) {
    Arena *arena = node->graph->arena;
    PathSteps steps = {0};
    const char *so_far = "";
    Strings parts = text_split(arena, path, ".");
    EACH (const char, part, parts) {
        PathStep *step = NEW(arena, PathStep);
        size_t length = strcspn(part, "[");
        step->name = text_copy(arena, part, length);
        if (part[length])
            step->index = text_copy(arena, part + length + 1, strcspn(part + length + 1, "]"));
        so_far = path_join(arena, so_far, step->name);
        step->known = provider_path(node, so_far, &step->facts);
        list_add(arena, &steps, step);
    }
    return steps;
}

const char *pulumi_object_class(Arena *arena, const char *api_version, const char *kind) {
    Strings row;
    const char *key = text_format(arena, "%s\t%s", api_version, kind);
    return table_find(arena, data_table("provider-objects.tsv"), key, &row) ? row.items[2] : NULL;
}

bool provider_facts(Arena *arena, const char *name, ProviderFacts *facts) {
    Strings row;
    if (!table_find(arena, data_table("provider-versions.tsv"), text_copy(arena, name, strcspn(name, "_")),
                    &row))
        return false;
    *facts = (ProviderFacts){row.items[0], row.items[1], row.items[2], row.items[3], row.items[4]};
    return true;
}
