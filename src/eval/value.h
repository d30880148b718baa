// What evaluation produces: blocks of fields, with every let, loop, template and import worked out.
// Values are immutable and may be shared.
#ifndef KC_EVAL_VALUE_H
#define KC_EVAL_VALUE_H

#include "base/map.h"
#include "base/source.h"

typedef enum {
    VALUE_ERROR, // already reported; it spreads, and nobody reports it again
    VALUE_NULL,
    VALUE_BOOL,
    VALUE_INTEGER,
    VALUE_STRING,
    VALUE_BARE, // 1.30, 10.0.0.0/16, 300Gi, 48h, 10%, 007: typed by the field that it reaches
    VALUE_RANGE,
    VALUE_LIST,
    VALUE_MAP,
    // Known only at deploy time:
    VALUE_REFERENCE,
    VALUE_JOINED_TEXT, // `items` are strings and references, at least one of them a reference
    VALUE_JOINED_LIST, // `items` are lists and references to lists, at least one of them a reference
} ValueKind;

typedef enum { DEPLOY_STRING, DEPLOY_NUMBER, DEPLOY_BOOL, DEPLOY_LIST } DeployType;

// input.NAME, cluster.ATTRIBUTE, network.id, subnet.NAME.id... Evaluation checks the kind, the attribute and
// the names of inputs; binding checks the other labels.
typedef struct {
    const char *kind;
    const char *label;     // NULL for cluster and network; "TYPE.NAME" for resource
    const char *attribute; // NULL for input
    DeployType type;
} Reference;

typedef struct Value Value;

// A field of a block, or an entry of a map.
typedef struct {
    const char *name;
    Span name_span;
    const Value *value;
    const char *name_set_by; // as a scalar's `set_by`
} Field;

struct Value {
    ValueKind kind;
    bool secret;   // it is, or holds, a secret
    bool deferred; // it is, or holds, a deploy-time value
    short depth;   // of its lists and maps, for the limit
    Span span;     // where it was written: a literal (in a YAML file too), or the expression that made it
    uint32_t size; // its bytes when fully expanded, for the limit
    union {
        struct { // a scalar: see value_is_scalar
            union {
                bool boolean;
                int64_t integer;
                struct {
                    const char *text;      // string, bare
                    const Value *original; // of "${x}": x, if that is text; else NULL
                };
                struct {
                    int64_t first, last;
                } range;
            };
            const char *set_by; // the inputs, space-separated, whose --set values it is made of; or NULL
            bool from_yaml;     // a plain scalar that Helm types otherwise, or the null of an empty file
        };
        LIST(const Value) items;
        Map fields; // key to Field, in source order
        const Reference *reference;
    };
};

typedef struct Block {
    const char *kind;  // NULL for the file itself
    const char *label; // NULL when it has none
    Span kind_span, label_span;
    Span span;  // all of it
    Map fields; // name to Field; a null is kept, and means absent
    LIST(struct Block) blocks;
    bool incomplete; // an item in it, or its label, failed: what seems to be missing may not be
} Block;

bool value_is_label(const char *label);

// "a string", "a list", "a deploy-time value"..., for messages.
const char *value_description(const Value *value);

static inline bool value_is_scalar(const Value *value) {
    return value->kind < VALUE_LIST;
}

// A list or a map is not, whatever it holds.
static inline bool value_is_from_yaml(const Value *value) {
    return value_is_scalar(value) && value->from_yaml;
}

// NULL if `map` is NULL, is no map, or lacks the key.
const Value *value_member(const Value *map, const char *key);

// Whether it is text, perhaps with deploy-time parts, that holds a Kubernetes Secret as YAML.
bool value_spells_secret_object(const Value *value);

bool value_is_text(const Value *value);          // a string or a bare literal
bool value_is_deferred_list(const Value *value); // a list whose items are not all known, nor how many

// The spelling of a string or a bare literal, else NULL.
const char *value_spelling(const Value *value);

// The value itself, or for "${x}" that of x.
const Value *value_original(const Value *value);

// What lies at "a.b.c" in an untyped value, or NULL. "" is the value itself.
const Value *value_at_path(Arena *arena, const Value *value, const char *path);

#endif
