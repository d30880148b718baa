// Security groups. Unless the source asks, the nodes of pools carry kc's own, and not the one that EKS makes,
// which lets everything out.
#include "cloud/aws/lower/lower.h"

#include <inttypes.h>

enum { HTTPS = 443, KUBELET = 10250 };

static const char ANYWHERE[] = "0.0.0.0/0";

Node *aws_security_group(const Aws *aws, const char *key, const char *name, const char *description) {
    const char *full_name = aws_name(aws, name, 255);
    Node *group = graph_resource(aws->graph, "aws_security_group", "%s", key);
    set_text(group, "name", full_name);
    set_text(group, "description", description);
    set(group, "vpc_id", aws_vpc_id(aws));
    aws_tag(aws, group, aws_name_tag(aws, full_name));
    return group;
}

static Node *add_rule(const Aws *aws, Term *group_id, const char *key, const char *direction,
                      const char *protocol, int64_t first, int64_t last) {
    Node *rule = graph_resource(aws->graph, "aws_security_group_rule", "%s", key);
    rule->grant_keys =
        "security_group_id type protocol from_port to_port cidr_blocks source_security_group_id";
    rule->grant_list = "cidr_blocks";
    set(rule, "security_group_id", group_id);
    set_text(rule, "type", direction);
    set_text(rule, "protocol", protocol);
    set_int(rule, "from_port", first);
    set_int(rule, "to_port", last);
    return rule;
}

Node *aws_ingress(const Aws *aws, Node *group, const char *from, int port, const char *description) {
    const char *key = text_format(aws->arena, "%s_from_%s", group->name, from);
    Node *rule = add_rule(aws, node_ref(group, "id"), key, "ingress", port ? "tcp" : "-1", port, port);
    set_text(rule, "description", description);
    return rule;
}

Node *aws_egress(const Aws *aws, const char *to, int port, const char *description) {
    const char *key = text_format(aws->arena, "nodes_to_%s", to);
    Node *rule =
        add_rule(aws, node_ref(aws->node_firewall, "id"), key, "egress", port ? "tcp" : "-1", port, port);
    set_text(rule, "description", description);
    return rule;
}

Term *aws_eks_firewall_id(const Aws *aws) {
    return node_ref(aws->eks, "vpc_config[0].cluster_security_group_id");
}

static Term *group_id(const Aws *aws, Node *own, const SecurityGroup *block) {
    if (own)
        return node_ref(own, "id");
    return setting_is(&block->id, EKS_GROUP) ? aws_eks_firewall_id(aws)
                                             : lower_setting(aws->lowering, &block->id);
}

Term *aws_node_firewall_id(const Aws *aws) {
    return group_id(aws, aws->node_firewall, &aws->cluster->network.security_group);
}

Term *aws_api_firewall_id(const Aws *aws) {
    return group_id(aws, aws->api_firewall, &aws->cluster->api.security_group);
}

Term *aws_node_firewall_ids(const Aws *aws) {
    return term_list_of(aws->arena, aws_node_firewall_id(aws),
                        aws->cluster->network.security_group.with_builtin.flag ? aws_eks_firewall_id(aws)
                                                                               : NULL);
}

Term *aws_endpoint_firewall_id(const Aws *aws) {
    return group_id(aws, aws->endpoint_firewall, &aws->cluster->network.private_apis.security_group);
}

// The cluster's groups go by GROUP_WORDS and "eks". This gives each group one.
static const char *group_word(const Aws *aws, const char *word) {
    if (text_equal(word, "endpoints"))
        return word;
    const Setting *id = text_equal(word, "api") ? &aws->cluster->api.security_group.id
                                                : &aws->cluster->network.security_group.id;
    return setting_is(id, EKS_GROUP) ? EKS_GROUP : word;
}

static Term *id_by_word(const Aws *aws, const char *word) {
    if (text_equal(word, EKS_GROUP))
        return aws_eks_firewall_id(aws);
    if (text_equal(word, "endpoints"))
        return aws_endpoint_firewall_id(aws);
    return text_equal(word, "api") ? aws_api_firewall_id(aws) : aws_node_firewall_id(aws);
}

// A rule without its other end.
typedef struct {
    const char *group, *direction, *protocol;
    int64_t first, last;
} Opening;

// For TCP `port`, or everything if that is 0.
static Opening opening(const Aws *aws, const char *group, const char *direction, int port) {
    return (Opening){group_word(aws, group), direction, port ? "tcp" : "-1", port, port};
}

static const char *permission_key(const Aws *aws, Opening open) {
    return text_format(aws->arena, "%s %s %s %" PRId64 " %" PRId64, open.group, open.direction, open.protocol,
                       open.first, open.last);
}

// AWS refuses a permission that a group has already, so each is kept only where it first appears.
static bool first_use(Aws *aws, const char *permission, const char *other_end) {
    const char *key = text_format(aws->arena, "%s %s", permission, other_end);
    bool first = !map_get(&aws->permissions, key);
    map_put(aws->arena, &aws->permissions, key, key);
    return first;
}

static Node *rule_of(const Aws *aws, Opening open, const char *key, const char *description) {
    Node *rule =
        add_rule(aws, id_by_word(aws, open.group), key, open.direction, open.protocol, open.first, open.last);
    set_text(rule, "description", description);
    return rule;
}

static const char *ports_word(const Aws *aws, Opening open) {
    return open.first == open.last ? text_format(aws->arena, "%" PRId64, open.first)
                                   : text_format(aws->arena, "%" PRId64 "to%" PRId64, open.first, open.last);
}

// Its address follows from what it permits. So it stays when a firewall takes over from a rule of kc's, where
// a second address would be made and deleted at once. NULL if the group has that permission.
static Node *peer_rule(Aws *aws, Opening open, const char *peer, const char *description) {
    if (!first_use(aws, permission_key(aws, open), peer))
        return NULL;
    const char *key = text_format(aws->arena, "%s_%s_%s", open.group,
                                  text_equal(open.direction, "ingress") ? "from" : "to", peer);
    bool is_api_port = text_equal(key, "api_from_nodes") && text_equal(open.protocol, "tcp") &&
                       open.first == HTTPS && open.last == HTTPS;
    if (text_equal(open.protocol, "icmp"))
        key = text_format(aws->arena, "%s_icmp", key);
    else if (!text_equal(open.protocol, "-1") && !is_api_port)
        key = text_format(aws->arena, "%s_%s_%s", key, open.protocol, ports_word(aws, open));
    else if (text_among(key, "api_from_nodes endpoints_from_nodes") && !is_api_port)
        key = text_format(aws->arena, "%s_all", key);
    Node *rule = rule_of(aws, open, key, description);
    rule->grant_keys = rule->grant_list = NULL;
    return rule;
}

static Node *link_groups(Aws *aws, Opening open, const char *peer, const char *description) {
    Node *rule = peer_rule(aws, open, group_word(aws, peer), description);
    if (!rule)
        return NULL;
    set(rule, "source_security_group_id", id_by_word(aws, group_word(aws, peer)));
    list_add(aws->arena, &aws->node_networking, rule);
    return rule;
}

static Node *open_egress(Aws *aws, const char *suffix, const char *range) {
    bool open = aws->cluster->network.default_egress.flag;
    const char *key = text_format(aws->arena, "%s%s", open ? "anywhere" : "https", suffix);
    Node *rule = aws_egress(aws, key, open ? 0 : HTTPS,
                            open ? "Everything" : "The Kubernetes API, AWS APIs and registries");
    first_use(aws, permission_key(aws, opening(aws, "nodes", "egress", open ? 0 : HTTPS)), range);
    list_add(aws->arena, &aws->node_networking, rule);
    return rule;
}

// An adapter's traffic has no addresses, so only a rule that names the group lets it out.
static void lower_node_egress(Aws *aws) {
    const Network *network = &aws->cluster->network;
    set(open_egress(aws, "", ANYWHERE), "cidr_blocks", term_words(aws->arena, ANYWHERE));
    if (network->ipv6_ranges.flag || aws_is_ipv6(aws->cluster))
        set(open_egress(aws, "_ipv6", "::/0"), "ipv6_cidr_blocks", term_words(aws->arena, "::/0"));
    if (!network->default_egress.flag || aws_has_efa(aws->cluster))
        link_groups(aws, opening(aws, "nodes", "egress", 0), "nodes", "Nodes and pods");
}

// The control plane calls these add-ons' pods, at the ports that their charts or EKS's schemas default to.
static void admit_control_plane(Aws *aws) {
    static const struct {
        const char *addon;
        int port;
    } called[] = {{"load-balancer", 9443},
                  {"amazon-cloudwatch-observability", 9443},
                  {"metrics-server", 10251},
                  {"cert-manager", 10260}};
    link_groups(aws, opening(aws, "nodes", "ingress", KUBELET), "api", "Kubelets");
    for (size_t i = 0; i < COUNT_OF(called); i++)
        if (cluster_addon(aws->cluster, called[i].addon))
            link_groups(aws, opening(aws, "nodes", "ingress", called[i].port), "api",
                        "Add-ons that the API calls");
}

static void link_nodes_and_api(Aws *aws) {
    link_groups(aws, opening(aws, "api", "ingress", HTTPS), "nodes", "Nodes and pods");
    if (aws->cluster->network.default_ingress.flag)
        link_groups(aws, opening(aws, "nodes", "ingress", 0), "api", "Kubelets, and webhooks on any port");
    else
        admit_control_plane(aws);
}

Node *aws_own_group(const Aws *aws, const SecurityGroup *block, const char *key, const char *description,
                    Term *marks) {
    if (setting_present(&block->id))
        return NULL;
    Node *group = aws_security_group(
        aws, key, key, setting_known(&block->description) ? block->description.text : description);
    Term *tags = term_merge(aws_name_tag(aws, term_at(group->arguments, "name")->text), marks);
    aws_tag(aws, group, term_merge(tags, lower_setting(aws->lowering, &block->tags)));
    return group;
}

// The load balancer controller wants exactly one of a node's groups to have the cluster's tag, and EKS's
// does.
static Term *node_marks(const Aws *aws) {
    Term *tags = term_map(aws->arena);
    if (!aws->cluster->network.security_group.with_builtin.flag)
        term_put(tags, aws_ownership_tag(aws), term_string(aws->arena, "owned"));
    if (aws_tags_for_discovery(aws))
        term_put(tags, DISCOVERY_TAG, term_string(aws->arena, aws->name));
    return tags;
}

static bool waits_for_eks_group(const Aws *aws) {
    return text_equal(group_word(aws, "nodes"), EKS_GROUP) || text_equal(group_word(aws, "api"), EKS_GROUP);
}

void aws_lower_own_firewalls(Aws *aws) {
    const Network *network = &aws->cluster->network;
    lower_section(aws->lowering, "network", &network->head);
    aws->api_firewall =
        aws_own_group(aws, &aws->cluster->api.security_group, "api", "EKS control plane", NULL);
    Node *nodes = aws->node_firewall =
        aws_own_group(aws, &network->security_group, "nodes", "EKS nodes", node_marks(aws));
    if ((aws->api_firewall || nodes) && !waits_for_eks_group(aws))
        link_nodes_and_api(aws);
    if (!nodes)
        return;
    set_bool(nodes, "revoke_rules_on_delete", true); // controllers add rules of their own
    set_text(node_finder(nodes), "name", term_at(nodes->arguments, "name")->text);
    if (network->default_ingress.flag)
        link_groups(aws, opening(aws, "nodes", "ingress", 0), "nodes", "Nodes and pods");
    lower_node_egress(aws);
}

// EKS's group admits itself, and lets everything out.
static void link_eks_firewall(Aws *aws) {
    first_use(aws, permission_key(aws, opening(aws, EKS_GROUP, "ingress", 0)), EKS_GROUP);
    first_use(aws, permission_key(aws, opening(aws, EKS_GROUP, "egress", 0)), ANYWHERE);
    if (aws_is_ipv6(aws->cluster))
        first_use(aws, permission_key(aws, opening(aws, EKS_GROUP, "egress", 0)), "::/0");
    if (aws_uses_eks_firewall(aws->cluster) &&
        schema_setting_at(&aws->cluster->network.security_group.head, "open_to_eks")->flag) {
        link_groups(aws, opening(aws, "nodes", "ingress", 0), EKS_GROUP, "Fargate and built-in pools");
        link_groups(aws, opening(aws, EKS_GROUP, "ingress", 0), "nodes", "Nodes and pods");
    }
    if (aws->node_firewall && waits_for_eks_group(aws))
        link_nodes_and_api(aws);
}

static void serve_other_node_group(Aws *aws) {
    if (aws->endpoint_firewall)
        aws_admit_nodes_to_endpoints(aws);
    if (!text_equal(group_word(aws, "nodes"), EKS_GROUP))
        list_add(aws->arena, &aws->graph->needs,
                 text_format(aws->arena,
                             "Rules in the nodes' existing security group that let them reach each other%s "
                             "and the outside, and the tag `%s` on it for load balancers.",
                             aws->api_firewall ? "" : ", the control plane both ways,",
                             aws_ownership_tag(aws)));
}

// Sorted, because the provider replaces a rule whose ranges change places. NULL if that leaves none.
static Term *new_ranges(Aws *aws, const char *permission, Term *ranges) {
    if (ranges->kind != TERM_LIST)
        return ranges;
    Strings texts = {0};
    EACH (const Term, range, ranges->items)
        if (range->kind == TERM_STRING && first_use(aws, permission, range->text))
            list_add(aws->arena, &texts, range->text);
    strings_sort(&texts);
    Term *fresh = term_strings(aws->arena, &texts);
    EACH (Term, range, ranges->items)
        if (range->kind != TERM_STRING)
            term_append(fresh, range);
    return fresh->items.count > 0 ? fresh : NULL;
}

// Without a public endpoint, whoever applies charts or runs kubectl comes through this group.
static void open_private_api(Aws *aws) {
    lower_section(aws->lowering, "network", &aws->cluster->api.head);
    Opening open = opening(aws, "api", "ingress", HTTPS);
    Node *rule = rule_of(aws, open, "api_from_network", "Clients of the private endpoint");
    set(rule, "cidr_blocks", new_ranges(aws, permission_key(aws, open), aws_vpc_ranges(aws)));
    if (aws_is_ipv6(aws->cluster))
        term_append(list_at(rule, "ipv6_cidr_blocks"), node_ref(aws->vpc, "ipv6_cidr_block"));
    list_add(aws->arena, &aws->api_reachable, rule);
}

// A firewall must not repeat the rules that kc gives its group for the endpoints.
static void note_endpoint_rules(Aws *aws) {
    const char *https = permission_key(aws, opening(aws, "endpoints", "ingress", HTTPS));
    first_use(aws, https, group_word(aws, "nodes"));
    new_ranges(aws, https, aws_vpc_ranges(aws));
}

static const char *rule_description(const Aws *aws, const Firewall *firewall) {
    const char *name = firewall->head.name.written ? firewall->head.name.text : firewall->head.label;
    if (!setting_known(&firewall->description))
        return name;
    return text_format(aws->arena, "%s: %s", name, firewall->description.text);
}

// A rule that is replaced for its protocol is revoked under the new one, and so stays open. Another protocol
// than the firewall's first therefore has addresses of its own.
static const char *protocol_suffix(const Aws *aws, const Firewall *firewall) {
    if (firewall->ports.items.count == 0)
        return "";
    const char *first = held_get(aws->cluster, &firewall->head, "first_protocol");
    held_put(aws->cluster, &firewall->head, "first_protocol", first ? first : firewall->protocol.text);
    return !first || setting_is(&firewall->protocol, first)
               ? ""
               : text_format(aws->arena, "_%s", firewall->protocol.text);
}

// NULL if the group has all of that already.
static Node *open_to_ranges(Aws *aws, const Firewall *firewall, Opening open) {
    if (setting_absent(&firewall->cidrs))
        return NULL;
    Term *ranges = new_ranges(aws, permission_key(aws, open), lower_setting(aws->lowering, &firewall->cidrs));
    const char *ports = firewall->ports.items.count == 0 ? firewall->protocol.text : ports_word(aws, open);
    const char *key =
        text_format(aws->arena, "%sfirewall_%s_%s%s", text_equal(open.group, EKS_GROUP) ? "eks_" : "",
                    firewall->head.label, ports, protocol_suffix(aws, firewall));
    if (!ranges || !first_use(aws, "address", key))
        return NULL;
    Node *rule = rule_of(aws, open, key, rule_description(aws, firewall));
    set(rule, "cidr_blocks", ranges);
    return rule;
}

// Likewise.
static Node *open_to_peer(Aws *aws, const Firewall *firewall, Opening open, const Setting *peer) {
    const char *description = rule_description(aws, firewall);
    if (setting_known(peer) && text_among(peer->text, GROUP_WORDS))
        return link_groups(aws, open, peer->text, description);
    // To AWS, "self" is the group's own id. So it has that rule's address, where the provider replaces it in
    // turn.
    bool is_self = setting_is(peer, "self");
    Node *rule =
        peer_rule(aws, open, is_self ? open.group : lower_item_key(aws->lowering, peer), description);
    if (rule && is_self) {
        set_bool(rule, "self", true);
        list_add(aws->arena, &aws->node_networking, rule);
    }
    if (!rule || is_self)
        return rule;
    const char *list = text_starts_with(setting_leading_text(peer), "pl-") ? "prefix_list_ids"
                       : aws_ssh_source(peer) == SSH_FROM_IPV6             ? "ipv6_cidr_blocks"
                                                                           : NULL;
    if (list)
        term_append(list_at(rule, list), lower_setting(aws->lowering, peer));
    else
        set(rule, "source_security_group_id", lower_setting(aws->lowering, peer));
    return rule;
}

static void open_group(Aws *aws, const Firewall *firewall, const char *group, int64_t first, int64_t last) {
    Opening open = {group_word(aws, group), firewall->direction.text,
                    setting_is(&firewall->protocol, "all") ? "-1" : firewall->protocol.text, first, last};
    Nodes rules = {0};
    list_add(aws->arena, &rules, open_to_ranges(aws, firewall, open));
    EACH (const Setting, peer, firewall->peers.items)
        list_add(aws->arena, &rules, open_to_peer(aws, firewall, open, peer));
    for (size_t i = 0; i < rules.count && text_equal(group, "api"); i++)
        if (rules.items[i])
            list_add(aws->arena, &aws->api_reachable, rules.items[i]);
}

static void lower_ports(Aws *aws, const Firewall *firewall, int64_t first, int64_t last) {
    open_group(aws, firewall, setting_is(&firewall->on, "pool-nodes") ? "nodes" : firewall->on.text, first,
               last);
    if (setting_is(&firewall->on, "nodes") && setting_is(&firewall->direction, "ingress") &&
        aws_uses_eks_firewall(aws->cluster))
        open_group(aws, firewall, EKS_GROUP, first, last);
}

static void lower_firewall(Aws *aws, const Firewall *firewall) {
    lower_section(aws->lowering, "network", &firewall->head);
    EACH (const Setting, ports, firewall->ports.items)
        lower_ports(aws, firewall, ports->min, ports->max);
    if (firewall->ports.items.count == 0) {
        int64_t every = setting_is(&firewall->protocol, "icmp") ? -1 : 0;
        lower_ports(aws, firewall, every, every);
    }
}

void aws_lower_firewalls(Aws *aws) {
    lower_section(aws->lowering, "network", &aws->cluster->network.head);
    lower_provide(aws->lowering, aws_node_firewall_id(aws), "cluster.node_security_group");
    aws_tag_existing(aws, "eks_group", aws_eks_firewall_id(aws),
                     &aws->cluster->network.security_group.builtin_tags);
    link_eks_firewall(aws);
    if (!aws->node_firewall)
        serve_other_node_group(aws);
    if (aws->endpoint_firewall)
        note_endpoint_rules(aws);
    if (aws_opens_api_to_network(aws->cluster))
        open_private_api(aws);
    EACH (const Firewall, firewall, aws->cluster->firewalls)
        lower_firewall(aws, firewall);
}
