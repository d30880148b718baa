// The ${NAME}s that a shell or envsubst would have replaced, the {{ .Values.NAME }}s that Helm would, and the
// <blanks> that a reader would. Each becomes an input, or a let where kc needs its value.
#ifndef KC_IMPORT_PLACEHOLDERS_H
#define KC_IMPORT_PLACEHOLDERS_H

#include "base/map.h"
#include "base/text.h"

typedef struct {
    const char *spelling;    // in the YAML; NULL for an input that the import itself asks for
    const char *name;        // in kc
    const char *description; // of such an input
    const char *fallback;    // of ${NAME:-fallback}
    const char *value;       // of its let; NULL while it is an input
    bool guessed;            // that value only stands in for the real one
    const struct Key *use;   // the key that needed the value
    bool printed;
} Placeholder;

typedef struct {
    Arena *arena;
    Map given; // spelling to the text that replaces it
    Map all;   // spelling to Placeholder
    Map names; // that are taken
} Placeholders;

// `text` with the given values in place, and each other placeholder as ${NAME}. A script has variables of its
// own, so it adds no placeholder: only those that are used outside scripts count in it.
const char *placeholder_read(Placeholders *placeholders, const char *text, bool script);

bool placeholder_in(const char *text);

// The placeholder that starts at `at`, in `text`, or NULL. Sets `*end` to what follows it.
Placeholder *placeholder_at(const Placeholders *placeholders, const char *text, const char *at,
                            const char **end);

// The text that stands for an input which the YAML does not have. Equal names and descriptions share one.
const char *placeholder_ask(Placeholders *placeholders, const char *name, const char *description);

// Makes lets of the placeholders in `text`. If it is just one, with no value so far, that gets `stand_in`
// (unless NULL). Returns whether any was an input until now.
bool placeholder_fix(Placeholders *placeholders, const char *text, const char *stand_in,
                     const struct Key *use);

// With the values of lets in place.
const char *placeholder_resolve(const Placeholders *placeholders, const char *text);

#endif
