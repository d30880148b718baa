#include "model/mismatch.h"

#include "model/convert.h"

static const char *join_with_and(Arena *arena, const Strings *parts) {
    Buffer out = {.arena = arena};
    EACH (const char, part, *parts) {
        if (part_index > 0)
            buffer_add(&out, part_index + 1 == parts->count ? " and " : ", ");
        buffer_add(&out, part);
    }
    return buffer_text(&out);
}

const char *applicability_text(Arena *arena, unsigned clouds, unsigned kinds) {
    Strings kind_names = text_split(arena, POOL_KIND_NAMES, " ");
    Strings names = {0};
    EACH (const char, name, kind_names)
        if (kinds & 1U << name_index)
            list_add(arena, &names, name);
    Strings titles = {0};
    for (Cloud cloud = 0; cloud < CLOUD_COUNT; cloud++)
        if (clouds & 1U << cloud)
            list_add(arena, &titles, cloud_title(cloud));
    return text_format(arena, "%s%s%s%s", join_with_and(arena, &names), kinds ? " pools" : "",
                       kinds && clouds ? " on " : "", join_with_and(arena, &titles));
}

// The places where a name does apply, gathered from its rows.
typedef struct {
    Strings places;
    bool on_this_cloud;
} Homes;

static void add_home(Arena *arena, Homes *homes, Context context, unsigned clouds, unsigned kinds) {
    if (context.kinds == POOL_FARGATE && !kinds)
        kinds = POOL_MANAGED | POOL_SELF_MANAGED | POOL_KARPENTER;
    strings_add_once(arena, &homes->places, applicability_text(arena, clouds, kinds));
    homes->on_this_cloud |= admits(clouds, context.clouds);
}

static void report_inapplicable(Diagnostics *diagnostics, Context context, const Homes *homes,
                                const char *what, Span span) {
    Arena *arena = diagnostics->arena;
    const char *here = applicability_text(arena, context.clouds, homes->on_this_cloud ? context.kinds : 0);
    Diagnostic *error =
        error_at(diagnostics, "field-not-applicable", span, "%s does not apply to %s", what, here);
    add_help(error, "remove it; it applies to %s", text_join(arena, &homes->places, ", and to "));
}

static Strings names_in(Arena *arena, const BlockSchema *schema, Context context, bool blocks) {
    Strings names = {0};
    EACH_FIELD (row, schema)
        if (!blocks && fits(context, row->clouds, row->kinds))
            strings_add_once(arena, &names, row->name);
    EACH_CHILD (row, schema)
        if (blocks && fits(context, row->clouds, row->kinds))
            strings_add_once(arena, &names, row->schema->kind);
    return names;
}

// The kind of a block in `schema` that has a field or a block of this name.
static const char *find_home(Arena *arena, const BlockSchema *schema, Context context, const char *name,
                             bool block) {
    EACH_CHILD (child, schema) {
        if (!fits(context, child->clouds, child->kinds))
            continue;
        Strings names = names_in(arena, child->schema, context, block);
        if (strings_contain(&names, name))
            return child->schema->kind;
    }
    return NULL;
}

// What other tools call a field.
static const char *known_as(const char *name, const Strings *names) {
    static const struct {
        const char *ours, *theirs;
    } synonyms[] = {
        {"machine", "instance_type instance_types instanceType machine_type machineType vm_size type"},
        {"size", "min max min_size max_size minSize maxSize count node_count replicas nodes"},
        {"desired", "desired_size desired_capacity desiredCapacity"},
        {"version", "kubernetes_version cluster_version k8s_version"},
        {"region", "location"},
        {"zones", "azs availability_zones availabilityZones"},
        {"cidr", "cidr_block vpc_cidr address_space"},
        {"capacity", "spot capacity_type"},
        {"image", "ami_type ami_family amiFamily"},
        {"image_id", "ami ami_id"},
        {"cloud", "provider"},
        {"network", "vpc vnet"},
        {"pool", "nodegroup node_group nodepool node_pool"},
        {"disk", "disk_size volume_size volumeSize"},
        {"taints", "taint"},
    };
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        if (text_among(name, synonyms[i].theirs) && strings_contain(names, synonyms[i].ours))
            return synonyms[i].ours;
    return NULL;
}

static const char *report_unknown(Diagnostics *diagnostics, const BlockSchema *schema, Context context,
                                  const char *name, Span span, bool block) {
    Arena *arena = diagnostics->arena;
    const char *noun = block ? "block" : "field";
    Diagnostic *error = error_at(diagnostics, block ? "unknown-block" : "unknown-field", span,
                                 "%s has no %s \"%s\"", schema->kind, noun, name);
    Strings names = names_in(arena, schema, context, block);
    Strings others = names_in(arena, schema, context, !block);
    const char *other = strings_contain(&others, name) ? name : known_as(name, &others);
    const char *meant = known_as(name, &names);
    if (meant) {
        add_help(error, "did you mean \"%s\"?", meant);
        add_respelling(error, span, name, meant);
        return meant;
    }
    if (other) {
        add_help(error,
                 block ? "%s is a field: write %s = ..." : "%s is a block: write %s { ... }, without \"=\"",
                 other, other);
        return other;
    }
    const char *home = find_home(arena, schema, context, name, block);
    if (home)
        add_help(error, "it belongs inside a %s block", home);
    else if (names.count == 0)
        add_help(error, "remove it; %s holds no %ss", schema->kind, noun);
    else
        add_help(error, "its %ss are %s", noun, join_with_and(arena, &names));
    return add_suggestion(error, name, &names);
}

const char *report_stray_field(Diagnostics *diagnostics, const BlockSchema *schema, Context context,
                               const Field *field) {
    Homes homes = {0};
    EACH_FIELD (row, schema)
        if (text_equal(row->name, field->name))
            add_home(diagnostics->arena, &homes, context, row->clouds, row->kinds);
    if (homes.places.count == 0)
        return report_unknown(diagnostics, schema, context, field->name, field->name_span, false);
    report_inapplicable(diagnostics, context, &homes, field->name, field->name_span);
    return NULL;
}

const char *report_stray_block(Diagnostics *diagnostics, const BlockSchema *schema, Context context,
                               const Block *block) {
    Homes homes = {0};
    EACH_CHILD (row, schema)
        if (text_equal(row->schema->kind, block->kind))
            add_home(diagnostics->arena, &homes, context, row->clouds, row->kinds);
    if (homes.places.count == 0)
        return report_unknown(diagnostics, schema, context, block->kind, block->kind_span, true);
    report_inapplicable(diagnostics, context, &homes, block->kind, block->kind_span);
    return NULL;
}

bool report_foreign_word(Diagnostics *diagnostics, const BlockSchema *schema, Context context,
                         const FieldSchema *row, const Value *value) {
    Arena *arena = diagnostics->arena;
    if (row->type != TYPE_WORD || !row->clouds || value->kind != VALUE_STRING ||
        match_word(arena, row->words, value->text))
        return false;
    unsigned clouds = 0;
    EACH_FIELD (other, schema)
        if (text_equal(other->name, row->name) && match_word(arena, other->words, value->text))
            clouds |= other->clouds;
    if (!clouds)
        return false;
    Diagnostic *error =
        error_at(diagnostics, "field-not-applicable", value->span, "%s = \"%s\" does not apply to %s",
                 row->name, value->text, applicability_text(arena, context.clouds, 0));
    add_help(error, "it applies to %s; here, use %s", applicability_text(arena, clouds, 0),
             field_type_text(arena, row));
    return true;
}
