// The program being written. Its values cite the keys that they carry over.
//
// Whatever is made of an absent key is NULL, and adding NULL does nothing.
#ifndef KC_IMPORT_DRAFT_H
#define KC_IMPORT_DRAFT_H

#include "import/keys.h"

typedef enum {
    PHRASE_CODE,   // kc's own text, as it is
    PHRASE_TEXT,   // a string, with its placeholders
    PHRASE_BARE,   // the same, but unquoted where that makes a literal
    PHRASE_RANGE,  // of its two parts
    PHRASE_JOINED, // a string of its parts: text, and code to interpolate
    PHRASE_LIST,
    PHRASE_MAP,
} PhraseKind;

typedef struct Phrase {
    Arena *arena;
    PhraseKind kind;
    const char *text;
    const char *name; // in a map
    LIST(struct Phrase) parts;
    Keys keys;
    size_t start, end;             // of a part, in the last text printed
    const char *refused, *refusal; // the text that an input has replaced, and kc's objection to it
} Phrase;

Phrase *phrase_new(Arena *arena, PhraseKind kind, const char *text);
Phrase *phrase_citing(Phrase *phrase, Key *key); // returns `phrase`
void phrase_add(Phrase *list, Phrase *item);
void phrase_put(Phrase *map, const char *name, Phrase *value);
Phrase *phrase_if_any(Phrase *collection); // NULL if it is empty

// `text`, which says what `key` does in kc's words.
Phrase *phrase_for(Key *key, PhraseKind kind, const char *text);

// The key's own value. One of another shape is left behind.
Phrase *phrase_text(Key *key);
Phrase *phrase_bare(Key *key);
Phrase *phrase_list(Key *key, PhraseKind kind); // a single value is a list of one
Phrase *phrase_text_map(Key *key);
Phrase *phrase_data(Key *key); // of any shape, with YAML's types

// A loop has the `name` of the one block in it, its variables as `label`, and its collection as `value`.
typedef enum { DRAFT_BLOCK, DRAFT_FIELD, DRAFT_USE, DRAFT_LOOP } DraftKind;

typedef struct Draft {
    Arena *arena;
    DraftKind kind;
    struct Draft *parent;
    const char *name;  // of the field, of the block's kind, or of the template in use
    const char *label; // as it is printed; or NULL
    Phrase *value;     // of a field; the argument of a use; the label of a block in a loop
    Key *origin;       // all that a block stands for, or NULL
    LIST(struct Draft) items;
    Map labels;       // of those items
    size_t namesakes; // how many later blocks have wanted its label
    Strings comments; // above it
    Strings remarks;  // at the end of a block, on the keys that were left behind
    bool is_dense;    // of the file: it has long ids, and so long lines

    // For the steps that compile the draft and mend it.
    bool withdrawn;
    bool stuck;
    size_t start, end; // in the last text printed
} Draft;

typedef LIST(Draft) Drafts;

Draft *draft_file(Arena *arena);

// The unlabelled block of this kind, made at first use. It is printed only if it comes to hold something.
Draft *draft_part(Draft *parent, const char *kind);

// A block whose label is as near to `wanted` as a label can be. Comments on `origin` (or NULL) go in it.
Draft *draft_block(Draft *parent, const char *kind, const char *wanted, Key *origin);

// Writes the block's `name`, unless its label says the same.
void draft_name(Draft *block, Key *name);

// Sets the field at a path such as "disk.size", and returns it.
Draft *draft_set(Draft *block, const char *path, Phrase *value);
Draft *draft_code(Draft *block, const char *path, const char *code, Key *cited);
Draft *draft_text(Draft *block, const char *path, const char *text, Key *cited);

Draft *draft_find(const Draft *block, const char *name); // or NULL
void draft_use(Draft *block, const char *template, Phrase *argument);
void draft_comment(Draft *draft, const char *text);

// The innermost item at that offset of the last text printed.
Draft *draft_at(Draft *block, size_t offset);

// A key whose value goes into a field as it is.
typedef enum { COPY_TEXT, COPY_BARE, COPY_FLAG, COPY_LIST, COPY_MAP, COPY_DATA } CopyShape;

typedef struct {
    const char *from, *to;
    CopyShape shape;
} Copy;

void draft_copy(Draft *block, Key *map, const Copy *rows); // `rows` ends with a zeroed one

// Whether the item is printed: it is not withdrawn, nor an unlabelled block with nothing in it.
bool draft_is_shown(const Draft *draft);

// As kc source, which the formatter then lays out.
// A trial has the lets' values in place and the inputs at its end, so that each mistake lies in the item that
// has it. Sets `start` and `end` of the items.
const char *draft_print_trial(Placeholders *placeholders, Draft *file);
const char *draft_print_program(Placeholders *placeholders, Draft *file);

#endif
