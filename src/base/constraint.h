// Version constraints, in Terraform's syntax and in npm's, as the sets of releases that they admit.
#ifndef KC_BASE_CONSTRAINT_H
#define KC_BASE_CONSTRAINT_H

#include "base/text.h"
#include "base/version.h"

// From `first` up to, and without, `end`. Each is a release's place in the order of all releases.
typedef struct {
    int64_t first, end;
} ReleaseRange;

typedef struct {
    LIST(const ReleaseRange) ranges; // in order, and with a gap between each two
    const char *unread; // the part that is no constraint on releases, or NULL. There are no ranges then
} VersionSet;

VersionSet constraint_of_terraform(Arena *arena, const char *text); // ">= 6.46, < 7.0"
VersionSet constraint_of_npm(Arena *arena, const char *text);       // "^7.48.0 || 8.x"

// Whether it admits a release that is at least `least`, and of a major version below `end_major`.
bool constraint_admits_between(const VersionSet *constraint, Version least, int end_major);
bool constraint_admits_minor(const VersionSet *constraint, Version minor); // any release of it
bool constraint_is_open(const VersionSet *constraint);                     // it has no upper bound
bool constraint_equal(const VersionSet *left, const VersionSet *right);

#endif
