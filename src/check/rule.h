// The rule table: a row for every name that a diagnostic can carry. Checking, waivers, `kc explain`, the rule
// reference and the tests all read it. Rows live in their subject's file; table.c gathers the subjects.
#ifndef KC_CHECK_RULE_H
#define KC_CHECK_RULE_H

#include "catalog/catalog.h"

typedef struct Check Check;

typedef enum {
    LEVEL_ERROR,   // the cloud is certain to refuse, or the cluster certain to be broken
    LEVEL_WARNING, // anything less certain
    LEVEL_EITHER,  // the explanation says which is which
} Level;

// The tests compile both programs: the bad one must give this rule and no other, the good one nothing.
typedef struct {
    // Items of a cluster. They are laid over the smallest cluster of the rule's first cloud, as over a
    // template; that has `access admins` and `pool general`. NULL where no short program can show the rule.
    const char *bad, *good;
    bool whole;                        // they are whole programs instead
    const char *file_name, *file_text; // a file that lies beside them, or NULL
    const char *flags;                 // for `kc check`, space-separated, or NULL
} Example;

typedef struct {
    const char *name; // kebab-case; waivers and scripts hold it, so it never changes
    Level level;
    unsigned clouds; // ON_...; 0 is all
    bool dated;      // it rests on today's date

    // A row with neither function documents what another stage reports, and cannot be waived.
    void (*check)(Check *check);
    void (*check_lowered)(Check *check);

    const char *summary;     // one line, naming the mistake; no full stop
    const char *explanation; // the harm and the remedy, in Markdown sentences
    const char *source;      // the document that sets the limit; NULL for kc's own
    Example example;
} Rule;

typedef struct {
    const char *title;
    const Rule *rules; // ends with a zeroed row
} Subject;

// In the order that they run, which puts a rule after those that it rests on. Ends with NULL.
extern const Subject *const subjects[];

#define EACH_RULE(rule, subject) for (const Rule *rule = (subject)->rules; rule->name; rule++)

const Rule *find_rule(const char *name); // or NULL
Strings rule_names(Arena *arena);
bool rule_can_be_waived(const Rule *rule);
const char *level_text(Level level); // "error", "warning", "error or warning"

// Its level, and its clouds unless it holds on all: "error; AWS".
const char *rule_scope(Arena *arena, const Rule *rule);

// `text`, which is the rule's bad or good example, as a whole program.
const char *example_program(Arena *arena, const Rule *rule, const char *text);

#endif
