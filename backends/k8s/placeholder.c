// YAML has no functions or references. Calls are worked out as far as their arguments are known, and what is
// left gets a placeholder.
#include "backends/k8s/placeholder.h"

#include "base/json.h"
#include "base/text.h"
#include "graph/finish.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>

static void add_json(Buffer *out, const Term *term) {
    if (term->kind == TERM_STRING) {
        json_add_string(out, term->text);
    } else if (term->kind == TERM_LIST) {
        buffer_add_char(out, '[');
        EACH (const Term, item, term->items) {
            buffer_add(out, item_index > 0 ? "," : "");
            add_json(out, item);
        }
        buffer_add_char(out, ']');
    } else if (term->kind == TERM_MAP) {
        buffer_add_char(out, '{');
        EACH_TERM_ENTRY (entry, term) {
            buffer_add(out, entry_index > 0 ? "," : "");
            json_add_string(out, entry->key);
            buffer_add_char(out, ':');
            add_json(out, entry->value);
        }
        buffer_add_char(out, '}');
    } else {
        buffer_add(out, term->kind == TERM_NULL ? "null" : term_scalar_text(term));
    }
}

// For a term without references or calls.
static const char *constant_json(const Term *term) {
    Buffer out = {.arena = term->arena};
    add_json(&out, term);
    return buffer_text(&out);
}

static void note_reference(Term *reference, void *found) {
    *(const Term **)found = reference;
}

static bool is_constant(Term *term) {
    const Term *found = NULL;
    term_each_reference(term, note_reference, (void *)&found);
    return !found;
}

static bool all_of_kind(const Term *list, TermKind kind) {
    EACH (const Term, item, list->items)
        if (item->kind != kind)
            return false;
    return true;
}

static Term *joined_lists(const Term *lists) {
    Term *joined = term_list(lists->arena);
    EACH (const Term, list, lists->items)
        EACH (Term, item, list->items)
            term_append(joined, item);
    return joined;
}

static Term *merged_maps(const Term *maps) {
    Term *merged = term_map(maps->arena);
    EACH (const Term, map, maps->items) {
        EACH_TERM_ENTRY (entry, map) {
            term_put_computed(merged,
                              entry->computed_key ? entry->computed_key : term_string(map->arena, entry->key),
                              entry->value);
        }
    }
    return merged;
}

// NULL if the result is known only at deploy time.
static Term *result_of(Function function, Term *arguments) {
    Arena *arena = arguments->arena;
    Term *const *items = arguments->items.items;
    bool literal = all_of_kind(arguments, TERM_STRING);
    switch (function) {
    case CALL_CONCAT:
        return term_join(arena, arguments);
    case CALL_CONCAT_LISTS:
        return all_of_kind(arguments, TERM_LIST) ? joined_lists(arguments) : NULL;
    case CALL_MERGE:
        return all_of_kind(arguments, TERM_MAP) ? merged_maps(arguments) : NULL;
    case CALL_JSON:
        return is_constant(arguments) ? term_string(arena, constant_json(items[0])) : NULL;
    case CALL_BASE64:
        return literal ? term_string(arena, text_base64(arena, items[0]->text)) : NULL;
    case CALL_LAST_STEP:
        return literal ? term_string(arena, text_last_step(items[0]->text)) : NULL;
    case CALL_BASE64_DECODE:
    case CALL_IPV6_SUBNET:
    case CALL_FIRST_THERE:
    case CALL_COUNT_WITHIN:
    case CALL_LARGEST_LABELLED:
    case CALL_BLOCK_EACH:
        return NULL; // only ever of deploy-time values
    case CALL_REPLACE:
        return literal
                   ? term_string(arena, text_replace(arena, items[0]->text, items[1]->text, items[2]->text))
                   : NULL;
    }
    return NULL;
}

static Term *fold_items(const Term *term) {
    Term *items = term_list(term->arena);
    EACH (const Term, item, term->items)
        term_append(items, placeholder_fold_constants(item));
    if (term->kind == TERM_LIST)
        return items;
    Term *result = result_of(term->function, items);
    if (result)
        return result;
    items->kind = TERM_CALL;
    items->function = term->function;
    return items;
}

Term *placeholder_fold_constants(const Term *term) {
    if (term->kind == TERM_REFERENCE || term_is_literal(term))
        return (Term *)term;
    if (term->kind != TERM_MAP)
        return fold_items(term);
    Term *map = term_map(term->arena);
    EACH_TERM_ENTRY (entry, term) {
        Term *key = entry->computed_key ? placeholder_fold_constants(entry->computed_key)
                                        : term_string(term->arena, entry->key);
        term_put_computed(map, key, placeholder_fold_constants(entry->value));
    }
    return map;
}

// A text placeholder stands inside double quotes and is filled with escaped text. Any other stands bare and
// is filled with JSON, which is YAML too. What substitution cannot do (encode, join lists) has a placeholder
// of its own.

#define LETTERS_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

// Exporting one of these would break the reader's shell, or its value would be taken for theirs.
static const char SHELL_NAMES[] =
    "EDITOR ENV EUID GID GROUPS HOME HOSTNAME IFS KUBECONFIG LANG LOGNAME PATH PPID PWD "
    "RANDOM SECONDS SHELL TERM TMPDIR UID USER USERNAME";

static size_t *take(Placeholders *placeholders, const char *name) {
    size_t *derived = map_get(&placeholders->taken, name);
    if (!derived) {
        derived = NEW(placeholders->arena, size_t);
        map_put(placeholders->arena, &placeholders->taken, name, derived);
    }
    return derived;
}

static void avoid_names_in_text(Placeholders *placeholders, const char *text) {
    while ((text = strchr(text, '$'))) {
        text += 1 + (text[1] == '{');
        take(placeholders, text_copy(placeholders->arena, text, strspn(text, LETTERS_AND_DIGITS "_")));
    }
}

void placeholder_avoid_names_in(Placeholders *placeholders, const Term *term) {
    if (term->kind == TERM_STRING) {
        avoid_names_in_text(placeholders, term->text);
    } else if (term->kind == TERM_LIST || term->kind == TERM_CALL) {
        EACH (const Term, item, term->items)
            placeholder_avoid_names_in(placeholders, item);
    } else if (term->kind == TERM_MAP) {
        EACH_TERM_ENTRY (entry, term) {
            avoid_names_in_text(placeholders, entry->key);
            if (entry->computed_key)
                placeholder_avoid_names_in(placeholders, entry->computed_key);
            placeholder_avoid_names_in(placeholders, entry->value);
        }
    }
}

static const char *free_name(Placeholders *placeholders, const char *wanted) {
    Arena *arena = placeholders->arena;
    const char *word = text_format(arena, "%s%s", isdigit((unsigned char)*wanted) ? "_" : "", wanted);
    const char *base = text_underscored(arena, text_upper(arena, word), "");
    const char *name = base;
    while (map_get(&placeholders->taken, name) || text_among(name, SHELL_NAMES))
        name = text_format(arena, "%s_%zu", base, ++*take(placeholders, base) + 1);
    take(placeholders, name);
    return name;
}

static Placeholder *placeholder_for(Placeholders *placeholders, const char *key, const Term *term,
                                    const char *name) {
    Placeholder *placeholder = map_get(&placeholders->all, key);
    if (!placeholder) {
        placeholder = NEW(placeholders->arena, Placeholder);
        *placeholder = (Placeholder){.name = free_name(placeholders, name), .term = term, .filter = key};
        map_put(placeholders->arena, &placeholders->all, key, placeholder);
    }
    return placeholder;
}

static Placeholder *for_reference(Placeholders *placeholders, const Term *reference) {
    const char *name = root_output_name(reference);
    Placeholder *placeholder = placeholder_for(placeholders, name, reference, name);
    placeholder->filter = text_format(placeholders->arena, "%s(\"%s\")",
                                      deployment_gives_text(reference) ? "text" : "json", placeholder->name);
    map_put(placeholders->arena, &placeholders->in_file, placeholder->name, placeholder);
    return placeholder;
}

// A call as a jq filter.
typedef struct {
    Placeholders *placeholders;
    Buffer out;
    const char *first_name; // of a reference in it
} Filter;

static void add_filter(Filter *filter, const Term *term);

static void add_filters(Filter *filter, const Term *list, const char *open, const char *between,
                        const char *close) {
    buffer_add(&filter->out, open);
    EACH (const Term, item, list->items) {
        buffer_add(&filter->out, item_index > 0 ? between : "");
        add_filter(filter, item);
    }
    buffer_add(&filter->out, close);
}

static void add_call_filter(Filter *filter, const Term *call) {
    Term *const *items = call->items.items;
    switch (call->function) {
    case CALL_CONCAT:
        add_filters(filter, call, "([", ", ", "] | map(tostring) | add)");
        break;
    case CALL_CONCAT_LISTS:
    case CALL_MERGE:
        add_filters(filter, call, "(", " + ", ")");
        break;
    case CALL_JSON:
        add_filters(filter, call, "(", "", " | tojson)");
        break;
    case CALL_BASE64:
        add_filters(filter, call, "(", "", " | @base64)");
        break;
    case CALL_BASE64_DECODE:
        add_filters(filter, call, "(", "", " | @base64d)");
        break;
    case CALL_LAST_STEP:
        add_filters(filter, call, "(", "", " | split(\"/\") | last)");
        break;
    case CALL_IPV6_SUBNET:
    case CALL_FIRST_THERE:
    case CALL_COUNT_WITHIN:
    case CALL_LARGEST_LABELLED:
    case CALL_BLOCK_EACH:
        assert(!"these are only in a cloud's resources, and never in a Kubernetes object");
        break;
    case CALL_REPLACE:
        buffer_add_char(&filter->out, '(');
        add_filter(filter, items[0]);
        buffer_format(&filter->out, " | split(%s) | join(%s))", constant_json(items[1]),
                      constant_json(items[2]));
    }
}

static void add_map_filter(Filter *filter, const Term *map) {
    buffer_add_char(&filter->out, '{');
    EACH_TERM_ENTRY (entry, map) {
        buffer_add(&filter->out, entry_index > 0 ? ", (" : "(");
        add_filter(filter, entry->computed_key ? entry->computed_key : term_string(map->arena, entry->key));
        buffer_add(&filter->out, "): ");
        add_filter(filter, entry->value);
    }
    buffer_add_char(&filter->out, '}');
}

static void add_filter(Filter *filter, const Term *term) {
    if (term->kind == TERM_REFERENCE) {
        const Placeholder *placeholder = for_reference(filter->placeholders, term);
        buffer_add(&filter->out, placeholder->filter);
        if (!filter->first_name)
            filter->first_name = placeholder->name;
    } else if (term->kind == TERM_CALL) {
        add_call_filter(filter, term);
    } else if (term->kind == TERM_LIST) {
        add_filters(filter, term, "[", ", ", "]");
    } else if (term->kind == TERM_MAP) {
        add_map_filter(filter, term);
    } else {
        buffer_add(&filter->out, constant_json(term));
    }
}

static Placeholder *for_call(Placeholders *placeholders, const Term *call) {
    static const char *const ENDINGS[] = {
        [CALL_CONCAT] = "JOINED",    [CALL_CONCAT_LISTS] = "JOINED", [CALL_MERGE] = "MERGED",
        [CALL_JSON] = "JSON",        [CALL_BASE64] = "BASE64",       [CALL_BASE64_DECODE] = "DECODED",
        [CALL_REPLACE] = "REPLACED", [CALL_LAST_STEP] = "NAME",      [CALL_IPV6_SUBNET] = "SUBNET",
    };
    Filter filter = {.placeholders = placeholders, .out = {.arena = placeholders->arena}};
    add_filter(&filter, call);
    const char *name = text_format(placeholders->arena, "%s_%s",
                                   filter.first_name ? filter.first_name : "TEXT", ENDINGS[call->function]);
    return placeholder_for(placeholders, buffer_text(&filter.out), call, name);
}

static void add_stand_in(Placeholders *placeholders, Buffer *out, const Term *term) {
    if (term->kind == TERM_STRING) {
        buffer_add(out, term->text);
    } else if (term->kind == TERM_CALL && term->function == CALL_CONCAT) {
        EACH (const Term, part, term->items)
            add_stand_in(placeholders, out, part);
    } else {
        Placeholder *placeholder = (term->kind == TERM_CALL ? for_call : for_reference)(placeholders, term);
        placeholder->written = true;
        buffer_format(out, "${%s}", placeholder->name);
    }
}

StandIn placeholder_stand_in(const Term *term, void *placeholders) {
    Buffer out = {.arena = term->arena};
    add_stand_in(placeholders, &out, term);
    return (StandIn){.text = buffer_text(&out), .quoted = deployment_gives_text(term)};
}

static const Term *default_of(const Placeholder *placeholder) {
    const Term *term = placeholder->term;
    return term->kind == TERM_REFERENCE && term->node->kind == NODE_INPUT
               ? term_get(term->node->arguments, "default")
               : NULL;
}

const char *placeholder_source(const Placeholder *placeholder) {
    const Term *reference = placeholder->term;
    const Node *node = reference->node;
    Arena *arena = reference->arena;
    const char *form = deployment_gives_text(reference) ? "" : ", as JSON";
    if (node->kind == NODE_INPUT)
        return text_format(arena, "the %sinput `%s`%s%s", node->secret ? "secret " : "", node->name, form,
                           default_of(placeholder) ? " (it has a default)" : "");
    if (node->kind == NODE_OBJECT)
        return text_format(arena, "`%s` of the Secret `%s`, decoded", reference->path, node->name);
    return text_format(arena, "the output `%s` of Terraform or Pulumi%s", root_output_name(reference), form);
}

static const char SCRIPT_START[] =
    "set -eu\n"
    "file=${1:?usage: sh substitute.sh FILE}\n"
    "names=\n"
    "\n"
    "# fill NAME FILTER: if the file has that placeholder, its value is what the jq filter gives.\n"
    "fill() {\n"
    "  grep -qF \"\\${$1}\" \"$file\" || return 0\n"
    "  value=$(jq -nr '\n"
    "    def text(name): env[name] // error(\"export \\(name) first: see README.md\");\n"
    "    def json(name): text(name) | fromjson;\n"
    "    '\"$2\"' | if type == \"string\" then tojson | .[1:-1] else tojson end')\n"
    "  export \"$1=$value\"\n"
    "  names=\"$names \\${$1}\"\n"
    "}\n"
    "\n";

static void add_fills(Buffer *out, const Placeholders *placeholders, TermKind kind) {
    EACH_ENTRY (slot, placeholders->all) {
        const Placeholder *placeholder = slot->value;
        if (placeholder->written && placeholder->term->kind == kind)
            buffer_format(out, "fill %s %s\n", placeholder->name,
                          text_shell_word(out->arena, placeholder->filter));
    }
}

void placeholder_add_script(Buffer *out, const Placeholders *placeholders) {
    buffer_add(out, SCRIPT_START);
    EACH_ENTRY (slot, placeholders->all) {
        const Placeholder *placeholder = slot->value;
        const Term *value = default_of(placeholder);
        if (value)
            buffer_format(
                out, "[ \"${%s+set}\" ] || export %s=%s\n", placeholder->name, placeholder->name,
                text_shell_word(out->arena, value->kind == TERM_STRING ? value->text : constant_json(value)));
    }
    // Filling a reference escapes its variable, so the calls that read it go first.
    add_fills(out, placeholders, TERM_CALL);
    add_fills(out, placeholders, TERM_REFERENCE);
    buffer_add(out, "envsubst \"$names\" <\"$file\"\n");
}
