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
Waiver eval_read_waiver(Arena *arena, Span comment);

typedef struct {
    const Block *root; // never NULL; holds `requires` and the `input` and `cluster` blocks, unjudged
    FixedInputs fixed; // those of the request that name an input of this program
    LIST(const Waiver) waivers;
    const Source *source;
} Program;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const Files *files;
    FixedInputs fixed;
    const Strings *clusters; // if not NULL, a cluster that is not among them is left empty
} EvalRequest;

// A source and its imports, parsed and with their names resolved. It can be evaluated any number of times.
typedef struct Resolution Resolution;

// The trees are in `arena`, which must outlast each program. The rest is in `scratch`, which need not.
const Resolution *eval_resolve(Arena *arena, Arena *scratch, const Files *files, const Source *source);

// Reports the resolution's errors too. It goes on past errors, so that later stages can report theirs in the
// same run.
const Program *eval_program(const EvalRequest *request, const Resolution *resolution);

// As `==` has it.
bool eval_equal(const Value *left, const Value *right);

// Reads the file of `--set-file`, a YAML map, as inputs to fix.
FixedInputs eval_read_fixed_inputs(Arena *arena, Diagnostics *diagnostics, const Source *source);

#endif
