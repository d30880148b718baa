// Held choices. A default that cannot move without harm is recalled from kc.lock before it is worked out, and
// held again afterwards. Neither happens for a field that the source writes.
#ifndef KC_MODEL_HELD_H
#define KC_MODEL_HELD_H

#include "model/model.h"

// "network.pods", "pool.web.subnets"; of the cluster's own, "zones".
const char *held_name(const Cluster *cluster, const Head *block, const char *field);

// What the lock holds for the block, under its label or an earlier one; or NULL.
const char *held_get(const Cluster *cluster, const Head *block, const char *field);
Strings held_get_words(const Cluster *cluster, const Head *block, const char *field);

// These do nothing with NULL, or with no words.
void held_put(const Cluster *cluster, const Head *block, const char *field, const char *value);
void held_put_words(const Cluster *cluster, const Head *block, const char *field, const Strings *words);

// What this compile has put so far, or NULL.
const char *held_now(const Cluster *cluster, const Head *block, const char *field);

// Whether the field is not set, and the lock tells that it once was. Ask when it is set too, which notes
// that.
#define WAS_SET ".was_set" // after the field, in the name of that hold
bool held_no_longer_set(const Cluster *cluster, const Head *block, const char *field, bool is_set);

typedef struct {
    Map members;    // by address
    bool all_there; // some were held, and each is among the candidates
} HeldSubnets;

// A held word names a subnet by a label, an existing subnet by an id that holds a "/", or by both.
const char *held_subnet_word(Arena *arena, const Subnet *subnet);
HeldSubnets held_get_subnets(const Cluster *cluster, const Head *block, const char *field,
                             const Subnets *candidates);
bool held_has_subnet(const HeldSubnets *held, const Subnet *subnet);
Subnet *held_subnet(Arena *arena, const Subnets *subnets, const char *word); // or NULL; so may `word` be
void held_put_subnets(const Cluster *cluster, const Head *block, const char *field, const Subnets *subnets);

// At most `count` of the choices, in their order: those that are held, and then the first of the others.
Strings held_first(Arena *arena, const Strings *choices, const Strings *held, size_t count);

#endif
