// The documents being imported, with an account of what has become of every key.
//
// Reading a key decides nothing. It is carried over only if the finished draft cites it, or if key_agrees has
// said that kc does the same unasked. leftovers.c reports all the others.
//
// Every function takes NULL for a key that is absent.
#ifndef KC_IMPORT_KEYS_H
#define KC_IMPORT_KEYS_H

#include "base/diagnostic.h"
#include "eval/value.h"
#include "import/placeholders.h"

typedef struct Key Key;
typedef LIST(Key) Keys;

// An entry of a map, an item of a list, or a document. An alias has keys of its own.
struct Key {
    Arena *arena;
    Key *parent;
    const char *name; // NULL outside a map
    size_t index;
    Span span; // of its name, else of its value
    ValueKind kind;
    const char *text; // of a scalar; each placeholder is spelt ${NAME}
    Keys parts;
    bool any_case; // its entries are found in any letter case, as eksctl finds them

    bool carried;                 // it, and all below it
    const char *reason;           // why it is left behind, with all below it; this outweighs `carried`
    bool retired;                 // that reason is that it no longer works
    struct Draft *commented_item; // the block or field for comments on it, and on keys below that have none
};

// Adds the documents of `source`, and notes their placeholders. False after reporting an error.
bool key_read_documents(Placeholders *placeholders, Diagnostics *diagnostics, const Source *source,
                        Keys *documents);

// Warns of each text at or below `key` that a template engine may have been meant to read.
void key_report_templating(Diagnostics *diagnostics, const Key *key);

// `key`'s text as one YAML or JSON map, or NULL. Its keys belong to no document.
Key *key_parsed(Key *key);

// By a path with dots. NULL also for null, "", [] and {}, which say nothing and so count as carried over.
Key *key_at(Key *map, const char *path);
Key *key_named(const Key *map, const char *name); // even an empty one

// One that is of another type is left behind for that reason, and gives nothing.
Keys key_items(Key *list);
Keys key_entries(Key *map);
const char *key_text(Key *scalar);

bool key_is(const Key *key, const char *words); // one of the space-separated words, in any letter case

// For a switch that is off, or on, by default. The default value changes nothing, and so agrees.
bool key_enabled(Key *key);
bool key_disabled(Key *key);

// The cluster is as the key says, though nothing in the draft says so.
void key_agrees(Key *key);
void key_agrees_if(Key *key, const char *words);

// The first reason stays.
void key_leave(Key *key, const char *format, ...) PRINTF_LIKE(2, 3);
void key_retire(Key *key, const char *reason);

const char *key_path(const Key *key); // "nodeGroups[0].ssh.allow"; a document is its kind and name

#endif
