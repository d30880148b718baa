// Unquoted literals, which the scanner and the YAML reader type alike.
#ifndef KC_SYNTAX_LITERAL_H
#define KC_SYNTAX_LITERAL_H

#include <stdbool.h>

// Digits with no leading zero. They may not fit 64 bits.
bool literal_is_integer(const char *text);

// A decimal, version, address, CIDR, quantity, duration or percentage, or digits with a leading zero.
bool literal_is_bare(const char *text);

// Digits, a point and digits.
bool literal_is_decimal(const char *text);

#endif
