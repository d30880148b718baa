// IPv4 ranges.
#ifndef KC_BASE_CIDR_H
#define KC_BASE_CIDR_H

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t address;
    int prefix;
} Cidr;

#define CIDR(a, b, c, d, length) ((Cidr){(uint32_t)(a) << 24 | (b) << 16 | (c) << 8 | (d), length})

// "10.0.0.0/16", or an address, which is a /32. Host bits are kept: compare with cidr_network.
bool cidr_parse(const char *text, Cidr *cidr);
const char *cidr_text(Arena *arena, Cidr cidr);
const char *cidr_address_text(Arena *arena, uint32_t address);
const char *cidr_extent_text(Arena *arena, Cidr cidr); // "10.0.0.0 to 10.0.15.255"

Cidr cidr_network(Cidr cidr);
uint64_t cidr_size(Cidr cidr);
uint32_t cidr_last(Cidr cidr);
bool cidr_contains(Cidr outer, Cidr inner);
bool cidr_overlaps(Cidr left, Cidr right);

// The `index`th range that is `bits` longer than `cidr`. False if there is none.
bool cidr_subnet(Cidr cidr, int64_t bits, int64_t index, Cidr *subnet);

// The lowest range of length `prefix` in `space` that overlaps none of `taken`. False if there is none.
bool cidr_first_free(Cidr space, int prefix, const Cidr *taken, size_t taken_count, Cidr *found);

#endif
