// What the files of the evaluator share. No function here returns a NULL value unless it says so: a failure
// is reported once and gives VALUE_ERROR.
#ifndef KC_EVAL_EVALUATOR_H
#define KC_EVAL_EVALUATOR_H

#include "eval/builtins.h"
#include "eval/eval.h"
#include "syntax/tree.h"

// A let, a parameter, a loop variable or a template. Nothing recurses, so each has one value at a time.
typedef struct Symbol {
    const Name *name;
    Item *item; // of a let or a template
    const Value *value;
    bool used;
    bool broken; // its definition was reported
    bool active; // a template that is being used
    // For putting lets in order:
    LIST(struct Symbol) needs;
    size_t needs_visited;
    struct Symbol *needed_by;
    enum { UNORDERED, ORDERING, ORDERED } order;
} Symbol;

// A file that was read, and what has been made of it.
typedef struct {
    const Source *source; // NULL if it is not text
    const Value *yaml;
    struct Module *module;
} LoadedFile;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    const Files *files;
    Program *program;
    Map files_by_path, files_by_identity;

    size_t steps;
    size_t bytes_before; // what the arena holds that is not values
    size_t placed_bytes; // of the values in blocks, fully expanded
    size_t failures;
    int depth;   // of bodies
    bool halted; // a limit was passed

    const Map *clusters; // by identity, the only ones whose bodies are evaluated; or NULL
    bool finding_inputs; // the first run, which skips every other block
    Map inputs;
    Map unknown_inputs; // name to its first use
} Evaluator;

// eval.c: reports, limits and files.

Evaluator eval_start(Arena *arena, Diagnostics *diagnostics, const Files *files);
Diagnostic *eval_fail(Evaluator *ev, const char *rule, Span span, const char *format, ...) PRINTF_LIKE(4, 5);
// Reports "expected WANTED, found a ...", unless the value is an error already.
const Value *eval_mismatch(Evaluator *ev, const Value *value, Span span, const char *wanted,
                           const char *help);
// Text of the user's, cut to a length that suits a message.
const char *eval_excerpt(Evaluator *ev, const char *text);
// Adds the map's keys to those among which a near name is sought; fewer, or none, where that would be slow.
void eval_add_candidates(Evaluator *ev, Strings *candidates, const Map *map);
// Whether a loop that began at `failures_before` has failed so often that more would tell nothing.
bool eval_keeps_failing(const Evaluator *ev, size_t failures_before);

// Each is false, after one report, once a limit has been passed.
bool eval_spend_steps(Evaluator *ev, uint64_t steps, Span span);
bool eval_spend_on_name(Evaluator *ev, const Name *name);
bool eval_spend_reading(Evaluator *ev, const Value *value, Span span);
bool eval_afford_bytes(Evaluator *ev, size_t bytes, Span span);
bool eval_within_size(Evaluator *ev, size_t size, Span span);
bool eval_within_depth(Evaluator *ev, int depth, Span span);

// NULL after reporting, under `rule`.
LoadedFile *eval_load_file(Evaluator *ev, const char *rule, const char *path, Span where);
// The file's one YAML document, which is read once.
const Value *eval_load_yaml(Evaluator *ev, LoadedFile *file);
// The entry for the program's first file, which the caller read.
LoadedFile *eval_adopt_file(Evaluator *ev, const Source *source);

// value.c: constructors. A list or a map that would hold an error is an error.

enum { VALUE_BYTES = 64 }; // what each value adds to `size`, besides its text and its parts

typedef LIST(const Value) Values;

extern const Value error_value;

Value *eval_new_value(Evaluator *ev, ValueKind kind, Span span);
Value *eval_copy_value(Evaluator *ev, const Value *value);
const Value *eval_new_bool(Evaluator *ev, bool boolean, Span span);
const Value *eval_new_integer(Evaluator *ev, int64_t integer, Span span);
const Value *eval_new_text(Evaluator *ev, ValueKind kind, const char *text, Span span);
const Value *eval_new_range(Evaluator *ev, int64_t first, int64_t last, Span span);
const Value *eval_new_sequence(Evaluator *ev, ValueKind kind, Values items, Span span);
const Value *eval_new_map(Evaluator *ev, Map fields, Span span);
Field *eval_new_field(Evaluator *ev, const char *name, Span name_span, const Value *value);
const Value *eval_key_value(Evaluator *ev, const Field *field);
// Adds to the scalar's `set_by`. Every operation whose result tells what an operand holds calls it; one that
// only counts, compares or chooses does not.
const Value *eval_made_from(Evaluator *ev, const Value *scalar, const char *set_by);

bool eval_is_deploy_time(const Value *value);
size_t eval_text_length(const Value *value);
// How a string, a bare literal, an integer or a boolean reads in text; NULL for anything else.
const char *eval_scalar_text(Evaluator *ev, const Value *value);

// resolve.c: ties each name to its definition, loading imports on the way.

struct Resolution {
    LIST(const Tree) trees; // each after those it imports, so the program's own is the last
    bool declares_inputs;
    Evaluator ev; // what it spent and reported counts in each evaluation
};

// expression.c

const Value *eval_expr(Evaluator *ev, const Expr *expr);
// As on the left of `??`: NULL if a key or an index is missing.
const Value *eval_forgiving(Evaluator *ev, const Expr *expr);
// False after a failure.
bool eval_condition(Evaluator *ev, const Expr *expr, bool *truth);
// Strings and deploy-time values, one after another.
const Value *eval_concatenate(Evaluator *ev, Values pieces, Span span);
const Value *eval_text_piece(Evaluator *ev, const Value *value, Span span);
void eval_report_repeat(Evaluator *ev, const char *what, Span span, Span first);

typedef struct {
    const LoopVariables *variables;
    const Value *collection;
    Span span;
    uint64_t count, next;
    size_t failures_before;
    bool failed;
} Loop;

Loop eval_start_loop(Evaluator *ev, const LoopVariables *variables, const Expr *collection);
// Gives the variables their next values. False at the end.
bool eval_next_turn(Evaluator *ev, Loop *loop);
uint64_t eval_range_length(const Value *range);

// operators.c

const Value *eval_chain(Evaluator *ev, const Expr *chain);
const Value *eval_negation(Evaluator *ev, const Expr *expr);

// functions.c

// Reports an unknown function, and a wrong number of arguments.
bool eval_check_call(Evaluator *ev, const Expr *call);
const Value *eval_call(Evaluator *ev, const Expr *expr);

// references.c: values known only at deploy time.

// A step of a reference, as text.
const Value *eval_reference_step(Evaluator *ev, const Expr *step);

// resource.TYPE.NAME.PATH, which takes all of `expr`.
const Value *eval_resource_reference(Evaluator *ev, const Expr *expr, size_t *taken);

// Whether `expr` starts with a ReferenceRoot that no name of the user's hides.
bool eval_is_reference(const Expr *expr);
// `expr` is a name or an access. Sets how many of its operands the reference took.
const Value *eval_reference(Evaluator *ev, const Expr *expr, size_t *taken);
const Value *eval_new_reference(Evaluator *ev, Reference reference, bool secret, Span span);
const Value *eval_refuse_deploy_time(Evaluator *ev, const Value *value, Span span);

// inputs.c

void eval_declare_inputs(Evaluator *ev, const Block *root);
void eval_fix_inputs(Evaluator *ev, FixedInputs fixed, bool root_is_whole);
const Value *eval_input_value(Evaluator *ev, const Value *name, Span span);
void eval_finish_inputs(Evaluator *ev, const Block *root, bool root_is_whole);

// blocks.c

// Two blocks are the same if this is: their labels become names that ignore case and `-` against `_`.
const char *eval_block_identity(Evaluator *ev, const char *kind, const char *label);
void eval_lets(Evaluator *ev, const Body *body);
Block *eval_root(Evaluator *ev, const Body *body);

// documents.c

// The one document of a file, typed like kc's literals; null if there is none. Its places are in `shown`,
// which is `source` or its concealed twin.
const Value *eval_read_one_document(Evaluator *ev, const Source *source, const Source *shown);

// waivers.c

void eval_collect_waivers(Evaluator *ev, const Tree *tree);

#endif
