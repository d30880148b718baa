// Items: turns the bodies of the tree into blocks of values.
#include "eval/evaluator.h"

#include <string.h>

// Where the items of one block or one template go. A `for` or an `if` adds to the layers around it.
typedef struct {
    Draft *own;
    Draft *inherited; // from its templates; NULL if it uses none
} Layers;

static void evaluate_body(Evaluator *ev, const Body *body, Layers *layers);

void evaluate_lets(Evaluator *ev, const Body *body) {
    EACH (const Item, let, body->lets) {
        Symbol *symbol = let->name->symbol;
        symbol->value = symbol->broken ? &error_value : evaluate_expr(ev, let->value);
    }
}

// The body's own items, over those of its templates.
static Draft *evaluate_draft(Evaluator *ev, const Body *body) {
    Layers layers = {.own = NEW(ev->arena, Draft)};
    evaluate_body(ev, body, &layers);
    if (!layers.inherited)
        return layers.own;
    merge_drafts(ev, layers.inherited, layers.own);
    return layers.inherited;
}

static void evaluate_field(Evaluator *ev, const Item *item, Block *block) {
    const Name *name = item->name;
    const Value *value = evaluate_expr(ev, item->value);
    // A syntax error may have taken the items after it on the line.
    block->incomplete |= item->value->kind == EXPR_ERROR;
    ev->placed_bytes += value->size;
    within_size(ev, ev->placed_bytes, item->value->span);
    if (value->kind == VALUE_ERROR)
        value = new_value(ev, VALUE_ERROR, item->value->span);
    const Field *first = map_get(&block->fields, name->text);
    if (first)
        report_repeat(ev, text_format(ev->arena, "field \"%s\"", excerpt(ev, name->text)), name->span,
                      first->name_span);
    else
        map_put(ev->arena, &block->fields, name->text, new_field(ev, name->text, name->span, value));
}

bool is_well_formed_label(const char *label) {
    const char *allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-";
    return *label && *label != '_' && *label != '-' && label[strspn(label, allowed)] == '\0';
}

// NULL after a failure.
static const char *evaluate_label(Evaluator *ev, const Item *item) {
    const Value *value = evaluate_expr(ev, item->value);
    if (is_deploy_time(value))
        refuse_deploy_time(ev, value, item->value->span);
    if (!is_text(value))
        return NULL;
    if (is_well_formed_label(value->text) || text_among(item->name->text, "patch adopt require"))
        return value->text;
    add_help(
        fail(ev, "block-label", item->value->span, "\"%s\" cannot be a label", excerpt(ev, value->text)),
        "use letters, digits, - and _, and start with a letter or a digit; the field `name` sets what the "
        "cloud calls it");
    return NULL;
}

static void report_repeated_block(Evaluator *ev, const Block *block, const Block *first) {
    if (!block->label) {
        report_repeat(ev, text_format(ev->arena, "block \"%s\"", excerpt(ev, block->kind)), block->kind_span,
                      first->kind_span);
        return;
    }
    const char *what =
        text_format(ev->arena, "%s \"%s\"%s", excerpt(ev, block->kind), excerpt(ev, block->label),
                    text_equal(block->label, first->label) ? "" : " (ignoring case, and - against _)");
    report_repeat(ev, what, block->label_span, first->label_span);
}

// The values of the body never leave an arena of their own but as bytes.
static Draft *evaluate_packed(Evaluator *ev, const Body *body) {
    Draft *draft = NEW(ev->lasting, Draft);
    ev->arena = ev->passing = arena_beside(ev->lasting);
    ev->numbered = 0;
    const Block *block = &evaluate_draft(ev, body)->block;
    ev->bytes_freed += arena_used(ev->passing);

    size_t before = arena_used(ev->lasting);
    draft->block.incomplete = block->incomplete;
    draft->block.packed = ev->halted ? NULL : pack_body(ev, block);
    ev->bytes_before += arena_used(ev->lasting) - before;
    arena_free(ev->passing);
    ev->passing = NULL;
    ev->arena = ev->lasting;
    return draft;
}

// A file with one cluster gains nothing from packing it, unless the values would outlive their tree.
static Draft *evaluate_contents(Evaluator *ev, const Item *item) {
    if (ev->in_block)
        return evaluate_draft(ev, item->body);
    bool packs =
        ev->packs && text_equal(item->name->text, "cluster") && (ev->skims || ++ev->cluster_count > 1);
    ev->in_block = true;
    Draft *draft = packs ? evaluate_packed(ev, item->body) : evaluate_draft(ev, item->body);
    ev->in_block = false;
    return draft;
}

static void evaluate_block(Evaluator *ev, const Item *item, Draft *parent) {
    if (ev->finding_inputs && !text_equal(item->name->text, "input"))
        return;
    const char *label = item->value ? evaluate_label(ev, item) : NULL;
    Draft *draft = evaluate_contents(ev, item);
    Block *block = &draft->block;
    block->kind = item->name->text;
    block->kind_span = item->name->span;
    block->label = label;
    block->label_span = item->value ? item->value->span : (Span){0};
    block->span = item->span;
    if (ev->skims && !ev->in_block) {
        block->kind = text_copy(ev->lasting, block->kind, strlen(block->kind));
        block->label = label ? text_copy(ev->lasting, label, strlen(label)) : NULL;
    }
    if (item->value && !label)
        block->incomplete = parent->block.incomplete = true;
    Draft *first = add_child_draft(ev, parent, draft);
    if (!first)
        return;
    report_repeated_block(ev, block, &first->block);
    // The block that is left out may hold what the other lacks.
    first->block.incomplete = true;
    parent->block.incomplete |= label && !text_equal(label, first->block.label);
}

// After a failure the evaluation starts again without skimming, so nothing more is read.
static bool evaluate_unread(Evaluator *ev, const Item *item, Draft *parent) {
    if (ev->finding_inputs || ev->failures > 0)
        return true;
    Arena *arena = arena_beside(ev->lasting);
    const Tree *tree = resolve_unread(ev, arena, item);
    const Item *block = ev->failures == 0 ? tree->body->items.items[0] : NULL;
    if (block) {
        evaluate_block(ev, block, parent);
        collect_waivers(ev->lasting, tree, ev->program);
    }
    arena_free(arena);
    return block != NULL;
}

static bool evaluate_for(Evaluator *ev, const Item *item, Layers *layers) {
    Loop loop = start_loop(ev, item->variables, item->value);
    while (next_turn(ev, &loop))
        evaluate_body(ev, item->body, layers);
    return !loop.failed;
}

static bool evaluate_if(Evaluator *ev, const Item *item, Layers *layers) {
    EACH (const Item, branch, item->branches) {
        bool taken = true;
        if (branch->value && !evaluate_condition(ev, branch->value, &taken))
            return false;
        if (taken) {
            evaluate_body(ev, branch->body, layers);
            break;
        }
    }
    return true;
}

static bool evaluate_use(Evaluator *ev, const Item *use, Layers *layers) {
    Symbol *template = use->name->symbol;
    if (!template)
        return false;
    if (template->active) {
        Diagnostic *error =
            fail(ev, "cycle", use->span, "template \"%s\" uses itself", excerpt(ev, use->name->text));
        add_related(error, template->name->span, "defined here");
        add_help(error, "a template cannot recurse; repeat things with `for`");
        return false;
    }
    EACH (const Expr, argument, use->arguments)
        template->item->parameters.items[argument_index]->symbol->value = evaluate_expr(ev, argument);
    template->active = true;
    Draft *draft = evaluate_draft(ev, template->item->body);
    template->active = false;
    if (layers->inherited)
        merge_drafts(ev, layers->inherited, draft);
    else
        layers->inherited = draft;
    return true;
}

// False if fields or blocks may be missing because of it.
static bool evaluate_item(Evaluator *ev, const Item *item, Layers *layers) {
    if (item->name && !spend_on_name(ev, item->name))
        return false;
    switch (item->kind) {
    case ITEM_FIELD:
        evaluate_field(ev, item, &layers->own->block);
        return true;
    case ITEM_BLOCK:
        evaluate_block(ev, item, layers->own);
        return true;
    case ITEM_UNREAD:
        return evaluate_unread(ev, item, layers->own);
    case ITEM_FOR:
        return evaluate_for(ev, item, layers);
    case ITEM_IF:
        return evaluate_if(ev, item, layers);
    case ITEM_USE:
        return evaluate_use(ev, item, layers);
    default:
        return item->kind != ITEM_ERROR;
    }
}

static void evaluate_body(Evaluator *ev, const Body *body, Layers *layers) {
    Span opening = {body->span.source, body->span.start,
                    body->span.start + (body->span.end > body->span.start)};
    if (!within_depth(ev, ev->depth, opening) || !spend_steps(ev, body->items.count, opening))
        return;
    ev->depth++;
    evaluate_lets(ev, body);
    EACH (const Item, item, body->items)
        if (!ev->halted && !evaluate_item(ev, item, layers))
            layers->own->block.incomplete = true;
    ev->depth--;
}

Block *evaluate_root(Evaluator *ev, const Body *body) {
    Block *root = &evaluate_draft(ev, body)->block;
    // Past a limit, nothing of the result can be trusted to be whole or small.
    if (ev->halted)
        *root = (Block){.incomplete = true};
    root->span = body->span;
    return root;
}
