// Makes sense of a place where someone is typing, so that the source is not valid there.
#ifndef KC_LSP_TYPING_H
#define KC_LSP_TYPING_H

#include "lsp/site.h"

// What stands in the mended source for the word being typed.
#define TYPED "__kc_typed"

typedef struct {
    Site site;      // in a mended copy of the source; AT_NOTHING if nothing could mend it
    Span word;      // in the source itself: what a completion replaces. In a string, all of its text
    bool in_string; // of one line
    bool unclosed;  // that string lacks its closing quote
    bool ends_item; // nothing of the item follows the word
} Typing;

Typing find_typing(Arena *arena, const Source *source, uint32_t offset);

#endif
