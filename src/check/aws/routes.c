// Rules for the routes and endpoints of a VPC.
#include "base/suggest.h"
#include "check/ranges.h"

#include <string.h>

// Inside the VPC, a route may only send a whole subnet's traffic through an appliance.
static bool may_be_appliance(const Route *route) {
    const char *via = route->via.text;
    return !via || text_starts_with(via, "eni-") || text_starts_with(via, "nat-") ||
           text_starts_with(via, "vpce-");
}

static void route_destination(Check *check) {
    const Network *network = &check->cluster->network;
    Ranges own = {0};
    add_ranges(check, &own, &network->cidr, "the network");
    add_ranges(check, &own, &network->pods, "the pod range");
    Ranges blocks = outermost_ranges(check->arena, &own);
    Map seen = {0};
    EACH (const Route, route, network->routes) {
        const Setting *to = &route->to;
        if (!sound(check, to))
            continue;
        // A default route goes in the private tables, or with "internet" in the public one.
        bool public_only = to->cidr.prefix == 0 && is(&route->via, "internet");
        const char *key = text_format(check->arena, "%s %d", cidr_text(check->arena, to->cidr), public_only);
        const Route *first = map_get(&seen, key);
        const Range *block = find_overlap(&blocks, to->cidr);
        if (first) {
            Diagnostic *diagnostic = refuse(check, to, "routes \"%s\" and \"%s\" both lead to %s",
                                            first->head.label, route->head.label, to->text);
            add_related(diagnostic, first->to.span, "the first");
            add_help(diagnostic, "a route table has one route for each destination: remove one");
        } else if (block && cidr_contains(block->setting->cidr, to->cidr) && !may_be_appliance(route)) {
            add_help(refuse(check, to, "%s is inside %s (%s), whose traffic no gateway can take", to->text,
                            block->title, block->setting->text),
                     "name a range outside the VPC, or move the VPC's range away from it");
        }
        map_put(check->arena, &seen, key, route);
    }
}

// Not all of them: only those that clusters use and that are long enough to tell a slip from another service.
static const char endpoint_services[] = "ecr.api ecr.dkr eks-auth autoscaling elasticloadbalancing "
                                        "elasticfilesystem ec2messages ssmmessages secretsmanager monitoring "
                                        "dynamodb";

static const char *service_meant(Arena *arena, const char *service) {
    static const char *const aliases[][2] = {
        {"ecr", "ecr.api"},           {"elb", "elasticloadbalancing"}, {"efs", "elasticfilesystem"},
        {"cloudwatch", "monitoring"}, {"ecr-api", "ecr.api"},          {"ecr-dkr", "ecr.dkr"},
    };
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (text_equal(service, aliases[i][0]))
            return aliases[i][1];
    const char *dot = text_starts_with(service, "com.amazonaws.") ? strchr(service + 14, '.') : NULL;
    if (dot)
        return dot + 1;
    Strings names = text_split(arena, endpoint_services, " ");
    return strings_contain(&names, service) ? NULL : nearest_name(service, &names);
}

static void endpoint_service(Check *check) {
    EACH (const Setting, service, check->cluster->network.private_apis.services.items) {
        const char *meant = sound(check, service) ? service_meant(check->arena, service->text) : NULL;
        if (!meant)
            continue;
        add_help(warn_at(check, service->span, "kc knows no endpoint service \"%s\"", service->text),
                 "did you mean \"%s\"?", meant);
        doubt(check, service);
    }
}

#define OFFICE(to) "network { route office { to = " to ", via = \"tgw-0a1b2c3d4e5f60718\" } }"

static const Rule rules[] = {
    {"route-destination", LEVEL_ERROR, ON_AWS, .check = route_destination,
     .summary = "A route leads into the VPC, or where another leads",
     .explanation = "A route table has one route for each destination, and the VPC's own ranges cannot be "
                    "sent to a gateway. A wider range around them can.",
     .source = "Amazon VPC User Guide, Subnet route tables",
     .example = {OFFICE("10.0.5.0/24"), OFFICE("10.0.0.0/8")}},
    {"endpoint-service", LEVEL_WARNING, ON_AWS, .check = endpoint_service,
     .summary = "A service in `private_apis` looks misnamed",
     .explanation = "A service is named by what follows `com.amazonaws.REGION.` in its endpoint. ECR has "
                    "two: `ecr.api` and `ecr.dkr`.",
     .source = "AWS PrivateLink Guide, AWS services that integrate with AWS PrivateLink",
     .example = {"network { private_apis { services = \"ecr\" } }",
                 "network { private_apis { services = [\"ecr.api\", \"ecr.dkr\"] } }"}},
    {0},
};

const Subject aws_route_rules = {"Routes and endpoints on AWS", rules};
