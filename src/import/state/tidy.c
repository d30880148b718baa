// Puts the draft's fields in the order of the manual, and says the start that a list's items share just once.
#include "import/state/work.h"

static size_t place_of(const BlockSchema *schema, const Draft *item) {
    // What names and places a cluster comes first, and its long maps last.
    static const char FIRST[] =
        "cloud account subscription project region name kind machine size version cidr zone";
    static const char LAST[] = "labels taints tags provider_tags names";
    const char *list = text_among(item->name, FIRST) ? FIRST : text_among(item->name, LAST) ? LAST : NULL;
    Strings words = text_split(item->arena, list ? list : "", " ");
    EACH (const char, word, words)
        if (text_equal(word, item->name))
            return list == FIRST ? word_index : SIZE_MAX / 2 + word_index;
    size_t place = words.count + sizeof FIRST;
    EACH_FIELD (field, schema) {
        if (text_equal(field->name, item->name))
            break;
        place++;
    }
    return place;
}

// Blocks keep their order, which can matter.
static void sort_fields(const BlockSchema *schema, Draft *block) {
    Drafts sorted = {0}, others = {0};
    EACH (Draft, item, block->items) {
        if (item->kind != DRAFT_FIELD) {
            list_add(block->arena, &others, item);
            continue;
        }
        size_t at = sorted.count;
        while (at > 0 && place_of(schema, sorted.items[at - 1]) > place_of(schema, item))
            at--;
        list_insert(block->arena, &sorted, at, item);
    }
    list_add_all(block->arena, &sorted, others);
    block->items.count = 0;
    list_add_all(block->arena, &block->items, sorted);
}

// As [for name in ["a", "b"] : "https://example.org/${name}"].
static void share_start(Phrase *list) {
    enum { FEWEST = 4, SHORTEST = 20, LONGEST_REST = 130 };
    size_t start = SIZE_MAX, rest = 0;
    EACH (const Phrase, item, list->parts) {
        if (item->kind != PHRASE_TEXT || !text_is_alphanumeric_or(item->text, "/:._-"))
            return;
        size_t same = 0;
        while (same < start && item->text[same] && item->text[same] == list->parts.items[0]->text[same])
            same++;
        start = same;
    }
    while (list->parts.count >= FEWEST && start > 0 && list->parts.items[0]->text[start - 1] != '/')
        start--;
    Strings ends = {0};
    EACH (const Phrase, item, list->parts) {
        list_add(list->arena, &ends, item->text + MIN(start, strlen(item->text)));
        rest += strlen(ends.items[item_index]) + strlen("\"\", ");
    }
    if (list->parts.count < FEWEST || start < SHORTEST || rest > LONGEST_REST)
        return;
    list->text = text_format(list->arena, "[for name in [\"%s\"] : \"%.*s${name}\"]",
                             text_join(list->arena, &ends, "\", \""), (int)start, list->parts.items[0]->text);
    list->kind = PHRASE_CODE;
    list->parts.count = 0;
}

static void tidy_block(const BlockSchema *schema, Draft *block) {
    sort_fields(schema, block);
    EACH (Draft, item, block->items) {
        if (item->kind == DRAFT_FIELD && item->value->kind == PHRASE_LIST)
            share_start(item->value);
        else if (item->kind == DRAFT_BLOCK && !item->withdrawn && schema_child(schema, item->name))
            tidy_block(schema_child(schema, item->name), item);
    }
}

void work_tidy(Takeover *takeover) {
    tidy_block(takeover->work->schema, takeover->block);
}
