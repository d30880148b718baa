// A field that no program has, the probe, is put in front of the item, and then looked for in what the
// program evaluates to. Where it never arrives (a branch not taken, a template that is not used here), the
// literal fields of the blocks around it have to do.
#include "lsp/scene.h"

#include <string.h>

#define PROBE "__kc_probe"

static const Context ANYWHERE = {ON_ALL, ~0U};

const FieldSchema *home_field(const Home *home, const char *name) {
    EACH_FIELD (row, home->schema)
        if (fits(home->context, row->clouds, row->kinds) && text_equal(row->name, name))
            return row;
    return NULL;
}

const ChildSchema *home_child(const Home *home, const char *kind) {
    EACH_CHILD (row, home->schema)
        if (fits(home->context, row->clouds, row->kinds) && text_equal(row->schema->kind, kind))
            return row;
    return NULL;
}

const char *home_region(const Home *home) {
    const Field *region = home->cluster ? map_get(&home->cluster->fields, "region") : NULL;
    return region && region->value->kind == VALUE_STRING ? region->value->text : NULL;
}

static Home home_in(Arena *arena, const Home *outer, const BlockSchema *schema, const Block *block) {
    return (Home){schema, context_inside(arena, outer->context, schema, block), block,
                  schema == &cluster_schema ? block : outer->cluster};
}

static void add_home(Scene *scene, Home home) {
    EACH (const Home, other, scene->homes)
        if (other->schema == home.schema && other->context.clouds == home.context.clouds &&
            other->context.kinds == home.context.kinds &&
            (other->cluster == home.cluster || text_equal(home_region(other), home_region(&home))))
            return;
    Home *kept = NEW(scene->request->arena, Home);
    *kept = home;
    list_add(scene->request->arena, &scene->homes, kept);
}

static void seek_probe(Scene *scene, Home home) {
    Arena *arena = scene->request->arena;
    const Field *probe = map_get(&home.block->fields, PROBE);
    if (probe)
        add_home(scene, home);
    if (probe && !scene->value && probe->value->kind != VALUE_ERROR)
        scene->value = probe->value;
    EACH (const Block, block, home.block->blocks) {
        const ChildSchema *child = home_child(&home, block->kind);
        // What cannot be read is most likely what is being typed, and not a pool's `kind`.
        Block *whole = NEW(arena, Block);
        *whole = *block;
        whole->incomplete = false;
        if (child)
            seek_probe(scene, home_in(arena, &home, child->schema, whole));
    }
}

// The body's fields that are plain text.
static const Block *literal_block(Arena *arena, const Item *item) {
    Block *block = NEW(arena, Block);
    block->incomplete = item->kind == ITEM_TEMPLATE;
    EACH (const Item, inner, item->body->items) {
        block->incomplete |= inner->kind == ITEM_USE;
        if (inner->kind != ITEM_FIELD)
            continue;
        Value *value = NEW(arena, Value);
        if (inner->value->kind == EXPR_TEXT)
            *value = (Value){.kind = VALUE_STRING, .span = inner->value->span, .text = inner->value->text};
        Field *field = NEW(arena, Field);
        *field = (Field){inner->name->text, inner->name->span, value};
        map_put(arena, &block->fields, field->name, field);
    }
    return block;
}

static void follow_syntax(Scene *scene, const Site *site, size_t next, Home home);

static size_t items_known(const BlockSchema *schema, const Items *items) {
    const Home home = {schema, ANYWHERE};
    size_t count = 0;
    EACH (const Item, item, *items) {
        if (item->kind == ITEM_FIELD)
            count += home_field(&home, item->name->text) != NULL;
        else if (item->kind == ITEM_BLOCK)
            count += home_child(&home, item->name->text) != NULL;
        else if (item->kind == ITEM_IF || item->kind == ITEM_BRANCH || item->kind == ITEM_FOR)
            count += items_known(schema, item->kind == ITEM_IF ? &item->branches : &item->body->items);
    }
    return count;
}

// A template is taken to be for the kinds of block that know the most of its items; an empty one, for a
// cluster or a pool.
static void guess_template(Scene *scene, const Site *site, size_t index, const Home *outer) {
    Arena *arena = scene->request->arena;
    const Item *template = site->items.items[index];
    LIST(const BlockSchema) schemas = {0};
    list_add(arena, &schemas, &file_schema);
    size_t most = 0;
    EACH (const BlockSchema, schema, schemas) {
        EACH_CHILD (child, schema)
            list_add(arena, &schemas, child->schema);
        size_t known = items_known(schema, &template->body->items);
        most = known > most ? known : most;
    }
    EACH (const BlockSchema, schema, schemas)
        if (most ? items_known(schema, &template->body->items) == most
                 : text_among(schema->kind, "cluster pool"))
            follow_syntax(scene, site, index + 1,
                          home_in(arena, outer, schema, literal_block(arena, template)));
}

static void follow_syntax(Scene *scene, const Site *site, size_t next, Home home) {
    Arena *arena = scene->request->arena;
    size_t template = SIZE_MAX;
    for (size_t i = next; i + 1 < site->items.count; i++)
        template = site->items.items[i]->kind == ITEM_TEMPLATE ? i : template;
    for (; next + 1 < site->items.count; next++) {
        const Item *item = site->items.items[next];
        const ChildSchema *child = item->kind == ITEM_BLOCK ? home_child(&home, item->name->text) : NULL;
        if (next == template) {
            guess_template(scene, site, next, &home);
            return;
        }
        if (child)
            home = home_in(arena, &home, child->schema, literal_block(arena, item));
        else if (item->kind == ITEM_BLOCK && template == SIZE_MAX)
            return;
    }
    add_home(scene, home);
}

static Span before_item(const Site *site) {
    const Item *item = site_item(site);
    if (item->kind == ITEM_BRANCH)
        item = site->items.items[site->items.count - 2];
    return (Span){item->span.source, item->span.start, item->span.start};
}

Scene find_scene(Request *request, const Site *site, const char *expression) {
    Arena *arena = request->arena;
    const char *probe = text_format(arena, PROBE " = (%s); ", expression ? expression : "null");
    Span place = before_item(site);
    const Source *probed = source_with(arena, place, probe);
    Findings *unreported = NEW(arena, Findings);
    unreported->diagnostics.arena = arena;
    const Compilation *compilation =
        start_compiling(arena, request->workspace, request->document, probed, unreported);

    Scene scene = {request, compilation->request.files, compilation->evaluations.items[0]->program->root,
                   .probe = {probed, place.start, place.start + (uint32_t)strlen(probe)}};
    EACH (const Evaluation, evaluation, compilation->evaluations)
        seek_probe(&scene, (Home){&file_schema, ANYWHERE, evaluation->program->root});
    if (scene.homes.count == 0)
        follow_syntax(&scene, site, 0, (Home){&file_schema, ANYWHERE, scene.root});
    return scene;
}

Span scene_place(const Scene *scene, const Site *site, Span span) {
    Span probe = scene->probe;
    if (span.source != probe.source)
        return span;
    if (span.start >= probe.start && span.start < probe.end)
        return (Span){0};
    uint32_t length = probe.end - probe.start;
    return (Span){site->tree->source, span.start - (span.start >= probe.end ? length : 0),
                  span.end - (span.end >= probe.end ? length : 0)};
}

static void add_blocks(Arena *arena, Blocks *found, const Block *parent, const char *kind) {
    EACH (const Block, block, parent->blocks) {
        if (block->label && text_equal(block->kind, kind))
            list_add(arena, found, block);
        else if (!block->label || !parent->kind)
            add_blocks(arena, found, block, kind);
    }
}

Blocks blocks_in_reach(const Scene *scene, const char *kind) {
    Arena *arena = scene->request->arena;
    kind = strrchr(kind, '.') ? strrchr(kind, '.') + 1 : kind;
    Blocks found = {0};
    bool in_cluster = false;
    EACH (const Home, home, scene->homes)
        if (home->cluster && home->cluster->kind && !text_equal(kind, input_schema.kind)) {
            add_blocks(arena, &found, home->cluster, kind);
            in_cluster = true;
        }
    if (!in_cluster)
        add_blocks(arena, &found, scene->root, kind);
    return found;
}
