// Taking over one cluster of a state. Its cloud sketches the blocks, and the compiler does the rest: the
// draft is compiled and held against the state, again and again, until a plan would change nothing.
//
//     sketch ─readings.c→ more fields ─prune.c→ fewer ─rest.c→ resources and patches ─fold.c→ loops
//
// So a sketch may be generous, and need not know kc's defaults or what kc refuses. This is all that it needs.
#ifndef KC_IMPORT_STATE_TAKEOVER_H
#define KC_IMPORT_STATE_TAKEOVER_H

#include "import/draft.h"
#include "state/state.h"

typedef struct Takeover Takeover;

// What a reading's function gets.
typedef struct {
    Takeover *takeover;
    Stored *resource;
    const Term *value; // at the row's attribute; NULL if it is absent
    int attempt;       // from 0, for a function that has several guesses
} Evidence;

#define SURPLUS "+" // in place of an attribute: kc generates a resource of that type, and the state has none

// A field that may explain a difference at an attribute. The rows of the schema table that have `to` need
// none. Without `code` or `read`, the field gets the attribute's value, or for a switch or a word each that
// it takes.
typedef struct {
    const char *field; // from the cluster: "network.pods", "pool.disk.size"
    const char *type, *attribute;
    const char *code;                          // what to write, as a program would
    Phrase *(*read)(const Evidence *evidence); // NULL if it has nothing to try
    const char *only;                          // the start of the name that kc gives the resource; or NULL
    bool latent; // it is worth writing even where the provider would keep the value
} Reading;

// An update in place, or with SURPLUS a new resource, that does no harm and that no patch is to prevent.
typedef struct {
    const char *types, *paths; // space-separated
    const char *why;
} Harmless;

// A cloud's Kubernetes service. Tables end with a zeroed row.
typedef struct {
    const char *cloud;
    const char *network_type;
    const char *(*region_of)(Stored *cluster);
    void (*sketch)(Takeover *takeover);
    const Reading *readings;
    const Harmless *harmless;
    const char *parts;   // "TYPE.PATH" for each type that belongs with whatever it names there
    const char *telling; // "ATTRIBUTE" or "TYPE.ATTRIBUTE": a `resource` block has it, though the provider
                         // would keep it
    const char *inline_parts; // "TYPE.ATTRIBUTE=PART.PATH": the same, unless such parts stand for it
    const char *selected_types,
        *working_tags; // what controllers find by tags, and the starts of those; or NULL
    const char
        *usual; // "FIELD=VALUE" or "FIELD=START*": the cloud's defaults, where the schema table lacks them
    const char *pool_type,
        *inner_pool; // if the cluster holds a pool: that of the others, and the path of this one
} Service;

extern const Service eks_service, aks_service, gke_service;

struct Takeover {
    Arena *arena;
    State *state;
    const Service *service;
    Stored *cluster;
    const char *name, *region; // of the cluster
    Draft *block;
    bool is_own;       // kc's own output made the state, so its addresses tell the labels
    const char *usual; // the service's, to which a sketch may add
    Draft *inner_pool; // the block of the pool that the cluster holds; or NULL
    struct Work *work; // see work.h
};

// sketch.c. All of these do nothing with a NULL or blank value.

// Whether this cluster may take it over. It takes NULL.
bool takeover_is_free(const Takeover *takeover, const Stored *resource);
Stored *takeover_linked(const Takeover *takeover, Stored *from, const char *path); // if it is free
Stored *takeover_named(const Takeover *takeover, const Term *id);                  // the same, by an id
StoredList takeover_naming(const Takeover *takeover, Stored *target, const char *type, const char *path);
Stored *takeover_first_naming(const Takeover *takeover, Stored *target, const char *type, const char *path);

// A label from a real name, without the cluster's name and what a provider has added.
const char *takeover_label(const Takeover *takeover, const char *name);

// The label that kc's own address has after `prefix`, if the state is kc's; else that from `name`.
const char *takeover_label_for(const Takeover *takeover, const Stored *resource, const char *prefix,
                               const char *name);

// `resource` is what the block's main resource is to take over, or NULL.
Draft *takeover_block(Takeover *takeover, Draft *parent, const char *kind, const char *label,
                      Stored *resource);
void takeover_stands_for(Takeover *takeover, Draft *block, Stored *resource);
Draft *takeover_block_of(const Takeover *takeover, const Stored *resource); // or NULL

// It belongs with the cluster, though no id tells that.
void takeover_bring(Takeover *takeover, Stored *resource);

// A warning about what the program does not take over, and no resource of the state stands for.
void takeover_warn(const Takeover *takeover, const char *message, const char *help);

Draft *takeover_text(Draft *block, const char *field, const char *text);
Draft *takeover_bare(Draft *block, const char *field, const char *format, ...) PRINTF_LIKE(3, 4);
Draft *takeover_flag(Draft *block, const char *field, bool flag);
Draft *takeover_words(Draft *block, const char *field, const Strings *words); // an empty list too
Draft *takeover_copy(Takeover *takeover, Draft *block, const char *field, Stored *resource, const char *path);

// `pairs` is "FIELD=PATH ...", of which each path follows `prefix`. With `zeros`, false and 0 are copied too.
void takeover_copy_all(Takeover *takeover, Draft *block, Stored *resource, const char *prefix,
                       const char *pairs, bool zeros);
void takeover_size(Draft *pool, int64_t least, int64_t most);
void takeover_taints(Draft *pool, const Terms *taints); // of {key, value, effect}

// An `identity` block for a service account that exists, given as "namespace/name".
Draft *takeover_identity(Takeover *takeover, Stored *resource, const char *service_account);

// Writes `name` and `unique_suffix`, if kc's own output has put a suffix in the cluster's name.
void takeover_name_suffix(Takeover *takeover);

// The field stays, though a plan would be the same without it.
void takeover_keep(Takeover *takeover, Draft *field);

// phrases.c

// The value as a program writes it. A secret becomes an input, and the id of what is taken over a reference.
Phrase *takeover_phrase(Takeover *takeover, Stored *from, const char *path, const Term *value);
Phrase *takeover_field_value(Takeover *takeover, Stored *from, const char *path,
                             const Term *value); // a list of one is its item
Phrase *takeover_map_without(Takeover *takeover, Stored *from, const char *path, const char *keys);
const char *takeover_word(Arena *arena, const char *text);     // "on-demand" of "ON_DEMAND"
const char *takeover_duration(Arena *arena, const char *text); // "1h" of "3600s"; or NULL

// readings.c

// The word that the field, which has a row with `to`, takes for that value of its attribute.
const char *takeover_word_for(const Takeover *takeover, const char *field, const char *value);

// rest.c

// Gives it a `resource` block now, so that the fields that name it refer to that.
void takeover_declare(Takeover *takeover, Stored *resource);
bool takeover_is_declared(const Takeover *takeover, const Stored *resource);

#endif
