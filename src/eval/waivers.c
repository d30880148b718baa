// Finds the `# kc:ignore rule reason` comments, and the item that each one covers.
#include "eval/evaluator.h"

#include <string.h>

static const char marker[] = "kc:ignore";
static const char spaces[] = " \t\n";

static uint32_t line_of(const Source *source, uint32_t offset) {
    return source_position(source, offset).line;
}

// How many of the items end at or before `offset`.
static size_t count_before(const Items *items, uint32_t offset) {
    size_t low = 0;
    size_t high = items->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (items->items[middle]->span.end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Span line_before(Span span) {
    const Source *source = span.source;
    return (Span){source, source->line_starts[line_of(source, span.start) - 1], span.start};
}

// `owner` is the item that holds `items`, or NULL for the file.
static Span covered_span(const Items *items, const Item *owner, Span comment) {
    size_t before = count_before(items, comment.start);
    const Item *next = before < items->count ? items->items[before] : NULL;
    if (next && source_span_within(comment, next->span)) {
        if (next->kind == ITEM_IF)
            return covered_span(&next->branches, next, comment);
        return next->body && source_span_within(comment, next->body->span)
                   ? covered_span(&next->body->items, next, comment)
                   : next->span;
    }
    Span line = line_before(comment);
    size_t first = count_before(items, line.start);
    if (first < before)
        return (Span){comment.source, items->items[first]->span.start, items->items[before - 1]->span.end};
    if (owner && owner->body && owner->body->span.start >= line.start)
        return owner->span;
    return next ? next->span : comment;
}

Waiver eval_read_waiver(Arena *arena, Span comment) {
    const char *start = comment.source->text + comment.start;
    const char *end = comment.source->text + comment.end - (start[1] == '*' && *start == '/' ? 2 : 0);
    const char *at = start + (*start == '#' ? 1 : 2);
    at += strspn(at, " \t");
    if (at >= end || !text_starts_with(at, marker))
        return (Waiver){0};
    at += strlen(marker);
    const char *rest = text_copy(arena, at, (size_t)(end - at));
    if (*rest && !strchr(spaces, *rest))
        return (Waiver){0};
    size_t gap = strspn(rest, spaces);
    const char *rule = text_copy(arena, rest + gap, strcspn(rest + gap, " \t\n:"));
    uint32_t offset = (uint32_t)(at + gap - comment.source->text);
    return (Waiver){rule, comment, .name = {comment.source, offset, offset + (uint32_t)strlen(rule)}};
}

void eval_collect_waivers(Evaluator *ev, const Tree *tree) {
    EACH (const Span, comment, tree->comments) {
        Waiver read = eval_read_waiver(ev->arena, *comment);
        if (!read.rule)
            continue;
        Waiver *waiver = NEW(ev->arena, Waiver);
        *waiver = read;
        waiver->covers = covered_span(&tree->body->items, NULL, *comment);
        list_add(ev->arena, &ev->program->waivers, waiver);
    }
}
