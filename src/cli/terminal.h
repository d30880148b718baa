// Showing text to people: colour, display width, and users' text made harmless to a terminal.
#ifndef KC_CLI_TERMINAL_H
#define KC_CLI_TERMINAL_H

#include "cli/command.h"

// Escape sequences; all are empty when colour is off.
typedef struct {
    const char *bold, *red, *yellow, *green, *blue, *plain;
} Colours;

const Colours *colours_for(const Invocation *invocation, FILE *stream);

// Adds `text` with tabs as spaces, and with control, invisible and invalid characters spelt out. Returns how
// many columns that takes.
size_t add_printable(Buffer *out, const char *text, size_t length);

// The same for a whole message, whose middle goes if it is very long.
const char *printable(Arena *arena, const char *text);

// A line on standard error, unless --quiet.
void say(const Invocation *invocation, const char *format, ...) PRINTF_LIKE(2, 3);

// Reports on standard error what is no fault of the input. `help` may be NULL. Returns STATUS_TROUBLE.
Status complain(const Invocation *invocation, const char *message, const char *help);

#endif
