// The cluster's address ranges with their names and places, and overlap among them in n log n.
#ifndef KC_CHECK_RANGES_H
#define KC_CHECK_RANGES_H

#include "check/report.h"

typedef struct {
    const Setting *setting; // holds the CIDR
    const char *title;      // `subnet "a"`, "the service range"
    size_t order;           // in its list
} Range;

typedef LIST(const Range) Ranges;

// Adds the setting, or each item of a list, where it is sound.
void ranges_add(Check *check, Ranges *ranges, const Setting *setting, const char *title);
void ranges_add_subnets(Check *check, Ranges *ranges);

// Calls `report` once for each range that must move so that none overlap: the later of two, or one that
// swallows several.
void ranges_each_overlap(Check *check, const Ranges *ranges,
                         void (*report)(Check *check, const Range *blamed, const Range *other, void *context),
                         void *context);

// Those that lie inside no other, by address: what `ranges_find_overlap` searches.
Ranges ranges_outermost(Arena *arena, const Ranges *ranges);
const Range *ranges_find_overlap(const Ranges *outermost, Cidr cidr); // or NULL

// "A overlaps B", at whichever of them was written, with both extents. It doubts that one if it is an error.
Diagnostic *ranges_report_overlap(Check *check, Severity severity, const Range *blamed, const Range *other);

// A private range of that length that overlaps nothing in the network, or NULL.
const char *ranges_unused_private(Check *check, int prefix);

// 0, 1 or 2 for a range inside 10.0.0.0/8, 172.16.0.0/12 or 192.168.0.0/16 (RFC 1918); else -1.
int ranges_private_space(Cidr cidr);

#endif
