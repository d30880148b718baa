// Evaluation: from a file's text, through its tree, to blocks of values.
#ifndef KC_EVAL_EVAL_H
#define KC_EVAL_EVAL_H

#include "base/files.h"
#include "eval/value.h"

// An input fixed at compile time. `text` is typed by the input's `type`.
typedef struct {
    const char *name;
    const char *text;
    bool remembered; // from the lock: it is dropped, not refused, if its input is gone
    bool optional;   // meant for several sources, so it too is dropped if this one lacks the input
    bool is_list;    // --set-file gave a list, which `text` spells as YAML
    Span span;       // in the file of --set-file, else nowhere
} FixedInput;

typedef LIST(const FixedInput) FixedInputs;

// `# kc:ignore rule reason`
typedef struct {
    const char *rule;
    Span comment;
    Span covers; // the item below it, or on its line
    Span name;   // of the rule
} Waiver;

// Fills in all but `covers`. Its `rule` is NULL if the comment is no waiver.
Waiver read_waiver(Arena *arena, Span comment);

typedef struct {
    const Block *root; // never NULL; holds `requires` and the `input` and `cluster` blocks, unjudged
    FixedInputs fixed; // those of the request that name an input of this program
    LIST(const Waiver) waivers;
    LIST(const Source) sources; // every file that was read, the first included
} Program;

// What is done so that a fleet takes little room. It changes no result.
typedef enum {
    THRIFT_NONE,
    THRIFT_PACK, // a cluster's values wait as bytes, so its Block may be only a head: see whole_block
    THRIFT_SKIM, // that, and the source is parsed one cluster at a time
} Thrift;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const Files *files;
    FixedInputs fixed;
    Thrift thrift;
} EvalRequest;

// Goes on past errors, so that later stages can report theirs in the same run.
const Program *evaluate(const EvalRequest *request, const Source *source);

// Reads the file of `--set-file`, a YAML map, as inputs to fix.
FixedInputs read_fixed_inputs(Arena *arena, Diagnostics *diagnostics, const Source *source);

#endif
