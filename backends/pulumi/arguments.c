// A node's arguments and options, renamed and reshaped as the provider table says.
#include "backends/pulumi/project.h"

#include <string.h>

static Js *members(Project *project, const Node *node, const char *path, const Term *block);

static Js *block_for_each(Project *project, const Node *node, const char *path, const Term *call) {
    PathFacts facts;
    provider_path(node, path_join(project->arena, path, call->items.items[1]->text), &facts);
    return objects_of(project, call->items.items[0], facts.pulumi_name);
}

// Finishing has made each block a map or a list of maps, as Terraform has it.
static Js *blocks(Project *project, const Node *node, const char *path, const Term *value, bool as_array) {
    if (value->kind == TERM_CALL)
        return block_for_each(project, node, path, value);
    if (!as_array)
        return members(project, node, path, value->kind == TERM_LIST ? value->items.items[0] : value);
    Js *array = js_array(project->arena);
    if (value->kind == TERM_MAP)
        js_add(array, members(project, node, path, value));
    else
        EACH (const Term, item, value->items)
            js_add(array, members(project, node, path, item));
    return array;
}

static Js *members(Project *project, const Node *node, const char *path, const Term *block) {
    Js *object = js_object(project->arena);
    EACH_ENTRY (slot, block->entries) {
        const Term *value = term_get(block, slot->key);
        const char *inner = path_join(project->arena, path, slot->key);
        PathFacts facts;
        if (!provider_path(node, inner, &facts) || facts.pulumi_input.element == PULUMI_ABSENT)
            continue;
        Js *js = facts.pulumi_input.element == PULUMI_OBJECT && shape_has_members(facts.shape)
                     ? blocks(project, node, inner, value, facts.pulumi_input.array)
                     : expression(project, value, facts.pulumi_input).js;
        js_add(object, js_property(project->arena, facts.pulumi_name, js));
    }
    return object;
}

Js *table_arguments(Project *project, const Node *node, const Term *arguments) {
    return members(project, node, "", arguments);
}

// NULL if Pulumi has no such argument, and so no drift in it.
static const char *ignored_path(Arena *arena, const Node *node, const char *path) {
    if (node->kind == NODE_OBJECT)
        return path;
    Buffer out = {.arena = arena};
    PathSteps steps = provider_steps(node, path);
    const char *rest = path;
    EACH (const PathStep, step, steps) {
        PulumiType type = step->facts.pulumi_input;
        if (type.element == PULUMI_ABSENT)
            return NULL;
        buffer_format(&out, "%s%s", step_index > 0 ? "." : "", step->facts.pulumi_name);
        if (step_index + 1 == steps.count)
            break;
        rest += strlen(step->name) + 1;
        buffer_add(&out, type.map ? js_member(arena, rest) : type.array ? "[0]" : "");
        if (type.map)
            break;
    }
    return buffer_text(&out);
}

static void add_list(Arena *arena, Js *options, const char *name, Js *list) {
    if (js_count(list) > 0)
        js_add(options, js_property(arena, name, list));
}

static void add_lifecycle(Project *project, Js *options, const Node *node, Lifecycle lifecycle) {
    Arena *arena = project->arena;
    Js *ignored = js_array(arena);
    EACH (const char, path, lifecycle.ignored) {
        const char *spelt = ignored_path(arena, node, path);
        js_add(ignored, spelt ? js_string(arena, spelt) : NULL);
    }
    add_list(arena, options, "ignoreChanges", ignored);
    Js *aliases = js_array(arena);
    EACH (const char, name, node->former_names)
        js_add(aliases, js_fill(arena, "{ name: @ }", js_string(arena, name)));
    add_list(arena, options, "aliases", aliases);
    if (node->adoption && node->adoption->id)
        js_add(options, js_property(arena, "import", js_string(arena, node->adoption->id)));
    if (lifecycle.protect)
        js_add(options, js_code(arena, "protect: true"));
}

// Where Pulumi has no `timeouts` argument, it has an option.
static void add_timeouts(Project *project, Js *options, const Node *node) {
    const Term *timeouts =
        node->kind == NODE_RESOURCE ? term_get(arguments_for_pulumi(node), "timeouts") : NULL;
    PathFacts facts;
    if (!timeouts || !provider_path(node, "timeouts", &facts) || facts.pulumi_input.element != PULUMI_ABSENT)
        return;
    Js *object = js_object(project->arena);
    EACH_ENTRY (slot, timeouts->entries)
        if (text_among(slot->key, "create update delete"))
            js_add(object, js_property(project->arena, slot->key,
                                       expression(project, term_get(timeouts, slot->key), TEXT_TYPE).js));
    add_list(project->arena, options, "customTimeouts", object);
}

Js *node_options(Project *project, const Node *node) {
    Arena *arena = project->arena;
    const Node *agent = agent_for(project, node);
    Lifecycle lifecycle = node_lifecycle(node, TARGET_PULUMI);
    bool shares = agent && deletes_first(node);
    Js *options = js_object(arena);
    if (shares)
        js_add(options, js_code(arena, "...%s", options_identifier(project, agent)));
    else if (agent)
        js_add(options, js_code(arena, "provider: %s", identifier_of(project, agent)));
    else if (deletes_first(node))
        js_add(options, js_code(arena, "deleteBeforeReplace: true"));

    Js *edges = js_array(arena);
    EACH (const Node, earlier, node->after)
        js_add(edges, js_code(arena, "%s", identifier_of(project, earlier)));
    add_list(arena, options, "dependsOn", edges);
    if (node->kind != NODE_LOOKUP)
        add_lifecycle(project, options, node, lifecycle);
    add_timeouts(project, options, node);

    if (shares && js_count(options) == 1)
        return js_code(arena, "%s", options_identifier(project, agent));
    return js_count(options) > 0 ? options : NULL;
}
