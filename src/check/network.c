// Rules for address ranges on every cloud: form, containment and overlap.
#include "check/ranges.h"
#include "check/walk.h"

// Finding a free range takes a pass over all the others, so only the first few faults are offered one.
enum { MOST_OFFERS = 8 };

static void cidr_host_bits(Check *check) {
    Settings ranges = written_values(check->arena, check->cluster, TYPE_CIDR);
    EACH (const Setting, range, ranges) {
        Cidr network = cidr_network(range->cidr);
        if (network.address == range->cidr.address)
            continue;
        bool reaches_cloud = !(range->field && range->field->flags & FIELD_CHECKS_ONLY);
        const char *aligned = cidr_text(check->arena, network);
        Diagnostic *diagnostic =
            report_at(check, reaches_cloud ? SEVERITY_ERROR : SEVERITY_WARNING, range->span,
                      "%s has bits set past its /%d prefix", range->text, network.prefix);
        add_help(diagnostic, "write %s, which is %s", aligned, extent_text(check->arena, network));
        add_respelling(diagnostic, range->span, range->text, aligned);
        doubt(check, range);
    }
}

static void report_network_overlap(Check *check, const Range *blamed, const Range *other, void *context) {
    (void)context;
    add_help(report_overlap(check, SEVERITY_ERROR, blamed, other),
             "remove one of them, or choose ranges that lie apart");
}

static void network_overlap(Check *check) {
    Ranges blocks = {0};
    add_ranges(check, &blocks, &check->cluster->network.cidr, "the network's range");
    each_overlap(check, &blocks, report_network_overlap, NULL);
}

// The room that subnets may take, and what is taken already.
typedef struct {
    Ranges blocks, subnets;
    Cidr *taken;
    size_t taken_count, offers;
} Room;

static Room subnet_room(Check *check) {
    const Network *network = &check->cluster->network;
    Room room = {0};
    add_ranges(check, &room.blocks, &network->cidr, "the network's range");
    if (check->cluster->on == CLOUD_AWS) // where `pods` is one more block of the VPC
        add_ranges(check, &room.blocks, &network->pods, "the pod range");
    add_subnet_ranges(check, &room.subnets);
    room.taken = arena_alloc(check->arena, (room.subnets.count + MOST_OFFERS) * sizeof(Cidr));
    Ranges outermost = outermost_ranges(check->arena, &room.subnets);
    EACH (const Range, subnet, outermost)
        room.taken[room.taken_count++] = subnet->setting->cidr;
    return room;
}

static void offer_free_subnet(Diagnostic *diagnostic, Room *room, const Setting *subnet) {
    int prefix = subnet->cidr.prefix;
    if (room->offers++ >= MOST_OFFERS)
        return;
    EACH (const Range, block, room->blocks) {
        Cidr free;
        if (cidr_first_free(block->setting->cidr, prefix, room->taken, room->taken_count, &free)) {
            room->taken[room->taken_count++] = free;
            const char *text = cidr_text(diagnostic->arena, free);
            add_help(diagnostic, "the next free /%d is %s", prefix, text);
            add_respelling(diagnostic, subnet->span, subnet->text, text);
            return;
        }
    }
}

static void report_subnets_outside(Check *check, Room *room, const Ranges *outside) {
    const Setting *blocks = &check->cluster->network.cidr;
    Strings texts = setting_texts(check->arena, blocks);
    const char *whole = texts.count == 1 ? texts.items[0] : "its ranges";
    if (outside->count > 1 && outside->count == room->subnets.count) {
        const Range *first = outside->items[0];
        Diagnostic *diagnostic =
            refuse(check, blocks, "none of the subnets lies inside the network (%s)", whole);
        add_related(diagnostic, first->setting->span, "%s is %s", first->title, first->setting->text);
        add_help(diagnostic, "give the network a `cidr` that holds them all");
        return;
    }
    EACH (const Range, subnet, *outside) {
        Diagnostic *diagnostic = refuse(check, subnet->setting, "%s (%s) is not inside the network (%s)",
                                        subnet->title, subnet->setting->text, whole);
        if (blocks->written)
            add_related(diagnostic, blocks->span, "the network");
        add_help(diagnostic, "choose a range inside the network's `cidr`, or add one to that list");
        offer_free_subnet(diagnostic, room, subnet->setting);
    }
}

static void subnet_outside_network(Check *check) {
    const Network *network = &check->cluster->network;
    // A network of Google Cloud has no range of its own.
    bool has_bounds = network->cidr.written || (check->cluster->on != CLOUD_GCP && !network->head.incomplete);
    if (!has_bounds || !wholly_sound(check, &network->cidr) || mistaken(check, &network->pods))
        return;
    Room room = subnet_room(check);
    Ranges blocks = outermost_ranges(check->arena, &room.blocks);
    Ranges outside = {0};
    EACH (const Range, subnet, room.subnets) {
        const Range *block = find_overlap(&blocks, subnet->setting->cidr);
        if (subnet->setting->written &&
            !(block && cidr_contains(block->setting->cidr, subnet->setting->cidr)))
            list_add(check->arena, &outside, subnet);
    }
    report_subnets_outside(check, &room, &outside);
}

static void report_subnet_overlap(Check *check, const Range *blamed, const Range *other, void *room) {
    Diagnostic *diagnostic = report_overlap(check, SEVERITY_ERROR, blamed, other);
    add_help(diagnostic, "move or shrink one of them");
    offer_free_subnet(diagnostic, room, blamed->setting);
}

static void subnet_overlap(Check *check) {
    Room room = subnet_room(check);
    each_overlap(check, &room.subnets, report_subnet_overlap, &room);
}

static void report_moving(Check *check, Severity severity, const Range *range, const Range *other) {
    Diagnostic *diagnostic = report_overlap(check, severity, range, other);
    const char *field = range->setting->field ? range->setting->field->name : "cidr";
    const char *unused = unused_private_range(check, range->setting->cidr.prefix);
    if (unused)
        add_help(diagnostic, "`%s = %s` overlaps nothing here", field, unused);
    else
        add_help(diagnostic, "choose a smaller `%s` that overlaps nothing here", field);
}

static void keep_apart(Check *check, Severity severity, const Setting *setting, const char *title,
                       const Ranges *others) {
    if (!sound(check, setting))
        return;
    Ranges outermost = outermost_ranges(check->arena, others);
    const Range *other = find_overlap(&outermost, setting->cidr);
    if (other)
        report_moving(check, severity, &(Range){setting, title, 0}, other);
}

// On AWS `pods` is part of the VPC, and has subnets of its own.
static void pod_range_overlap(Check *check) {
    const Network *network = &check->cluster->network;
    Ranges others = {0};
    EACH (const Subnet, subnet, network->subnets)
        if (!(subnet->purposes & FOR_PODS) && !mistaken(check, &subnet->purpose) &&
            (subnet->head.written || !mistaken(check, &network->cidr)))
            add_ranges(check, &others, &subnet->cidr, block_title(check->arena, &subnet->head));
    keep_apart(check, SEVERITY_ERROR, &network->pods, "the pod range", &others);
}

static void service_range_overlap(Check *check) {
    const Network *network = &check->cluster->network;
    Ranges others = {0};
    if (check->cluster->on == CLOUD_AWS) // the others compare it with subnets only
        add_ranges(check, &others, &network->cidr, "the network");
    add_ranges(check, &others, &network->pods, "the pod range");
    add_subnet_ranges(check, &others);
    keep_apart(check, SEVERITY_ERROR, &network->services, "the service range", &others);
}

static void peer_overlap(Check *check) {
    const Network *network = &check->cluster->network;
    Ranges peers = {0};
    add_ranges(check, &peers, &network->peers, "a peered network");
    if (peers.count == 0)
        return;
    Ranges own = {0};
    add_ranges(check, &own, &network->cidr, "the network");
    add_subnet_ranges(check, &own);
    Ranges outermost = outermost_ranges(check->arena, &own);
    Ranges apart = outermost_ranges(check->arena, &peers);
    EACH (const Range, range, outermost) {
        const Range *peer = find_overlap(&apart, range->setting->cidr);
        if (peer && (range->setting->written || !mistaken(check, &network->cidr))) {
            report_moving(check, SEVERITY_ERROR, range, peer);
            break;
        }
    }
    keep_apart(check, SEVERITY_ERROR, &network->pods, "the pod range", &peers);
    keep_apart(check, SEVERITY_ERROR, &network->control_plane, "the control plane's range", &peers);
    keep_apart(check, check->cluster->on == CLOUD_AWS ? SEVERITY_WARNING : SEVERITY_ERROR, &network->services,
               "the service range", &peers);
}

#define PUBLIC_AND_A                                                                                         \
    "network {\n"                                                                                            \
    "  subnet public { cidr = 10.0.200.0/24, zone = \"us-east-2a\", public = true }\n"                       \
    "  subnet a { cidr = 10.0.0.0/20, zone = \"us-east-2a\" }\n"

static const Rule form_rules[] = {
    {"cidr-host-bits", LEVEL_EITHER, .check = cidr_host_bits,
     .summary = "A range has bits set past its prefix",
     .explanation =
         "10.4.1.0/16 is an address inside 10.4.0.0/16, not a range. The providers refuse it, and often it "
         "is the prefix that is wrong. In `peers`, which reaches no provider, it is a warning.",
     .source = "RFC 4632; terraform-provider-aws, internal/service/eks/cluster.go",
     .example = {"network { cidr = 10.4.1.0/16 }", "network { cidr = 10.4.0.0/16 }"}},
    {0},
};

static const Rule layout_rules[] = {
    {"network-overlap", LEVEL_ERROR, .check = network_overlap, .summary = "Two ranges of the network overlap",
     .explanation = "The ranges in a network's `cidr` must lie apart.",
     .source = "Amazon VPC User Guide, VPC CIDR blocks",
     .example = {"network { cidr = [10.0.0.0/16, 10.0.128.0/17] }",
                 "network { cidr = [10.0.0.0/16, 10.1.0.0/17] }"}},
    {"subnet-outside-network", LEVEL_ERROR, .check = subnet_outside_network,
     .summary = "A subnet is not inside the network",
     .explanation =
         "A subnet must lie wholly inside one of the network's ranges. A network that kc creates is "
         "10.0.0.0/16 unless `cidr` says otherwise.",
     .source = "Amazon VPC User Guide, Subnet CIDR blocks",
     .example = {PUBLIC_AND_A "  subnet b { cidr = 10.1.0.0/20, zone = \"us-east-2b\" }\n}",
                 PUBLIC_AND_A "  subnet b { cidr = 10.0.240.0/20, zone = \"us-east-2b\" }\n}"}},
    {"pod-range-overlap", LEVEL_ERROR, .check = pod_range_overlap,
     .summary = "The pod range overlaps a subnet",
     .explanation = "`pods` is set aside for pods, so no subnet of nodes or load balancers may lie in it.",
     .source = "Amazon EKS User Guide, Custom networking; AKS and GKE address planning",
     .example = {"network { cidr = 10.0.0.0/16, pods = 10.0.0.0/17 }",
                 "network { cidr = 10.0.0.0/16, pods = 100.64.0.0/16 }"}},
    {"subnet-overlap", LEVEL_ERROR, .check = subnet_overlap, .summary = "Two subnets share an address",
     .explanation = "The cloud refuses the second of them, after the first has been made.",
     .source = "Amazon VPC User Guide, Subnet CIDR blocks",
     .example = {PUBLIC_AND_A "  subnet b { cidr = 10.0.8.0/21, zone = \"us-east-2b\" }\n}",
                 PUBLIC_AND_A "  subnet b { cidr = 10.0.16.0/21, zone = \"us-east-2b\" }\n}"}},
    {"service-range-overlap", LEVEL_ERROR, .check = service_range_overlap,
     .summary = "The service range overlaps the network",
     .explanation =
         "Every node captures traffic to service addresses, so they cannot also belong to subnets or "
         "pods. EKS refuses any overlap with the VPC. The range cannot be changed later.",
     .source = "Amazon EKS User Guide, Create a cluster; AKS and GKE address planning",
     .example = {"network { cidr = 10.100.0.0/16, services = 10.100.0.0/16 }",
                 "network { cidr = 10.100.0.0/16, services = 10.101.0.0/16 }"}},
    {"peer-overlap", LEVEL_EITHER, .check = peer_overlap, .summary = "A range overlaps a peered network",
     .explanation =
         "Networks that overlap cannot be peered or routed to each other. On AWS a service range that "
         "overlaps one is a warning: the cluster works, but its pods cannot reach those addresses.",
     .source = "Amazon EKS User Guide, Create a cluster; Amazon VPC Peering Guide",
     .example = {"network { cidr = 10.0.0.0/16, peers = 10.0.0.0/12 }",
                 "network { cidr = 10.16.0.0/16, peers = 10.0.0.0/12 }"}},
    {0},
};

const Subject cidr_rules = {"Ranges", form_rules};
const Subject network_rules = {"Network layout", layout_rules};
