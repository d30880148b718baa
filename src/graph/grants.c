// A cloud keeps one copy of a grant or a rule. If it came at a new address while its old one went, an apply
// would make it and take it away, in either order. So it keeps its address, whichever block asks for it.
//
// The ledger knows a grant by a hash of what it grants. Its line has its address, and then the one that its
// block would give it, if that is another.
#include "graph/ledger.h"

#include "base/hash.h"

#include <ctype.h>

typedef struct {
    Node *node;
    const char *key;    // in the ledger
    const char *usual;  // the address that its block gives it
    const char *placed; // the address that it gets; NULL until then
} Grant;

typedef LIST(Grant) Grants;

typedef struct {
    Arena *arena;
    Graph *graph;
    Grants grants;
    Map taken;     // addresses, to their nodes
    Map in_ledger; // the lines, by each address that they have
    Map by_usual;  // those of grants that are not at their usual address, by that
    bool clashes;  // two nodes have one address, which finishing reports
} Placing;

static void describe(Buffer *out, const Term *term);

static void describe_grant(Buffer *out, const Node *grant, const char *without) {
    EACH_TERM_ENTRY (entry, grant->arguments)
        if (text_among(entry->key, grant->grant_keys) && !text_equal(entry->key, without))
            describe(out, entry->value);
}

static void describe(Buffer *out, const Term *term) {
    const Node *node = term->kind == TERM_REFERENCE ? term->node : NULL;
    if (term->kind == TERM_STRING || term->kind == TERM_NUMBER)
        buffer_add(out, term->text);
    else if (node && node->grant_keys)
        describe_grant(out, node, NULL);
    else if (node)
        buffer_format(out, "%s.%s.%s", node->type, node->first_name ? node->first_name : node->name,
                      term->path ? term->path : "");
    else if (term->kind == TERM_LIST || term->kind == TERM_CALL)
        EACH (const Term, item, term->items)
            describe(out, item);
    else if (term->kind == TERM_MAP)
        EACH_TERM_ENTRY (entry, term)
            describe(out, entry->value);
    buffer_add_char(out, '\n');
}

// A hash of what it grants, less the argument `without`, which may be NULL.
static const char *grant_hash(const Node *grant, const char *without) {
    Arena *arena = grant->graph->arena;
    Buffer text = {.arena = arena};
    buffer_add(&text, grant->type);
    describe_grant(&text, grant, without);
    return hash_text(arena, buffer_text(&text));
}

static bool is_adopted_address(const Graph *graph, const char *address) {
    EACH (const Adoption, adoption, graph->adoptions)
        if (text_equal(adoption->address, address))
            return true;
    return false;
}

// Only a labelled block's grant can change its address, and an `adopt` says where it is to be.
static void find_grants(Placing *placing) {
    Map seen = {0};
    EACH (Node, node, placing->graph->nodes) {
        if (node->kind != NODE_RESOURCE)
            continue;
        const char *address = node_address(node);
        placing->clashes |= map_get(&seen, address) != NULL;
        map_put(placing->arena, &seen, address, node);
        bool can_move = node->grant_keys && !node->forgotten && strchr(node->origin.path, '.') &&
                        !is_adopted_address(placing->graph, address);
        const char *key =
            can_move ? text_format(placing->arena, GRANT_IN_LEDGER "%s", grant_hash(node, NULL)) : NULL;
        // Two that are alike, as with one deploy-time range, cannot share a line.
        if (!key || map_get(&seen, key)) {
            map_put(placing->arena, &placing->taken, address, node);
            continue;
        }
        Grant *grant = COPY(placing->arena, Grant, {node, key, address});
        map_put(placing->arena, &seen, key, node);
        list_add(placing->arena, &placing->grants, grant);
    }
}

// A name from the ledger becomes code.
static bool is_safe_name(const char *name) {
    return *name && !isdigit((unsigned char)*name) && text_is_alphanumeric_or(name, "_");
}

// `line` is the ledger's, or NULL.
static void place(Placing *placing, Grant *grant, const char *line) {
    if (grant->placed || !line)
        return;
    Node *node = grant->node;
    const char *address = text_copy(placing->arena, line, strcspn(line, " "));
    const char *type = node_address_under(node, "");
    const char *name = text_starts_with(address, type) ? address + strlen(type) : "";
    if (!is_safe_name(name) || map_get(&placing->taken, address))
        return;
    // After a rename it moves on from there, unless the state may have another grant at the new address.
    bool moves = strings_contain(&node->former_names, name) && !map_get(&placing->taken, grant->usual) &&
                 !map_get(&placing->in_ledger, grant->usual);
    map_put(placing->arena, &placing->taken, address, node);
    grant->placed = moves ? grant->usual : address;
    map_put(placing->arena, &placing->taken, grant->placed, node);
    if (!text_equal(grant->placed, grant->usual)) {
        node->name = name;
        node->former_names = (Strings){0};
    }
}

static void place_anew(Placing *placing, Grant *grant) {
    place(placing, grant, grant->usual);
    for (int copy = 2; !grant->placed; copy++)
        place(placing, grant, text_format(placing->arena, "%s_%d", grant->usual, copy));
}

static void index_ledger(Placing *placing, const Map *ledger) {
    EACH_ENTRY (line, *ledger) {
        if (!text_starts_with(line->key, GRANT_IN_LEDGER))
            continue;
        Strings addresses = text_split(placing->arena, line->value, " ");
        EACH (const char, address, addresses)
            map_put(placing->arena, &placing->in_ledger, address, line->value);
        if (addresses.count > 1)
            map_put(placing->arena, &placing->by_usual, addresses.items[1], line->value);
    }
}

// An edit of a grant replaces it where it is, in order.
static void place_edited(Placing *placing) {
    EACH (Grant, grant, placing->grants) {
        place(placing, grant, map_get(&placing->by_usual, grant->usual));
        EACH (const char, name, grant->node->former_names)
            place(placing, grant, map_get(&placing->by_usual, node_address_under(grant->node, name)));
    }
}

// Nothing moves from an address that another grant holds, and a patch may use the usual one.
static void follow(const Placing *placing, const Grant *grant) {
    Node *node = grant->node;
    Strings unused = {0};
    EACH (const char, name, node->former_names) {
        const Node *holder = map_get(&placing->taken, node_address_under(node, name));
        if (!holder || holder == node)
            list_add(placing->arena, &unused, name);
    }
    node->former_names = unused;
    EACH (Patch, patch, placing->graph->patches)
        if (text_equal(patch->address, grant->usual) && !map_get(&placing->taken, grant->usual))
            patch->address = grant->placed;
}

void ledger_place_grants(Graph *graph, Memory *memory) {
    Placing placing = {graph->arena, graph};
    Ledger *ledger = &memory->resources;
    find_grants(&placing);
    if (placing.clashes)
        return;
    index_ledger(&placing, &ledger->before);
    // Those that stay as they are come first, so that a rename leads to no address that one of them holds.
    EACH (Grant, grant, placing.grants)
        if (grant->node->former_names.count == 0)
            place(&placing, grant, map_get(&ledger->before, grant->key));
    EACH (Grant, grant, placing.grants)
        place(&placing, grant, map_get(&ledger->before, grant->key));
    place_edited(&placing);
    EACH (Grant, grant, placing.grants)
        place_anew(&placing, grant);
    EACH (const Grant, grant, placing.grants) {
        follow(&placing, grant);
        map_put(memory->arena, &ledger->now, grant->key,
                text_equal(grant->placed, grant->usual)
                    ? grant->placed
                    : text_format(memory->arena, "%s %s", grant->placed, grant->usual));
    }
}

// A rule with several ranges is several rules to the cloud, which refuses one that it has already. Nothing
// orders the making of one resource after the deletion of another, so a range never goes from one to another.
// The ledger has a line for each resource, with its items.

#define ITEMS_IN_LEDGER "items."

typedef struct {
    Arena *arena;
    Graph *graph;
    Map by_item;   // "HASH ITEM" to the name of the resource that has it
    Map resources; // by address, earlier ones too
} ItemPlacing;

static Term *items_of(const Node *node) {
    Term *list = node->grant_list && !node->forgotten ? term_get(node->arguments, node->grant_list) : NULL;
    return list && list->kind == TERM_LIST ? list : NULL;
}

// A patch or an `adopt` speaks of the resource as its block gives it.
static bool is_patched_or_adopted(const Node *node) {
    const char *address = node_address(node);
    EACH (const Patch, patch, node->graph->patches)
        if (text_equal(patch->address, address))
            return true;
    return is_adopted_address(node->graph, address);
}

static void read_ledger(ItemPlacing *placing, const Map *ledger) {
    EACH_ENTRY (line, *ledger) {
        Strings steps = text_starts_with(line->key, ITEMS_IN_LEDGER)
                            ? text_split(placing->arena, line->key, ".")
                            : (Strings){0};
        const char *name = steps.count == 3 ? steps.items[2] : "";
        if (!is_safe_name(name))
            continue;
        Strings items = text_split(placing->arena, line->value, " ");
        EACH (const char, item, items)
            map_put(placing->arena, &placing->by_item,
                    text_format(placing->arena, "%s %s", steps.items[1], item), name);
    }
}

static Node *empty_twin(ItemPlacing *placing, const Node *node, const char *name) {
    graph_section(placing->graph, node->subject, node->origin);
    Node *twin = graph_resource(placing->graph, node->type, "%s", name);
    twin->grant_keys = node->grant_keys;
    twin->grant_list = node->grant_list;
    twin->create_first = node->create_first;
    EACH_TERM_ENTRY (entry, node->arguments)
        term_put(twin->arguments, entry->key,
                 text_equal(entry->key, node->grant_list) ? term_list(placing->arena) : entry->value);
    node_after_all(twin, &node->after);
    map_put(placing->arena, &placing->resources, node_address(twin), twin);
    return twin;
}

static Node *holder_of(ItemPlacing *placing, Node *node, const char *hash, const Term *item) {
    const char *name =
        item->kind == TERM_STRING
            ? map_get(&placing->by_item, text_format(placing->arena, "%s %s", hash, item->text))
            : NULL;
    Node *holder = name ? map_get(&placing->resources, node_address_under(node, name)) : node;
    if (!holder)
        return empty_twin(placing, node, name);
    return holder != node && items_of(holder) && !is_patched_or_adopted(holder) &&
                   text_equal(grant_hash(holder, holder->grant_list), hash)
               ? holder
               : node;
}

// The provider replaces a rule whose items change places, and they come sorted, before deploy-time ones.
static void insert_in_order(Node *holder, Term *item) {
    Term *list = term_list(item->arena);
    EACH (Term, other, items_of(holder)->items) {
        if (item && (other->kind != TERM_STRING || strcmp(item->text, other->text) < 0)) {
            term_append(list, item);
            item = NULL;
        }
        term_append(list, other);
    }
    term_append(list, item);
    term_put(holder->arguments, holder->grant_list, list);
}

static bool comes_after(const Node *node, const Node *earlier) {
    EACH (const Node, each, node->after)
        if (each == earlier)
            return true;
    return false;
}

static void return_items_to_holders(ItemPlacing *placing, Node *node) {
    const char *hash = grant_hash(node, node->grant_list);
    Term *own = term_list(placing->arena);
    EACH (Term, item, items_of(node)->items) {
        Node *holder = holder_of(placing, node, hash, item);
        if (holder == node) {
            term_append(own, item);
            continue;
        }
        insert_in_order(holder, item);
        EACH (Node, later, placing->graph->nodes)
            if (later != holder && comes_after(later, node))
                node_after(later, holder);
    }
    if (own->items.count < items_of(node)->items.count)
        term_put(node->arguments, node->grant_list, own);
}

static void drop_emptied(Nodes *nodes) {
    size_t kept = 0;
    EACH (Node, node, *nodes)
        if (!items_of(node) || items_of(node)->items.count > 0)
            nodes->items[kept++] = node;
    nodes->count = kept;
}

static void note_items(const Node *node, Memory *memory) {
    Arena *arena = memory->arena;
    Strings texts = {0};
    EACH (const Term, item, items_of(node)->items)
        if (item->kind == TERM_STRING && !item->secret)
            list_add(arena, &texts, item->text);
    if (texts.count > 0)
        map_put(arena, &memory->resources.now,
                text_format(arena, ITEMS_IN_LEDGER "%s.%s", grant_hash(node, node->grant_list), node->name),
                text_join(arena, &texts, " "));
}

void ledger_place_grant_items(Graph *graph, Memory *memory) {
    ItemPlacing placing = {graph->arena, graph};
    read_ledger(&placing, &memory->resources.before);
    Nodes movable = {0};
    EACH (Node, node, graph->nodes) {
        if (!node->grant_list)
            continue;
        EACH (const char, name, node->former_names)
            map_put(graph->arena, &placing.resources, node_address_under(node, name), node);
        map_put(graph->arena, &placing.resources, node_address(node), node);
        if (items_of(node) && !is_patched_or_adopted(node))
            list_add(graph->arena, &movable, node);
    }
    EACH (Node, node, movable)
        return_items_to_holders(&placing, node);
    drop_emptied(&graph->nodes);
    EACH (Node, node, graph->nodes) {
        drop_emptied(&node->after);
        if (items_of(node))
            note_items(node, memory);
    }
}
