#include "base/suggest.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

enum { LONGEST_NAME = 80 };

static bool alike(char left, char right) {
    return tolower((unsigned char)(left == '-' ? '_' : left)) ==
           tolower((unsigned char)(right == '-' ? '_' : right));
}

// Insertions, deletions, substitutions and swaps of neighbours.
static size_t edit_distance(const char *from, size_t from_length, const char *to, size_t to_length) {
    size_t rows[3][LONGEST_NAME + 1] = {{0}};
    for (size_t j = 0; j <= to_length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= from_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        const size_t *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= to_length; j++) {
            size_t replaced = above[j - 1] + !alike(from[i - 1], to[j - 1]);
            row[j] = MIN(MIN(above[j], row[j - 1]) + 1, replaced);
            if (i > 1 && j > 1 && alike(from[i - 1], to[j - 2]) && alike(from[i - 2], to[j - 1]))
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[from_length % 3][to_length];
}

static bool differ_only_in_marks(const char *left, const char *right) {
    for (;; left++, right++) {
        left += strspn(left, "_-.");
        right += strspn(right, "_-.");
        if (!*left || !alike(*left, *right))
            return *left == *right;
    }
}

const char *suggest_nearest(const char *name, const Strings *candidates) {
    size_t length = strlen(name);
    if (length > LONGEST_NAME)
        return NULL;
    size_t best = MIN(length < 3 ? length / 2 : length / 3, 4) + 1;
    const char *nearest = NULL;
    EACH (const char, candidate, *candidates) {
        size_t other = strlen(candidate);
        if (other > LONGEST_NAME || other > length + best || length > other + best)
            continue;
        size_t distance = edit_distance(name, length, candidate, other);
        if (distance < best || (nearest && distance == best && differ_only_in_marks(name, candidate) &&
                                !differ_only_in_marks(name, nearest))) {
            best = distance;
            nearest = candidate;
        }
    }
    return nearest;
}

bool suggest_is_one_slip(const char *name, const char *other) {
    return strlen(name) <= LONGEST_NAME && strlen(other) <= LONGEST_NAME &&
           edit_distance(name, strlen(name), other, strlen(other)) <= 1;
}
