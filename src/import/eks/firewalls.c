// The security groups of the nodes and the control plane. kc makes them only if they have the rules that it
// would give them, each as a resource; otherwise they keep their shape in `resource` blocks.
#include "import/eks/eks.h"

#include <inttypes.h>

enum { HTTPS = 443, KUBELET = 10250 };

static const char RULE[] = "aws_security_group_rule";
static const char EKS_GROUP[] = "vpc_config.cluster_security_group_id";

typedef struct {
    Takeover *takeover;
    const char *nodes, *api, *eks; // ids; the first two may be NULL
    Map usual;                     // the addresses of the rules that kc makes by itself
} Groups;

static StoredList rules_of(const Groups *groups, const char *id) {
    StoredList all = state_of_type(groups->takeover->state, RULE), own = {0};
    EACH (Stored, rule, all)
        if (takeover_is_free(groups->takeover, rule) && state_mentions(rule, "security_group_id", id) &&
            text_equal(state_text(rule, "security_group_id"), id))
            list_add(groups->takeover->arena, &own, rule);
    return own;
}

static bool is_for_all(Stored *rule) {
    return text_among(state_text(rule, "protocol") ? state_text(rule, "protocol") : "", "-1 all");
}

// The rule for TCP `port`, or everything if that is 0, whose other end is just `peer`: a group or a range.
static Stored *find_rule(const Groups *groups, const char *id, const char *direction, int port,
                         const char *peer) {
    StoredList rules = id && peer ? rules_of(groups, id) : (StoredList){0};
    EACH (Stored, rule, rules) {
        bool has_ports =
            port ? state_number(rule, "from_port") == port && state_number(rule, "to_port") == port
                 : is_for_all(rule);
        size_t ends = state_items(rule, "cidr_blocks").count + state_items(rule, "ipv6_cidr_blocks").count;
        if (has_ports && text_equal(state_text(rule, "type"), direction) &&
            (ends == 1 ? state_lists(rule, "cidr_blocks", peer)
                       : text_equal(state_text(rule, "source_security_group_id"), peer)))
            return rule;
    }
    return NULL;
}

static bool note_usual(Groups *groups, Stored *rule) {
    if (rule)
        map_put(groups->takeover->arena, &groups->usual, rule->address, rule);
    return rule != NULL;
}

// Whether both groups have the rules that kc gives them. It writes the fields that choose among those.
static bool has_usual_rules(Groups *groups, Draft *network) {
    const char *nodes = groups->nodes, *api = groups->api;
    bool is_open =
        find_rule(groups, nodes, "ingress", 0, api) && find_rule(groups, nodes, "ingress", 0, nodes);
    bool lets_out = find_rule(groups, nodes, "egress", 0, "0.0.0.0/0");
    if (!note_usual(groups, find_rule(groups, api, "ingress", HTTPS, nodes)) ||
        !note_usual(groups, find_rule(groups, nodes, "ingress", is_open ? 0 : KUBELET, api)) ||
        !note_usual(groups, find_rule(groups, nodes, "egress", lets_out ? 0 : HTTPS, "0.0.0.0/0")) ||
        (!lets_out && !note_usual(groups, find_rule(groups, nodes, "egress", 0, nodes))))
        return false;
    if (is_open)
        note_usual(groups, find_rule(groups, nodes, "ingress", 0, nodes));
    takeover_flag(network, "default_ingress", is_open);
    takeover_flag(network, "default_egress", lets_out);
    return true;
}

static const char *word_for(const Groups *groups, const char *id) {
    return text_equal(id, groups->nodes) ? "nodes" : text_equal(id, groups->api) ? "api" : NULL;
}

// A firewall makes a rule for its ranges and one for each peer, so it stands only for a rule with one such
// end.
static bool write_other_end(const Groups *groups, Draft *block, Stored *rule) {
    Takeover *takeover = groups->takeover;
    Terms ranges = state_items(rule, "cidr_blocks");
    size_t ipv6 = state_items(rule, "ipv6_cidr_blocks").count,
           lists = state_items(rule, "prefix_list_ids").count;
    const char *source = state_has(rule, "self") ? "self" : state_text(rule, "source_security_group_id");
    EACH (const Term, range, ranges)
        if (!term_text(range) ||
            (range_index > 0 && strcmp(ranges.items[range_index - 1]->text, range->text) > 0))
            return false;
    if ((ranges.count > 0) + ipv6 + lists + (source != NULL) != 1)
        return false;
    if (text_equal(source, "self") || word_for(groups, source))
        takeover_text(block, "peers", text_equal(source, "self") ? source : word_for(groups, source));
    else
        takeover_copy(takeover, block, ranges.count > 0 ? "cidrs" : "peers", rule,
                      source  ? "source_security_group_id"
                      : ipv6  ? "ipv6_cidr_blocks"
                      : lists ? "prefix_list_ids"
                              : "cidr_blocks");
    return true;
}

static void sketch_firewall(const Groups *groups, Stored *rule, const char *on) {
    Takeover *takeover = groups->takeover;
    Arena *arena = takeover->arena;
    const char *description = state_text(rule, "description"),
               *protocol = is_for_all(rule) ? "all" : state_text(rule, "protocol");
    const char *colon = description ? strstr(description, ": ") : NULL;
    const char *name = colon && takeover->is_own
                           ? text_copy(arena, description, (size_t)(colon - description))
                           : description;
    // kc describes every rule, and numbers no other protocols.
    if (!name || !protocol || !text_among(protocol, "all tcp udp icmp") ||
        (text_equal(protocol, "icmp") && state_number(rule, "from_port") != -1))
        return;
    Draft *block =
        takeover_block(takeover, takeover->block, "firewall", takeover_label(takeover, name), rule);
    takeover_text(block, "on", on);
    takeover_text(block, "direction", state_text(rule, "type"));
    takeover_text(block, "protocol", protocol);
    int64_t first = state_number(rule, "from_port"), last = state_number(rule, "to_port");
    if (text_among(protocol, "tcp udp"))
        draft_code(block, "ports",
                   first == last ? text_format(arena, "%" PRId64, first)
                                 : text_format(arena, "%" PRId64 "..%" PRId64, first, last),
                   NULL);
    block->withdrawn = !write_other_end(groups, block, rule);
    takeover_text(block, "name", name);
    takeover_text(block, "description", name == description ? NULL : colon + strlen(": "));
}

static void sketch_rules(const Groups *groups, const char *id, const char *on) {
    StoredList rules = id ? rules_of(groups, id) : (StoredList){0};
    EACH (Stored, rule, rules) {
        bool is_kcs = groups->takeover->is_own && !strstr(rule->name, "firewall_");
        if (!map_get(&groups->usual, rule->address) && !is_kcs)
            sketch_firewall(groups, rule, on);
    }
}

// The first but EKS's own that every launch template has; or NULL.
static const char *shared_group(const Groups *groups, const EksGroups *pools, bool *has_eks) {
    Map counts = {0};
    size_t templates = 0;
    EACH (const EksGroup, pool, *pools) {
        templates += pool->template != NULL;
        EACH (const Term, id, pool->security_groups)
            if (term_text(id))
                ++*map_get_or_new(groups->takeover->arena, &counts, id->text, size_t);
    }
    const char *shared = NULL;
    EACH_ENTRY (entry, counts) {
        bool is_shared = *(const size_t *)entry->value == templates;
        *has_eks |= is_shared && text_equal(entry->key, groups->eks);
        shared = !shared && is_shared && !text_equal(entry->key, groups->eks) ? entry->key : shared;
    }
    return shared;
}

// With no template to tell, the nodes' group is the one that the control plane's admits.
static const char *admitted_group(const Groups *groups) {
    StoredList rules = groups->api ? rules_of(groups, groups->api) : (StoredList){0};
    EACH (Stored, rule, rules)
        if (state_number(rule, "from_port") == HTTPS &&
            takeover_linked(groups->takeover, rule, "source_security_group_id"))
            return state_text(rule, "source_security_group_id");
    return NULL;
}

static Stored *group_named(const Groups *groups, const char *id) {
    return takeover_named(groups->takeover, term_string(groups->takeover->arena, id));
}

static void sketch_group(const Groups *groups, Draft *parent, const char *id, bool is_made) {
    Takeover *takeover = groups->takeover;
    Draft *block = draft_part(parent, "security_group");
    if (is_made) {
        takeover_copy(takeover, block, "description", group_named(groups, id), "description");
        takeover_bring(takeover, group_named(groups, id));
    } else if (id) {
        takeover_declare(takeover, group_named(groups, id));
        draft_set(block, "id",
                  takeover_phrase(takeover, takeover->cluster, "id", term_string(takeover->arena, id)));
    } else {
        takeover_text(block, "id", "eks");
    }
}

static void sketch_eks_tags(const Groups *groups, Draft *network) {
    Takeover *takeover = groups->takeover;
    Phrase *tags = phrase_new(takeover->arena, PHRASE_MAP, NULL);
    StoredList all = state_of_type(takeover->state, "aws_ec2_tag");
    EACH (Stored, tag, all) {
        if (!takeover_is_free(takeover, tag) || !text_equal(state_text(tag, "resource_id"), groups->eks) ||
            !state_text(tag, "key"))
            continue;
        phrase_put(tags, state_text(tag, "key"),
                   takeover_phrase(takeover, tag, "value", state_value(tag, "value")));
        takeover_bring(takeover, tag);
    }
    draft_set(network, "security_group.eks_tags", phrase_if_any(tags));
}

Strings eks_sketch_firewalls(Takeover *takeover, const EksGroups *pools) {
    Draft *network = draft_part(takeover->block, "network"), *api = draft_part(takeover->block, "api");
    Groups groups = {takeover, .eks = state_text(takeover->cluster, EKS_GROUP)};
    Terms given = state_items(takeover->cluster, "vpc_config.security_group_ids");
    EACH (const Term, id, given)
        groups.api = !groups.api || (!group_named(&groups, groups.api) && takeover_named(takeover, id))
                         ? term_text(id)
                         : groups.api;
    bool has_eks = false, has_templates = false;
    groups.nodes = shared_group(&groups, pools, &has_eks);
    EACH (const EksGroup, pool, *pools)
        has_templates |= pool->template != NULL;
    groups.nodes = has_templates ? groups.nodes : admitted_group(&groups);
    // kc opens the nodes' group to that of Fargate and of the built-in pools, as other code does not.
    bool opens_more =
        state_has(takeover->cluster, "compute_config.node_pools") ||
        takeover_first_naming(takeover, takeover->cluster, "aws_eks_fargate_profile", "cluster_name");
    bool is_linked = find_rule(&groups, groups.nodes, "ingress", 0, groups.eks);
    if (opens_more && !is_linked && groups.nodes)
        takeover_flag(network, "security_group.open_to_eks", false);
    bool is_made = group_named(&groups, groups.nodes) && group_named(&groups, groups.api) &&
                   groups.nodes != groups.api && has_usual_rules(&groups, network);
    if (!is_made)
        groups.usual = (Map){0};
    sketch_group(&groups, network, groups.nodes, is_made);
    sketch_group(&groups, api, groups.api, is_made);
    if (has_eks && groups.nodes)
        takeover_flag(network, "security_group.with_eks", true);
    Term *others = term_list(takeover->arena);
    EACH (Term, id, given)
        term_append(others, text_equal(term_text(id), groups.api) ? NULL : id);
    if (others->items.count > 0)
        draft_set(api, "security_groups",
                  takeover_field_value(takeover, takeover->cluster, "security_group_ids", others));
    sketch_eks_tags(&groups, network);
    if (is_made) {
        sketch_rules(&groups, groups.nodes, opens_more ? "pool-nodes" : "nodes");
        sketch_rules(&groups, groups.api, "api");
    }
    StoredList on_eks = groups.eks ? rules_of(&groups, groups.eks) : (StoredList){0};
    EACH (Stored, rule, on_eks)
        takeover_bring(takeover, rule);
    Strings shared = {0};
    list_add(takeover->arena, &shared, groups.nodes ? groups.nodes : groups.eks ? groups.eks : "");
    if (has_eks)
        list_add(takeover->arena, &shared, groups.eks);
    return shared;
}
