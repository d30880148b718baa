// "Did you mean": the nearest of a set of names.
#ifndef KC_BASE_SUGGEST_H
#define KC_BASE_SUGGEST_H

#include "base/list.h"

// NULL if none is near enough to be a slip of the hand. Letter case, and `-` against `_`, cost nothing.
const char *suggest_nearest(const char *name, const Strings *candidates);

bool suggest_is_one_slip(const char *name, const char *other); // or none

#endif
