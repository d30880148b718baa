// What a state of the aws provider holds, and which differences its plan overlooks.
#include "cloud/aws/cloud.h"
#include "state/forecast.h"

enum { ARN_REGION = 3, ARN_ACCOUNT };

// Source: the provider's guides to the upgrades to versions 5 and 6.
static const FormerAttribute FORMER[] = {
    {"aws_eks_addon", "resolve_conflicts", "resolve_conflicts_on_create"},
    {"aws_eks_addon", "resolve_conflicts", "resolve_conflicts_on_update"},
    {"aws_flow_log", "log_group_name", "log_destination"},
    {0},
};

static const char *canonical_id(Arena *arena, const char *text) {
    (void)arena;
    return text_starts_with(text, "https://oidc.") ? text + strlen("https://") : text;
}

static bool is_protocol(const Term *term, const char *spellings) {
    return term_text(term) && text_among(text_lower(term->arena, term->text), spellings);
}

static bool overlooks(Stored *resource, const char *path, const Term *old, const Term *new) {
    static const char *const protocols[] = {"-1 all", "6 tcp", "17 udp", "1 icmp"};
    for (size_t i = 0; text_ends_with(path, "protocol") && i < COUNT_OF(protocols); i++)
        if (is_protocol(old, protocols[i]) && is_protocol(new, protocols[i]))
            return true;
    // It is deprecated, and reports what `state` says.
    if (text_equal(path, "is_enabled") && text_equal(resource->type, "aws_cloudwatch_event_rule"))
        return !new;
    // The provider refuses both, and a key takes precedence.
    if (text_equal(path, "sqs_managed_sse_enabled"))
        return !new &&state_has(resource, "kms_master_key_id");
    // A rule for all protocols has no ports.
    return text_equal(resource->type, "aws_security_group_rule") && text_equal(path, "to_port") &&
           is_protocol(state_value(resource, "protocol"), protocols[0]);
}

static const char *arn_part(Stored *cluster, size_t place) {
    const char *arn = state_text(cluster, "arn");
    Strings parts = arn ? text_split(cluster->state->arena, arn, ":") : (Strings){0};
    return place < parts.count ? parts.items[place] : NULL;
}

static const char *place_of(Stored *cluster, const char *argument) {
    return text_equal(argument, "region")                ? arn_part(cluster, ARN_REGION)
           : text_equal(argument, "allowed_account_ids") ? arn_part(cluster, ARN_ACCOUNT)
                                                         : NULL;
}

static Term *look_up(const Forecast *forecast, const char *type, const Term *arguments, const char *path) {
    Stored *cluster = forecast->cluster;
    if (text_equal(type, "aws_subnet") && text_equal(path, "vpc_id") &&
        state_lists(cluster, "vpc_config.subnet_ids", state_text_inside(arguments, "id")))
        return term_string(forecast->arena, state_text(cluster, "vpc_config.vpc_id"));
    return NULL;
}

const CloudState aws_state = {.provider = "aws",
                              .cluster_type = "aws_eks_cluster",
                              .former_attributes = FORMER,
                              .public_prefixes = "ami-",
                              .default_tags = "default_tags.tags",
                              .own_tags = "tags",
                              .all_tags = "tags_all",
                              .canonical_id = canonical_id,
                              .overlooks = overlooks,
                              .place_of = place_of,
                              .look_up = look_up};
