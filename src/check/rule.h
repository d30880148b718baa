// The rule table: a row for every name that a diagnostic can carry. Checking, waivers, `kc explain`, the rule
// reference and the tests all read it. Rows live in their subject's file; check.c gathers the subjects.
#ifndef KC_CHECK_RULE_H
#define KC_CHECK_RULE_H

#include "base/diagnostic.h"
#include "catalog/catalog.h"

typedef struct Check Check;
struct CloudChecks;
struct Grant;
struct Pool;

typedef enum {
    LEVEL_ERROR,   // the cloud is certain to refuse, or the cluster certain to be broken
    LEVEL_WARNING, // anything less certain
    LEVEL_EITHER,  // the explanation says which is which
} Level;

// The tests compile both programs: the bad one must give this rule and no other, the good one nothing.
typedef struct {
    // Items of a cluster. They are laid over the smallest cluster of the rule's first cloud, as over a
    // template; that has `access admins` and `pool general`. NULL where no short program can show the rule.
    const char *bad, *good;
    bool whole;                        // they are whole programs instead
    const char *file_name, *file_text; // a file that lies beside them, or NULL
    const char *flags;                 // for `kc check`, space-separated, or NULL
} Example;

typedef struct {
    const char *name; // kebab-case; waivers and scripts hold it, so it never changes
    Level level;
    bool dated; // it rests on today's date

    // kc could write nothing right for such a cluster. So the rule cannot be waived, runs before the others,
    // and breaks the settings that it refuses.
    bool firm;

    // `kc upgrade` reports it, and takes a waiver of it, which is then never idle in a compile.
    bool waivable_in_upgrade;

    // For a shared rule that needs a fact which some clouds lack. NULL holds on all.
    bool (*holds_on)(const struct CloudChecks *facts);

    // A row without a function documents what another stage reports, and cannot be waived. A row without
    // a summary is a further check of the firm rule, or of such a row, that has its name.
    void (*check)(Check *check);          // on the derived cluster
    void (*check_finished)(Check *check); // on the finished graph, for facts such as the size of a policy

    // In place of `check`, for a rule that judges each pool or each grant by itself.
    void (*check_pool)(Check *check, const struct Pool *pool);
    void (*check_grant)(Check *check, const struct Grant *grant);

    // Only a firm rule has these.
    void (*check_written)(Check *check); // before deriving, which then sees what it refuses as broken
    void (*check_graph)(Check *check);   // right after lowering; an error leaves the graph unfinished

    const char *summary;     // one line, naming the mistake; no full stop
    const char *explanation; // the harm and the remedy, in Markdown sentences
    const char *source;      // the document that sets the limit; NULL for kc's own
    Example example;
} Rule;

typedef struct Subject {
    const char *title;           // NULL if all its rows are further checks
    const Rule *rules;           // ends with a zeroed row
    const struct Subject *after; // for a cloud's: the shared subject that it follows
} Subject;

typedef LIST(const Subject) Subjects;

extern const Subject language_rules, model_rules, cidr_rules, zone_rules, network_rules, version_rules,
    pool_rules, label_rules, name_rules, kubelet_rules, karpenter_rules, karpenter_fit_rules, capacity_rules,
    content_rules, namespace_rules, scheduling_rules, adoption_rules, secret_rules, object_rules, patch_rules,
    resource_rules, graph_rules, waiver_rules, output_rules, import_rules, mark_rules, exact_name_rules,
    provider_rules, upgrade_rules;

// The kinds of address range that a network has.
enum { RANGES_NETWORK = 1, RANGES_PODS = 2, RANGES_SUBNETS = 4 };

// The fields at one path of an object of Karpenter. A list's items have the list's path.
typedef struct {
    const char *path, *fields;
    size_t setting; // the offset in NodeClass of the Setting that a pool writes this path with, or 0
} KarpenterShape;

typedef struct {
    const char *kind, *api;
    const KarpenterShape *shapes; // ends with a zeroed row
} KarpenterKind;

typedef struct {
    const char *reserved_domain, *reserved_labels; // beside its own domain and karpenter.sh; or NULL
    const char *catalogued_labels;                 // beside the type: the catalogue has all their values
    KarpenterKind node_class;
    const char *removed_class_apis; // those that Karpenter 1.1 dropped
} KarpenterChecks;

// The add-ons whose charts treat their names unlike the rest.
typedef struct {
    const char *quote_release, *name_service_after_release, *omit_namespace;
} AddonCharts;

// What the shared rules need of a cloud. Several words in one text are space-separated.
typedef struct CloudChecks {
    const Subject *const *subjects; // its own; ends with NULL
    const char *smallest_cluster;   // the items that an example is laid over

    const char *region_example; // whose form every region's name has; NULL if they have none
    bool subnets_span_zones;
    unsigned subnets_lie_in; // RANGES_...; 0 if the network has no range of its own
    unsigned services_avoid; // RANGES_...
    Severity services_over_peer;
    bool reserves_max_pods; // a node takes the addresses for `max_pods` as it starts

    int kubelet_skew;                   // how many minors a node may be behind the control plane
    const char *untyped_kubelet_images; // they take the kubelet's settings as text
    const char *machine_prefix;         // of every machine type, which people often leave out; or NULL
    const char *empty_pool_problem;     // why a managed pool's size cannot be 0; NULL if it can
    unsigned exactly_named_pools;       // the PoolKinds whose derived name gets no suffix; 0 is all
    const char *reserved_domains;       // a managed pool's labels cannot be in them...
    const char *unreserved_labels;      // ...other than these
    const char *own_label_marks;        // words in the keys of the labels that the cloud puts on nodes
    const KarpenterChecks *karpenter;   // or NULL

    const char *namespace_wildcards; // the characters that make a pattern of a namespace in `access`
    const char *builtin_storage;     // the storage classes of a new cluster
    Severity builtin_storage_clash;
    const AddonCharts *addon_charts; // NULL if no add-on is a chart
    // How the addresses start whose patches can place an add-on, or change how pods get addresses; or NULL.
    const char *placement_patches, *pod_network_patches;
} CloudChecks;

// The shared subjects and those of these clouds. They run in this order, so a rule comes after those that it
// rests on.
Subjects rule_subjects(Arena *arena, CloudSet on);

// Leaves out the further checks.
#define EACH_RULE(rule, subject)                                                                             \
    for (const Rule *rule = (subject)->rules; rule->name; rule++)                                            \
        if (rule->summary)

const Rule *rule_named(const char *name); // or NULL
Strings rule_names(Arena *arena);
bool rule_can_be_waived(const Rule *rule);
const char *rule_level_text(Level level); // "error", "warning", "error or warning"

// Its level, and its clouds unless it holds on all: "error; AWS".
const char *rule_scope(Arena *arena, const Rule *rule);

// `text`, which is the rule's bad or good example, as a whole program.
const char *rule_example_program(Arena *arena, const Rule *rule, const char *text);

#endif
