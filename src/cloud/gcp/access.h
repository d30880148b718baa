// Grants on Google Cloud: the scopes that a role can have, and how an access block's principal gets into the
// cluster. That is by a binding where this locks nobody out, and otherwise by a role in IAM.
#ifndef KC_CLOUD_GCP_ACCESS_H
#define KC_CLOUD_GCP_ACCESS_H

#include "model/model.h"

// A block has two places for a grant, so that one can come a step before the other goes. A grant stays in its
// place for life: at a new address it would be granted and revoked in one apply.
typedef struct {
    const char *field;  // of the held choice
    const char *prefix; // of the address, before the block's label
} GkeGrantPlace;

enum { GKE_GRANT_PLACES = 2 };
extern const GkeGrantPlace gke_grant_places[GKE_GRANT_PLACES];

typedef struct {
    const GkeGrantPlace *place; // NULL if there is no such grant
    const char *role;
    bool whole_project; // it has no condition that names the cluster
} GkeGrant;

typedef struct {
    GkeGrant wanted;
    GkeGrant former; // a wider one, which stays until the user unsets it
} GkeGrants;

bool gke_has_binding(Arena *arena, const Cluster *cluster, const Access *access);
GkeGrants gke_grants(Arena *arena, const Cluster *cluster, const Access *access);

// As kc.lock holds it: "roles/container.admin project user:ada@example.org in example-prod".
const char *gke_grant_text(Arena *arena, GkeGrant grant, const char *grantee);
const char *gke_grantee(Arena *arena, const Cluster *cluster, const Access *access);

#define GKE_KEY_FORM "projects/*/locations/*/keyRings/*/cryptoKeys/*"

typedef struct {
    const char *form;             // of such a scope, for gke_matches_form
    const char *type, *attribute; // of the resource that grants a role on it
    const char *service;          // whose roles it takes; NULL if it takes any
    const char *prefix;           // of the scope, which that attribute does not take; or NULL
} ScopeKind;

extern const ScopeKind gke_project_scope, gke_account_scope, gke_key_scope, gke_subnet_scope;
const ScopeKind *gke_scope_kind(Arena *arena, const Setting *scope); // NULL if kc cannot tell
Strings gke_scope_forms(Arena *arena);

#endif
