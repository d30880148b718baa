// Terraform JSON for the cluster in cluster.json, with CDK for Terraform: node cluster.js FOLDER
"use strict";

const { App, TerraformStack } = require("cdktf");
const c = require("./cluster.json");

const app = new App({ outdir: process.argv[2] });
const stack = new TerraformStack(app, "cluster");

// Each class comes from its own module: loading all of the provider's would take seconds.
function add(className, name, config, provider = "aws") {
  const module = className.replace(/(?<=.)(?=[A-Z])/g, "-").toLowerCase();
  const Resource = require(`@cdktf/provider-${provider}/lib/${module}`)[className];
  const resource = new Resource(stack, `${module}-${name}`, config);
  resource.overrideLogicalId(name);
  return resource;
}

const each = (map, make) => Object.fromEntries(Object.entries(map).map(([name, item]) => [name, make(name, item)]));
const named = (name) => ({ ...c.tags, Name: `${c.name}-${name}` });
const policy = (statement) => JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", ...statement }] });
const { tags } = c;

new (require("@cdktf/provider-aws/lib/provider").AwsProvider)(stack, "aws", { region: c.region });
new (require("@cdktf/provider-helm/lib/provider").HelmProvider)(stack, "helm");

const vpcId = add("Vpc", "this", { cidrBlock: c.cidr, enableDnsHostnames: true, tags: named("vpc") }).id;
add("DefaultSecurityGroup", "this", { vpcId, tags: named("default") });
const internet = add("InternetGateway", "this", { vpcId, tags: named("internet") });
const subnets = each(c.subnets, (name, subnet) =>
  add("Subnet", name, {
    vpcId,
    cidrBlock: subnet.cidr,
    availabilityZone: subnet.zone,
    tags: { ...named(name), [`kubernetes.io/role/${subnet.public ? "elb" : "internal-elb"}`]: "1" },
  }),
);
const subnetIds = (names) => names.map((name) => subnets[name].id);
const nat = add("NatGateway", "this", {
  subnetId: subnets[Object.keys(subnets).find((name) => c.subnets[name].public)].id,
  allocationId: add("Eip", "nat", { domain: "vpc", tags: named("nat") }).id,
  tags: named("nat"),
});
const tables = {};
for (const name of ["public", ...c.zones]) {
  tables[name] = add("RouteTable", name, { vpcId, tags: named(name) }).id;
  const way = name === "public" ? { gatewayId: internet.id } : { natGatewayId: nat.id };
  add("Route", name, { routeTableId: tables[name], destinationCidrBlock: "0.0.0.0/0", ...way });
}
each(c.subnets, (name, subnet) =>
  add("RouteTableAssociation", name, {
    subnetId: subnets[name].id,
    routeTableId: tables[subnet.public ? "public" : subnet.zone],
  }),
);
const groups = {};
for (const name of ["api", "nodes"])
  groups[name] = add("SecurityGroup", name, { name: `${c.name}-${name}`, vpcId, tags: named(name) }).id;
function rule(name, on, type, port, peer) {
  const protocol = port ? "tcp" : "-1";
  add("SecurityGroupRule", name, { securityGroupId: groups[on], type, protocol, fromPort: port, toPort: port, ...peer });
}
rule("api-from-nodes", "api", "ingress", 443, { sourceSecurityGroupId: groups.nodes });
rule("nodes-from-api", "nodes", "ingress", 0, { sourceSecurityGroupId: groups.api });
rule("nodes-from-nodes", "nodes", "ingress", 0, { sourceSecurityGroupId: groups.nodes });
rule("nodes-to-anywhere", "nodes", "egress", 0, { cidrBlocks: ["0.0.0.0/0"] });
each(c.firewalls, (name, wall) => rule(name, wall.on, wall.direction, wall.port, { cidrBlocks: [wall.cidr] }));

const role = (name, trust) => add("IamRole", name, { name: `${c.name}-${name}`, assumeRolePolicy: policy(trust), tags });
function serviceRole(name, service, policies) {
  const made = role(name, { Action: "sts:AssumeRole", Principal: { Service: `${service}.amazonaws.com` } });
  for (const managed of policies)
    add("IamRolePolicyAttachment", `${name}-${managed}`, { role: made.name, policyArn: `arn:aws:iam::aws:policy/${managed}` });
  return made;
}

add("CloudwatchLogGroup", "cluster", { name: `/aws/eks/${c.name}/cluster`, retentionInDays: 90, tags });
const key = add("KmsKey", "secrets", { enableKeyRotation: true, tags: named("secrets") });
const cluster = add("EksCluster", "this", {
  name: c.name,
  version: c.version,
  roleArn: serviceRole("cluster", "eks", ["AmazonEKSClusterPolicy", "AmazonEKSVPCResourceController"]).arn,
  accessConfig: { authenticationMode: "API" },
  vpcConfig: { subnetIds: subnetIds(c.api.subnets), securityGroupIds: [groups.api], publicAccessCidrs: c.api.allow },
  encryptionConfig: { resources: ["secrets"], provider: { keyArn: key.arn } },
  tags,
});
const clusterName = cluster.name;
const oidc = add("IamOpenidConnectProvider", "this", {
  url: cluster.identity.get(0).oidc.get(0).issuer,
  clientIdList: ["sts.amazonaws.com"],
});
add("IamServiceLinkedRole", "spot", { awsServiceName: "spot.amazonaws.com" });
const nodes = {};
for (const os of ["linux", "windows"]) {
  const made = serviceRole(os, "ec2", ["AmazonEKSWorkerNodePolicy", "AmazonEC2ContainerRegistryPullOnly"]);
  add("EksAccessEntry", os, { clusterName, principalArn: made.arn, type: `EC2_${os.toUpperCase()}` });
  nodes[os] = { role: made, profile: add("IamInstanceProfile", os, { role: made.name }) };
}
each(c.access, (name, access) => {
  const entry = add("EksAccessEntry", name, {
    clusterName,
    principalArn: access.principal,
    kubernetesGroups: access.groups ?? [],
  });
  if (access.admin)
    add("EksAccessPolicyAssociation", name, {
      clusterName,
      principalArn: entry.principalArn,
      policyArn: "arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy",
      accessScope: { type: "cluster" },
    });
});

const pools = each(c.pools, (name, pool) => {
  const template = add("LaunchTemplate", name, {
    vpcSecurityGroupIds: [groups.nodes],
    metadataOptions: { httpTokens: "required" },
    tagSpecifications: ["instance", "volume"].map((resourceType) => ({ resourceType, tags: named(name) })),
  });
  return add("EksNodeGroup", name, {
    clusterName,
    nodeRoleArn: nodes.linux.role.arn,
    subnetIds: subnetIds(pool.subnets),
    instanceTypes: [pool.machine],
    amiType: pool.image,
    launchTemplate: { id: template.id, version: template.getStringAttribute("latest_version") },
    scalingConfig: { minSize: pool.min, maxSize: pool.max, desiredSize: pool.min },
    taint: [{ key: pool.taint, value: "true", effect: "NO_SCHEDULE" }],
    tags,
  });
});

const queue = add("SqsQueue", "karpenter", { name: `${c.name}-karpenter`, messageRetentionSeconds: 300, tags });
add("SqsQueuePolicy", "karpenter", {
  queueUrl: queue.url,
  policy: policy({ Action: "sqs:SendMessage", Resource: queue.arn, Principal: { Service: "events.amazonaws.com" } }),
});
const events = add("CloudwatchEventRule", "karpenter", {
  eventPattern: JSON.stringify({ source: ["aws.ec2", "aws.health"] }),
});
add("CloudwatchEventTarget", "karpenter", { rule: events.name, arn: queue.arn });

const addons = each(c.addons, (name, { namespace = "kube-system", account, actions, repository, version }) => {
  const own =
    account &&
    role(name, {
      Action: "sts:AssumeRoleWithWebIdentity",
      Principal: { Federated: oidc.arn },
      Condition: { StringEquals: { [`${oidc.url}:sub`]: `system:serviceaccount:${namespace}:${account}` } },
    });
  if (own) add("IamRolePolicy", name, { role: own.name, policy: policy({ Action: actions, Resource: "*" }) });
  if (!repository) return add("EksAddon", name, { clusterName, addonName: name, serviceAccountRoleArn: own?.arn, tags });
  const serviceAccount = own && { name: account, annotations: { "eks.amazonaws.com/role-arn": own.arn } };
  const values = own ? [JSON.stringify({ clusterName, serviceAccount })] : [];
  const chart = { name, chart: name, namespace, createNamespace: true, repository, version, values };
  return add("Release", name, { ...chart, dependsOn: Object.values(pools) }, "helm");
});

const object = (apiVersion, kind, name, rest) => ({ apiVersion, kind, metadata: { name }, ...rest });
const requirement = (label, values, operator = "In") => ({ key: label, operator, values });
function release(name, objects, dependsOn) {
  const values = [JSON.stringify({ objects })];
  add("Release", name, { name, namespace: "kube-system", chart: "./charts/objects", values, dependsOn }, "helm");
}
each(c.karpenter.pools, (name, pool) => {
  const nodeClass = {
    instanceProfile: nodes[pool.os].profile.name,
    amiSelectorTerms: [{ alias: pool.os === "linux" ? "al2023@v20260801" : "windows2022@latest" }],
    subnetSelectorTerms: subnetIds(c.karpenter.subnets).map((id) => ({ id })),
    securityGroupSelectorTerms: [{ id: groups.nodes }],
    blockDeviceMappings: [{ deviceName: "/dev/xvda", ebs: { volumeSize: "300Gi", volumeType: "gp3", iops: 3000 } }],
    tags,
  };
  const spec = {
    nodeClassRef: { group: "karpenter.k8s.aws", kind: "EC2NodeClass", name },
    requirements: [
      requirement("kubernetes.io/os", [pool.os]),
      requirement("kubernetes.io/arch", [pool.arch]),
      requirement("karpenter.sh/capacity-type", pool.spot ? ["spot", "on-demand"] : ["on-demand"]),
      requirement("karpenter.k8s.aws/instance-category", ["c", "m", "r"]),
      requirement("karpenter.k8s.aws/instance-generation", ["2"], "Gt"),
    ],
    taints: [{ key: c.karpenter.taint, value: "true", effect: "NoSchedule" }],
    expireAfter: "48h",
  };
  const disruption = { consolidationPolicy: "WhenEmpty", consolidateAfter: "1m" };
  const objects = [
    object("karpenter.k8s.aws/v1", "EC2NodeClass", name, { spec: nodeClass }),
    object("karpenter.sh/v1", "NodePool", name, { spec: { template: { spec }, limits: { cpu: "2400" }, disruption } }),
  ];
  release(name, objects, [addons.karpenter]);
});
each(c.storage, (name, storage) => {
  const classes = c.zones.map((zone) =>
    object("storage.k8s.io/v1", "StorageClass", `${name}-${zone}`, {
      provisioner: "ebs.csi.aws.com",
      parameters: { type: storage.type, "csi.storage.k8s.io/fstype": storage.filesystem },
      reclaimPolicy: "Retain",
      allowedTopologies: [{ matchLabelExpressions: [{ key: "topology.kubernetes.io/zone", values: [zone] }] }],
    }),
  );
  release(name, classes);
});

app.synth();
