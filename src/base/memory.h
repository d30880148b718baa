// What one compile of a cluster passes on to the next through kc.lock.
#ifndef KC_BASE_MEMORY_H
#define KC_BASE_MEMORY_H

#include "base/map.h"
#include "base/text.h"

#define LOCK_NAME "kc.lock"

// Both map a name to text. What a compile does not put in `now` leaves the lock. A lock may come from a
// stranger's pull request, so the text in `before` can be anything.
typedef struct {
    Map before, now;
} Ledger;

typedef struct {
    Arena *arena;
    Ledger choices;   // "network.pods": what kc chose, and cannot change without harm
    Ledger resources; // "aws_kms_key.secrets": what an edit must not delete, and why
} Memory;

// Why a resource is in the ledger.
#define KEEP_PROTECTED "protected" // a compile stops if it goes
#define KEEP_DATA "data"           // it is forgotten if the source no longer asks for it
#define KEEP_FORGOTTEN "forgotten"
#define KEEP_RENAMED "renamed" // only from a migration, which cannot tell how the earlier label was spelt

#define GRANT_IN_LEDGER "grant." // and a hash: see graph/grants.c
#define FIXED_IN_LEDGER "fixed." // and the path of an argument: see graph/ledger.c
#define REBUILD_NAME "rebuild"

// The choice whose value is the minor that `kc upgrade` has taken the control plane to, while steps remain.
#define UNFINISHED_UPGRADE "unfinished_upgrade"

// Whether the line only helps kc to recognise something, and so tells a reader nothing.
static inline bool memory_is_bookkeeping(const char *name) {
    return text_starts_with(name, GRANT_IN_LEDGER) || text_starts_with(name, FIXED_IN_LEDGER) ||
           text_equal(name, REBUILD_NAME);
}

// In the ledger while the apply that makes the cluster also installs charts or objects.
#define INSTALLS_NAME "in_cluster"
#define INSTALLS_TOGETHER "together"

// The choice that keeps the Secret "NAMESPACE/NAME" in a Helm release, and its value.
static inline const char *memory_helm_secret_name(Arena *arena, const char *secret) {
    return text_format(arena, "secret.%s.installer", text_underscored(arena, secret, ".-"));
}
#define HELM_SECRET "helm"

// Why "namespace.NAME" is in the ledger.
#define NAMESPACE_DECLARED "declared" // a manifest made it, and takes it along when it goes
#define NAMESPACE_MADE "made"         // an apply owns it, so it stays in the output and is never deleted
#define NAMESPACE_OWNED "owned"       // only from a migration, which cannot tell those two apart
#define NAMESPACE_USED "used"         // it may be somebody else's

// Default versions (charts, providers), held so that a newer kc upgrades nothing.
typedef struct {
    Arena *arena;
    Map held;     // name to version, from the lock; empty when the versions are free to move
    Map resolved; // name to version, for the next lock
    // What the lock has, also when the versions are free to move.
    Map earlier;
    const char *earlier_minor; // of Kubernetes; NULL without a lock
    bool update;               // the user has asked for newer versions
} Pins;

// Starts the name of a version that the source writes. It is noted only so that the next compile knows what
// may be running.
#define WRITTEN_PIN "written."

// The version held under `name` ("chart.karpenter", "terraform.aws"), else `current`. Records the answer.
const char *pins_version(Pins *pins, const char *name, const char *current);

void pins_note_written(Pins *pins, const char *name, const char *version);

#endif
