#include "base/cidr.h"

#include "base/text.h"

#include <ctype.h>

// A leading zero is refused: some parsers read it as octal.
static bool read_number(const char **text, uint32_t largest, uint32_t *number) {
    const char *start = *text;
    *number = 0;
    while (isdigit((unsigned char)**text) && *number <= largest)
        *number = *number * 10 + (uint32_t)(*(*text)++ - '0');
    return *text > start && *number <= largest && !(*start == '0' && *text > start + 1);
}

bool cidr_parse(const char *text, Cidr *cidr) {
    uint32_t address = 0;
    for (int i = 0; i < 4; i++) {
        uint32_t octet = 0;
        if ((i > 0 && *text++ != '.') || !read_number(&text, 255, &octet))
            return false;
        address = address << 8 | octet;
    }
    uint32_t prefix = 32;
    if (*text == '/') {
        text++;
        if (!read_number(&text, 32, &prefix))
            return false;
    }
    *cidr = (Cidr){address, (int)prefix};
    return *text == '\0';
}

const char *cidr_address_text(Arena *arena, uint32_t address) {
    return text_format(arena, "%u.%u.%u.%u", address >> 24, address >> 16 & 255, address >> 8 & 255,
                       address & 255);
}

const char *cidr_text(Arena *arena, Cidr cidr) {
    return text_format(arena, "%s/%d", cidr_address_text(arena, cidr.address), cidr.prefix);
}

uint64_t cidr_size(Cidr cidr) {
    return (uint64_t)1 << (32 - cidr.prefix);
}

Cidr cidr_network(Cidr cidr) {
    return (Cidr){cidr.address & (uint32_t) ~(cidr_size(cidr) - 1), cidr.prefix};
}

uint32_t cidr_last(Cidr cidr) {
    return cidr.address | (uint32_t)(cidr_size(cidr) - 1);
}

const char *cidr_extent_text(Arena *arena, Cidr cidr) {
    return text_format(arena, "%s to %s", cidr_address_text(arena, cidr_network(cidr).address),
                       cidr_address_text(arena, cidr_last(cidr)));
}

bool cidr_contains(Cidr outer, Cidr inner) {
    return outer.prefix <= inner.prefix && cidr_last((Cidr){inner.address, outer.prefix}) == cidr_last(outer);
}

bool cidr_overlaps(Cidr left, Cidr right) {
    return cidr_contains(left, right) || cidr_contains(right, left);
}

bool cidr_subnet(Cidr cidr, int64_t bits, int64_t index, Cidr *subnet) {
    if (bits < 0 || bits > 32 - cidr.prefix || index < 0 || index >= (int64_t)1 << bits)
        return false;
    subnet->prefix = cidr.prefix + (int)bits;
    subnet->address = cidr_network(cidr).address + (uint32_t)((uint64_t)index * cidr_size(*subnet));
    return true;
}

bool cidr_first_free(Cidr space, int prefix, const Cidr *taken, size_t taken_count, Cidr *found) {
    if (prefix < space.prefix || prefix > 32)
        return false;
    uint64_t start = cidr_network(space).address;
    for (bool moved = true; moved;) {
        moved = false;
        for (size_t i = 0; i < taken_count; i++) {
            Cidr candidate = {(uint32_t)start, prefix};
            if (!cidr_overlaps(candidate, taken[i]))
                continue;
            start = (uint64_t)cidr_last(taken[i].prefix < prefix ? taken[i] : candidate) + 1;
            if (start > cidr_last(space))
                return false;
            moved = true;
        }
    }
    *found = (Cidr){(uint32_t)start, prefix};
    return true;
}
