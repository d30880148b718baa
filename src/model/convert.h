// Typing a value by its field's row in the schema table.
#ifndef KC_MODEL_CONVERT_H
#define KC_MODEL_CONVERT_H

#include "base/files.h"
#include "model/schema.h"

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const Files *files;
    Map *references; // gathers the deploy-time values in use; or NULL
} Converter;

// Fills in `setting`, whose `field` is set: it ends up known, deferred or, after a report, broken.
void convert_value(const Converter *converter, Setting *setting, const Value *value);

// Gives an absent setting its field's fallback, if there is one.
void convert_fallback(Arena *arena, Setting *setting);

// Reads `text` as one scalar of the setting's field. False after a report.
bool convert_text(const Converter *converter, Setting *setting, const char *text);

// For an input or an output, whose name is code in the outputs: the label, unless another of that form is
// written.
void settle_identifier(Diagnostics *diagnostics, Head *block);

// Reports that the setting's field takes something other than `given`.
Diagnostic *report_mismatch(const Converter *converter, const Setting *setting, const char *given);

// The one of the space-separated `words` that `text` is, whatever its letter case, "-" and "_"; or NULL.
const char *match_word(Arena *arena, const char *words, const char *text);

// Takes apart the text of a known taint or service account.
Taint *taint_of(Arena *arena, const Setting *setting);
ServiceAccount service_account_of(Arena *arena, const Setting *setting);

#endif
