// The rule that judges the address budget.
#include "check/report.h"
#include "check/sums/budget.h"

#include <inttypes.h>

enum { MOST_TERMS = 6 };

static int64_t taken(const Demand *demand, bool certain) {
    return certain ? demand->least : demand->most;
}

static bool is_certainly_short(const Supply *supply) {
    return supply->least > supply->usable;
}

static bool rests_on_mistake(Check *check, const Supply *supply) {
    const Network *network = &check->cluster->network;
    if (doubted(check, supply->setting) ||
        (!supply->setting->written && (mistaken(check, &network->cidr) || mistaken(check, &network->pods))))
        return true;
    EACH (const Demand, demand, supply->demands) {
        const Pool *pool = demand->pool;
        if (pool && (mistaken(check, &pool->size) || mistaken(check, &pool->desired) ||
                     mistaken(check, &pool->max_pods) || mistaken(check, &pool->subnets) ||
                     mistaken(check, &pool->zones) || mistaken(check, &pool->surge) ||
                     mistaken(check, &pool->unavailable)))
            return true;
    }
    return false;
}

static const Demand *largest_demand(const Supply *supply) {
    bool certain = is_certainly_short(supply);
    const Demand *largest = supply->demands.items[0];
    EACH (const Demand, demand, supply->demands)
        if (taken(demand, certain) > taken(largest, certain))
            largest = demand;
    return largest;
}

static const char *sum_text(Arena *arena, const Supply *supply) {
    bool certain = is_certainly_short(supply);
    Strings terms = {0};
    int64_t rest = 0;
    EACH (const Demand, demand, supply->demands) {
        const char *sum = certain ? demand->least_sum : demand->most_sum;
        int64_t amount = taken(demand, certain);
        if (amount > 0 && terms.count < MOST_TERMS)
            list_add(arena, &terms,
                     text_format(arena, "%s%s%" PRId64 " for %s", sum ? sum : "", sum ? " = " : "", amount,
                                 demand->user));
        else
            rest += amount;
    }
    if (rest > 0)
        list_add(arena, &terms, text_format(arena, "%" PRId64 " for others", rest));
    return text_join(arena, &terms, "; ");
}

// What else makes the pools take less of a range, as the end of a remedy.
static const char *other_remedy(const Check *check, const Supply *supply) {
    if (!largest_demand(supply)->pool)
        return "";
    // An AWS node takes a whole interface's addresses as it starts, however few its pods.
    bool fixed = check->cluster->on == CLOUD_AWS && is_certainly_short(supply);
    return supply->counts_pods && !fixed ? "; or lower the pools' `size` or `max_pods`"
                                         : "; or lower the pools' `size`";
}

static void add_remedy(const Check *check, Diagnostic *diagnostic, const Supply *supply,
                       const Setting *source) {
    int prefix = prefix_holding(supply, supply->most);
    const char *other = other_remedy(check, supply);
    if (!supply->is_range)
        add_help(diagnostic, "%s", supply->remedy);
    else if (prefix < supply->widest_prefix)
        add_help(diagnostic, "no one range holds %" PRId64 ": spread the pools over more subnets%s",
                 supply->most, other);
    else if (supply->setting->written)
        add_help(diagnostic, "a /%d holds all %" PRId64 " that the pools need at their largest%s", prefix,
                 supply->most, other);
    else if (source && source->cidr.prefix - (supply->setting->cidr.prefix - prefix) >= supply->widest_prefix)
        add_help(diagnostic, "it takes a /%d, which kc carves from a /%d%s", prefix,
                 source->cidr.prefix - (supply->setting->cidr.prefix - prefix), other);
    else
        add_help(diagnostic, "it takes a /%d: write larger ranges in `network`%s", prefix, other);
}

// Its own setting, else the written range that it was carved from, else NULL.
static const Setting *written_source(const Check *check, const Supply *supply) {
    const Network *network = &check->cluster->network;
    if (supply->setting->written || !supply->is_range)
        return supply->setting->written ? supply->setting : NULL;
    if (network->pods.written && known(&network->pods) &&
        cidr_contains(network->pods.cidr, supply->setting->cidr))
        return &network->pods;
    // At its widest, only fewer nodes or written subnets help.
    EACH (const Setting, range, network->cidr.items)
        if (range->written && known(range) && range->cidr.prefix > supply->widest_prefix &&
            cidr_contains(range->cidr, supply->setting->cidr))
            return range;
    return NULL;
}

static Diagnostic *report_shortage(Check *check, const Supply *supply, const Demand *largest) {
    bool certain = is_certainly_short(supply);
    const Pool *pool = largest->pool;
    const Setting *source = written_source(check, supply);
    Span cause = !pool ? supply->setting->span
                       : written_or(&pool->size, written_or(&pool->limits.cpu, pool->head.span));
    Diagnostic *diagnostic = report_at(
        check, certain ? error_unless_patched(check, "aws_eks_addon.vpc_cni") : SEVERITY_WARNING,
        source ? source->span : cause, "%s has %" PRId64 " usable %s, and needs %" PRId64 " %s: %s",
        supply->title, supply->usable, supply->unit, certain ? supply->least : supply->most,
        certain ? "from the start" : "when the pools are at their largest", sum_text(check->arena, supply));
    if (source && pool)
        add_related(diagnostic, cause, "the largest user");
    add_remedy(check, diagnostic, supply, source);
    return diagnostic;
}

// One pool that is too large leaves each of its subnets short; that is one mistake.
static void report_shortages(Check *check, const Supplies *supplies, bool certain, Map *by_user) {
    EACH (const Supply, supply, *supplies) {
        if (supply->most <= supply->usable || is_certainly_short(supply) != certain ||
            rests_on_mistake(check, supply))
            continue;
        const Demand *largest = largest_demand(supply);
        const char *key = text_format(check->arena, "%s %s", supply->unit, largest->user);
        Diagnostic *earlier = map_get(by_user, key);
        if (!earlier)
            map_put(check->arena, by_user, key, report_shortage(check, supply, largest));
        else if (supply->setting->written)
            add_related(earlier, supply->setting->span,
                        "%s is short too: it has %" PRId64 " and may need %" PRId64, supply->title,
                        supply->usable, supply->most);
        doubt(check, supply->setting);
    }
}

static void address_exhaustion(Check *check) {
    if (check->cluster->network.subnets_unsure || mistaken(check, &check->cluster->zones))
        return;
    Supplies supplies = address_budget(&check->chooser);
    Map by_user = {0};
    report_shortages(check, &supplies, true, &by_user);
    report_shortages(check, &supplies, false, &by_user);
}

#define WITH_B(cidr)                                                                                         \
    "network {\n"                                                                                            \
    "  subnet public { cidr = 10.0.200.0/24, zone = \"us-east-2a\", public = true }\n"                       \
    "  subnet a { cidr = 10.0.0.0/20, zone = \"us-east-2a\" }\n"                                             \
    "  subnet b { cidr = " cidr ", zone = \"us-east-2b\" }\n}\n"                                             \
    "pool batch { machine = \"m6i.2xlarge\", size = 1..60, subnets = \"b\" }"

static const Rule rules[] = {
    {"address-exhaustion", LEVEL_EITHER, .check = address_exhaustion,
     .summary = "A range has too few addresses for its pools",
     .explanation = "kc adds up what each pool takes from each range, by the network plugin's own "
                    "arithmetic. It is an error if "
                    "the nodes that the pools start with do not fit, and a warning if the pools do not fit "
                    "at their largest, with "
                    "the extra nodes of a rolling update.\n\n"
                    "On AWS a node takes all the addresses of one network interface as it starts, and keeps "
                    "one interface spare "
                    "as pods arrive; with `prefix_delegation` it takes them sixteen at a time. AWS keeps "
                    "five addresses of each "
                    "subnet, and EKS needs six in each subnet of the control plane. A Karpenter pool is "
                    "estimated from its CPU "
                    "limit.\n\n"
                    "On Azure a node takes one address of its subnet and a /24 of the overlay's pod range, "
                    "or with the flat plugin one more address for each of `max_pods`, or sixteen at a time "
                    "of a pod subnet. AKS counts the pod range and the load balancer's outbound ports with "
                    "each pool at the autoscaler's limit, so a shortage there is an error.",
     .source = "amazon-vpc-cni-k8s, README.md; Amazon EKS User Guide, VPC and subnet requirements",
     .example = {WITH_B("10.0.64.0/24"), WITH_B("10.0.64.0/19")}},
    {0},
};

const Subject capacity_rules = {"Address budget", rules};
