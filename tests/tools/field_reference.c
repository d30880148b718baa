// Prints docs/fields.md from the schema table.
#include "model/mismatch.h"

#include <stdio.h>

static const char *cell(Arena *arena, const char *text) {
    return text_replace(arena, text, "|", "\\|");
}

static void add_field(Buffer *out, const FieldSchema *field) {
    Arena *arena = out->arena;
    const char *fallback =
        field->fallback ? text_format(arena, "`%s`", text_replace(arena, field->fallback, " ", "`, `")) : "";
    buffer_format(out, "| `%s` | %s%s | %s | %s | %s |\n", field->name,
                  cell(arena, field_type_text(arena, field)), field->flags & FIELD_LATE ? " †" : "",
                  field->flags & FIELD_REQUIRED ? "required" : fallback,
                  applicability_text(arena, field->clouds, field->kinds), cell(arena, field->doc));
}

static void add_block(Buffer *out, const ChildSchema *child, const char *path, int depth) {
    const BlockSchema *block = child->schema;
    buffer_format(out, "\n%s %s%s%s\n\n%s", depth > 1 ? "###" : "##", path, block->label ? " " : "",
                  block->label ? block->label : "", block->doc);
    if (child->clouds || child->kinds)
        buffer_format(out, " Only for %s.", applicability_text(out->arena, child->clouds, child->kinds));
    buffer_add(out, "\n\n| Field | Takes | Default | Only for | Meaning |\n|---|---|---|---|---|\n");
    EACH_FIELD (field, block)
        add_field(out, field);
    EACH_CHILD (inner, block)
        add_block(out, inner,
                  depth > 0 ? text_format(out->arena, "%s.%s", path, inner->schema->kind)
                            : inner->schema->kind,
                  depth + 1);
}

int main(void) {
    Buffer out = {.arena = arena_new()};
    buffer_add(&out, "# Blocks and fields\n\n<!-- Generated from the schema table by `make goldens`. -->\n\n"
                     "A file holds `input` and `cluster` blocks, and every other block goes in a cluster. A "
                     "default in parentheses is\n"
                     "derived from the rest of the cluster. † marks a field that takes [deploy-time "
                     "values](language.md). A field that\n"
                     "the cloud or the pool's kind cannot honour is an error.\n");
    add_block(&out, &(ChildSchema){.schema = &input_schema}, "input", 0);
    add_block(&out, &(ChildSchema){.schema = &cluster_schema}, "cluster", 0);
    int status = fputs(buffer_text(&out), stdout) < 0;
    arena_free(out.arena);
    return status;
}
