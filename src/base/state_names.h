// How each of Terraform's backends tells one state from another.
#ifndef KC_BASE_STATE_NAMES_H
#define KC_BASE_STATE_NAMES_H

#include "base/text.h"

typedef struct {
    const char *type;
    const char *store;    // the settings that say where its states are; "a|b" is either
    const char *path;     // of the setting that names the state
    const char *fallback; // its value when it is not written, or NULL
} StateName;

const StateName *state_name_of(const char *backend_type); // or NULL

// The address that a `removed` block takes: without the keys of instances.
const char *state_address_without_keys(Arena *arena, const char *address);

#endif
