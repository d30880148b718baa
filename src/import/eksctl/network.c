// A ClusterConfig's VPC and API endpoint.
#include "import/eksctl/eksctl.h"

static const char USUAL_RANGE[] = "192.168.0.0/16";

Draft *network_of(const Eksctl *eksctl) {
    return draft_part(eksctl->cluster, "network");
}

bool is_private_cluster(const Eksctl *eksctl) {
    return key_enabled(key_at(eksctl->config, "privateCluster.enabled"));
}

static void import_nat(const Eksctl *eksctl, Key *vpc, bool existing) {
    Key *gateway = key_at(vpc, "nat.gateway");
    Draft *network = network_of(eksctl);
    if (existing)
        key_agrees(gateway); // eksctl too makes none there
    else if (is_private_cluster(eksctl) || key_is(gateway, "Disable"))
        draft_text(network, "nat.gateways", "none", gateway);
    else if (key_is(gateway, "HighlyAvailable"))
        draft_text(network, "nat.gateways", "per-zone", gateway);
    else
        key_agrees_if(gateway, "Single");
}

static void import_private_apis(const Eksctl *eksctl) {
    Key *skip = key_at(eksctl->config, "privateCluster.skipEndpointCreation");
    if (key_enabled(skip))
        key_agrees(skip);
    if (key_is(skip, "true") || !is_private_cluster(eksctl))
        return;
    Phrase *services = phrase_new(eksctl->arena, PHRASE_LIST, NULL);
    Strings usual = text_split(eksctl->arena, "ec2 ecr.api ecr.dkr s3 sts", " ");
    if (key_at(eksctl->config, "cloudWatch.clusterLogging.enableTypes"))
        list_add(eksctl->arena, &usual, "logs");
    if (!eksctl->oidc)
        list_add(eksctl->arena, &usual, "eks-auth"); // kc's CNI has an identity of its own
    EACH (const char, service, usual)
        phrase_add(services, phrase_new(eksctl->arena, PHRASE_TEXT, service));
    Keys more = key_items(key_at(eksctl->config, "privateCluster.additionalEndpointServices"));
    EACH (Key, service, more) {
        if (key_text(service) && strings_contain(&usual, service->text))
            key_agrees(service);
        else
            phrase_add(services, as_text(service));
    }
    draft_set(network_of(eksctl), "private_apis.services", services);
}

// Unasked, EKS takes 172.20.0.0/16 beside a VPC in 10.0.0.0/8, as kc does, and 10.100.0.0/16 beside any
// other.
static void import_services(const Eksctl *eksctl) {
    Key *family = key_at(eksctl->config, "kubernetesNetworkConfig.ipFamily");
    Key *services = key_at(eksctl->config, "kubernetesNetworkConfig.serviceIPv4CIDR");
    const char *range = resolved_text(&eksctl->site->importer->placeholders, eksctl->range);
    key_agrees_if(family, "IPv4");
    if (key_is(family, "IPv6"))
        draft_text(network_of(eksctl), "ip_family", "ipv6", family);
    else if (needed_text(eksctl->site, services, "172.20.0.0/16"))
        draft_set(network_of(eksctl), "services", as_bare(services));
    else if (range && !text_starts_with(range, "10."))
        draft_code(network_of(eksctl), "services", "10.100.0.0/16", NULL);
}

static void import_api(const Eksctl *eksctl, Key *vpc) {
    Draft *api = draft_part(eksctl->cluster, "api");
    Key *public = key_at(vpc, "clusterEndpoints.publicAccess");
    Key *private = key_at(vpc, "clusterEndpoints.privateAccess");
    Key *allowed = key_at(vpc, "publicAccessCIDRs");
    if (is_private_cluster(eksctl)) {
        draft_code(api, "public", "false", key_at(eksctl->config, "privateCluster.enabled"));
        key_agrees_if(public, "false");
        key_agrees_if(private, "true");
    } else {
        if (key_disabled(public))
            draft_code(api, "public", "false", public);
        if (key_enabled(private))
            key_agrees(private);
        else
            draft_code(api, "private", "false", NULL);
    }
    if (draft_find(api, "public"))
        key_agrees(allowed); // there is no public endpoint to guard
    else
        draft_set(api, "allow", as_list(allowed, PHRASE_BARE));

    Phrase *groups = phrase_new(eksctl->arena, PHRASE_LIST, NULL);
    phrase_add(groups, as_text(key_at(vpc, "securityGroup")));
    Keys more = key_items(key_at(vpc, "controlPlaneSecurityGroupIDs"));
    EACH (Key, group, more)
        phrase_add(groups, as_text(group));
    draft_set(api, "security_groups", phrase_if_any(groups));

    Phrase *extra = as_list(key_at(vpc, "extraCIDRs"), PHRASE_BARE);
    if (extra) {
        Draft *firewall = draft_block(eksctl->cluster, "firewall", "extra-ranges", NULL);
        draft_text(firewall, "on", "api", NULL);
        draft_code(firewall, "ports", "443", NULL);
        draft_set(firewall, "cidrs", extra);
    }
}

static void import_new_vpc(Eksctl *eksctl, Key *vpc) {
    static const Copy copies[] = {
        {"autoAllocateIPv6", "ipv6_ranges", COPY_FLAG}, {"hostnameType", "hostnames", COPY_TEXT}, {0}};
    Key *written = key_at(vpc, "cidr");
    const char *text = needed_text(eksctl->site, written, USUAL_RANGE);
    Cidr range;
    if (!text || !cidr_parse(text, &range)) {
        key_leave(written, "this is no IPv4 range");
        written = NULL;
        cidr_parse(USUAL_RANGE, &range);
    }
    eksctl->range = written ? written->text : USUAL_RANGE;
    draft_set(network_of(eksctl), "cidr",
              phrase_citing(phrase_new(eksctl->arena, PHRASE_BARE, eksctl->range), written));
    draft_copy(network_of(eksctl), vpc, copies);
    if (eksctl->subnets.count == 0)
        carve_subnets(eksctl, cidr_network(range));
}

static void import_existing_vpc(Eksctl *eksctl, Key *vpc) {
    Key *range = key_at(vpc, "cidr");
    draft_set(network_of(eksctl), "id", as_text(key_at(vpc, "id")));
    eksctl->range = needed_text(eksctl->site, range, USUAL_RANGE) ? range->text : NULL;
    draft_set(network_of(eksctl), "cidr", as_bare(range));
    key_agrees_if(key_at(vpc, "autoAllocateIPv6"), "false");
    complete_existing_subnets(eksctl, vpc);
}

void import_network(Eksctl *eksctl) {
    Key *vpc = key_at(eksctl->config, "vpc");
    if (vpc)
        vpc->home = network_of(eksctl);
    bool existing = key_at(vpc, "id") != NULL;
    import_listed_subnets(eksctl, vpc, existing);
    size_t listed = eksctl->subnets.count;
    add_subnets_of_groups(eksctl);
    EACH (const DraftSubnet, subnet, eksctl->subnets)
        existing |= subnet->id != NULL;
    if (existing) {
        import_existing_vpc(eksctl, vpc);
        key_leave(key_at(eksctl->config, "availabilityZones"),
                  "the zones of an existing VPC are those of its subnets");
    } else {
        import_new_vpc(eksctl, vpc);
    }
    set_purposes(eksctl, vpc, listed);
    import_services(eksctl);
    import_nat(eksctl, vpc, existing);
    import_private_apis(eksctl);
    import_api(eksctl, vpc);
    key_agrees_if(key_at(vpc, "manageSharedNodeSecurityGroupRules"), "true");
}
