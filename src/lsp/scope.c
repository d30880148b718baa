#include "lsp/scope.h"

typedef struct {
    Arena *arena;
    const Files *files;
    Visible visible;
} Gathering;

const Source *read_beside(Arena *arena, const Files *files, const Source *source, const char *path) {
    Diagnostics unreported = {.arena = arena};
    path = path_beside(arena, source->path, path);
    FileContent content = files->read(files, arena, path);
    return content.bytes ? source_decode(arena, &unreported, path, content.bytes, content.length) : NULL;
}

static void define(Gathering *gathering, const Tree *tree, const Name *name, const Item *item) {
    if (!name)
        return;
    Definition *definition = NEW(gathering->arena, Definition);
    *definition = (Definition){name, item, tree};
    Visible *visible = &gathering->visible;
    map_put(gathering->arena, item && item->kind == ITEM_TEMPLATE ? &visible->templates : &visible->variables,
            name->text, definition);
}

static void define_variables(Gathering *gathering, const Tree *tree, const LoopVariables *variables) {
    define(gathering, tree, variables->key, NULL);
    define(gathering, tree, variables->value, NULL);
}

static void define_own(Gathering *gathering, const Tree *tree, const Body *body) {
    EACH (const Item, item, body->items)
        if (item->kind == ITEM_LET || item->kind == ITEM_TEMPLATE)
            define(gathering, tree, item->name, item);
}

// Imports are not transitive.
static void define_body(Gathering *gathering, const Tree *tree, const Body *body) {
    Arena *arena = gathering->arena;
    EACH (const Item, item, body->items) {
        if (item->kind != ITEM_IMPORT || item->value->kind != EXPR_TEXT)
            continue;
        const Source *source = read_beside(arena, gathering->files, tree->source, item->value->text);
        const Tree *imported = source ? parse(arena, &(Diagnostics){.arena = arena}, source) : NULL;
        if (imported)
            define_own(gathering, imported, imported->body);
    }
    define_own(gathering, tree, body);
}

// Goes inwards, so that an inner name takes the place of an outer one.
Visible visible_at(Arena *arena, const Files *files, const Site *site) {
    Gathering gathering = {arena, files};
    const Tree *tree = site->tree;
    define_body(&gathering, tree, tree->body);
    EACH (const Item, item, site->items) {
        bool inside = item != site_item(site);
        if (!inside && (site->role != AT_DEFINITION || site->exprs.count > 0))
            break;
        if (item->kind == ITEM_FOR)
            define_variables(&gathering, tree, item->variables);
        if (item->kind == ITEM_TEMPLATE)
            EACH (const Name, parameter, item->parameters)
                define(&gathering, tree, parameter, NULL);
        if (item->body && inside)
            define_body(&gathering, tree, item->body);
    }
    EACH (const Expr, expr, site->exprs) {
        const Expr *inner = expr == site_expr(site, 0) ? NULL : site->exprs.items[expr_index + 1];
        if (expr->kind == EXPR_COMPREHENSION && inner != expr->operands.items[0])
            define_variables(&gathering, tree, expr->variables);
    }
    return gathering.visible;
}

const Definition *definition_at(Arena *arena, const Files *files, const Site *site) {
    if (site->role != AT_VARIABLE && site->role != AT_TEMPLATE && site->role != AT_DEFINITION)
        return NULL;
    Visible visible = visible_at(arena, files, site);
    const Item *item = site_item(site);
    bool names_template = item->kind == ITEM_TEMPLATE && item->name->span.start == site->span.start;
    return map_get(site->role == AT_TEMPLATE || names_template ? &visible.templates : &visible.variables,
                   site->text);
}
