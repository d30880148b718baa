// The table of commands and flags. Parsing and --help read it, and so can a man page or completions.
// A new command is a file that defines a Command, and a row in commands.c.
#ifndef KC_CLI_COMMAND_H
#define KC_CLI_COMMAND_H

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
    const char *operand_choices;         // for completion, space-separated; or NULL
    const char *summary;                 // for the list of commands; no full stop
    const char *details;                 // for its own --help, in sentences; or NULL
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

typedef LIST(const Flag) Flags;

// Its own, then the common ones. `command` may be NULL.
Flags flags_of(Arena *arena, const Command *command);

// False after saying what is wrong.
bool parse_arguments(Invocation *invocation, int count, char **arguments);

bool flag_given(const Invocation *invocation, const char *name);
const char *flag_value(const Invocation *invocation, const char *name); // NULL if it was not given
Strings flag_values(const Invocation *invocation, const char *name);

// Of `command`, or of kc if that is NULL.
void print_help(Arena *arena, FILE *stream, const Command *command);

#endif
