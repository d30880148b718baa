// Changes to a program for the fuzzers. Changes to bytes seldom get past the parser, so most are made from
// the schema table.
#ifndef KC_TESTS_FUZZ_MUTATE_H
#define KC_TESTS_FUZZ_MUTATE_H

#include "base/text.h"
#include "model/schema.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

static const char *const ODD_VALUES[] = {
    "null",
    "0",
    "-1",
    "1",
    "true",
    "false",
    "\"\"",
    "[]",
    "{}",
    "0..0",
    "9223372036854775807",
    "0..9223372036854775807",
    "100%",
    "0.0.0.0/0",
    "255.255.255.255",
    "10.0.0.0/28",
    "1.99",
    "0s",
    "99999999Gi",
    "8000000Gi",
    "2147483647",
    "99999999h",
    "::/0",
    "input.late",
    "[input.late]",
    "\"a${input.late}\"",
    "cluster.name",
    "cluster.egress_ips",
    "{ a = input.late }",
    "\"general\"",
    "\"$${\\n\\\"\"",
    "\"aws\"",
    "\"azure\"",
    "\"gcp\"",
    "\"karpenter\"",
    "\"windows\"",
    "\"auto\"",
    "[\"a\", \"a\"]",
    "missing",
};

typedef struct {
    Arena *arena;
    uint64_t state;
    LIST(const BlockSchema) blocks;
} Chance;

static inline size_t below(Chance *chance, size_t bound) {
    chance->state = chance->state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(chance->state >> 33) % bound;
}

static inline const char *any_value(Chance *chance, const FieldSchema *field) {
    size_t choice = below(chance, 4);
    if (!field || choice == 0)
        return ODD_VALUES[below(chance, COUNT_OF(ODD_VALUES))];
    if (choice == 1 || !field->words)
        return field->example;
    Strings words = text_split(chance->arena, field->words, " ");
    return text_format(chance->arena, "\"%s\"", words.items[below(chance, words.count)]);
}

static inline const char *any_item(Chance *chance, const BlockSchema *block) {
    size_t fields = 0;
    size_t children = 0;
    EACH_FIELD (field, block)
        fields++;
    EACH_CHILD (child, block)
        children++;
    size_t index = below(chance, fields + children);
    if (index < fields)
        return text_format(chance->arena, "%s = %s\n", block->fields[index].name,
                           any_value(chance, &block->fields[index]));
    const BlockSchema *child = block->children[index - fields].schema;
    Buffer out = {.arena = chance->arena};
    buffer_format(&out, "%s %s {\n", child->kind,
                  child->label ? text_format(out.arena, "b%zu", below(chance, 4)) : "");
    EACH_FIELD (field, child)
        if (field->flags & FIELD_REQUIRED && !strstr(out.bytes, field->name))
            buffer_format(&out, "%s = %s\n", field->name, field->example);
    buffer_format(&out, "%s}\n", any_item(chance, child));
    return buffer_text(&out);
}

// The kind of block whose "{" is at `brace`.
static inline const BlockSchema *block_opened_at(const Chance *chance, const char *text, const char *brace) {
    const char *start = brace;
    while (start > text && !strchr("\n{,;", start[-1]))
        start--;
    start += strspn(start, " ");
    const char *kind = text_copy(chance->arena, start, strcspn(start, " {"));
    EACH (const BlockSchema, block, chance->blocks)
        if (text_equal(block->kind, kind))
            return block;
    return chance->blocks.items[0];
}

static inline const char *mutated(Chance *chance, const char *text) {
    Arena *arena = chance->arena;
    const char *at = text + below(chance, strlen(text));
    const char *brace = strchr(at, '{');
    const char *equals = strstr(at, "= ");
    const char *line = strchr(at, '\n');
    size_t choice = below(chance, 6);
    if (choice < 3 && brace)
        return text_format(arena, "%.*s\n%s%s", (int)(brace + 1 - text), text,
                           any_item(chance, block_opened_at(chance, text, brace)), brace + 1);
    if (choice < 5 && equals) {
        const char *old = equals + 2;
        size_t length = *old == '[' ? strcspn(old, "]") + (strchr(old, ']') != NULL) : strcspn(old, ",}\n");
        const char *declaration = strstr(text, "input late") ? "" : "input late {}\n";
        return text_format(arena, "%s%.*s%s%s", declaration, (int)(old - text), text, any_value(chance, NULL),
                           old + length);
    }
    return line ? text_format(arena, "%.*s%s", (int)(line - text), text, line + 1 + strcspn(line + 1, "\n"))
                : text;
}

// Three times in four, replaces the data with what `change` makes of it. Else it changes bytes.
static inline size_t mutate_with(const char *(*change)(Chance *chance, const char *text), uint8_t *data,
                                 size_t size, size_t most, unsigned seed) {
    if (seed % 4 == 0 || size == 0 || memchr(data, '\0', size))
        return LLVMFuzzerMutate(data, size, most);
    Chance chance = {arena_new(), seed};
    list_add(chance.arena, &chance.blocks, schema_child(schema_assemble(chance.arena), "cluster"));
    EACH (const BlockSchema, block, chance.blocks)
        EACH_CHILD (child, block)
            list_add(chance.arena, &chance.blocks, child->schema);
    const char *text = change(&chance, text_copy(chance.arena, (const char *)data, size));
    size = strnlen(text, most);
    memcpy(data, text, size);
    arena_free(chance.arena);
    return size;
}

#endif
