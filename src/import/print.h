// The draft as kc source, which the formatter then lays out.
#ifndef KC_IMPORT_PRINT_H
#define KC_IMPORT_PRINT_H

#include "import/draft.h"

// A trial has the lets' values in place and the inputs at its end, so that each mistake lies in the item that
// has it. Sets `start` and `end` of the items.
const char *print_trial(Placeholders *placeholders, Draft *file);
const char *print_program(Placeholders *placeholders, Draft *file);

// For print.c.

typedef struct {
    Buffer out;
    Placeholders *placeholders; // NULL leaves them as text
    bool trial;
    int depth;
} Printer;

// On several lines if it is long, unless `one_line`.
void print_phrase(Printer *printer, const Phrase *phrase, bool one_line);
void print_quoted(Printer *printer, const char *text);

// Roughly its width on one line, counted no further than `limit`.
size_t phrase_width(const Phrase *phrase, size_t limit);

#endif
