// What every command has: its row in the table, its flags, and the terminal. Parsing, --help, completion and
// the man page read the table. A new command defines a Command, and has a row in arguments.c.
#ifndef KC_CLI_CLI_H
#define KC_CLI_CLI_H

#include "base/map.h"
#include "base/text.h"

#include <stdio.h>

typedef enum {
    STATUS_FINE = 0,    // warnings allowed
    STATUS_PROBLEM = 1, // the input has errors, or differs
    STATUS_TROUBLE = 2, // usage, an unreadable argument or a failed write
} Status;

typedef struct {
    const char *name;    // without "--"
    const char *value;   // what --help calls its value ("DIR"); NULL for a switch
    const char *help;    // no full stop
    const char *choices; // the values that it takes, space-separated; NULL for any
    const char *bare;    // its value when it is given none; NULL if it needs one
    char letter;         // its short form, or 0
    bool repeats;        // otherwise a second, different value is refused
} Flag;

typedef struct Invocation Invocation;

enum { MOST_FLAG_GROUPS = 4 };

typedef struct {
    const char *name;
    const char *operands; // "FILE...": at least one; "[RULE]": perhaps one; "CLOUD": just one; "": none
    Strings (*operand_choices)(Arena *arena); // for completion; or NULL
    const char *summary;                      // for the list of commands; no full stop
    const char *details;                      // for its own --help, in sentences; or NULL
    const Flag *flags[MOST_FLAG_GROUPS]; // each group ends with a zeroed row; COMMON_FLAGS go without saying
    Status (*run)(const Invocation *invocation);
} Command;

struct Invocation {
    Arena *arena;           // lasts for the whole command
    const Command *command; // NULL if none was named
    Strings operands;
    Map values; // a flag's name to its Strings
};

extern const Command *const commands[]; // ends with NULL
extern const Flag COMMON_FLAGS[];

#define EACH_COMMAND(name) for (const Command *const *row = commands, *name = *row; name; name = *++row)

typedef LIST(const Flag) Flags;

// Its own, then the common ones. `command` may be NULL.
Flags cli_flags_of(Arena *arena, const Command *command);

// False after saying what is wrong.
bool cli_parse(Invocation *invocation, int count, char **arguments);

bool cli_has(const Invocation *invocation, const char *name);
const char *cli_value(const Invocation *invocation, const char *name); // NULL if it was not given
Strings cli_values(const Invocation *invocation, const char *name);

// Of `command`, or of kc if that is NULL.
void cli_print_help(Arena *arena, FILE *stream, const Command *command);

// Goes on from `column`, starts further lines at `indent`, and ends the last one.
void cli_add_wrapped(Buffer *out, const char *text, size_t column, size_t indent);

// Escape sequences; all are empty when colour is off.
typedef struct {
    const char *bold, *red, *yellow, *green, *blue, *plain;
} Colours;

const Colours *cli_colours(const Invocation *invocation, FILE *stream);

// Adds `text` with tabs as spaces, and with control, invisible and invalid characters spelt out. Returns how
// many columns that takes.
size_t cli_add_printable(Buffer *out, const char *text, size_t length);

// The same for a whole message, whose middle goes if it is very long.
const char *cli_printable(Arena *arena, const char *text);

// A line on standard error, unless --quiet.
void cli_say(const Invocation *invocation, const char *format, ...) PRINTF_LIKE(2, 3);

// Reports on standard error what is no fault of the input. `help` may be NULL. Returns STATUS_TROUBLE.
Status cli_complain(const Invocation *invocation, const char *message, const char *help);

#endif
