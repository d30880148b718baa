#include "lsp/members.h"

#include "lsp/describe.h"
#include "syntax/reader.h"

static void add_member(Arena *arena, Map *members, Member found) {
    Member *kept = NEW(arena, Member);
    *kept = found;
    if (!map_get(members, found.name))
        map_put(arena, members, found.name, kept);
}

static void add_labels(const Scene *scene, const Site *site, const ReferenceRoot *root, Map *members) {
    Blocks blocks = blocks_in_reach(scene, root->name);
    EACH (const Block, block, blocks) {
        const Field *about = map_get(&block->fields, "description");
        const char *detail = about && about->value->kind == VALUE_STRING ? about->value->text : block->kind;
        add_member(scene->request->arena, members,
                   (Member){block->label, detail, scene_place(scene, site, block->label_span)});
    }
}

static bool is_on_cloud(const Scene *scene, const char *attribute) {
    static const char *const lacking[CLOUD_COUNT] = {
        [CLOUD_AWS] = "client_id email",
        [CLOUD_AZURE] = "arn email oidc_provider node_role node_security_group",
        [CLOUD_GCP] = "arn client_id oidc_provider node_security_group",
    };
    EACH (const Home, home, scene->homes)
        for (Cloud cloud = 0; cloud < CLOUD_COUNT; cloud++)
            if (home->context.clouds & 1U << cloud && !text_among(attribute, lacking[cloud]))
                return true;
    return false;
}

static void add_attributes(const Scene *scene, const ReferenceRoot *root, Map *members) {
    Arena *arena = scene->request->arena;
    Strings attributes = text_split(arena, root->attributes, " ");
    EACH (const char, attribute, attributes)
        if (is_on_cloud(scene, attribute))
            add_member(arena, members, (Member){attribute, "known only at deploy time"});
}

static void add_keys(const Scene *scene, const Site *site, Map *members) {
    Arena *arena = scene->request->arena;
    EACH_ENTRY (entry, scene->value->fields) {
        const Field *field = entry->value;
        add_member(arena, members,
                   (Member){entry->key, describe_value(arena, field->value),
                            scene_place(scene, site, field->name_span)});
    }
}

Map members_at(Request *request, const Site *site) {
    Arena *arena = request->arena;
    const Expr *access = site_expr(site, 1);
    Span subject = {access->span.source, access->span.start, site->span.start};
    while (subject.source->text[subject.end] != '.')
        subject.end--;
    Scene scene = find_scene(request, site, span_text(arena, subject));

    const Expr *first = access->operands.items[0];
    Visible visible = visible_at(arena, scene.files, site);
    bool is_free = first->kind == EXPR_NAME && !map_get(&visible.variables, first->name->text);
    const ReferenceRoot *root = is_free ? find_reference_root(first->name->text) : NULL;
    size_t step = 1;
    while (access->operands.items[step] != site_expr(site, 0))
        step++;

    Map members = {0};
    if (root && root->labelled && step == 1)
        add_labels(&scene, site, root, &members);
    else if (root && root->attributes && step == 1U + root->labelled)
        add_attributes(&scene, root, &members);
    else if (scene.value && scene.value->kind == VALUE_MAP)
        add_keys(&scene, site, &members);
    return members;
}
