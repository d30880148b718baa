// What a provider's plan makes of an argument, which its schema does not tell (data/provider-plans.tsv).
#ifndef KC_PROVIDER_PLANS_H
#define KC_PROVIDER_PLANS_H

#include "base/text.h"

typedef struct {
    bool kept;            // when it is left out, it keeps the value that it has
    const char *fallback; // else the default that it then takes, if that is not empty, false or 0
    bool replaces;        // any other value replaces the resource
} PlanFacts;

PlanFacts plan_facts_of(Arena *arena, const char *type, const char *path);

#endif
