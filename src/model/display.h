// Values as a program would spell them, for showing to people.
#ifndef KC_MODEL_DISPLAY_H
#define KC_MODEL_DISPLAY_H

#include "base/text.h"
#include "eval/value.h"

typedef struct {
    bool sorted;   // maps by key, so that equal values read the same
    size_t enough; // in bytes: past that, the rest may be left out. 0 for all of it
} Display;

const char *display_text(Arena *arena, const Value *value, Display display);
void display_key(Buffer *out, const char *key); // with the " = " after it

#endif
