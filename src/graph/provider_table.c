// Look-ups in the tables that scripts/provider_table.py derives.
#include "graph/provider_table.h"

#include "base/table.h"

#include <ctype.h>
#include <string.h>

enum { PATH_TYPE, PATH_PATH, PATH_SHAPE, PATH_FLAGS, PATH_INPUT, PATH_OUTPUT, PATH_NAME };

// A type's rows, and what has been read of them: finishing and each backend ask the same many times over.
typedef struct {
    const char *name; // in the table
    Table rows;
    Map paths;    // to PathFacts
    Map steps;    // path to PathSteps
    Map required; // path to Strings
} TypeFacts;

static TypeFacts *facts_of_type(const Node *node) {
    Arena *arena = node->graph->arena;
    Map *types = &node->graph->type_facts[node->kind];
    TypeFacts *type = map_get(types, node->type);
    if (type)
        return type;
    const char *prefix = node->kind == NODE_LOOKUP ? "data." : node->kind == NODE_PROVIDER ? "provider." : "";
    type = NEW(arena, TypeFacts);
    type->name = text_format(arena, "%s%s", prefix, node->type);
    type->rows = table_select(data_table("providers.tsv"), type->name);
    map_put(arena, types, node->type, type);
    return type;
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

static bool read_path(Arena *arena, const TypeFacts *type, const char *path, PathFacts *facts) {
    Strings row;
    const char *key = text_format(arena, "%s\t%s", type->name, path);
    if (strpbrk(path, "\t\n") || !table_find(arena, type->rows, key, &row))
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

bool provider_path(const Node *node, const char *path, PathFacts *facts) {
    Arena *arena = node->graph->arena;
    TypeFacts *type = facts_of_type(node);
    PathFacts *found = map_get(&type->paths, path);
    if (!found) {
        if (!read_path(arena, type, path, found = NEW(arena, PathFacts)))
            return false;
        map_put(arena, &type->paths, text_copy(arena, path, strlen(path)), found);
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
    Table rows = facts_of_type(node)->rows;
    size_t type_length = strlen(facts_of_type(node)->name);
    Strings members = {0};
    // Only the rows that match are copied: a cluster's type has hundreds.
    for (const char *line = rows.text; line < rows.text + rows.length; line = strchr(line, '\n') + 1) {
        const char *row_path = line + type_length + 1;
        if (!text_starts_with(row_path, prefix))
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
    Arena *arena = node->graph->arena;
    Map *required = &facts_of_type(node)->required;
    Strings *members = map_get(required, path);
    if (!members) {
        map_put(arena, required, text_copy(arena, path, strlen(path)), members = NEW(arena, Strings));
        *members = members_of(node, path, true);
    }
    return *members;
}

const char *provider_name(const Node *node) {
    return text_copy(node->graph->arena, node->type, strcspn(node->type, "_"));
}

const char *path_join(Arena *arena, const char *path, const char *step) {
    return *path ? text_format(arena, "%s.%s", path, step) : step;
}

static PathSteps read_steps(const Node *node, const char *path) {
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

PathSteps provider_steps(const Node *node, const char *path) {
    Arena *arena = node->graph->arena;
    Map *known = &facts_of_type(node)->steps;
    PathSteps *steps = map_get(known, path);
    if (!steps) {
        map_put(arena, known, text_copy(arena, path, strlen(path)), steps = NEW(arena, PathSteps));
        *steps = read_steps(node, path);
    }
    return *steps;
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
