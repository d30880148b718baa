// The fields and blocks that AWS adds to the network, the API and firewalls.
#include "cloud/aws/fields.h"
#include "model/schema_rows.h"

// What EC2 gives a flow log that names no format.
#define USUAL_FLOW_FORMAT                                                                                    \
    "${version} ${account-id} ${interface-id} ${srcaddr} ${dstaddr} ${srcport} ${dstport} ${protocol} "      \
    "${packets} ${bytes} ${start} ${end} ${action} ${log-status}"

const FieldSchema aws_subnet_fields[] = {
    {"cidr", .to = {"aws_subnet", "cidr_block"}},
    {FIELD(Subnet, zone, TYPE_TEXT), .to = {"aws_subnet", "availability_zone"}, .example = "\"us-east-2c\"",
     .doc = "Its zone. Optional for an existing subnet."},
    {FIELD(Subnet, public, TYPE_BOOL), .fallback = "false", .example = "true",
     .doc = "Whether it routes straight to the internet."},
    {FIELD(Subnet, route_table, TYPE_TEXT), .flags = FIELD_LATE, .example = "\"rtb-0a1b2c3d4e5f60009\"",
     .doc = "The route table of a new subnet, or `\"main\"` for the VPC's main one (that in an existing "
            "network, "
            "else one of kc's). `route` blocks pass it over."},
    {"dns64", TYPE_BOOL, .to = {"aws_subnet", "enable_dns64"}, .example = "true",
     .doc = "Amazon's resolver gives IPv6 addresses for hosts that have only IPv4 ones (`false`)."},
    {"ipv6_records", TYPE_BOOL, .to = {"aws_subnet", "enable_resource_name_dns_aaaa_record_on_launch"},
     .example = "true", .doc = "The names of its machines resolve to their IPv6 addresses too (`false`)."},
    {FIELD(Subnet, ipv6_index, TYPE_INTEGER), .most = 255, .example = "200",
     .doc = "Which /64 of the network's IPv6 range it gets (the 256th of its IPv4 range in which `cidr` "
            "starts)."},
    {FIELD(Subnet, purpose, TYPE_WORD), .flags = FIELD_LIST | FIELD_MAY_BE_EMPTY,
     .words = "nodes pods api load-balancers", .example = "\"nodes\"",
     .doc = "What may use it (a private one: all but pods; a public one: load balancers). With `[]` it is "
            "left to others, such as databases."},
    {FIELD(Subnet, isolated, TYPE_BOOL), .fallback = "false", .example = "true",
     .doc = "Gives it a route table with no way out of the VPC."},
    {"public_ips", TYPE_BOOL, .to = {"aws_subnet", "map_public_ip_on_launch"}, .example = "true",
     .doc = "Gives a public address to each machine that starts in it (where it is public and has a managed "
            "pool)."},
    {TAGS_FIELD(Subnet, tags), .doc = "Cloud tags, over the cluster's and kc's own. An existing subnet gets "
                                      "only these, and loses each that is removed here."},
    {0},
};

const FieldSchema aws_route_fields[] = {
    {"to", .to = {"aws_route", "destination_cidr_block"}},
    {0},
};

const FieldSchema aws_nat_fields[] = {
    {FIELD(Nat, gateways, TYPE_WORD), .words = "single per-zone none", .example = "\"per-zone\"",
     .doc = "How many NAT gateways to create (`\"single\"` in a network that kc creates)."},
    {FIELD(Nat, address_ids, TYPE_TEXT), .flags = FIELD_MAP | FIELD_LATE,
     .example = "{ us-east-2a = \"eipalloc-0a1b2c3d4e5f60009\" }",
     .doc = "By zone, the existing Elastic IP of its gateway (kc makes one)."},
    {TAGS_FIELD(Nat, tags),
     .doc = "Cloud tags for the gateways and their addresses, over the cluster's and kc's own."},
    {0},
};

const FieldSchema aws_private_apis_fields[] = {
    {FIELD(PrivateApis, services, TYPE_TEXT), .flags = FIELD_LIST, .example = "[\"s3\", \"sts\"]",
     .doc = "The services to make VPC endpoints for (those that the nodes and add-ons need)."},
    {FIELD(PrivateApis, security_groups, TYPE_TEXT), .flags = FIELD_LIST | FIELD_LATE,
     .example = "\"sg-0a1b2c3d4e5f60009\"",
     .doc = "Existing security groups for the interface endpoints, beside kc's own."},
    {TAGS_FIELD(PrivateApis, tags), .doc = "Cloud tags for the endpoints, over the cluster's and kc's own."},
    {0},
};

const FieldSchema aws_network_fields[] = {
    {FIELD(Network, id, TYPE_TEXT), .flags = FIELD_LATE, .example = "\"vpc-0a1b2c3d4e5f60009\"",
     .doc = "The id of an existing network to use."},
    {FIELD(Network, pods, TYPE_CIDR), .example = "100.64.0.0/16",
     .doc = "The range of pods (chosen so that nothing overlaps). On AWS, pods share the nodes' subnets "
            "unless this turns on custom networking."},
    {FIELD(Network, services, TYPE_CIDR),
     .to = {"aws_eks_cluster", "kubernetes_network_config.service_ipv4_cidr"}, .example = "172.21.0.0/20",
     .doc = "The range of services (chosen so that nothing overlaps)."},
    {FIELD(Network, network_policy, TYPE_WORD), .words = "none vpc-cni", .fallback = "none",
     .example = "\"vpc-cni\"", .doc = "What enforces NetworkPolicy objects."},
    {FIELD(Network, prefix_delegation, TYPE_BOOL), .fallback = "false", .example = "true",
     .doc = "Gives nodes addresses sixteen at a time, so that they hold more pods."},
    {FIELD(Network, ip_family, TYPE_WORD),
     .to = {"aws_eks_cluster", "kubernetes_network_config.ip_family", "ipv4="}, .words = "ipv4 ipv6",
     .fallback = "ipv4", .example = "\"ipv6\"",
     .doc = "The addresses of pods and services. Nodes have IPv4 addresses either way."},
    {FIELD(Network, ipv6_ranges, TYPE_BOOL), .to = {"aws_vpc", "assign_generated_ipv6_cidr_block", "false="},
     .example = "true",
     .doc = "Gives the network that kc creates, and its subnets, IPv6 ranges from Amazon (when `ip_family` "
            "is `\"ipv6\"`)."},
    {FIELD(Network, ipv6_egress, TYPE_BOOL), .fallback = "true", .example = "false",
     .doc = "Gives private subnets that have IPv6 ranges and NAT a way out over IPv6, through an egress-only "
            "gateway."},
    {"hostnames", TYPE_WORD, .to = {"aws_subnet", "private_dns_hostname_type_on_launch", .off = "ip-name"},
     .words = "ip-name resource-name", .example = "\"resource-name\"",
     .doc = "Whether machines in the subnets that kc creates are named after their address or their id "
            "(`\"ip-name\"`)."},
    {FIELD(Network, flow_log_key, TYPE_TEXT),
     .to = {"aws_cloudwatch_log_group", "kms_key_id", .only = "flow_logs"}, .flags = FIELD_LATE,
     .example = KEY_EXAMPLE, .doc = "The ARN of the key that encrypts the flow logs (CloudWatch's own)."},
    {FIELD(Network, default_egress, TYPE_BOOL), .fallback = "true", .example = "false",
     .doc = "Lets nodes and pods connect to anything. Without it they reach each other, TCP 443, and what "
            "egress firewalls name."},
    {FIELD(Network, default_ingress, TYPE_BOOL), .fallback = "true", .example = "false",
     .doc = "Opens every port of the nodes to each other and to the control plane. Without it they admit the "
            "control plane to the kubelet, and what firewalls name."},
    {FIELD(Network, default_security_group, TYPE_BOOL), .fallback = "true", .example = "false",
     .doc = "Takes every rule off the default security group of a VPC that kc creates. `false` leaves that "
            "group as it is."},
    {TAGS_FIELD(Network, tags),
     .doc = "Cloud tags for a VPC that kc creates, over the cluster's and kc's own."},
    {"address_metrics", TYPE_BOOL, .to = {"aws_vpc", "enable_network_address_usage_metrics", .off = "false"},
     .example = "true", .doc = "Sends CloudWatch the count of the addresses that the VPC uses."},
    {FIELD(Network, flow_log_bucket, TYPE_TEXT), .flags = FIELD_LATE,
     .example = "\"arn:aws:s3:::network-logs\"",
     .doc =
         "The ARN of an S3 bucket, or of a folder in one, that takes the flow logs in place of CloudWatch."},
    {"flow_log_files", TYPE_WORD, .to = {"aws_flow_log", "destination_options.file_format", "plain-text="},
     .words = "plain-text parquet", .fallback = "plain-text", .example = "\"parquet\"",
     .doc = "The kind of files in that bucket."},
    {"flow_log_traffic", TYPE_WORD,
     .to = {"aws_flow_log", "traffic_type", "all=ALL accepted=ACCEPT rejected=REJECT"},
     .words = "all accepted rejected", .fallback = "all", .example = "\"rejected\"",
     .doc = "Which connections the flow logs record."},
    {"flow_log_interval", TYPE_DURATION, .to = {"aws_flow_log", "max_aggregation_interval", .unit = 1},
     .example = "1m", .doc = "How long one record gathers packets: a minute, or ten (ten)."},
    {"flow_log_format", TYPE_TEXT, .to = {"aws_flow_log", "log_format", .off = USUAL_FLOW_FORMAT},
     .example = "\"$${srcaddr} $${dstaddr} $${action}\"",
     .doc = "The fields of a record (EC2's own choice)."},
    {"flow_log_retention", TYPE_DAYS,
     .to = {"aws_cloudwatch_log_group", "retention_in_days", .only = "flow_logs"}, .example = "30",
     .doc = "How many days to keep the flow logs, or 0 for ever (the cluster's `log_retention`)."},
    {"flow_log_hive", TYPE_BOOL,
     .to = {"aws_flow_log", "destination_options.hive_compatible_partitions", "false="}, .fallback = "false",
     .example = "true", .doc = "Names the folders in `flow_log_bucket` as Hive and Athena read them."},
    {"flow_log_hourly", TYPE_BOOL, .to = {"aws_flow_log", "destination_options.per_hour_partition", "false="},
     .fallback = "false", .example = "true", .doc = "Has a folder there for each hour, not for each day."},
    {TAGS_FIELD(Network, flow_log_tags),
     .doc = "Cloud tags for the flow log, its log group and its role, over the cluster's."},
    {TAGS_FIELD(Network, gateway_tags),
     .doc = "Cloud tags for the internet gateways, over the cluster's and kc's own."},
    {TAGS_FIELD(Network, route_table_tags),
     .doc = "Cloud tags for the route tables, over the cluster's and kc's own."},
    {FIELD(Network, private_route_tables, TYPE_WORD), .words = "per-zone single", .fallback = "per-zone",
     .example = "\"single\"",
     .doc = "Whether the private subnets have a route table for each zone, or share one."},
    {FIELD(Network, public_route_tables, TYPE_WORD), .words = "single per-zone", .fallback = "single",
     .example = "\"per-zone\"", .doc = "The same for the public subnets."},
    {FIELD(Network, dns_servers, TYPE_TEXT), .to = {"aws_vpc_dhcp_options", "domain_name_servers"},
     .flags = FIELD_LIST | FIELD_LATE, .example = "[\"10.200.0.4\", \"" AMAZON_DNS "\"]",
     .doc =
         "The DNS servers of the network to create: up to 4 addresses, or `\"" AMAZON_DNS "\"` (that one)."},
    {FIELD(Network, dns_domain, TYPE_TEXT), .to = {"aws_vpc_dhcp_options", "domain_name"},
     .example = "\"shop.internal\"",
     .doc = "The domain that completes its machines' host names (the region's own)."},
    {FIELD(Network, ntp_servers, TYPE_TEXT), .to = {"aws_vpc_dhcp_options", "ntp_servers"},
     .flags = FIELD_LIST | FIELD_LATE, .example = "\"10.200.0.5\"",
     .doc = "Up to 4 addresses of its time servers (the image's own)."},
    {FIELD(Network, remote_nodes, TYPE_CIDR),
     .to = {"aws_eks_cluster", "remote_network_config.remote_node_networks.cidrs"}, .flags = FIELD_LIST,
     .example = "10.80.0.0/20",
     .doc = "The ranges of hybrid nodes, which run outside AWS. They need a `route`, and a `firewall` on the "
            "API."},
    {FIELD(Network, remote_pods, TYPE_CIDR),
     .to = {"aws_eks_cluster", "remote_network_config.remote_pod_networks.cidrs"}, .flags = FIELD_LIST,
     .example = "10.85.0.0/16",
     .doc = "The ranges of their pods, which the control plane needs in order to call webhooks there."},
    {0},
};

// clang-format off
#define GROUP_ID_FIELD \
    {FIELD(SecurityGroup, id, TYPE_TEXT), .flags = FIELD_LATE, .example = "\"eks\"", \
     .doc = "An existing group to use in its place, or `\"eks\"` for the one that EKS makes for the cluster."}
#define GROUP_FIELDS \
    {FIELD(SecurityGroup, description, TYPE_TEXT), .example = "\"Made by the platform team\"", \
     .doc = "Its description (kc's own)."}, \
    {TAGS_FIELD(SecurityGroup, tags), .doc = "Cloud tags, over the cluster's and kc's own."}
// clang-format on

static const FieldSchema node_group_fields[] = {
    GROUP_ID_FIELD,
    GROUP_FIELDS,
    {"open_to_eks", TYPE_BOOL, .fallback = "true", .example = "false",
     .doc =
         "Opens the nodes' group and EKS's own to each other, where Fargate or the built-in pools use that."},
    {FIELD_AS("with_eks", SecurityGroup, with_builtin, TYPE_BOOL), .fallback = "false", .example = "true",
     .doc = "Gives nodes the group that EKS makes for the cluster as well."},
    {FIELD_AS("eks_tags", SecurityGroup, builtin_tags, TYPE_TEXT), .flags = FIELD_MAP | FIELD_LATE,
     .example = "{ owner = \"platform\" }",
     .doc = "Cloud tags for the group that EKS makes, which gets none of the cluster's."},
    {0},
};

static const BlockSchema node_group_schema = {BLOCK("security_group", SecurityGroup, node_group_fields),
                                              .doc = "The security group that the nodes carry."};

static const FieldSchema api_group_fields[] = {
    GROUP_ID_FIELD,
    GROUP_FIELDS,
    {0},
};

static const BlockSchema api_group_schema = {
    BLOCK("security_group", SecurityGroup, api_group_fields),
    .doc = "The security group that the control plane carries beside EKS's own."};

static const FieldSchema endpoint_group_fields[] = {
    {FIELD(SecurityGroup, id, TYPE_TEXT), .flags = FIELD_LATE, .example = "\"sg-0a1b2c3d4e5f60008\"",
     .doc = "An existing group to use in its place. It must admit the nodes on TCP 443."},
    GROUP_FIELDS,
    {0},
};

static const BlockSchema endpoint_group_schema = {
    BLOCK("security_group", SecurityGroup, endpoint_group_fields),
    .doc = "The security group of the interface endpoints."};

const ChildSchema aws_private_apis_children[] = {
    {CHILD(PrivateApis, security_group, endpoint_group_schema)},
    {0},
};

const ChildSchema aws_network_children[] = {
    {CHILD(Network, private_apis, private_apis_schema)},
    {CHILD(Network, security_group, node_group_schema)},
    {0},
};

const FieldSchema aws_api_fields[] = {
    {FIELD(Api, private, TYPE_BOOL), .to = {"aws_eks_cluster", "vpc_config.endpoint_private_access"},
     .fallback = "true", .example = "false", .doc = "Whether the network can reach it without the internet."},
    {FIELD(Api, security_groups, TYPE_TEXT), .flags = FIELD_LIST | FIELD_LATE | FIELD_MAY_BE_EMPTY,
     .example = "\"sg-0a1b2c3d4e5f60009\"",
     .doc = "Existing security groups for the control plane, beside kc's own."},
    {FIELD(Api, open_to_network, TYPE_BOOL), .example = "false",
     .doc = "Lets the whole VPC reach the private endpoint (when `public` is false)."},
    {"public", .to = {"aws_eks_cluster", "vpc_config.endpoint_public_access"}},
    {"allow", .to = {VPC_CONFIG, "public_access_cidrs"}},
    {0},
};

const ChildSchema aws_api_children[] = {
    {CHILD(Api, security_group, api_group_schema)},
    {0},
};

const FieldSchema aws_address_dns_fields[] = {
    {"ttl", .to = {"aws_route53_record", "ttl"}},
    {0},
};

const FieldSchema aws_firewall_fields[] = {
    {FIELD(Firewall, on, TYPE_WORD), .words = "nodes pool-nodes api endpoints", .fallback = "nodes",
     .example = "\"api\"",
     .doc = "What it guards. `\"pool-nodes\"` is `\"nodes\"` without Fargate's pods and Auto Mode's built-in "
            "pools. `\"endpoints\"` are those of `private_apis`."},
    {FIELD(Firewall, cidrs, TYPE_CIDR), .flags = FIELD_LIST | FIELD_LATE | FIELD_LATE_LIST,
     .example = "192.168.7.0/24", .doc = "The other end. Required without `peers`."},
    {FIELD(Firewall, peers, TYPE_TEXT), .flags = FIELD_LIST | FIELD_LATE,
     .example = "\"sg-0a1b2c3d4e5f60009\"",
     .doc = "Other ends that are no IPv4 ranges: `\"nodes\"`, `\"api\"`, `\"endpoints\"`, `\"self\"`, "
            "security groups, "
            "prefix lists and IPv6 ranges. A deploy-time value is a security group unless it starts with "
            "`pl-`."},
    {0},
};
