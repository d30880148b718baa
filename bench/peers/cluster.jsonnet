// Terraform JSON for the cluster in cluster.json: jsonnet cluster.jsonnet
local c = import 'cluster.json';

local ref(type, name, attribute='id') = '${' + type + '.' + name + '.' + attribute + '}';
local named(name) = c.tags { Name: c.name + '-' + name };
local each(map, make) = std.mapWithKey(make, map);
local only(map, test) = { [name]: map[name] for name in std.objectFields(map) if test(map[name]) };
local json = std.toString;  // built in, where std.manifestJson and `%` are written in Jsonnet and slow
local policy(statement) = json({ Version: '2012-10-17', Statement: [{ Effect: 'Allow' } + statement] });
local subnetIds(names) = [ref('aws_subnet', name) for name in names];

local vpc = ref('aws_vpc', 'this');
local cluster = ref('aws_eks_cluster', 'this', 'name');
local queue = ref('aws_sqs_queue', 'karpenter', 'arn');
local tables = ['public'] + c.zones;
local addons = each(c.addons, function(_, addon) { namespace: 'kube-system' } + addon);
local controllers = only(addons, function(addon) 'account' in addon);
local nodePolicies = ['AmazonEKSWorkerNodePolicy', 'AmazonEC2ContainerRegistryPullOnly'];
local roles = {
  cluster: { service: 'eks', policies: ['AmazonEKSClusterPolicy', 'AmazonEKSVPCResourceController'] },
  linux: { service: 'ec2', policies: nodePolicies },
  windows: { service: 'ec2', policies: nodePolicies },
};
local nodeRoles = only(roles, function(role) role.service == 'ec2');

local rule(on, type, port) = {
  security_group_id: ref('aws_security_group', on),
  type: type,
  protocol: if port == 0 then '-1' else 'tcp',
  from_port: port,
  to_port: port,
};
local from(group) = { source_security_group_id: ref('aws_security_group', group) };

local object(version, kind, name) = { apiVersion: version, kind: kind, metadata: { name: name } };
local require(key, values, operator='In') = { key: key, operator: operator, values: values };
local release(name, objects) = {
  name: name,
  namespace: 'kube-system',
  chart: './charts/objects',
  values: [json({ objects: objects })],
};

local karpenterPool(name, pool) = release(name, [
  object('karpenter.k8s.aws/v1', 'EC2NodeClass', name) { spec: {
    instanceProfile: ref('aws_iam_instance_profile', pool.os, 'name'),
    amiSelectorTerms: [{ alias: if pool.os == 'linux' then 'al2023@v20260801' else 'windows2022@latest' }],
    subnetSelectorTerms: [{ id: id } for id in subnetIds(c.karpenter.subnets)],
    securityGroupSelectorTerms: [{ id: ref('aws_security_group', 'nodes') }],
    blockDeviceMappings: [{ deviceName: '/dev/xvda', ebs: { volumeSize: '300Gi', volumeType: 'gp3', iops: 3000 } }],
    tags: c.tags,
  } },
  object('karpenter.sh/v1', 'NodePool', name) { spec: {
    template: { spec: {
      nodeClassRef: { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: name },
      requirements: [
        require('kubernetes.io/os', [pool.os]),
        require('kubernetes.io/arch', [pool.arch]),
        require('karpenter.sh/capacity-type', if 'spot' in pool then ['spot', 'on-demand'] else ['on-demand']),
        require('karpenter.k8s.aws/instance-category', ['c', 'm', 'r']),
        require('karpenter.k8s.aws/instance-generation', ['2'], 'Gt'),
      ],
      taints: [{ key: c.karpenter.taint, value: 'true', effect: 'NoSchedule' }],
      expireAfter: '48h',
    } },
    limits: { cpu: '2400' },
    disruption: { consolidationPolicy: 'WhenEmpty', consolidateAfter: '1m' },
  } },
]) { depends_on: ['helm_release.karpenter'] };

local storageClasses(name, storage) = release(name, [
  object('storage.k8s.io/v1', 'StorageClass', name + '-' + zone) {
    provisioner: 'ebs.csi.aws.com',
    parameters: { type: storage.type, 'csi.storage.k8s.io/fstype': storage.filesystem },
    reclaimPolicy: 'Retain',
    allowedTopologies: [{ matchLabelExpressions: [{ key: 'topology.kubernetes.io/zone', values: [zone] }] }],
  }
  for zone in c.zones
]);

local chart(name, addon) = {
  name: name,
  chart: name,
  namespace: addon.namespace,
  create_namespace: true,
  repository: addon.repository,
  version: addon.version,
  values: if 'account' in addon then [json({
    clusterName: cluster,
    serviceAccount: {
      name: addon.account,
      annotations: { 'eks.amazonaws.com/role-arn': ref('aws_iam_role', name, 'arn') },
    },
  })] else [],
  depends_on: ['aws_eks_node_group.' + pool for pool in std.objectFields(c.pools)],
};

{
  provider: { aws: { region: c.region }, helm: {} },
  resource: {
    aws_vpc: { this: { cidr_block: c.cidr, enable_dns_hostnames: true, tags: named('vpc') } },
    aws_default_security_group: { this: { vpc_id: vpc, tags: named('default') } },
    aws_internet_gateway: { this: { vpc_id: vpc, tags: named('internet') } },
    aws_subnet: each(c.subnets, function(name, subnet) {
      vpc_id: vpc,
      cidr_block: subnet.cidr,
      availability_zone: subnet.zone,
      tags: named(name) { ['kubernetes.io/role/' + if 'public' in subnet then 'elb' else 'internal-elb']: '1' },
    }),
    aws_eip: { nat: { domain: 'vpc', tags: named('nat') } },
    aws_nat_gateway: { this: {
      subnet_id: subnetIds(std.objectFields(only(c.subnets, function(subnet) 'public' in subnet)))[0],
      allocation_id: ref('aws_eip', 'nat'),
      tags: named('nat'),
    } },
    aws_route_table: { [name]: { vpc_id: vpc, tags: named(name) } for name in tables },
    aws_route: {
      [name]: { route_table_id: ref('aws_route_table', name), destination_cidr_block: '0.0.0.0/0' } +
              if name == 'public' then { gateway_id: ref('aws_internet_gateway', 'this') }
              else { nat_gateway_id: ref('aws_nat_gateway', 'this') }
      for name in tables
    },
    aws_route_table_association: each(c.subnets, function(name, subnet) {
      subnet_id: ref('aws_subnet', name),
      route_table_id: ref('aws_route_table', if 'public' in subnet then 'public' else subnet.zone),
    }),
    aws_security_group: {
      [name]: { name: c.name + '-' + name, vpc_id: vpc, tags: named(name) }
      for name in ['api', 'nodes']
    },
    aws_security_group_rule: {
      'api-from-nodes': rule('api', 'ingress', 443) + from('nodes'),
      'nodes-from-api': rule('nodes', 'ingress', 0) + from('api'),
      'nodes-from-nodes': rule('nodes', 'ingress', 0) + from('nodes'),
      'nodes-to-anywhere': rule('nodes', 'egress', 0) { cidr_blocks: ['0.0.0.0/0'] },
    } + each(c.firewalls, function(_, wall) rule(wall.on, wall.direction, wall.port) { cidr_blocks: [wall.cidr] }),

    aws_cloudwatch_log_group: { cluster: { name: '/aws/eks/' + c.name + '/cluster', retention_in_days: 90, tags: c.tags } },
    aws_kms_key: { secrets: { enable_key_rotation: true, tags: named('secrets') } },
    aws_eks_cluster: { this: {
      name: c.name,
      version: c.version,
      role_arn: ref('aws_iam_role', 'cluster', 'arn'),
      access_config: { authentication_mode: 'API' },
      vpc_config: {
        subnet_ids: subnetIds(c.api.subnets),
        security_group_ids: [ref('aws_security_group', 'api')],
        public_access_cidrs: c.api.allow,
      },
      encryption_config: { resources: ['secrets'], provider: { key_arn: ref('aws_kms_key', 'secrets', 'arn') } },
      tags: c.tags,
    } },

    aws_iam_openid_connect_provider: { this: {
      url: ref('aws_eks_cluster', 'this', 'identity[0].oidc[0].issuer'),
      client_id_list: ['sts.amazonaws.com'],
    } },
    aws_iam_service_linked_role: { spot: { aws_service_name: 'spot.amazonaws.com' } },
    aws_iam_role: each(roles + controllers, function(name, role) {
      name: c.name + '-' + name,
      assume_role_policy: policy(if 'service' in role then {
        Action: 'sts:AssumeRole',
        Principal: { Service: role.service + '.amazonaws.com' },
      } else {
        Action: 'sts:AssumeRoleWithWebIdentity',
        Principal: { Federated: ref('aws_iam_openid_connect_provider', 'this', 'arn') },
        Condition: { StringEquals: {
          [ref('aws_iam_openid_connect_provider', 'this', 'url') + ':sub']:
            'system:serviceaccount:' + role.namespace + ':' + role.account,
        } },
      }),
      tags: c.tags,
    }),
    aws_iam_role_policy_attachment: {
      [name + '-' + managed]: { role: ref('aws_iam_role', name, 'name'), policy_arn: 'arn:aws:iam::aws:policy/' + managed }
      for name in std.objectFields(roles)
      for managed in roles[name].policies
    },
    aws_iam_role_policy: each(controllers, function(name, addon) {
      role: ref('aws_iam_role', name, 'name'),
      policy: policy({ Action: addon.actions, Resource: '*' }),
    }),
    aws_iam_instance_profile: each(nodeRoles, function(name, _) { role: ref('aws_iam_role', name, 'name') }),
    aws_eks_access_entry: each(nodeRoles, function(name, _) {
      cluster_name: cluster,
      principal_arn: ref('aws_iam_role', name, 'arn'),
      type: 'EC2_' + std.asciiUpper(name),
    }) + each(c.access, function(_, access) {
      cluster_name: cluster,
      principal_arn: access.principal,
      kubernetes_groups: if 'groups' in access then access.groups else [],
    }),
    aws_eks_access_policy_association: each(only(c.access, function(access) 'admin' in access), function(name, _) {
      cluster_name: cluster,
      principal_arn: ref('aws_eks_access_entry', name, 'principal_arn'),
      policy_arn: 'arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy',
      access_scope: { type: 'cluster' },
    }),

    aws_launch_template: each(c.pools, function(name, _) {
      vpc_security_group_ids: [ref('aws_security_group', 'nodes')],
      metadata_options: { http_tokens: 'required' },
      tag_specifications: [{ resource_type: type, tags: named(name) } for type in ['instance', 'volume']],
    }),
    aws_eks_node_group: each(c.pools, function(name, pool) {
      cluster_name: cluster,
      node_role_arn: ref('aws_iam_role', 'linux', 'arn'),
      subnet_ids: subnetIds(pool.subnets),
      instance_types: [pool.machine],
      ami_type: pool.image,
      launch_template: { id: ref('aws_launch_template', name), version: ref('aws_launch_template', name, 'latest_version') },
      scaling_config: { min_size: pool.min, max_size: pool.max, desired_size: pool.min },
      taint: [{ key: pool.taint, value: 'true', effect: 'NO_SCHEDULE' }],
      tags: c.tags,
    }),

    aws_sqs_queue: { karpenter: { name: c.name + '-karpenter', message_retention_seconds: 300, tags: c.tags } },
    aws_sqs_queue_policy: { karpenter: {
      queue_url: ref('aws_sqs_queue', 'karpenter', 'url'),
      policy: policy({ Action: 'sqs:SendMessage', Resource: queue, Principal: { Service: 'events.amazonaws.com' } }),
    } },
    aws_cloudwatch_event_rule: { karpenter: { event_pattern: json({ source: ['aws.ec2', 'aws.health'] }) } },
    aws_cloudwatch_event_target: { karpenter: { rule: ref('aws_cloudwatch_event_rule', 'karpenter', 'name'), arn: queue } },

    aws_eks_addon: each(only(addons, function(addon) !('repository' in addon)), function(name, addon) {
      cluster_name: cluster,
      addon_name: name,
      [if 'account' in addon then 'service_account_role_arn']: ref('aws_iam_role', name, 'arn'),
      tags: c.tags,
    }),
    helm_release: each(only(addons, function(addon) 'repository' in addon), chart) +
                  each(c.karpenter.pools, karpenterPool) + each(c.storage, storageClasses),
  },
}
