// The outline of a document: its blocks, fields, lets and templates. Loops and conditions are seen through.
#include "lsp/methods.h"
#include "syntax/reader.h"

enum { SYMBOL_PROPERTY = 7, SYMBOL_FUNCTION = 12, SYMBOL_CONSTANT = 14, SYMBOL_STRUCT = 23 };

static void add_symbols(Request *request, json_t *symbols, const Items *items);

static json_t *symbol_json(Request *request, const Item *item, int kind) {
    Span title = item->name->span;
    const char *name = item->name->text;
    if (item->kind == ITEM_BLOCK && item->value) {
        title.end = item->value->span.end;
        name = text_format(request->arena, "%s %s", name,
                           item->value->kind == EXPR_TEXT ? item->value->text
                                                          : span_text(request->arena, item->value->span));
    }
    json_t *children = item->body ? json_array() : NULL;
    if (item->body)
        add_symbols(request, children, &item->body->items);
    return json_pack("{so si so so so*}", "name", text_json(request, name), "kind", kind, "range",
                     range_json(request, item->span), "selectionRange", range_json(request, title),
                     "children", children);
}

static void add_symbols(Request *request, json_t *symbols, const Items *items) {
    static const int kinds[ITEM_IMPORT + 1] = {[ITEM_FIELD] = SYMBOL_PROPERTY,
                                               [ITEM_BLOCK] = SYMBOL_STRUCT,
                                               [ITEM_LET] = SYMBOL_CONSTANT,
                                               [ITEM_TEMPLATE] = SYMBOL_FUNCTION};
    EACH (const Item, item, *items) {
        if (kinds[item->kind])
            json_array_append_new(symbols, symbol_json(request, item, kinds[item->kind]));
        else if (item->kind == ITEM_IF)
            add_symbols(request, symbols, &item->branches);
        else if (item->body)
            add_symbols(request, symbols, &item->body->items);
    }
}

json_t *document_symbols(Request *request) {
    Diagnostics unreported = {.arena = request->arena};
    json_t *symbols = json_array();
    add_symbols(request, symbols, &parse(request->arena, &unreported, request->source)->body->items);
    return symbols;
}
