// Prints docs/fields.md from the schema table.
#include "model/bind.h"
#include "model/conflicts.h"

#include <stdio.h>

static const char *cell(Arena *arena, const char *text) {
    return text_replace(arena, text, "|", "\\|");
}

static void add_field(Buffer *out, const FieldSchema *field) {
    Arena *arena = out->arena;
    const char *fallback =
        field->fallback ? text_format(arena, "`%s`", text_replace(arena, field->fallback, " ", "`, `")) : "";
    buffer_format(out, "| `%s` | %s%s | %s | %s | %s |\n", field->name,
                  cell(arena, schema_type_text(arena, field)), field->flags & FIELD_LATE ? " †" : "",
                  field->flags & FIELD_REQUIRED ? "required" : fallback,
                  schema_applicability_text(arena, field->clouds, field->kinds), cell(arena, field->doc));
}

static void add_conflict_rows(Buffer *rows, const BlockSchema *block, const Conflict *table,
                              const char *cloud) {
    Arena *arena = rows->arena;
    for (const Conflict *row = table; row->block; row++) {
        if (!text_equal(row->block, block->path))
            continue;
        const char *fields = text_replace(arena, text_replace(arena, row->fields, " ", "`, `"), "=", " = ");
        const char *start = row->objection == FIELD_IS_IDLE      ? "has no effect "
                            : row->objection == FIELD_IS_MISSING ? "is needed, "
                                                                 : "";
        buffer_format(rows, "| `%s` | %s | %s%s | %s |\n", cell(arena, fields), cloud, start,
                      cell(arena, row->why), row->remedy ? cell(arena, row->remedy) : "add it");
    }
}

static void add_conflicts(Buffer *out, const BlockSchema *block) {
    Buffer rows = {.arena = out->arena};
    add_conflict_rows(&rows, block, shared_conflicts, "");
    EACH_CLOUD (cloud)
        add_conflict_rows(&rows, block, cloud->model->conflicts, cloud->title);
    if (rows.length > 0)
        buffer_format(out, "\n| Refused | Only on | Reason | Remedy |\n|---|---|---|---|\n%s",
                      buffer_text(&rows));
}

static void add_block(Buffer *out, const ChildSchema *child, int depth) {
    const BlockSchema *block = child->schema;
    buffer_format(out, "\n%s %s%s%s\n\n%s", depth > 1 ? "###" : "##", block->path, block->label ? " " : "",
                  block->label ? block->label : "", block->doc);
    if (child->clouds || child->kinds)
        buffer_format(out, " Only for %s.",
                      schema_applicability_text(out->arena, child->clouds, child->kinds));
    buffer_add(out, "\n\n| Field | Takes | Default | Only for | Meaning |\n|---|---|---|---|---|\n");
    EACH_FIELD (field, block)
        add_field(out, field);
    add_conflicts(out, block);
    EACH_CHILD (inner, block)
        add_block(out, inner, depth + 1);
}

int main(void) {
    Buffer out = {.arena = arena_new()};
    buffer_add(&out, "# Blocks and fields\n\n<!-- Generated from the schema table by `make goldens`. -->\n\n"
                     "A file holds `input` and `cluster` blocks, and every other block goes in a cluster. A "
                     "default in parentheses is\n"
                     "derived from the rest of the cluster. † marks a field that takes [deploy-time "
                     "values](language.md). A field that\n"
                     "the cloud or the pool's kind cannot honour is an error, and so are the combinations "
                     "under each table.\n");
    const BlockSchema *file = schema_assemble(out.arena);
    add_block(&out, &(ChildSchema){.schema = schema_child(file, "input")}, 0);
    add_block(&out, &(ChildSchema){.schema = schema_child(file, "cluster")}, 0);
    int status = fputs(buffer_text(&out), stdout) < 0;
    arena_free(out.arena);
    return status;
}
