// The forms of names, labels and schedules. Each `_problem` says what is wrong ("is 64 characters long; the
// limit is 63"), or gives NULL for a good one.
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
const char *spelling_dns_label_problem(Arena *arena, const char *name);
const char *spelling_dns_subdomain_problem(Arena *arena, const char *name);
const char *spelling_label_key_problem(Arena *arena, const char *key);
const char *spelling_label_value_problem(Arena *arena, const char *value);

// A schedule as Karpenter reads it: five fields of cron, or a shorthand that the NodePool definition allows.
const char *spelling_cron_problem(Arena *arena, const char *schedule);

// Whether the key's prefix is `domain` or a subdomain of it.
bool spelling_key_is_under(const char *key, const char *domain);

#endif
