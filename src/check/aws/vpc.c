// The ranges that a VPC, its subnets and EKS's services may have.
#include "check/ranges.h"

enum { WIDEST = 16, NARROWEST = 28, BLOCKS_QUOTA = 5, MOST_BLOCKS = 50 };

// The first is the primary block.
static Ranges vpc_blocks(Check *check) {
    const Network *network = &check->cluster->network;
    Ranges blocks = {0};
    add_ranges(check, &blocks, &network->cidr, "the network's range");
    if (sound(check, &network->pods)) {
        Ranges outermost = outermost_ranges(check->arena, &blocks);
        if (!find_overlap(&outermost, network->pods.cidr))
            add_ranges(check, &blocks, &network->pods, "the pod range");
    }
    return blocks;
}

static void require_prefix(Check *check, const Range *range, int widest, int narrowest) {
    Cidr cidr = range->setting->cidr;
    if (!range->setting->written || (cidr.prefix >= widest && cidr.prefix <= narrowest))
        return;
    Cidr nearest = cidr_network((Cidr){cidr.address, cidr.prefix < widest ? widest : narrowest});
    add_help(refuse(check, range->setting, "%s is a /%d; AWS takes /%d to /%d", range->title, cidr.prefix,
                    widest, narrowest),
             "the %s that it takes here is %s", cidr.prefix < widest ? "largest" : "smallest",
             cidr_text(check->arena, nearest));
}

// Of an existing VPC, `cidr` may be a summary of several blocks.
static void vpc_cidr_size(Check *check) {
    if (check->cluster->network.existing)
        return;
    Ranges blocks = vpc_blocks(check);
    EACH (const Range, block, blocks)
        require_prefix(check, block, WIDEST, NARROWEST);
}

static void vpc_cidr_reserved(Check *check) {
    const Cidr refused[] = {CIDR(0, 0, 0, 0, 8), CIDR(127, 0, 0, 0, 8), CIDR(169, 254, 0, 0, 16),
                            CIDR(224, 0, 0, 0, 4)};
    if (check->cluster->network.existing)
        return;
    Ranges blocks = vpc_blocks(check);
    EACH (const Range, block, blocks) {
        const Setting *range = block->setting;
        for (size_t i = 0; i < COUNT_OF(refused); i++)
            if (cidr_overlaps(range->cidr, refused[i]))
                add_help(refuse(check, range, "%s is in %s, which is reserved and which no VPC may use",
                                range->text, cidr_text(check->arena, refused[i])),
                         "choose a range in 10.0.0.0/8, 172.16.0.0/12 or 192.168.0.0/16");
        if (cidr_overlaps(range->cidr, CIDR(172, 17, 0, 0, 16)))
            add_help(warn_at(check, range->span,
                             "%s is in 172.17.0.0/16, which Docker and some AWS services reserve",
                             range->text),
                     "choose another range, such as 172.18.0.0/16");
    }
}

// Amazon VPC User Guide, "IPv4 CIDR block association restrictions".
static const char *association_problem(Cidr primary, Cidr added) {
    int space = private_space(primary);
    int added_space = private_space(added);
    Cidr benchmarking = CIDR(198, 19, 0, 0, 16);
    if (added_space >= 0 && space != added_space)
        return space >= 0 ? "they are from different private address spaces"
                          : "a private range cannot join a VPC whose first range is not private";
    if (cidr_contains(benchmarking, added) && !cidr_contains(benchmarking, primary))
        return "198.19.0.0/16 joins no other space";
    Cidr default_vpc = CIDR(172, 31, 0, 0, 16);
    if (space == 1 && cidr_contains(default_vpc, added) && !cidr_contains(default_vpc, primary))
        return "172.31.0.0/16 cannot join a VPC in 172.16.0.0/12";
    return NULL;
}

static void vpc_secondary_cidr(Check *check) {
    const Network *network = &check->cluster->network;
    Ranges blocks = vpc_blocks(check);
    if (network->existing || blocks.count < 2 || !wholly_sound(check, &network->cidr))
        return;
    const Setting *primary = blocks.items[0]->setting;
    EACH (const Range, block, blocks) {
        const char *problem = association_problem(primary->cidr, block->setting->cidr);
        if (!problem)
            continue;
        Diagnostic *diagnostic = refuse(check, block->setting, "AWS will not add %s to a VPC of %s: %s",
                                        block->setting->text, primary->text, problem);
        add_help(diagnostic, "take it from 100.64.0.0/10, which joins any VPC, or from the same space as %s",
                 primary->text);
    }
    if (blocks.count > BLOCKS_QUOTA)
        add_help(report_at(check, blocks.count > MOST_BLOCKS ? SEVERITY_ERROR : SEVERITY_WARNING,
                           network->cidr.span,
                           "the VPC has %zu ranges; the quota is %d, and can be raised to %d", blocks.count,
                           BLOCKS_QUOTA, MOST_BLOCKS),
                 "use fewer and larger ranges, or have the quota \"IPv4 CIDR blocks per VPC\" raised first");
}

static void subnet_cidr_size(Check *check) {
    Ranges subnets = {0};
    add_subnet_ranges(check, &subnets);
    EACH (const Range, subnet, subnets)
        require_prefix(check, subnet, WIDEST, NARROWEST);
}

static void service_range_form(Check *check) {
    const Setting *services = &check->cluster->network.services;
    if (!sound(check, services) || !services->written)
        return;
    require_prefix(check, &(Range){services, "the service range", 0}, 12, 24);
    if (!sound(check, services) || private_space(services->cidr) >= 0)
        return;
    const char *unused = unused_private_range(check, services->cidr.prefix);
    add_help(refuse(check, services,
                    "the service range %s is not inside 10.0.0.0/8, 172.16.0.0/12 or 192.168.0.0/16",
                    services->text),
             "EKS takes only those private ranges; write %s", unused ? unused : "one of them");
}

#define SUBNETS(last)                                                                                        \
    "network {\n"                                                                                            \
    "  subnet a { cidr = 10.0.0.0/20, zone = \"us-east-2a\" }\n"                                             \
    "  subnet b { cidr = 10.0.16.0/20, zone = \"us-east-2b\" }\n"                                            \
    "  subnet public { cidr = " last ", zone = \"us-east-2a\", public = true }\n}"

static const Rule rules[] = {
    {"vpc-cidr-size", LEVEL_ERROR, ON_AWS, .check = vpc_cidr_size,
     .summary = "A VPC range is outside /16 to /28",
     .explanation =
         "For more addresses than a /16 holds, give `cidr` a list of ranges. `pods` becomes a range of the "
         "VPC too, so it has the same bounds.",
     .source = "Amazon VPC User Guide, VPC CIDR blocks",
     .example = {"network { cidr = 10.0.0.0/15 }", "network { cidr = [10.0.0.0/16, 10.1.0.0/16] }"}},
    {"vpc-cidr-reserved", LEVEL_EITHER, ON_AWS, .check = vpc_cidr_reserved,
     .summary = "A VPC range is reserved",
     .explanation =
         "AWS refuses 0.0.0.0/8, 127.0.0.0/8, 169.254.0.0/16 and 224.0.0.0/4. 172.17.0.0/16 is a warning: "
         "it is allowed, but Docker and some AWS services use it themselves.",
     .source = "Amazon VPC User Guide, VPC CIDR blocks",
     .example = {"network { cidr = 169.254.0.0/16 }", "network { cidr = 172.18.0.0/16 }"}},
    {"vpc-secondary-cidr", LEVEL_EITHER, ON_AWS, .check = vpc_secondary_cidr,
     .summary = "A further range cannot join the VPC",
     .explanation =
         "A VPC's private ranges must all come from the same one of 10.0.0.0/8, 172.16.0.0/12 and "
         "192.168.0.0/16 as its first. 100.64.0.0/10 can join any VPC. More than 5 ranges is a warning, "
         "since that quota can be raised to 50.",
     .source = "Amazon VPC User Guide, IPv4 CIDR block association restrictions",
     .example = {"network { cidr = [10.0.0.0/16, 192.168.0.0/16] }",
                 "network { cidr = [10.0.0.0/16, 100.64.0.0/16] }"}},
    {"subnet-cidr-size", LEVEL_ERROR, ON_AWS, .check = subnet_cidr_size,
     .summary = "A subnet is outside /16 to /28",
     .explanation =
         "AWS makes no subnet larger than a /16 or smaller than a /28, and keeps five addresses of each.",
     .source = "Amazon VPC User Guide, Subnet CIDR blocks",
     .example = {SUBNETS("10.0.32.0/29"), SUBNETS("10.0.32.0/28")}},
    {"service-range-form", LEVEL_ERROR, ON_AWS, .check = service_range_form,
     .summary = "The service range is not a private /12 to /24",
     .explanation =
         "EKS takes a service range only from 10.0.0.0/8, 172.16.0.0/12 or 192.168.0.0/16, with a prefix "
         "from /12 to /24.",
     .source = "Amazon EKS User Guide, Create a cluster",
     .example = {"network { services = 100.64.0.0/16 }", "network { services = 172.20.0.0/24 }"}},
    {0},
};

const Subject vpc_rules = {"VPC ranges", rules};
