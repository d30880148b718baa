// The columns of each table, and the form of their cells.
#ifndef KC_CATALOG_COLUMNS_H
#define KC_CATALOG_COLUMNS_H

#include "catalog/tables.h"

typedef struct {
    const char *pattern;     // a POSIX extended regular expression, for the whole cell
    const char *description; // follows "write "
} CellForm;

typedef struct {
    const char *name;
    const CellForm *form;
} Column;

enum { MAX_COLUMNS = 16 };

// In the order of the built-in file, and ending with a zeroed one. The first is the key.
const Column *table_columns(Cloud cloud, TableKind kind);

// What makes a row of addons.tsv unusable though each of its cells is well formed, or NULL.
const char *addon_row_problem(Arena *arena, Cloud cloud, const Strings *row);

#endif
