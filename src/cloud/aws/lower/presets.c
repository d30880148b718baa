// Reads data/aws/presets/NAME.txt into IAM statements. A line is one of:
//   statement SID
//   allow SERVICE ACTION...
//   on RESOURCE
//   arn PREFIX RESOURCE...     "arn:PARTITION:", the prefix, and each resource
//   if OPERATOR KEY VALUE...
// {NAME} stands for a field of the PresetScope.
#include "cloud/aws/lower/presets.h"

#include "base/table.h"

#include <assert.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const PresetScope *scope;
} Reader;

static Term *scope_field(const Reader *reader, const char *name) {
    const PresetScope *scope = reader->scope;
    if (text_equal(name, "region"))
        return term_string(reader->arena, scope->region);
    if (text_equal(name, "cluster"))
        return term_string(reader->arena, scope->cluster_name);
    if (text_equal(name, "account"))
        return scope->account;
    if (text_equal(name, "cluster_arn"))
        return scope->cluster_arn;
    if (text_equal(name, "queue_arn"))
        return scope->queue_arn;
    return text_equal(name, "node_role_arns") ? scope->node_role_arns : NULL;
}

static Term *expand(const Reader *reader, const char *word) {
    Arena *arena = reader->arena;
    if (!strchr(word, '{'))
        return term_string(arena, word);
    Term *parts = term_list(arena);
    for (const char *open; (open = strchr(word, '{')); word = strchr(open, '}') + 1) {
        if (open > word)
            term_append(parts, term_string(arena, text_copy(arena, word, (size_t)(open - word))));
        Term *field = scope_field(reader, text_copy(arena, open + 1, strcspn(open + 1, "}")));
        assert(field);
        term_append(parts, field);
    }
    if (*word)
        term_append(parts, term_string(arena, word));
    return parts->items.count == 1 ? parts->items.items[0] : term_join(arena, parts);
}

// IAM counts every character, so a list of one is written as that one.
static Term *shortest(Term *list) {
    return list->kind == TERM_LIST && list->items.count == 1 ? list->items.items[0] : list;
}

static void add_each(const Reader *reader, Term *list, const char *prefix, const Strings *words,
                     size_t first) {
    for (size_t i = first; i < words->count; i++)
        term_append(list, expand(reader, text_format(reader->arena, "%s%s", prefix, words->items[i])));
}

static void add_condition(const Reader *reader, Term *statement, const Strings *words) {
    Term *values = term_list(reader->arena);
    add_each(reader, values, "", words, 3);
    Term *tests = map_at(map_at(statement, "Condition"), words->items[1]);
    term_put_computed(tests, expand(reader, words->items[2]), shortest(values));
}

static void read_clause(const Reader *reader, Term *statement, const Strings *words) {
    const char *keyword = words->items[0], *subject = words->items[1];
    if (text_equal(keyword, "allow")) {
        add_each(reader, list_at(statement, "Action"), text_format(reader->arena, "%s:", subject), words, 2);
    } else if (text_equal(keyword, "arn")) {
        const char *prefix = text_format(reader->arena, "arn:%s:%s", reader->scope->partition, subject);
        add_each(reader, list_at(statement, "Resource"), prefix, words, 2);
    } else if (text_equal(keyword, "on")) {
        set(statement, "Resource", expand(reader, subject));
    } else {
        assert(text_equal(keyword, "if"));
        add_condition(reader, statement, words);
    }
}

// IAM refuses a statement on an empty list, which would grant nothing anyway.
static void add_statement(Term *statements, Term *statement) {
    Term *resources = term_get(statement, "Resource");
    if (!resources || (resources->kind == TERM_LIST && resources->items.count == 0))
        return;
    set(statement, "Action", shortest(term_get(statement, "Action")));
    set(statement, "Resource", shortest(resources));
    term_append(statements, statement);
}

Term *preset_statements(Arena *arena, const char *preset, const PresetScope *scope) {
    const DataFile *file = table_file(text_format(arena, "aws/presets/%s.txt", preset));
    assert(file);
    Reader reader = {arena, scope};
    Term *statements = term_list(arena), *statement = term_map(arena);
    Strings lines = text_split(arena, file->text, "\n");
    EACH (const char, line, lines) {
        if (*line == '\0' || *line == '#')
            continue;
        Strings words = text_split(arena, line, " ");
        if (!text_equal(words.items[0], "statement")) {
            read_clause(&reader, statement, &words);
            continue;
        }
        add_statement(statements, statement);
        statement = term_map(arena);
        set_text(statement, "Sid", words.items[1]);
        set_text(statement, "Effect", "Allow");
    }
    add_statement(statements, statement);
    return statements;
}
