// What binding says of a field or block that the schema does not have here.
#ifndef KC_MODEL_MISMATCH_H
#define KC_MODEL_MISMATCH_H

#include "base/diagnostic.h"
#include "model/schema.h"

// Where a block stands. Each set has several members while a mistake hides which it is.
typedef struct {
    unsigned clouds, kinds;
} Context;

static inline bool fits(Context context, unsigned clouds, unsigned kinds) {
    return admits(clouds, context.clouds) && admits_kinds(kinds, context.kinds);
}

// "AWS and Azure", "karpenter pools on AWS"; "" for a row that holds everywhere.
const char *applicability_text(Arena *arena, unsigned clouds, unsigned kinds);

// Both return the name that was probably meant, or NULL.
const char *report_stray_field(Diagnostics *diagnostics, const BlockSchema *schema, Context context,
                               const Field *field);
const char *report_stray_block(Diagnostics *diagnostics, const BlockSchema *schema, Context context,
                               const Block *block);

// Reports a word that the field takes only on other clouds. False if it is no such word.
bool report_foreign_word(Diagnostics *diagnostics, const BlockSchema *schema, Context context,
                         const FieldSchema *row, const Value *value);

#endif
