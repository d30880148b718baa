// Hover: what the tables say of the word under the pointer, or what a name evaluates to.
#include "lsp/choices.h"
#include "lsp/describe.h"
#include "lsp/members.h"
#include "lsp/methods.h"

#include <string.h>

// A field that does not apply here is still described, as it is where it does.
static const char *about_item(Request *request, const Site *site) {
    Scene scene = find_scene(request, site, NULL);
    for (int lenient = 0; lenient <= 1; lenient++)
        EACH (const Home, each, scene.homes) {
            Home home = {each->schema, lenient ? (Context){ON_ALL, ~0U} : each->context};
            const FieldSchema *field = site->role == AT_FIELD_NAME ? home_field(&home, site->text) : NULL;
            const ChildSchema *child = home_child(&home, site->text);
            if (field || child)
                return field ? describe_field(request->arena, field) : describe_block(request->arena, child);
        }
    return NULL;
}

static const char *with_title(Arena *arena, const Site *site, const char *detail) {
    return detail ? text_format(arena, "**%s**: %s", site->text, detail) : NULL;
}

static const char *about_literal(Request *request, const Site *site) {
    Cidr range;
    if (strchr(site->text, '/') && cidr_parse(site->text, &range))
        return with_title(request->arena, site, describe_range(request->arena, range));
    Scene scene = find_scene(request, site, NULL);
    Map choices = choices_at(&scene, site);
    const Choice *choice = map_get(&choices, site->text);
    return choice ? with_title(request->arena, site, choice->detail) : NULL;
}

static const char *about_member(Request *request, const Site *site) {
    Map members = members_at(request, site);
    const Member *found = map_get(&members, site->text);
    return found ? with_title(request->arena, site, found->detail) : NULL;
}

static const char *about_name(Request *request, const Site *site) {
    Arena *arena = request->arena;
    const Definition *found =
        definition_at(arena, files_for(arena, request->workspace, request->document, NULL), site);
    if (!found) {
        const ReferenceRoot *root = site->role == AT_VARIABLE ? find_reference_root(site->text) : NULL;
        return root ? describe_root(arena, root) : NULL;
    }
    // Where the item starts, a variable of its own is not defined yet, and the name may mean another.
    bool is_own = !found->item && found->name->span.start >= site_item(site)->span.start;
    bool has_value = !is_own && !(found->item && found->item->kind == ITEM_TEMPLATE);
    return describe_definition(arena, found, has_value ? find_scene(request, site, site->text).value : NULL);
}

static const char *about_function(Arena *arena, const char *name) {
    Signatures functions = function_signatures(arena);
    EACH (const Signature, function, functions)
        if (text_equal(function->name, name))
            return describe_function(arena, function);
    return NULL;
}

static const char *about_waiver(Arena *arena, Span comment) {
    const char *name = read_waiver(arena, comment).rule;
    const Rule *rule = name ? find_rule(name) : NULL;
    return rule ? describe_rule(arena, rule) : NULL;
}

static const char *about(Request *request, const Site *site) {
    switch (site->role) {
    case AT_FIELD_NAME:
    case AT_BLOCK_KIND:
        return about_item(request, site);
    case AT_LABEL:
    case AT_LITERAL:
        return about_literal(request, site);
    case AT_MEMBER:
        return about_member(request, site);
    case AT_FUNCTION:
        return about_function(request->arena, site->text);
    case AT_COMMENT:
        return about_waiver(request->arena, site->span);
    default:
        return about_name(request, site);
    }
}

json_t *hover(Request *request) {
    Site site = find_site(request->arena, request->source, request->offset);
    const char *text = about(request, &site);
    return text ? json_pack("{so so}", "contents", markdown_json(request, text), "range",
                            range_json(request, site.span))
                : NULL;
}
