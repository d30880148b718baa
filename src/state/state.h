// A Terraform state: what exists, in the providers' words. `kc import` and `kc diff --state` read it.
//
// Attributes are terms, in the shapes that the graph has: a block of at most one item is a map. Whatever is
// or may hold a secret is marked `secret`, and no message quotes the state.
#ifndef KC_STATE_STATE_H
#define KC_STATE_STATE_H

#include "base/diagnostic.h"
#include "base/state_names.h"
#include "catalog/cloud.h"
#include "graph/graph.h"

typedef struct State State;

// One instance of a resource or of a data source.
typedef struct {
    State *state;
    const char *address; // as `terraform state list` prints it
    const char *module;  // the start of that, with its last "."; "" in the root
    const char *type, *name;
    bool is_lookup, has_key;
    bool tainted; // the next apply replaces it
    bool deposed; // what is left of a replacement; the next apply deletes it
    struct json_t *json;
    Term *attributes; // made on first use: see state_attributes
} Stored;

typedef LIST(Stored) StoredList;

struct State {
    Arena *arena;
    Span span;            // the file as a whole
    StoredList resources; // the managed ones
    Strings outputs;      // their names

    // Private to src/state.
    struct json_t *document;
    Map by_address, by_type; // a lookup's type starts with "data."
    Map by_identifier;       // to StoredLists; made on first use
    Map namings;             // the answers of state_naming
    Map marked;              // the JSON values that Terraform calls sensitive
    Map secret_starts;       // their texts, by their first bytes
};

// An attribute that an earlier major version of the provider had under another name.
typedef struct {
    const char *types;  // space-separated
    const char *former; // its path
    const char *name;   // its new path
    bool inverted;
} FormerAttribute;

struct Forecast;

// What reading a state needs of a cloud.
typedef struct CloudState {
    const char *provider; // "aws"
    const char *cluster_type;
    const FormerAttribute *former_attributes; // ends with a zeroed row
    const char *public_prefixes; // of ids that are no secrets, though a lookup marks them so; or NULL
    // The provider's argument that lies under a resource's own tags, the names of those, and what has both.
    const char *default_tags, *own_tags, *all_tags;
    // One spelling for all that name the same resource.
    const char *(*canonical_id)(Arena *arena, const char *text);
    // Whether the provider plans no change at `path`, though the values differ. Either may be NULL.
    bool (*overlooks)(Stored *resource, const char *path, const Term *old, const Term *new);
    // What the cluster tells of a provider's argument, or of a lookup's attribute; or NULL.
    const char *(*place_of)(Stored *cluster, const char *argument);
    Term *(*look_up)(const struct Forecast *forecast, const char *type, const Term *arguments,
                     const char *path);
} CloudState;

// read.c

// Whether the bytes start as a state does, and not as YAML for Kubernetes.
bool state_is_meant(Arena *arena, const char *bytes, size_t length);

// A state file, or the output of `terraform show -json`. NULL after reporting an error.
State *state_read(Arena *arena, Diagnostics *diagnostics, const char *path, const char *bytes, size_t length);
void state_close(State *state);

Stored *state_at_address(const State *state, const char *address); // or NULL
StoredList state_of_type(const State *state, const char *type);
const Cloud *state_cloud_of(const char *type);              // or NULL
const char *state_own_tags(Arena *arena, const char *type); // that type's attribute among `own_tags`; or NULL

// Whether it holds nothing outside the state, as `time_sleep` does not.
bool state_is_helper(const Stored *resource);

// attributes.c. These take NULL for a resource or a term that is absent.

const Term *state_attributes(Stored *resource);

// By a path with dots. A step into a list takes the item in its brackets, or else the first. NULL for null.
const Term *state_inside(const Term *term, const char *path);
const Term *state_value(Stored *resource, const char *path);
bool state_is_blank(const Term *term); // null, empty, false or 0

// NULL for a secret, and for what is blank.
const char *state_text_inside(const Term *term, const char *path);
const char *state_text(Stored *resource, const char *path);
Terms state_items_inside(const Term *term, const char *path); // a map is a list of one
Terms state_items(Stored *resource, const char *path);
int64_t state_number(Stored *resource, const char *path);
bool state_has(Stored *resource, const char *path); // it is not blank
bool state_lists(Stored *resource, const char *path, const char *item);

// Whether the text of that attribute holds `part`. It is quick, since it makes no terms.
bool state_mentions(const Stored *resource, const char *attribute, const char *part);

// One document of YAML or JSON, with each secret in it marked. NULL if it is anything else.
Term *state_parsed(Arena *arena, const State *state, const char *text);

// secrets.c

void state_mark_secret(State *state, struct json_t *value);

// Whether text that a user wrote freely, under `key`, looks like a secret or repeats one of the state's.
bool state_hides_secret(Arena *arena, const State *state, const char *key, const char *text);

// links.c

// A resource, and its attribute that some text equals.
typedef struct {
    Stored *resource; // NULL if there is none
    const char *attribute;
} Link;

const char *state_attribute_at(const char *path); // its last step

// What `text` names, as the value of `attribute` in `from`. A bare name counts only where that attribute is
// called after the type, as `role` and `cluster_name` are.
Link state_link(Stored *from, const char *attribute, const char *text);
Stored *state_linked(Stored *from, const char *path); // through the text at `path`; or NULL

// The resources of `type` that name `target` at `path`.
StoredList state_naming(Stored *target, const char *type, const char *path);

// releases.c

// A release's values as Helm merges them, with `set` and `set_sensitive`. NULL if one cannot be read.
Term *state_release_values(Arena *arena, Stored *release);

// The objects that kc installed through this release, as Helm's values key them. NULL for another release.
Term *state_release_objects(Stored *release);

#endif
