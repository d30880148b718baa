"""A fresh account on moto, holding whatever a program expects to exist: networks, roles, policies, DNS zones."""

import itertools
import json
import re
import urllib.request

import boto3
from botocore.config import Config
from verify.clouds.aws import moto

ANY_POLICY = {"Version": "2012-10-17", "Statement": [{"Effect": "Deny", "Action": "s3:*", "Resource": "*"}]}
GIVEN = re.compile(
    r'(?<=")(?:(vpc|subnet|sg|pcx|tgw)-[0-9a-f]{8,17}|arn:[\w-]+:iam::\d+:(policy)/[^"]+|(alias)/[^"]+)(?=")'
)


class Account:
    def __init__(self, region):
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            f"{moto()}/moto-api/reset", b""
        ).close()
        session = boto3.Session("dummy", "dummy", region_name=region)
        self.ec2, self.iam, self.kms, self.dns = (
            session.client(name, endpoint_url=moto(), config=Config(proxies={}))
            for name in ("ec2", "iam", "kms", "route53")
        )
        self.numbers = itertools.count()
        self.made = {}
        self.vpc = self.new_vpc()

    def new_vpc(self):
        return self.ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]

    def make(self, kind):
        number = next(self.numbers)
        if kind == "subnet":
            return self.ec2.create_subnet(VpcId=self.vpc, CidrBlock=f"10.0.{number}.0/24")["Subnet"][
                "SubnetId"
            ]
        if kind == "sg":
            return self.ec2.create_security_group(
                VpcId=self.vpc, GroupName=f"given{number}", Description="-"
            )["GroupId"]
        if kind == "pcx":
            made = self.ec2.create_vpc_peering_connection(VpcId=self.vpc, PeerVpcId=self.new_vpc())
            return made["VpcPeeringConnection"]["VpcPeeringConnectionId"]
        if kind == "tgw":
            return self.ec2.create_transit_gateway()["TransitGateway"]["TransitGatewayId"]
        if kind == "alias":
            key = self.kms.create_key()["KeyMetadata"]["KeyId"]
            self.kms.create_alias(AliasName=f"alias/given{number}", TargetKeyId=key)
            return f"alias/given{number}"
        if kind == "policy":
            return self.iam.create_policy(PolicyName=f"given{number}", PolicyDocument=json.dumps(ANY_POLICY))[
                "Policy"
            ]["Arn"]
        return self.vpc

    def counterpart(self, given):
        if given[0] not in self.made:
            self.made[given[0]] = self.make(next(filter(None, given.groups())))
        return self.made[given[0]]

    def provide_for(self, module):
        """moto chooses its own ids, so the module is given those."""
        module.inputs = json.loads(GIVEN.sub(self.counterpart, json.dumps(module.inputs)))
        for block in module.tree.walk():
            for name, text in block.attributes.items() if block.labels[:1] != ["aws_kms_alias"] else ():
                # The input's stand-in is a whole id, so it has its prefix already.
                unprefixed = re.sub(r'"(pcx|tgw)-(?=\$\{var\.)', '"', text)
                block.attributes[name] = GIVEN.sub(self.counterpart, unprefixed)
        for name in set(re.findall(r":role/([\w+=,.@-]+)", json.dumps(module.inputs))):
            self.iam.create_role(RoleName=name, AssumeRolePolicyDocument=json.dumps(ANY_POLICY))
        zones = (each for each in module.tree.each("data") if each.labels[0] == "aws_route53_zone")
        for name in {each.attributes["name"] for each in zones}:
            given = module.value_of(name)
            self.dns.create_hosted_zone(Name=given, CallerReference=given)
