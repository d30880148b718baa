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

typedef struct {
    const char *pulumi_name; // of the last step of the path
    Shape shape;
    bool terraform_list; // Terraform indexes it with [0], even if it holds at most one
    bool writable;
    bool sensitive;
} PathFacts;

typedef struct {
    const char *name;              // "aws"
    const char *terraform_source;  // "hashicorp/aws"
    const char *terraform_version; // the one verified: "6.46"
    const char *pulumi_package;    // "@pulumi/aws", or NULL
    const char *pulumi_version;
} ProviderFacts;

// `node` is a resource, lookup or provider; `path` has dots and no indexes. False if the table lacks it.
bool provider_path(const Node *node, const char *path, PathFacts *facts);

// By name ("aws", "helm", "kubernetes"), or by a type that starts with it ("aws_vpc").
bool provider_facts(Arena *arena, const char *name, ProviderFacts *facts);

#endif
