// Rules for IPv6 clusters and networks on AWS.
#include "check/report.h"

#include <inttypes.h>

enum { IPV6_SUBNETS = 256 };

static const Machine *first_without_nitro(const Pool *pool) {
    EACH (const Machine, machine, pool->machines)
        if (machine->listed && machine->hypervisor && !machine->nitro)
            return machine;
    return NULL;
}

static void ipv6_unsupported(Check *check) {
    const Setting *family = &check->cluster->network.ip_family;
    if (!is(family, "ipv6"))
        return;
    EACH (const Pool, pool, check->cluster->pools) {
        const Machine *xen = wholly_sound(check, &pool->machine) ? first_without_nitro(pool) : NULL;
        Diagnostic *diagnostic = NULL;
        if (pool->windows)
            add_help(diagnostic = refuse_at(check, written_or(&pool->os, pool->image.span),
                                            "an IPv6 cluster cannot have Windows nodes"),
                     "use Linux, or an IPv4 cluster");
        else if (xen)
            add_help(diagnostic =
                         refuse(check, &pool->machine,
                                "%s is not a Nitro machine, so its pods get no IPv6 prefix", xen->name),
                     "use a newer generation, such as \"m6i.large\"");
        if (diagnostic)
            add_related(diagnostic, family->span, "the cluster is IPv6");
    }
}

static void ipv6_subnet_clash(Check *check) {
    const Subnet *holders[IPV6_SUBNETS] = {0};
    const Subnets *subnets = &check->cluster->network.subnets;
    EACH (const Subnet, subnet, *subnets)
        if (sound(check, &subnet->ipv6_index) && !holders[subnet->ipv6_index.number])
            holders[subnet->ipv6_index.number] = subnet;
    int64_t vacant = IPV6_SUBNETS - 1;
    EACH (const Subnet, subnet, *subnets) {
        const Subnet *first = sound(check, &subnet->ipv6_index) ? holders[subnet->ipv6_index.number] : subnet;
        if (first == subnet || !sound(check, &subnet->cidr) || !sound(check, &first->cidr) ||
            cidr_overlaps(subnet->cidr.cidr, first->cidr.cidr))
            continue;
        while (vacant > 0 && holders[vacant])
            vacant--;
        Diagnostic *diagnostic = refuse_at(check, written_or(&subnet->ipv6_index, subnet->cidr.span),
                                           "subnets \"%s\" and \"%s\" would get the same IPv6 range",
                                           first->head.label, subnet->head.label);
        add_related(diagnostic, written_or(&first->ipv6_index, first->cidr.span), "the first");
        add_help(diagnostic, "write `ipv6_index = %" PRId64 "` in the newer of them", vacant);
        vacant -= vacant > 0;
    }
}

#define TWO_RANGES(more)                                                                                     \
    "network {\n  cidr = [10.0.0.0/16, 10.1.0.0/16]\n  ipv6_ranges = true\n"                                 \
    "  subnet a { cidr = 10.0.0.0/20, zone = \"us-east-2a\" }\n"                                             \
    "  subnet b { cidr = 10.1.0.0/20, zone = \"us-east-2b\"" more " }\n"                                     \
    "  subnet out { cidr = 10.0.32.0/24, zone = \"us-east-2a\", public = true }\n}"

static const Rule rules[] = {
    {"ipv6-unsupported", LEVEL_ERROR, ON_AWS, .check = ipv6_unsupported,
     .summary = "An IPv6 cluster has nodes that cannot serve it",
     .explanation = "Each node gets its pods' addresses as one prefix, which only Nitro machines take. "
                    "Windows has no IPv6 on EKS.",
     .source = "Amazon EKS User Guide, IPv6 addresses for clusters, Pods, and services",
     .example = {"network { ip_family = \"ipv6\" }\npool general { machine = \"m4.large\" }",
                 "network { ip_family = \"ipv6\" }"}},
    {"ipv6-subnet-clash", LEVEL_ERROR, ON_AWS, .check = ipv6_subnet_clash,
     .summary = "Two subnets have the same IPv6 range",
     .explanation = "A VPC has 256 IPv6 subnets. kc numbers each by where it starts in its IPv4 range, so "
                    "that adding one moves no other. "
                    "Very small subnets, and those of a second range, can get the same number.",
     .source = "Amazon VPC User Guide, Subnet CIDR blocks",
     .example = {TWO_RANGES(""), TWO_RANGES(", ipv6_index = 255")}},
    {0},
};

const Subject aws_ipv6_rules = {"IPv6 on AWS", rules};
