// The forms of names. Each `_problem` says what is wrong ("is 64 characters long; the limit is 63"), or gives
// NULL for a good name.
#ifndef KC_CHECK_SPELLING_H
#define KC_CHECK_SPELLING_H

#include "base/text.h"

#define DIGITS "0123456789"
#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"
#define ALPHANUMERICS DIGITS LOWER_CASE "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

typedef struct {
    size_t limit;             // in characters
    const char *alphabet;     // NULL allows anything
    const char *first, *last; // what it may start and end with; NULL is all of `alphabet`
} Spelling;

const char *spelling_problem(Arena *arena, const char *name, Spelling spelling);

// Kubernetes' own forms: apimachinery, pkg/api/validate/content.
const char *dns_label_problem(Arena *arena, const char *name);
const char *dns_subdomain_problem(Arena *arena, const char *name);
const char *label_key_problem(Arena *arena, const char *key);
const char *label_value_problem(Arena *arena, const char *value);

// Whether the key's prefix is `domain` or a subdomain of it.
bool key_is_under(const char *key, const char *domain);

#endif
