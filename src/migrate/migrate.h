// A lock of format 1 has no `hold` or `keep` lines. What kc chose then is read from the files that it wrote,
// so that it holds even if the source changes in the same step as kc.
#ifndef KC_MIGRATE_MIGRATE_H
#define KC_MIGRATE_MIGRATE_H

#include "lock/lock.h"
#include "model/model.h"

// A lock that needs nothing is given back as it is. A damaged one gets back what it may have lost.
// `source` is the cluster's whole block, or NULL.
const Lock *migrate_lock(Arena *arena, const Lock *lock, const Block *source);

// A resource in the files that kc wrote: in Terraform or, where there is none, in Pulumi.
typedef struct {
    const char *type; // as in Terraform; a Kubernetes object in Pulumi has its kind
    const char *name; // of its address
    const char *text; // of its block or statement
    bool lookup;      // or a block of the type "moved"
} Released;

typedef struct {
    Arena *arena;
    Lock *lock;
    const Block *source; // the cluster as it is written now; or NULL
    LIST(const Released) released;
    Map by_reference; // how the code refers to each: "aws_vpc.this", "data.aws_vpc.this", "ec2Vpc"
} Migration;

// A cloud's part. The files do not say which cloud they are for, so every cloud's is asked.
typedef struct CloudMigration {
    const char *pulumi_prefix, *terraform_prefix; // of its provider's types: "gcp.", "google_"
    const char *data_types;                       // those that hold data, with spaces between
    const char *protected_types; // those that count as protected, whatever their options say; or NULL
    void (*find_choices)(Migration *migration);
} CloudMigration;

// Adds a choice, under the name that held_name gives it, unless the value is NULL or the lock has one.
void migrate_hold(Migration *migration, const char *value, const char *name, ...) PRINTF_LIKE(3, 4);

// The last part of an address as a choice spells a label: "private-a" for "private_a".
const char *migrate_label(const Migration *migration, const char *name);

// The text of a file that the lock lists; "" if it cannot be read.
const char *migrate_file_text(const Migration *migration, const char *name);

// Those beside a lock that may have lost its list of them. They have no hashes.
LockedFiles migrate_files_on_disk(const Migration *migration);

// Fills `released` from the lock's files. What cannot be read is left out.
void migrate_read(Migration *migration);

// These two see resources, and not lookups. The second may give NULL.
#define EACH_RELEASED(name, migration, of_type)                                                              \
    EACH (const Released, name, (migration)->released)                                                       \
        if (!(name)->lookup && text_equal((name)->type, of_type))
const Released *migrate_find(const Migration *migration, const char *type, const char *name);

// The resource from the first text that one tool or the other writes; NULL if it has neither.
const Released *migrate_part(const Migration *migration, const Released *resource, const char *terraform,
                             const char *pulumi);

// The value of the first argument called `key`, in Terraform's spelling, at any depth: an item for each of a
// list's. An item is a string's text, a bare word such as true, or the name of the resource or lookup that it
// refers to. There are none if the resource is NULL, or if any item is something else.
Strings migrate_values(const Migration *migration, const Released *resource, const char *key);
const char *migrate_value(const Migration *migration, const Released *resource, const char *key); // or NULL
const char *migrate_words(const Migration *migration, const Released *resource, const char *key); // joined

// The resource without the arguments that the source patches, nor the blocks that held only those. They were
// neither fields nor kc's choices, and would else read as fields that have been removed. NULL gives NULL.
const Released *migrate_unpatched(const Migration *migration, const Released *resource);

// The value that kc itself, and no patch, gave an argument of the resource at that address; or NULL.
const char *migrate_own_value(const Migration *migration, const char *type, const char *name,
                              const char *key);

// Past the closing quote of the string that starts at `quote`.
const char *migrate_past_string(const char *quote);

#endif
