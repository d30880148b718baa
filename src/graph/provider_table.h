// The provider table (data/providers.tsv): both spellings and the shape of every path of the types in use.
#ifndef KC_GRAPH_PROVIDER_TABLE_H
#define KC_GRAPH_PROVIDER_TABLE_H

#include "graph/graph.h"

typedef enum {
    SHAPE_STRING,
    SHAPE_NUMBER,
    SHAPE_BOOL,
    SHAPE_LIST,    // or a set, of plain values
    SHAPE_MAP,     // its keys are the user's, and are never renamed
    SHAPE_BLOCK,   // at most one: `name { }` in Terraform, an object in Pulumi
    SHAPE_BLOCKS,  // repeated: `name { }` for each in Terraform, an array in Pulumi
    SHAPE_OBJECT,  // like SHAPE_BLOCK, but an attribute in Terraform: `name = { }`
    SHAPE_OBJECTS, // like SHAPE_BLOCKS, but an attribute in Terraform: `name = [{ }]`
} Shape;

typedef enum {
    PULUMI_ABSENT,
    PULUMI_STRING,
    PULUMI_NUMBER,
    PULUMI_BOOL,
    PULUMI_OBJECT,
    PULUMI_ANY
} PulumiElement;

// Pulumi's type for a path, which need not agree with its Shape.
typedef struct {
    PulumiElement element;
    bool array, map; // of that element
    bool optional;
} PulumiType;

typedef struct {
    const char *pulumi_name; // of the last step of the path; for the path ".", the class or function
    Shape shape;
    bool terraform_list; // Terraform indexes it with [0], even if it holds at most one
    bool writable;
    bool required;
    bool sensitive;
    bool pulumi_only; // Terraform lacks it; its path is the snake case of Pulumi's
    PulumiType pulumi_input, pulumi_output;
} PathFacts;

typedef struct {
    const char *name;              // "aws"
    const char *terraform_source;  // "hashicorp/aws"
    const char *terraform_version; // the one verified: "6.46"
    const char *pulumi_package;    // "@pulumi/aws", or NULL
    const char *pulumi_version;
} ProviderFacts;

static inline bool shape_has_members(Shape shape) {
    return shape >= SHAPE_BLOCK;
}

static inline bool shape_repeats(Shape shape) {
    return shape == SHAPE_BLOCKS || shape == SHAPE_OBJECTS;
}

// `node` is a resource, lookup, chart or provider; `path` has dots and no indexes. False if the table lacks
// it.
bool provider_path(const Node *node, const char *path, PathFacts *facts);

// The last steps of the paths directly below `path`, which is "" for the node itself.
Strings provider_members(const Node *node, const char *path);
Strings provider_required_members(const Node *node, const char *path);

// The provider that a resource or lookup belongs to: "aws".
const char *provider_name(const Node *node);

// "a" and "b" give "a.b"; "" and "b" give "b".
const char *path_join(Arena *arena, const char *path, const char *step);

// A step of a reference's path: "identity[0]" has the name "identity" and the index "0".
typedef struct {
    const char *name;
    const char *index; // or NULL
    bool known;        // the table has it; a key of a map has no facts
    PathFacts facts;
} PathStep;

typedef LIST(const PathStep) PathSteps;

PathSteps provider_steps(const Node *node, const char *path);

// Pulumi's class for a Kubernetes object ("apps.v1.Deployment"), or NULL.
const char *pulumi_object_class(Arena *arena, const char *api_version, const char *kind);

// By name ("aws", "helm", "kubernetes"), or by a type that starts with it ("aws_vpc").
bool provider_facts(Arena *arena, const char *name, ProviderFacts *facts);

#endif
