// Says once what several blocks repeat: in a template for pools, and in a loop for blocks of one shape.
#include "import/state/work.h"

#include <ctype.h>

typedef LIST(Phrase *) Slots; // the places of a block's values, in order

static void describe(Buffer *out, const Phrase *phrase, bool with_leaves) {
    if (!with_leaves && (phrase->kind != PHRASE_MAP || phrase->parts.count == 0))
        return;
    buffer_format(out, "(%d %zu:%s", phrase->kind, phrase->text ? strlen(phrase->text) : 0,
                  phrase->text ? phrase->text : "");
    EACH (const Phrase, part, phrase->parts) {
        buffer_format(out, " %s=", part->name ? part->name : "");
        describe(out, part, with_leaves);
    }
    buffer_add(out, ")");
}

static void describe_item(Buffer *out, const Draft *item, bool with_leaves) {
    buffer_format(out, "%s %s{", item->name,
                  item->label && item->parent->parent && item->parent->label ? item->label : "");
    if (item->value)
        describe(out, item->value, with_leaves);
    EACH (const Draft, inner, item->items)
        if (draft_is_shown(inner))
            describe_item(out, inner, with_leaves);
    buffer_add(out, "}");
}

static const char *item_text(const Draft *item) {
    Buffer out = {.arena = item->arena};
    describe_item(&out, item, true);
    return buffer_text(&out);
}

static size_t lines_of(const Drafts *items) {
    Arena *arena = arena_new();
    Draft file = {.arena = arena, .is_dense = true};
    list_add_all(arena, &file.items, *items);
    size_t lines = 0;
    for (const char *at = draft_print_trial(&(Placeholders){.arena = arena}, &file); *at; at++)
        lines += *at == '\n' && at[1] != '\n';
    arena_free(arena);
    return lines;
}

static Draft *copy_of(const Draft *draft, Draft *parent) {
    Draft *copy = COPY(draft->arena, Draft, *draft);
    copy->parent = parent;
    copy->items.count = copy->items.capacity = 0;
    copy->labels = (Map){0};
    EACH (const Draft, item, draft->items) {
        Draft *inner = copy_of(item, copy);
        list_add(draft->arena, &copy->items, inner);
        if (!inner->label)
            map_put(draft->arena, &copy->labels, inner->name, inner);
    }
    return copy;
}

// Templates

// Moves to `shared` what all the blocks have alike.
static void move_shared(Draft *shared, const Drafts *blocks) {
    EACH (Draft, item, blocks->items[0]->items) {
        Drafts alike = {0};
        EACH (const Draft, block, *blocks) {
            Draft *other = item->label ? NULL : draft_find(block, item->name);
            if (other && draft_is_shown(other) &&
                (item->kind == DRAFT_BLOCK || text_equal(item_text(item), item_text(other))))
                list_add(shared->arena, &alike, other);
        }
        if (alike.count < blocks->count || text_among(item->name, "name size"))
            continue;
        if (item->kind == DRAFT_BLOCK) {
            move_shared(draft_part(shared, item->name), &alike);
            continue;
        }
        draft_set(shared, item->name, item->value);
        EACH (Draft, other, alike)
            other->withdrawn = true;
    }
}

static void fold_into_template(Draft *parent, const Drafts *blocks, const char *name) {
    Arena *arena = parent->arena;
    Drafts copies = {0};
    EACH (const Draft, block, *blocks)
        list_add(arena, &copies, copy_of(block, parent));
    Draft *template = COPY(arena, Draft, {arena, DRAFT_BLOCK, parent, "template", name});
    move_shared(template, &copies);
    EACH (Draft, copy, copies)
        draft_use(copy, name, NULL);
    list_add(arena, &copies, template);
    if (lines_of(&copies) >= lines_of(blocks))
        return;
    EACH (Draft, block, *blocks)
        block->withdrawn = true;
    list_add_all(arena, &parent->items, copies);
}

// Loops

static void gather_slots(Arena *arena, Slots *slots, Phrase **slot) {
    if ((*slot)->kind != PHRASE_MAP || (*slot)->parts.count == 0) {
        list_add(arena, slots, slot);
        return;
    }
    const char *name = (*slot)->name;
    *slot = work_copy(*slot);
    (*slot)->name = name;
    for (size_t i = 0; i < (*slot)->parts.count; i++)
        gather_slots(arena, slots, &(*slot)->parts.items[i]);
}

// `names` gains a name for each.
static void gather_block_slots(Draft *block, Slots *slots, Strings *names) {
    EACH (Draft, item, block->items) {
        if (!draft_is_shown(item))
            continue;
        if (item->value)
            gather_slots(block->arena, slots, &item->value);
        while (names->count < slots->count) {
            const Phrase *leaf = *slots->items[names->count];
            list_add(block->arena, names, leaf != item->value && leaf->name ? leaf->name : item->name);
        }
        gather_block_slots(item, slots, names);
    }
}

typedef struct {
    Arena *arena;
    size_t count;
    Strings keys; // what tells each block's label from the others
    Slots *slots; // of each block
} Loop;

static bool is_boundary(char character) {
    return !isalnum((unsigned char)character);
}

// The label of them all, with the loop's key in it. It fills `keys`.
static Phrase *common_label(Loop *loop, const Drafts *blocks) {
    const char *first = blocks->items[0]->label;
    size_t start = strlen(first), end = start;
    EACH (const Draft, block, *blocks) {
        size_t length = strlen(block->label), same = 0;
        while (same < start && first[same] == block->label[same])
            same++;
        start = same;
        for (same = 0; same < end && same < length &&
                       first[strlen(first) - 1 - same] == block->label[length - 1 - same];)
            same++;
        end = same;
    }
    while (start > 0 && !is_boundary(first[start - 1]))
        start--;
    while (end > 0 && !is_boundary(first[strlen(first) - end]))
        end--;
    EACH (const Draft, block, *blocks)
        end = start + end < strlen(block->label) ? end : 0;
    EACH (const Draft, block, *blocks)
        list_add(loop->arena, &loop->keys,
                 text_copy(loop->arena, block->label + start, strlen(block->label) - start - end));
    Phrase *label = phrase_new(loop->arena, PHRASE_JOINED, NULL);
    phrase_add(label, phrase_new(loop->arena, PHRASE_TEXT, text_copy(loop->arena, first, start)));
    phrase_add(label, phrase_new(loop->arena, PHRASE_CODE, "key"));
    phrase_add(label, phrase_new(loop->arena, PHRASE_TEXT, first + strlen(first) - end));
    return label;
}

// As `resource.TYPE["start${key}end"].ATTRIBUTE`, if the key lies in the name; or NULL.
static Phrase *reference_with_key(Arena *arena, const char *before, const char *after) {
    Strings steps = text_split(arena, before, ".");
    if (steps.count != 3 || !text_equal(steps.items[0], "resource") || !strchr(after, '.'))
        return NULL;
    return phrase_new(arena, PHRASE_CODE,
                      text_format(arena, "resource.%s[\"%s${key}%.*s\"]%s", steps.items[1], steps.items[2],
                                  (int)strcspn(after, "."), after, strchr(after, '.')));
}

// The value of them all, if each is the same text around its key; or NULL.
static Phrase *value_with_key(const Loop *loop, size_t slot) {
    Arena *arena = loop->arena;
    const Phrase *first = *loop->slots[0].items[slot];
    const char *key = loop->keys.items[0];
    for (const char *at = first->text && *key ? strstr(first->text, key) : NULL; at;
         at = strstr(at + 1, key)) {
        const char *before = text_copy(arena, first->text, (size_t)(at - first->text)),
                   *after = at + strlen(key);
        bool fits = !text_ends_with(before, "$");
        for (size_t i = 1; i < loop->count; i++) {
            const Phrase *other = *loop->slots[i].items[slot];
            fits = fits && other->kind == first->kind &&
                   text_equal(other->text, text_format(arena, "%s%s%s", before, loop->keys.items[i], after));
        }
        if (fits && first->kind == PHRASE_CODE)
            return reference_with_key(arena, before, after);
        if (!fits || first->kind != PHRASE_TEXT)
            continue;
        Phrase *joined = phrase_new(arena, PHRASE_JOINED, NULL);
        phrase_add(joined, phrase_new(arena, PHRASE_TEXT, before));
        phrase_add(joined, phrase_new(arena, PHRASE_CODE, "key"));
        phrase_add(joined, phrase_new(arena, PHRASE_TEXT, after));
        return *before || *after ? joined : joined->parts.items[1];
    }
    return NULL;
}

static bool differs(const Loop *loop, size_t slot) {
    const char *first = NULL;
    for (size_t i = 0; i < loop->count; i++) {
        Buffer text = {.arena = loop->arena};
        describe(&text, *loop->slots[i].items[slot], true);
        first = first ? first : buffer_text(&text);
        if (!text_equal(first, buffer_text(&text)))
            return true;
    }
    return false;
}

static const char *column_name(Arena *arena, const Phrase *row, const char *wanted) {
    const char *name = graph_address_name(arena, text_last_step(wanted));
    name = isalpha((unsigned char)*name) ? name : text_format(arena, "value_%s", name);
    while (work_part(row, name))
        name = text_format(arena, "%s_", name);
    return name;
}

// Gives the body, which is the first block, a variable wherever the blocks differ. Returns the loop's
// collection.
static Phrase *vary_body(const Loop *loop, const Strings *names, const char **variables) {
    Arena *arena = loop->arena;
    Phrase *table = phrase_new(arena, PHRASE_MAP, NULL);
    EACH (const char, key, loop->keys)
        phrase_put(table, key, phrase_new(arena, PHRASE_MAP, NULL));
    Phrase *last = NULL;
    for (size_t slot = 0; slot < names->count; slot++) {
        Phrase **place = loop->slots[0].items[slot];
        Phrase *value = differs(loop, slot) ? value_with_key(loop, slot) : *place;
        const char *column = value ? NULL : column_name(arena, table->parts.items[0], names->items[slot]);
        for (size_t i = 0; column && i < loop->count; i++)
            phrase_put(table->parts.items[i], column, COPY(arena, Phrase, **loop->slots[i].items[slot]));
        value =
            column ? (last = phrase_new(arena, PHRASE_CODE, text_format(arena, "each.%s", column))) : value;
        value->name = (*place)->name;
        *place = value;
    }
    size_t columns = table->parts.items[0]->parts.count;
    *variables = columns == 0 ? "key" : columns == 1 ? "key, value" : "key, each";
    EACH (Phrase, row, table->parts) {
        const char *key = row->name;
        if (columns < 2)
            *row = columns == 0 ? *phrase_new(arena, PHRASE_TEXT, key) : *row->parts.items[0];
        row->name = columns == 0 ? NULL : key;
    }
    table->kind = columns == 0 ? PHRASE_LIST : PHRASE_MAP;
    if (columns == 1)
        last->text = "value";
    return table;
}

static void fold_into_loop(Draft *parent, const Drafts *blocks) {
    Arena *arena = parent->arena;
    Loop loop = {arena, blocks->count, .slots = arena_alloc(arena, blocks->count * sizeof(Slots))};
    Draft *item = COPY(arena, Draft, {arena, DRAFT_LOOP, parent, blocks->items[0]->name});
    Strings names = {0};
    EACH (const Draft, block, *blocks) {
        Draft *copy = copy_of(block, item);
        gather_block_slots(copy, &loop.slots[block_index], block_index == 0 ? &names : &(Strings){0});
        if (block_index == 0)
            list_add(arena, &item->items, copy);
    }
    Phrase *label = common_label(&loop, blocks);
    item->value = vary_body(&loop, &names, &item->label);
    item->items.items[0]->value = label;
    size_t before = lines_of(blocks), after = lines_of(&(Drafts){.items = &item, .count = 1});
    if (after > before + (text_equal(item->name, "patch") ? 4 : 0) || (after == before && blocks->count < 3))
        return;
    EACH (Draft, block, parent->items)
        if (block == blocks->items[0])
            parent->items.items[block_index] = item;
    EACH (Draft, block, *blocks)
        block->withdrawn = true;
}

typedef enum { SAME_KIND, SAME_OWNER, SAME_SHAPE } Likeness;

// Blocks of one group could be the body of one loop.
static const char *group_of(const Draft *block, Likeness likeness) {
    static const char *const owners[] = {"role", "security_group_id", "source_security_group_id"};
    bool by_shape = likeness != SAME_KIND;
    Buffer key = {.arena = block->arena};
    const Draft *kind = draft_find(block, "kind");
    buffer_format(&key, "%s %.*s ", block->name,
                  strchr(block->label, '.') ? (int)strcspn(block->label, ".") : 0, block->label);
    EACH (const Draft, item, block->items)
        if (draft_is_shown(item) && (by_shape || item == kind))
            describe_item(&key, item, !by_shape || item->kind == DRAFT_USE);
    const Phrase *set =
        likeness == SAME_OWNER && draft_find(block, "set") ? draft_find(block, "set")->value : NULL;
    for (size_t i = 0; i < COUNT_OF(owners); i++)
        if (work_part(set, owners[i]))
            describe(&key, work_part(set, owners[i]), true);
    if (work_part(set, "policy_arn"))
        buffer_format(&key, "%d", work_part(set, "policy_arn")->kind);
    // Subnets for different uses read better apart.
    if (text_equal(block->name, "subnet") && strrchr(block->label, '-'))
        buffer_add_bytes(&key, block->label, (size_t)(strrchr(block->label, '-') - block->label));
    return buffer_text(&key);
}

static Map groups_in(const Draft *parent, Likeness likeness) {
    Map groups = {0};
    EACH (Draft, block, parent->items)
        if (block->kind == DRAFT_BLOCK && block->label && !block->withdrawn && block->comments.count == 0 &&
            (likeness != SAME_KIND ? !text_among(block->name, "adopt template manifest chart secret")
                                   : text_among(block->name, "pool addon")))
            list_add(parent->arena, map_get_or_new(parent->arena, &groups, group_of(block, likeness), Drafts),
                     block);
    return groups;
}

static void fold_items(Draft *parent) {
    Map alike = groups_in(parent, SAME_KIND);
    EACH_ENTRY (entry, alike) {
        const Drafts *blocks = entry->value;
        const Draft *kind = draft_find(blocks->items[0], "kind");
        const char *name =
            kind && !kind->withdrawn ? graph_address_name(parent->arena, kind->value->text) : "usual";
        if (blocks->count > 1)
            fold_into_template(parent, blocks,
                               text_format(parent->arena, "%s_%s", name, blocks->items[0]->name));
    }
    for (Likeness likeness = SAME_OWNER; likeness <= SAME_SHAPE; likeness++) {
        alike = groups_in(parent, likeness);
        EACH_ENTRY (entry, alike)
            if (((const Drafts *)entry->value)->count > 1)
                fold_into_loop(parent, entry->value);
    }
}

void work_fold(Takeover *takeover) {
    Draft *cluster = takeover->block;
    work_refresh_mentions(takeover);
    takeover->work->mentions = (Map){0};
    work_tidy(takeover);
    Draft *plain = copy_of(cluster, cluster->parent);
    fold_items(cluster);
    if (draft_find(cluster, "network"))
        fold_items(draft_find(cluster, "network"));
    Trial *trial = work_try(takeover);
    if (!trial->compiled || trial->cost > takeover->work->trial->cost)
        cluster->items = plain->items;
    arena_free(trial->arena);
}
