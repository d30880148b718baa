// The schema table: every block and field of the language. Binding, "did you mean", the manual, completion
// and the tests that walk all fields read it.
#ifndef KC_MODEL_SCHEMA_H
#define KC_MODEL_SCHEMA_H

#include "model/model.h"

// Each says what it leaves in a Setting besides `text`.
typedef enum {
    TYPE_TEXT,
    TYPE_WORD,            // one of `words`, in any letter case
    TYPE_BLOCK_NAME,      // the label of a block of the kind in `words`
    TYPE_BOOL,            // flag
    TYPE_INTEGER,         // number, from `least` to `most`
    TYPE_RANGE,           // min and max, from `least` to `most`
    TYPE_AMOUNT,          // 3 or 10%: number; `flag` for a percentage
    TYPE_DECIMAL,         // 0.05; or -1, where `least` is that
    TYPE_CIDR,            // cidr
    TYPE_ADDRESS,         // cidr
    TYPE_MINOR,           // version: 1.35
    TYPE_RELEASE,         // version: 1.14.1, perhaps with a suffix
    TYPE_DISK_SIZE,       // number of GiB
    TYPE_QUANTITY,        // Kubernetes' 500m or 2Gi: number, in thousandths
    TYPE_DURATION,        // number of seconds, text in h, m and s; or the one word in `words`, with number -1
    TYPE_DAYS,            // number of days: 30 or 30d
    TYPE_TAINT,           // "key=value:Effect"
    TYPE_SERVICE_ACCOUNT, // "namespace/name"
    TYPE_ZONES,           // number for a count, else items
    TYPE_BOOL_OR_TEXT,    // flag; `text` only when it was text
    TYPE_BOOL_OR_WORDS,   // flag, and items: all of `words` for true
    TYPE_OBJECT,          // an untyped map: value
    TYPE_ANY,             // anything untyped: value
    TYPE_DOCUMENTS,       // the path of a YAML file: value, the list of its documents
} FieldType;

enum {
    FIELD_REQUIRED = 1 << 0,
    FIELD_LIST = 1 << 1,         // of that type; one value is a list of one
    FIELD_MAP = 1 << 2,          // from text to that type
    FIELD_LATE = 1 << 3,         // it, or an item, may be known only at deploy time
    FIELD_LATE_LIST = 1 << 4,    // so may the whole list
    FIELD_MAY_BE_EMPTY = 1 << 5, // "" or [] means something; an empty list is otherwise an error
    FIELD_CHECKS_ONLY = 1 << 6,  // it feeds the checks, and changes no output
    FIELD_OR_NAME = 1 << 7,      // a CIDR may be the name of a range instead: flag
    FIELD_EMPTY_TEXT = 1 << 8,   // an item of a list may be ""
};

// A field that differs by cloud or pool kind has several rows; the first that fits holds.
typedef struct FieldSchema {
    const char *name;
    size_t offset; // of its Setting in the block's struct
    FieldType type;
    const char *doc;
    const char *example; // a valid value that is not the default, as a program writes it
    unsigned flags;
    unsigned clouds;      // ON_...; 0 is all
    unsigned kinds;       // PoolKinds; 0 is all that have machines
    const char *words;    // space-separated
    const char *fallback; // its default, unless that is derived and `doc` tells it
    int64_t least, most;  // `most` 0 is no bound
} FieldSchema;

typedef struct {
    const struct BlockSchema *schema;
    size_t offset; // of its struct, or of its list if it is labelled
    unsigned clouds, kinds;
} ChildSchema;

typedef struct BlockSchema {
    const char *kind;
    const char *doc;
    size_t size;
    const char *label;           // what its label is ("NAME", "\"KEY\""), or NULL if it takes none
    const FieldSchema *fields;   // ends with a zeroed row
    const ChildSchema *children; // likewise; or NULL
} BlockSchema;

extern const BlockSchema cluster_schema, input_schema;

#define EACH_FIELD(row, block) for (const FieldSchema *row = (block)->fields; row->name; row++)
#define EACH_CHILD(row, block) for (const ChildSchema *row = (block)->children; row && row->schema; row++)

// Whether a row's `clouds` or `kinds` admit any of `wanted`.
static inline bool admits(unsigned allowed, unsigned wanted) {
    return allowed == 0 || (allowed & wanted) != 0;
}

// A Fargate pool has no machines, so it takes only the rows that name it.
static inline bool admits_kinds(unsigned allowed, unsigned wanted) {
    return allowed ? (allowed & wanted) != 0 : wanted != POOL_FARGATE;
}

#define POOL_KIND_NAMES "managed self-managed karpenter fargate" // in the order of PoolKind

typedef LIST(Head) Heads;

Setting *setting_in(const Head *block, const FieldSchema *field);

// What differs by cloud has several rows for one member, and a walk of a bound block takes only the first.
bool is_first_row(const BlockSchema *schema, const FieldSchema *row);
bool is_first_child_row(const BlockSchema *schema, const ChildSchema *row);

// The blocks that `child` describes: one if it is unlabelled.
Heads children_in(Arena *arena, const Head *block, const ChildSchema *child);
void add_child(Arena *arena, Head *block, const ChildSchema *child, Head *added); // a labelled one

// "list of CIDRs", "\"a\" or \"b\""..., for messages and the manual.
const char *field_type_text(Arena *arena, const FieldSchema *field);

#endif
