"""Makes what a program expects to exist, under the ids that the program gives it."""

import json
import re
from ipaddress import ip_network

from verify.apis.aws.service import ACCOUNT
from verify.apis.aws.vpcs import ranges_of

OWN_VPC = "vpc-0a1b2c3d4e5f60718"  # for a program that names only subnets
# Subnets that exist go in the second range, which leaves the first to those that kc makes.
VPC_RANGE, SUBNETS_RANGE = "10.0.0.0/16", "10.255.0.0/16"
ROLE = re.compile(rf'(?<=")arn:[\w-]+:iam::{ACCOUNT}:role/[\w+=,.@/-]+(?=")')


def written_values(module, kind, type_name, attribute):
    """What the program gives the attribute, as a literal or an input, in each resource or look-up of the type."""
    texts = [
        each.attributes.get(attribute, "") for each in module.tree.each(kind) if each.labels[0] == type_name
    ]
    plain = [text for text in texts if re.fullmatch(r'"[^$]*"|var\.[\w-]+', text)]
    return [module.value_of(text) for text in plain]


def source_blocks(module, kind):
    """The label and the body of each such block in kc's source, up to its first inner block."""
    return re.findall(rf"\b{kind} +([\w-]+) *\{{([^{{}}]*)", module.cluster.source.read_text())


def deployer_of(module):
    """Whoever the source marks, or else its first admin. None if it names neither."""
    marked = [body for _, body in source_blocks(module, "access") if re.search(r"\bdeployer *= *true", body)]
    for body in marked:
        if found := re.search(r'\bprincipal *= *(?:"(.*?)"|input\.([\w-]+))', body):
            return found[1] or module.value_of(f"var.{found[2]}")
    for grant in module.tree.each("resource"):
        scopes = [each.attributes["type"] for each in grant.each("access_scope")]
        if scopes == ['"cluster"'] and grant.attributes["policy_arn"].endswith(
            '/AmazonEKSClusterAdminPolicy"'
        ):
            principal = grant.attributes["principal_arn"]
            if entry := module.resources.get(principal.removesuffix(".principal_arn")):
                principal = entry.attributes["principal_arn"]
            if re.fullmatch(r'"[^$]*"|var\.[\w-]+', principal):
                return module.value_of(principal)
    return None


class Given:
    def __init__(self, cloud, module):
        self.cloud, self.module = cloud, module
        # A generated program may give an input the word that the field takes in place of an id.
        for number, variable in enumerate(module.tree.each("variable")):
            if variable.attributes.get("default") == '"eks"':
                variable.attributes["default"] = f'"sg-0e{number:015x}"'
        self.text = module.tree.body() + json.dumps(module.inputs)

    def named(self, prefix):
        return list(dict.fromkeys(re.findall(rf'"({prefix}-[0-9a-f]{{8,17}})"', self.text)))

    def missing(self, prefix):
        return [name for name in self.named(prefix) if name not in self.cloud.ec2.things]

    def add_vpc(self, name):
        vpcs = self.cloud.vpcs
        vpc = vpcs.create_vpc({"CidrBlock": VPC_RANGE, "AmazonProvidedIpv6CidrBlock": True}, name)["Vpc"]
        vpc["EnableDnsHostnames"] = True
        vpcs.associate_vpc_cidr_block({"VpcId": name, "CidrBlock": SUBNETS_RANGE})

    def vpc(self):
        named = written_values(self.module, "data", "aws_vpc", "id")
        named += written_values(self.module, "resource", "aws_security_group", "vpc_id")
        name = next(iter(named), OWN_VPC)
        if name not in self.cloud.ec2.things:
            self.add_vpc(name)
        return name

    def make_room_for_new_subnets(self):
        vpc = self.cloud.ec2.get(self.vpc())
        own = written_values(self.module, "resource", "aws_vpc_ipv4_cidr_block_association", "cidr_block")
        for cidr in map(ip_network, written_values(self.module, "resource", "aws_subnet", "cidr_block")):
            if not any(map(cidr.overlaps, [*ranges_of(vpc), *map(ip_network, own)])):
                self.cloud.vpcs.associate_vpc_cidr_block({"VpcId": vpc["VpcId"], "CidrBlock": str(cidr)})
                self.cloud.ec2.mark_as_given(vpc["VpcId"])

    def add_subnet(self, name):
        """It is in the zone that the source gives it, or else in that of its place in the program."""
        number = len(
            [each for each in self.cloud.ec2.each("subnet") if each["SubnetId"] not in self.cloud.meanings]
        )
        bodies = [body for _, body in source_blocks(self.module, "subnet") if name in body]
        zones = re.findall(r'\bzone *= *"([\w-]+)"', "".join(bodies))
        place = self.named("subnet").index(name)
        subnet = {
            "VpcId": self.vpc(),
            "CidrBlock": str(list(ip_network(SUBNETS_RANGE).subnets(new_prefix=22))[number]),
            "Ipv6CidrBlock": f"2001:db8:0:1{255 - number:x}::/64",
            "AvailabilityZone": zones[0] if zones else self.cloud.region + "abc"[place % 3],
        }
        self.cloud.vpcs.create_subnet(subnet, name)

    def make_network(self):
        cloud, before = self.cloud, set(self.cloud.ec2.things)
        if "data.aws_vpc.this" in self.module.resources:
            self.make_room_for_new_subnets()
        for name in self.missing("subnet"):
            self.add_subnet(name)
        for name in self.missing("sg"):
            cloud.security_groups.create_security_group(
                {"VpcId": self.vpc(), "GroupName": name, "Description": "given"}, name
            )
        for name in self.missing("rtb"):
            cloud.routes.add_table({"VpcId": self.vpc()}, name, name)
        for name in self.missing("eipalloc"):
            cloud.gateways.allocate_address({}, name)
        for name in cloud.ec2.things.keys() - before:
            cloud.ec2.mark_as_given(name)

    def make_identities(self):
        iam, module = self.cloud.iam, self.module
        own = written_values(module, "resource", "aws_iam_role", "name")
        for arn in ROLE.findall(self.text):
            if arn.rpartition("/")[2] not in own:
                iam.give_role(arn)
        profiles = written_values(module, "data", "aws_iam_instance_profile", "name")
        for lookup in module.tree.each("data"):  # an input may be an ARN, of which the look-up takes the end
            if lookup.labels[0] == "aws_iam_instance_profile":
                inputs = re.findall(r"\bvar\.[\w-]+", lookup.attributes["name"])
                profiles += [module.value_of(each).rpartition("/")[2] for each in inputs]
        for name in set(profiles):
            iam.give_profile(name, f"of-{name}")
        self.cloud.keys.given |= set(written_values(module, "data", "aws_kms_key", "key_id"))

    def make(self):
        self.make_network()
        self.make_identities()
        for name in written_values(self.module, "data", "aws_route53_zone", "name"):
            self.cloud.dns.give_zone(name)
