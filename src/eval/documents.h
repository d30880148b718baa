// YAML (and so JSON) as values, each with its place in the file. Anchors and `<<` are worked out; duplicate
// keys and custom tags are errors. Keys are always text.
#ifndef KC_EVAL_DOCUMENTS_H
#define KC_EVAL_DOCUMENTS_H

#include "base/files.h"
#include "eval/value.h"

// How plain scalars are typed. Quoted and block scalars are always VALUE_STRING.
typedef enum {
    // Like kc's literals: 1.30, 0644 and 300Gi are VALUE_BARE, and `yes` is text. What Helm types
    // otherwise is marked `from_yaml`.
    YAML_AS_KC,
    // As kubectl does: `yes` and `on` are true, 0644 is 420, 1.0 is 1, and 0.50 is the VALUE_BARE 0.5. Only
    // decimals are VALUE_BARE.
    YAML_AS_KUBERNETES,
} YamlMeaning;

// A VALUE_LIST of the documents that are not empty, or VALUE_ERROR after reporting.
const Value *documents_parse(Arena *arena, Diagnostics *diagnostics, const Source *source,
                             YamlMeaning meaning);

// The same, of a Kubernetes manifest. `path` is relative to the file of `where`, which is blamed if it cannot
// be read.
const Value *documents_read(Arena *arena, Diagnostics *diagnostics, const Files *files, const char *path,
                            Span where);

// What Helm and kubectl make of a scalar that is `from_yaml`; VALUE_ERROR after reporting a number that kc
// cannot pass on.
const Value *documents_as_helm_reads(Arena *arena, Diagnostics *diagnostics, const Value *scalar);

// The same scalar as a string, spelt as in its file.
const Value *documents_as_written(Arena *arena, const Value *scalar);

// For a scalar that is `from_yaml` and that Helm reads as a boolean, such as `no`; else false.
bool documents_is_boolean(const Value *value, bool *truth);

bool documents_is_empty_file(const Value *value);

#endif
