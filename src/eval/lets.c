// Puts the lets of a body in an order in which each follows those it needs. The search keeps its path in the
// symbols and not on the stack, so a chain can be as long as the file.
#include "eval/evaluator.h"

enum { MOST_NAMES_SHOWN = 8 };

// `last` needs `first`, which is further up the path.
static void report_cycle(Evaluator *ev, Symbol *first, Symbol *last) {
    bool reported = first->broken || last->broken;
    first->broken = last->broken = true;
    if (reported)
        return;
    const char *name = excerpt(ev, first->name->text);
    const char *chain = name;
    const Symbol *link = last;
    for (int shown = 0; link != first && shown < MOST_NAMES_SHOWN; shown++, link = link->needed_by)
        chain = text_format(ev->arena, "%s -> %s", excerpt(ev, link->name->text), chain);
    Diagnostic *error =
        fail(ev, "cycle", first->name->span, "\"%s\" is defined in terms of itself: %s -> %s%s", name, name,
             link == first ? "" : "... -> ", chain);
    if (last != first)
        add_related(error, last->name->span, "this leads back to it");
    add_help(error, first == last ? "a `let` hides an outer one of its name; give the new value another name"
                                  : "give one of them a value that does not need the others");
}

static void order_from(Evaluator *ev, Arena *arena, Body *body, Symbol *let) {
    let->order = ORDERING;
    while (let) {
        if (let->needs_visited == let->needs.count) {
            let->order = ORDERED;
            list_add(arena, &body->lets, let->item);
            let = let->needed_by;
            continue;
        }
        Symbol *needed = let->needs.items[let->needs_visited++];
        if (needed->order == ORDERING) {
            report_cycle(ev, needed, let);
        } else if (needed->order == UNORDERED && needed->item) {
            needed->order = ORDERING;
            needed->needed_by = let;
            let = needed;
        }
    }
}

void order_lets(Evaluator *ev, Arena *arena, Body *body) {
    EACH (const Item, item, body->items)
        if (item->kind == ITEM_LET && item->name->symbol->order == UNORDERED)
            order_from(ev, arena, body, item->name->symbol);
}
