// Reads tables from a folder, checks every cell, and lays their rows over the built-in ones.
#include "catalog/load.h"

#include "base/files.h"
#include "catalog/columns.h"

#include <regex.h>
#include <string.h>
#include <sys/stat.h>

#define RULE "catalog"

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    Cloud cloud;
    TableKind kind;
    const Column *columns;
    size_t column_count;
    regex_t patterns[MAX_COLUMNS];
    size_t places[MAX_COLUMNS]; // of each column in the file, which may have more, and in any order
    size_t width;               // of the file
    Map keys;                   // to the Span of their row
    Strings lines;              // as a Table holds them
} Reader;

static Strings cells_of(Arena *arena, Span line) {
    return text_split(arena, text_copy(arena, line.source->text + line.start, line.end - line.start), "\t");
}

static Span cell_span(Span line, const Strings *cells, size_t place) {
    for (size_t i = 0; i < place; i++)
        line.start += (uint32_t)strlen(cells->items[i]) + 1;
    line.end = line.start + (uint32_t)strlen(cells->items[place]);
    return line;
}

static void explain_header(const Reader *reader, Diagnostic *error) {
    Strings names = {0};
    for (size_t i = 0; i < reader->column_count; i++)
        list_add(reader->arena, &names, reader->columns[i].name);
    add_help(error, "the first line that is no comment names the columns, with tabs between: %s",
             text_join(reader->arena, &names, " "));
}

static bool read_header(Reader *reader, Span line) {
    Strings names = cells_of(reader->arena, line);
    reader->width = names.count;
    for (size_t i = 0; i < reader->column_count; i++) {
        size_t matches = 0;
        EACH (const char, name, names)
            if (text_equal(name, reader->columns[i].name)) {
                reader->places[i] = name_index;
                matches++;
            }
        if (matches != 1) {
            explain_header(reader, error_at(reader->diagnostics, RULE, line, "this header has %s column `%s`",
                                            matches ? "more than one" : "no", reader->columns[i].name));
            return false;
        }
    }
    return true;
}

// Gives the cells in the order of the built-in table.
static bool read_cells(const Reader *reader, Span line, Strings *row) {
    Strings cells = cells_of(reader->arena, line);
    if (cells.count != reader->width) {
        add_help(error_at(reader->diagnostics, RULE, line, "this row has %zu cell%s, and the header has %zu",
                          cells.count, plural((int64_t)cells.count), reader->width),
                 "give every column a value, with one tab between two cells");
        return false;
    }
    for (size_t i = 0; i < reader->column_count; i++) {
        const char *cell = cells.items[reader->places[i]];
        if (regexec(&reader->patterns[i], cell, 0, NULL, 0) == 0)
            list_add(reader->arena, row, cell);
        else
            add_help(error_at(reader->diagnostics, RULE, cell_span(line, &cells, reader->places[i]),
                              "this is no value for the column `%s`", reader->columns[i].name),
                     "write %s", reader->columns[i].form->description);
    }
    return row->count == reader->column_count;
}

static void read_row(Reader *reader, Span line) {
    Strings row = {0};
    if (!read_cells(reader, line, &row))
        return;
    const char *key = row.items[0];
    const Span *earlier = map_get(&reader->keys, key);
    if (earlier) {
        Diagnostic *error = error_at(reader->diagnostics, RULE, line, "\"%s\" has a second row", key);
        add_related(error, *earlier, "the first");
        add_help(error, "keep one of them");
        return;
    }
    Span *place = NEW(reader->arena, Span);
    *place = line;
    map_put(reader->arena, &reader->keys, key, place);
    const char *problem =
        reader->kind == TABLE_ADDONS ? addon_row_problem(reader->arena, reader->cloud, &row) : NULL;
    if (problem)
        add_help(error_at(reader->diagnostics, RULE, line, "kc cannot use this row for \"%s\"", key), "%s",
                 problem);
    list_add(reader->arena, &reader->lines, text_join(reader->arena, &row, "\t"));
}

static bool is_row(Span line) {
    const char *text = line.source->text + line.start;
    return *text != '#' && strspn(text, " \t") < line.end - line.start;
}

static void read_lines(Reader *reader, const Source *source) {
    for (uint32_t number = 1; number <= source->line_count; number++) {
        Span line = source_line(source, number);
        if (!is_row(line))
            continue;
        if (reader->width > 0)
            read_row(reader, line);
        else if (!read_header(reader, line))
            return;
    }
    if (reader->width == 0)
        explain_header(reader,
                       error_at(reader->diagnostics, RULE, (Span){source, 0, 0}, "this table is empty"));
}

static Table lay_over(Reader *reader, Table builtin) {
    for (Strings row; table_next(reader->arena, &builtin, &row);)
        if (!map_get(&reader->keys, row.items[0]))
            list_add(reader->arena, &reader->lines, text_join(reader->arena, &row, "\t"));
    strings_sort(&reader->lines);
    Buffer out = {.arena = reader->arena};
    EACH (const char, line, reader->lines)
        buffer_format(&out, "%s\n", line);
    return (Table){buffer_text(&out), out.length};
}

static Table read_table(Reader *reader, const Source *source, Table builtin) {
    reader->columns = table_columns(reader->cloud, reader->kind);
    for (const Column *column = reader->columns; column->name; column++)
        if (regcomp(&reader->patterns[reader->column_count++],
                    text_format(reader->arena, "^(%s)$", column->form->pattern),
                    REG_EXTENDED | REG_NOSUB) != 0)
            out_of_memory();
    read_lines(reader, source);
    for (size_t i = 0; i < reader->column_count; i++)
        regfree(&reader->patterns[i]);
    return lay_over(reader, builtin);
}

// NULL if the folder lacks the table, or the cloud has none of its kind.
static const char *table_file(Arena *arena, const char *folder, Cloud cloud, TableKind kind) {
    const char *name = table_path(arena, cloud, kind);
    const char *path = text_format(arena, "%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", name);
    struct stat status;
    return data_file(name) && lstat(path, &status) == 0 ? path : NULL;
}

static const Source *read_source(Arena *arena, Diagnostics *diagnostics, const char *path) {
    Files files = disk_files(arena, NULL);
    FileContent content = files.read(&files, arena, path);
    if (content.bytes)
        return source_decode(arena, diagnostics, path, content.bytes, content.length);
    add_help(
        error_at(diagnostics, RULE, whole_file(arena, path), "cannot read this table: %s", content.problem),
        "%s", content.remedy);
    return NULL;
}

bool holds_catalog(Arena *arena, const char *folder) {
    for (Cloud cloud = 0; cloud < CLOUD_COUNT; cloud++)
        for (TableKind kind = 0; kind < TABLE_COUNT; kind++)
            if (table_file(arena, folder, cloud, kind))
                return true;
    return false;
}

const Catalog *load_catalog(Arena *arena, Diagnostics *diagnostics, const char *folder) {
    size_t errors = error_count(diagnostics);
    Catalog *catalog = NEW(arena, Catalog);
    *catalog = *builtin_catalog(arena);
    for (Cloud cloud = 0; cloud < CLOUD_COUNT; cloud++)
        for (TableKind kind = 0; kind < TABLE_COUNT; kind++) {
            const char *path = table_file(arena, folder, cloud, kind);
            const Source *source = path ? read_source(arena, diagnostics, path) : NULL;
            Reader reader = {.arena = arena, .diagnostics = diagnostics, .cloud = cloud, .kind = kind};
            if (source)
                catalog->tables[cloud][kind] = read_table(&reader, source, catalog->tables[cloud][kind]);
        }
    return error_count(diagnostics) == errors ? catalog : NULL;
}
