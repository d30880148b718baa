// Amounts with units, as Kubernetes and Go write them.
#ifndef KC_BASE_QUANTITY_H
#define KC_BASE_QUANTITY_H

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

// "500m", "2", "1.5Gi", in thousandths, rounded up. What does not fit counts as INT64_MAX.
bool quantity_parse(const char *text, int64_t *thousandths);

// "100", "100GB", "100Gi", "2Ti": whole GiB. As in the clouds' consoles, G means Gi.
bool disk_size_parse(const char *text, int64_t *gib);

// "1h30m", "30d", "90s"
bool duration_parse(const char *text, int64_t *seconds);

// In hours, minutes and seconds, which is all that Go reads.
const char *duration_text(Arena *arena, int64_t seconds);

// "02:30" is 150; -1 for what is no time of day.
int minute_of_day(const char *text);

// Digits, perhaps with one point between them.
bool is_decimal(const char *text);

// A decimal without needless zeros, so that it is the same number in every output.
const char *plain_decimal(Arena *arena, const char *decimal);

static inline int64_t lesser(int64_t left, int64_t right) {
    return left < right ? left : right;
}

static inline int64_t divide_up(int64_t amount, int64_t parts) {
    return (amount + parts - 1) / parts;
}

#endif
