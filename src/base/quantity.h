// Amounts with units, as Kubernetes and Go write them.
#ifndef KC_BASE_QUANTITY_H
#define KC_BASE_QUANTITY_H

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

// "500m", "2", "1.5Gi", in thousandths, rounded up. What does not fit counts as INT64_MAX.
bool quantity_parse(const char *text, int64_t *thousandths);

// "100", "100GB", "100Gi", "2Ti": whole GiB. As in the clouds' consoles, G means Gi.
bool quantity_parse_disk_size(const char *text, int64_t *gib);

// "1h30m", "30d", "90s"
bool quantity_parse_duration(const char *text, int64_t *seconds);

// In hours, minutes and seconds, which is all that Go reads.
const char *quantity_duration_text(Arena *arena, int64_t seconds);

// "02:30" is 150; -1 for what is no time of day.
int quantity_minute_of_day(const char *text);

// Digits, perhaps with one point between them.
bool quantity_is_decimal(const char *text);

// A decimal without needless zeros, so that it is the same number in every output.
const char *quantity_plain_decimal(Arena *arena, const char *decimal);

#endif
