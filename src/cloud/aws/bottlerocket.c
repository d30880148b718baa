// Bottlerocket's user data. TOML allows a table only once, so kc's keys go under the user's own header where
// there is one, and at the end otherwise.
#include "base/json.h"
#include "cloud/aws/eks.h"
#include "cloud/aws/nodes.h"

#include <string.h>

// A path has a newline after each of its steps, so that it starts with its parents' paths.
typedef struct {
    const char *table; // of a header, its own path
    const char *path;
    bool header;
    size_t end; // the offset after its last line
} TomlItem;

typedef struct {
    LIST(TomlItem) items;
    size_t bad_line; // the first that is neither a header nor a key with a value; 0 if there is none
} TomlOutline;

static const char BARE_KEY[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-";

static const char *after_blanks(const char *at) {
    return at + strspn(at, " \t\r");
}

// Each of these returns NULL where the text is not what it reads.

static const char *after_string(const char *at) {
    char quote = *at;
    bool multiline = at[1] == quote && at[2] == quote;
    for (at += multiline ? 3 : 1; *at && (multiline || *at != '\n'); at++) {
        if (quote == '"' && *at == '\\' && at[1])
            at++;
        else if (*at == quote && !multiline)
            return at + 1;
        else if (*at == quote && at[1] == quote && at[2] == quote && at[3] != quote)
            return at + 3;
    }
    return NULL;
}

static const char *read_key(const char *at, Buffer *path) {
    for (;; at++) {
        at = after_blanks(at);
        size_t quoted = *at == '"' || *at == '\'';
        const char *end = quoted ? after_string(at) : at + strspn(at, BARE_KEY);
        if (!end || end == at)
            return NULL;
        buffer_add_bytes(path, at + quoted, (size_t)(end - at) - 2 * quoted);
        buffer_add_char(path, '\n');
        at = after_blanks(end);
        if (*at != '.')
            return at;
    }
}

// The rest of a line, and of the lines that its strings and brackets span.
static const char *after_value(const char *at) {
    size_t depth = 0;
    while (at && *at && (*at != '\n' || depth > 0)) {
        if (*at == '"' || *at == '\'') {
            at = after_string(at);
        } else if (*at == '#') {
            at += strcspn(at, "\n");
        } else {
            depth += *at == '[' || *at == '{';
            depth -= depth > 0 && (*at == ']' || *at == '}');
            at++;
        }
    }
    return !at || depth > 0 ? NULL : at + (*at == '\n');
}

static const char *read_item(Arena *arena, const char *at, const char *table, TomlItem *item) {
    Buffer path = {.arena = arena};
    item->header = *at == '[';
    if (!item->header)
        buffer_add(&path, table);
    at = read_key(at + strspn(at, "["), &path);
    if (!at || *at != (item->header ? ']' : '='))
        return NULL;
    item->path = buffer_text(&path);
    item->table = item->header ? item->path : table;
    return after_value(at + 1);
}

static size_t line_of(const char *text, const char *place) {
    size_t line = 1;
    for (const char *at = text; at < place; at++)
        line += *at == '\n';
    return line;
}

// Where the tables and keys of a TOML text are. It finds where each value ends, and does not judge the value.
static TomlOutline toml_outline(Arena *arena, const char *text) {
    TomlOutline outline = {0};
    const char *table = "";
    for (const char *at = after_blanks(text); *at; at = after_blanks(at)) {
        if (*at == '#' || *at == '\n') {
            at = after_value(at);
            continue;
        }
        TomlItem *item = NEW(arena, TomlItem);
        const char *end = read_item(arena, at, table, item);
        if (!end) {
            outline.bad_line = line_of(text, at);
            break;
        }
        item->end = (size_t)(end - text);
        list_add(arena, &outline.items, item);
        table = item->table;
        at = end;
    }
    return outline;
}

size_t aws_bad_toml_line(Arena *arena, const char *text) {
    return toml_outline(arena, text).bad_line;
}

static const char KUBERNETES[] = "settings\nkubernetes\n";

static const char *quoted(Arena *arena, const char *text) {
    Buffer out = {.arena = arena};
    json_add_string(&out, text);
    return buffer_text(&out);
}

// `tables` maps a table's path to its keys, and those to their values as TOML text.
static void put_at(Term *tables, const char *path, const char *key, Term *value) {
    if (!term_get(tables, path))
        term_put(tables, path, term_map(tables->arena));
    term_put(term_get(tables, path), key, value);
}

static void put(Term *tables, const char *subtable, const char *key, Term *value) {
    put_at(tables, subtable ? text_format(tables->arena, "%s%s\n", KUBERNETES, subtable) : KUBERNETES, key,
           value);
}

static void put_text(Term *tables, const char *subtable, const char *key, const char *text) {
    if (text)
        put(tables, subtable, key, term_string(tables->arena, quoted(tables->arena, text)));
}

static Term *text_list(Arena *arena, const Strings *texts) {
    Strings items = {0};
    EACH (const char, text, *texts)
        list_add(arena, &items, quoted(arena, text));
    return term_format(arena, "[%s]", text_join(arena, &items, ", "));
}

static void put_kubelet_setting(Term *tables, const char *name, const Value *value) {
    Arena *arena = tables->arena;
    if (value->kind == VALUE_MAP) {
        EACH_ENTRY (entry, value->fields)
            put_text(tables, name, entry->key, aws_scalar_text(arena, ((const Field *)entry->value)->value));
    } else if (value->kind == VALUE_LIST) {
        Strings texts = {0};
        EACH (const Value, item, value->items)
            list_add(arena, &texts, aws_scalar_text(arena, item));
        put(tables, NULL, name, text_list(arena, &texts));
    } else if (value->kind == VALUE_BOOL || value->kind == VALUE_INTEGER) {
        put(tables, NULL, name, term_string(arena, aws_scalar_text(arena, value)));
    } else {
        put_text(tables, NULL, name, aws_scalar_text(arena, value));
    }
}

// Any change to user data rolls the nodes, so the order of the source must not show.
static void put_registration(Term *tables, const Pool *pool) {
    Arena *arena = tables->arena;
    Map labels = {0};
    EACH (const Setting, label, pool->node_labels.items)
        map_put(arena, &labels, label->key, label->text);
    Strings keys = map_sorted_keys(arena, &labels);
    EACH (const char, key, keys)
        put_text(tables, "node-labels", key, map_get(&labels, key));
    Map effects = {0};
    EACH (const Taint, taint, pool->node_taints) {
        Strings *of_key = map_get_or_new(arena, &effects, taint->key, Strings);
        list_add(arena, of_key, text_format(arena, "%s:%s", taint->value, taint->effect));
    }
    keys = map_sorted_keys(arena, &effects);
    EACH (const char, key, keys) {
        strings_sort(map_get(&effects, key));
        put(tables, "node-taints", key, text_list(arena, map_get(&effects, key)));
    }
}

static bool sets(const TomlOutline *outline, Arena *arena, const char *table, const char *key) {
    const char *path = text_format(arena, "%s%s\n", table, key);
    EACH (const TomlItem, item, outline->items)
        if (text_equal(item->path, path))
            return true;
    return false;
}

static void put_gpu_sharing(Term *tables, const Pool *pool) {
    Arena *arena = tables->arena;
    put_at(tables, "settings\nkubelet-device-plugins\nnvidia\n", "device-sharing-strategy",
           term_string(arena, "\"time-slicing\""));
    const char *slicing = "settings\nkubelet-device-plugins\nnvidia\ntime-slicing\n";
    put_at(tables, slicing, "replicas", term_string(arena, pool->gpu.sharing.text));
    put_at(tables, slicing, "rename-by-default", term_string(arena, "false"));
}

// The commands are those that Karpenter writes for an instanceStorePolicy.
static void put_local_disks(Term *tables) {
    Arena *arena = tables->arena;
    const char *table = "settings\nbootstrap-commands\n000-local-disks\n";
    put_at(tables, table, "commands",
           term_string(
               arena,
               "[[\"apiclient\", \"ephemeral-storage\", \"init\"], [\"apiclient\", \"ephemeral-storage\", "
               "\"bind\", \"--dirs\", \"/var/lib/containerd\", \"/var/lib/kubelet\", \"/var/log/pods\"]]"));
    put_at(tables, table, "essential", term_string(arena, "true"));
    put_at(tables, table, "mode", term_string(arena, "\"always\""));
}

// What kc only works out for itself gives way to the user's TOML. Karpenter writes all but the GPUs'
// settings.
static Term *own_tables(Arena *arena, const Cluster *cluster, const Pool *pool, const TomlOutline *outline,
                        Contact contact) {
    static const char admin[] = "settings\nhost-containers\nadmin\n";
    Term *tables = term_map(arena);
    if (setting_known(&pool->gpu.sharing))
        put_gpu_sharing(tables, pool);
    if (pool->is == POOL_KARPENTER)
        return tables;
    if (aws_joins_by_itself(pool)) {
        put_text(tables, NULL, "cluster-name", cluster->head.name.text);
        put(tables, NULL, "api-server", term_concat(arena, "\"{}\"", contact.endpoint));
        put(tables, NULL, "cluster-certificate", term_concat(arena, "\"{}\"", contact.ca));
        Term *dns =
            aws_is_ipv6(cluster) ? contact.ipv6_dns : term_string(arena, aws_dns_address(arena, cluster));
        if (dns && !sets(outline, arena, KUBERNETES, "cluster-dns-ip"))
            put(tables, NULL, "cluster-dns-ip", term_concat(arena, "\"{}\"", dns));
        put_registration(tables, pool);
    }
    if (aws_has_ssh_key(pool) && !sets(outline, arena, admin, "enabled"))
        put_at(tables, admin, "enabled", term_string(arena, "true")); // only that container runs sshd
    if (pool->local_disks.flag)
        put_local_disks(tables);
    int64_t max_pods = aws_max_pods(cluster, pool);
    if (max_pods > 0 && (setting_known(&pool->max_pods) || !sets(outline, arena, KUBERNETES, "max-pods")))
        put(tables, NULL, "max-pods", term_int(arena, max_pods));
    EACH_ENTRY (entry, *pool_kubelet_fields(pool))
        put_kubelet_setting(tables, aws_kubelet_key(entry->key)->bottlerocket,
                            ((const Field *)entry->value)->value);
    return tables;
}

static const char *dotted(Arena *arena, const char *path) {
    return text_replace(arena, text_copy(arena, path, strlen(path) - 1), "\n", ".");
}

static bool clashes(Arena *arena, const TomlItem *item, const char *table, const Term *keys) {
    if (text_starts_with(item->path, table) && strlen(item->path) > strlen(table)) {
        const char *rest = item->path + strlen(table);
        if (term_get(keys, text_copy(arena, rest, strcspn(rest, "\n"))))
            return true;
    }
    // A dotted key or an inline table defines the table from above, and no header may then open it.
    return !item->header && strlen(item->table) < strlen(table) &&
           (text_starts_with(item->path, table) || text_starts_with(table, item->path));
}

const char *aws_bottlerocket_clash(Arena *arena, const Cluster *cluster, const Pool *pool) {
    TomlOutline outline = toml_outline(arena, pool->user_data.text);
    Term *later = term_string(arena, "");
    Term *tables = own_tables(arena, cluster, pool, &outline, (Contact){later, later, later});
    EACH (const TomlItem, item, outline.items)
        EACH_ENTRY (table, tables->entries)
            if (clashes(arena, item, table->key, term_get(tables, table->key)))
                return dotted(arena, item->path);
    return NULL;
}

// The tables below settings.kubernetes are keyed by the user's labels, taints and resources.
static bool has_plain_keys(const char *table) {
    return text_equal(table, KUBERNETES) || !text_starts_with(table, KUBERNETES);
}

static void add_keys(Term *parts, const Term *keys, bool bare) {
    Arena *arena = parts->arena;
    EACH_ENTRY (entry, keys->entries) {
        Term *key = term_string(arena, bare ? entry->key : quoted(arena, entry->key));
        term_append(parts, term_concat(arena, "{} = {}\n", key, term_get(keys, entry->key)));
    }
}

Term *aws_bottlerocket_settings(Arena *arena, const Cluster *cluster, const Pool *pool, Contact contact) {
    const char *script = aws_user_script(arena, pool);
    const char *text = script ? script : "";
    TomlOutline outline = toml_outline(arena, text);
    Term *tables = own_tables(arena, cluster, pool, &outline, contact);
    Term *parts = term_list(arena);
    Strings placed = {0};
    size_t copied = 0;
    EACH (const TomlItem, item, outline.items) {
        if (!item->header || !term_get(tables, item->path))
            continue;
        term_append(parts, term_string(arena, text_copy(arena, text + copied, item->end - copied)));
        add_keys(parts, term_get(tables, item->path), has_plain_keys(item->path));
        strings_add_once(arena, &placed, item->path);
        copied = item->end;
    }
    term_append(parts, term_string(arena, script ? text + copied : NULL));
    EACH_ENTRY (table, tables->entries) {
        if (strings_contain(&placed, table->key))
            continue;
        term_append(parts, term_format(arena, "%s[%s]\n", parts->items.count > 0 ? "\n" : "",
                                       dotted(arena, table->key)));
        add_keys(parts, term_get(tables, table->key), has_plain_keys(table->key));
    }
    return parts->items.count > 0 ? term_join(arena, parts) : NULL;
}
