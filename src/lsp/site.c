#include "lsp/site.h"

#include "syntax/reader.h"

#include <string.h>

typedef struct {
    Arena *arena;
    uint32_t offset;
    Site site;
} Search;

static bool holds(const Search *search, Span span) {
    return span.start <= search->offset && search->offset <= span.end;
}

static bool settle(Search *search, Role role, Span span, const char *text) {
    search->site.role = role;
    search->site.span = span;
    search->site.text = text;
    return true;
}

static bool try_name(Search *search, const Name *name, Role role) {
    return name && holds(search, name->span) && settle(search, role, name->span, name->text);
}

static bool try_variables(Search *search, const LoopVariables *variables) {
    return try_name(search, variables->key, AT_DEFINITION) ||
           try_name(search, variables->value, AT_DEFINITION);
}

static Role role_of_text(const Site *site, const Expr *expr) {
    const Expr *around = site_expr(site, 1);
    const Item *item = site_item(site);
    if (!around)
        return item->kind == ITEM_BLOCK ? AT_LABEL : item->kind == ITEM_IMPORT ? AT_IMPORT : AT_LITERAL;
    if (around->kind == EXPR_INTERPOLATION)
        return AT_NOTHING;
    if (is_quoted(expr->span))
        return AT_LITERAL;
    return around->kind == EXPR_ACCESS ? AT_MEMBER : AT_NOTHING; // else a map's key
}

static bool search_expr(Search *search, Expr *expr) {
    if (!expr || !holds(search, expr->span))
        return false;
    list_add(search->arena, &search->site.exprs, expr);
    if (expr->kind == EXPR_TEXT)
        return settle(search, role_of_text(&search->site, expr), expr->span, expr->text);
    if (expr->kind >= EXPR_NULL && expr->kind <= EXPR_BARE)
        return settle(search, AT_LITERAL, expr->span, span_text(search->arena, expr->span));
    if (expr->kind == EXPR_NAME || expr->kind == EXPR_CALL)
        try_name(search, expr->name, expr->kind == EXPR_NAME ? AT_VARIABLE : AT_FUNCTION);
    if (expr->kind == EXPR_COMPREHENSION)
        try_variables(search, expr->variables);
    EACH (Expr, operand, expr->operands)
        if (!(expr->kind == EXPR_INTERPOLATION && operand->kind == EXPR_TEXT) && search_expr(search, operand))
            break;
    return true;
}

static bool search_head(Search *search, const Item *item) {
    static const Role roles[ITEM_IMPORT + 1] = {[ITEM_FIELD] = AT_FIELD_NAME,
                                                [ITEM_BLOCK] = AT_BLOCK_KIND,
                                                [ITEM_LET] = AT_DEFINITION,
                                                [ITEM_TEMPLATE] = AT_DEFINITION,
                                                [ITEM_USE] = AT_TEMPLATE};
    if (try_name(search, item->name, roles[item->kind]) || search_expr(search, item->value))
        return true;
    if (item->kind == ITEM_TEMPLATE)
        EACH (const Name, parameter, item->parameters)
            if (try_name(search, parameter, AT_DEFINITION))
                return true;
    if (item->kind == ITEM_USE)
        EACH (Expr, argument, item->arguments)
            if (search_expr(search, argument))
                return true;
    return item->kind == ITEM_FOR && try_variables(search, item->variables);
}

static void search_items(Search *search, const Items *items) {
    EACH (Item, item, *items) {
        if (!holds(search, item->span))
            continue;
        list_add(search->arena, &search->site.items, item);
        if (item->kind == ITEM_IF)
            search_items(search, &item->branches);
        else if (item->kind != ITEM_ERROR && !search_head(search, item) && item->body)
            search_items(search, &item->body->items);
        return;
    }
}

Site find_site(Arena *arena, const Source *source, uint32_t offset) {
    Diagnostics unreported = {.arena = arena};
    Search search = {arena, offset, {.tree = parse(arena, &unreported, source)}};
    search_items(&search, &search.site.tree->body->items);
    EACH (const Span, comment, search.site.tree->comments)
        if (comment->start < offset && offset <= comment->end)
            settle(&search, AT_COMMENT, *comment, span_text(arena, *comment));
    return search.site;
}

const Item *site_item(const Site *site) {
    return site->items.count ? site->items.items[site->items.count - 1] : NULL;
}

const Expr *site_expr(const Site *site, size_t outward) {
    return outward < site->exprs.count ? site->exprs.items[site->exprs.count - 1 - outward] : NULL;
}

const Body *site_body(const Site *site) {
    const Body *body = site->tree->body;
    EACH (const Item, item, site->items)
        if (item->body && item != site_item(site))
            body = item->body;
    return body;
}

static bool passes_on(const Expr *outer, const Expr *inner) {
    const Exprs *operands = &outer->operands;
    switch (outer->kind) {
    case EXPR_LIST:
    case EXPR_GROUP:
        return true;
    case EXPR_CONDITIONAL:
        return inner != operands->items[0];
    case EXPR_COMPREHENSION:
        return inner == operands->items[1];
    case EXPR_CHAIN:
        return operands->items[1]->joined_by == OPERATOR_FALLBACK ||
               operands->items[1]->joined_by == OPERATOR_ADD;
    default:
        return false;
    }
}

bool is_field_value(const Site *site) {
    for (size_t i = 1; i < site->exprs.count; i++)
        if (!passes_on(site->exprs.items[i - 1], site->exprs.items[i]))
            return false;
    return site->exprs.count > 0 && site_item(site)->kind == ITEM_FIELD;
}

bool is_quoted(Span span) {
    return span.end > span.start && span.source->text[span.start] == '"';
}

const Source *source_with(Arena *arena, Span span, const char *replacement) {
    const Source *source = span.source;
    const char *text =
        text_format(arena, "%.*s%s%s", (int)span.start, source->text, replacement, source->text + span.end);
    return source_new(arena, source->path, text, strlen(text));
}
