// What a plan would make of a graph against a state: the value of each argument, and where it differs.
#ifndef KC_STATE_FORECAST_H
#define KC_STATE_FORECAST_H

#include "state/state.h"

// In a foreseen text, these stand for a part that only the apply tells, and for one that kc cannot know.
#define FORECAST_NEW "\x01"
#define FORECAST_UNKNOWN "\x02"

typedef enum {
    GAP_KEPT,       // the output leaves it out, and the provider keeps the value: no change
    GAP_UNRECORDED, // the provider that wrote the state did not record it, and a refresh will
    GAP_UNSURE,     // it rests on an input or a lookup, and may be the same
    GAP_RESPELT,    // the text differs, and the document that it holds does not
    GAP_CHANGED,
} GapKind;

// One place where a node and its resource differ.
typedef struct {
    GapKind kind;
    const char *path;  // without indexes
    const char *whole; // the start of `path` that only one side has, or that is a list of blocks; else `path`
    const Term *old, *new; // at `path`; NULL where absent
} Gap;

typedef LIST(Gap) Gaps;

// What is to become of a resource, for those that refer to it.
typedef struct {
    Gaps changes;
    bool replaced;
} Fate;

typedef struct Forecast {
    Arena *arena;
    State *state;
    const Graph *graph;
    const CloudState *cloud;
    Stored *cluster;   // or NULL
    Map resources;     // a node's address to its Stored
    Map fates;         // a node's address to its Fate; without one it stays as it is
    const Map *inputs; // an input's name to the Term that it is known to get; or NULL
    // Whether any update of the node gives that attribute a new value; or NULL.
    bool (*follows)(void *context, const Node *node, const char *path);
    void *context;
} Forecast;

Stored *forecast_resource(const Forecast *forecast, const Node *node); // or NULL

// The term without references and calls. A text from a secret is `secret`.
Term *forecast_value(const Forecast *forecast, const Term *term);
Term *forecast_arguments(const Forecast *forecast, const Node *node);

// gaps.c

// `resource` is of the node's type. For an object, `forecast_object_gaps` takes what the state has of it.
Gaps forecast_gaps(const Forecast *forecast, const Node *node, Stored *resource);
Gaps forecast_object_gaps(const Forecast *forecast, const Node *node, const Term *object);

// Whether the gap's path is `path`, or lies below or above it.
bool forecast_touches(const Gap *gap, const char *path);

// documents.c

// Whether the texts agree once each unknown part of `foreseen` is free to be anything.
bool forecast_text_fits(const char *foreseen, const char *text);

// Whether two documents are the same. In an IAM policy, order does not count, and a list of one is its item.
bool forecast_documents_agree(const Term *foreseen, const Term *stored, bool is_policy);
bool forecast_is_open(const Term *foreseen, const char *marks); // it holds one of those marks

// As Terraform's `jsonencode` spells it.
const char *forecast_json(Arena *arena, const Term *term);

#endif
