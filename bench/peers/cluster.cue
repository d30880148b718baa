// Terraform JSON for the cluster in cluster.json: cue export cluster.cue cluster.json -l '"c"' -e terraform
import (
	"encoding/json"
	"list"
	"strings"
)

c: {
	subnets: [string]: public: *false | bool
	access: [string]: {admin: *false | bool, groups: [...string]}
	karpenter: pools: [string]: spot: *false | bool
	addons: [string]: namespace: *"kube-system" | string
	...
}

let vpc = "${aws_vpc.this.id}"
let clusterName = "${aws_eks_cluster.this.name}"
let queue = "${aws_sqs_queue.karpenter.arn}"
let nodePolicies = ["AmazonEKSWorkerNodePolicy", "AmazonEC2ContainerRegistryPullOnly"]
let roles = {
	cluster: {service: "eks", policies: ["AmazonEKSClusterPolicy", "AmazonEKSVPCResourceController"]}
	linux: {service: "ec2", policies: nodePolicies}
	windows: {service: "ec2", policies: nodePolicies}
}

_named: {_name: string, tags: {c.tags, Name: "\(c.name)-\(_name)"}}
_policy: {statement: Effect: "Allow", text: json.Marshal({Version: "2012-10-17", Statement: [statement]})}
_rule: {
	_on:               string
	security_group_id: "${aws_security_group.\(_on).id}"
	from_port:         int
	to_port:           from_port
	protocol: [if from_port == 0 {"-1"}, "tcp"][0]
}
_release: {
	_objects: [...]
	namespace: "kube-system"
	chart:     "./charts/objects"
	values: [json.Marshal({objects: _objects})]
}

terraform: provider: {aws: region: c.region, helm: {}}

terraform: resource: {
	aws_vpc: this: _named & {_name: "vpc", cidr_block: c.cidr, enable_dns_hostnames: true}
	aws_default_security_group: this: _named & {_name: "default", vpc_id: vpc}
	aws_internet_gateway: this: _named & {_name: "internet", vpc_id: vpc}
	for n, subnet in c.subnets {
		aws_subnet: (n): _named & {
			_name:             n
			vpc_id:            vpc
			cidr_block:        subnet.cidr
			availability_zone: subnet.zone
			tags: "kubernetes.io/role/\([if subnet.public {"elb"}, "internal-elb"][0])": "1"
		}
		aws_route_table_association: (n): {
			subnet_id:      "${aws_subnet.\(n).id}"
			route_table_id: "${aws_route_table.\([if subnet.public {"public"}, subnet.zone][0]).id}"
		}
	}
	aws_eip: nat: _named & {_name: "nat", domain: "vpc"}
	aws_nat_gateway: this: _named & {
		_name: "nat"
		subnet_id: [for n, subnet in c.subnets if subnet.public {"${aws_subnet.\(n).id}"}][0]
		allocation_id: "${aws_eip.nat.id}"
	}
	for n in list.Concat([["public"], c.zones]) {
		aws_route_table: (n): _named & {_name: n, vpc_id: vpc}
		aws_route: (n): {
			route_table_id:         "${aws_route_table.\(n).id}"
			destination_cidr_block: "0.0.0.0/0"
			if n == "public" {gateway_id: "${aws_internet_gateway.this.id}"}
			if n != "public" {nat_gateway_id: "${aws_nat_gateway.this.id}"}
		}
	}
	for n in ["api", "nodes"] {
		aws_security_group: (n): _named & {_name: n, name: "\(c.name)-\(n)", vpc_id: vpc}
	}
	aws_security_group_rule: {
		for way in [["api", "nodes", 443], ["nodes", "api", 0], ["nodes", "nodes", 0]] {
			"\(way[0])-from-\(way[1])": _rule & {
				_on:                      way[0]
				type:                     "ingress"
				from_port:                way[2]
				source_security_group_id: "${aws_security_group.\(way[1]).id}"
			}
		}
		"nodes-to-anywhere": _rule & {_on: "nodes", type: "egress", from_port: 0, cidr_blocks: ["0.0.0.0/0"]}
		for n, wall in c.firewalls {
			(n): _rule & {_on: wall.on, type: wall.direction, from_port: wall.port, cidr_blocks: [wall.cidr]}
		}
	}

	aws_cloudwatch_log_group: cluster: {name: "/aws/eks/\(c.name)/cluster", retention_in_days: 90, tags: c.tags}
	aws_kms_key: secrets: _named & {_name: "secrets", enable_key_rotation: true}
	aws_eks_cluster: this: {
		name:     c.name
		version:  c.version
		role_arn: "${aws_iam_role.cluster.arn}"
		access_config: authentication_mode: "API"
		vpc_config: {
			subnet_ids: [for n in c.api.subnets {"${aws_subnet.\(n).id}"}]
			security_group_ids: ["${aws_security_group.api.id}"]
			public_access_cidrs: c.api.allow
		}
		encryption_config: {resources: ["secrets"], provider: key_arn: "${aws_kms_key.secrets.arn}"}
		tags: c.tags
	}

	aws_iam_openid_connect_provider: this: {
		url: "${aws_eks_cluster.this.identity[0].oidc[0].issuer}"
		client_id_list: ["sts.amazonaws.com"]
	}
	aws_iam_service_linked_role: spot: aws_service_name: "spot.amazonaws.com"
	aws_iam_role: [N=string]: {name: "\(c.name)-\(N)", tags: c.tags}
	for n, r in roles {
		aws_iam_role: (n): assume_role_policy: (_policy & {statement: {
			Action: "sts:AssumeRole"
			Principal: Service: "\(r.service).amazonaws.com"
		}}).text
		for managed in r.policies {
			aws_iam_role_policy_attachment: "\(n)-\(managed)": {
				role:       "${aws_iam_role.\(n).name}"
				policy_arn: "arn:aws:iam::aws:policy/\(managed)"
			}
		}
		if r.service == "ec2" {
			aws_iam_instance_profile: (n): role: "${aws_iam_role.\(n).name}"
			aws_eks_access_entry: (n): {
				cluster_name:  clusterName
				principal_arn: "${aws_iam_role.\(n).arn}"
				type:          "EC2_\(strings.ToUpper(n))"
			}
		}
	}
	for n, access in c.access {
		aws_eks_access_entry: (n): {
			cluster_name:      clusterName
			principal_arn:     access.principal
			kubernetes_groups: access.groups
		}
		if access.admin {
			aws_eks_access_policy_association: (n): {
				cluster_name:  clusterName
				principal_arn: "${aws_eks_access_entry.\(n).principal_arn}"
				policy_arn:    "arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy"
				access_scope: type: "cluster"
			}
		}
	}

	for n, pool in c.pools {
		aws_launch_template: (n): {
			vpc_security_group_ids: ["${aws_security_group.nodes.id}"]
			metadata_options: http_tokens: "required"
			tag_specifications: [for type in ["instance", "volume"] {_named & {_name: n, resource_type: type}}]
		}
		aws_eks_node_group: (n): {
			cluster_name:  clusterName
			node_role_arn: "${aws_iam_role.linux.arn}"
			subnet_ids: [for subnet in pool.subnets {"${aws_subnet.\(subnet).id}"}]
			instance_types: [pool.machine]
			ami_type: pool.image
			launch_template: {id: "${aws_launch_template.\(n).id}", version: "${aws_launch_template.\(n).latest_version}"}
			scaling_config: {min_size: pool.min, max_size: pool.max, desired_size: pool.min}
			taint: [{key: pool.taint, value: "true", effect: "NO_SCHEDULE"}]
			tags: c.tags
		}
	}

	aws_sqs_queue: karpenter: {name: "\(c.name)-karpenter", message_retention_seconds: 300, tags: c.tags}
	aws_sqs_queue_policy: karpenter: {
		queue_url: "${aws_sqs_queue.karpenter.url}"
		policy: (_policy & {statement: {
			Action:   "sqs:SendMessage"
			Resource: queue
			Principal: Service: "events.amazonaws.com"
		}}).text
	}
	aws_cloudwatch_event_rule: karpenter: event_pattern: json.Marshal({source: ["aws.ec2", "aws.health"]})
	aws_cloudwatch_event_target: karpenter: {rule: "${aws_cloudwatch_event_rule.karpenter.name}", arn: queue}

	for n, addon in c.addons {
		let roleArn = "${aws_iam_role.\(n).arn}"
		if addon.account != _|_ {
			aws_iam_role: (n): assume_role_policy: (_policy & {statement: {
				Action: "sts:AssumeRoleWithWebIdentity"
				Principal: Federated: "${aws_iam_openid_connect_provider.this.arn}"
				Condition: StringEquals: {
					"${aws_iam_openid_connect_provider.this.url}:sub": "system:serviceaccount:\(addon.namespace):\(addon.account)"
				}
			}}).text
			aws_iam_role_policy: (n): {
				role: "${aws_iam_role.\(n).name}"
				policy: (_policy & {statement: {Action: addon.actions, Resource: "*"}}).text
			}
		}
		if addon.repository == _|_ {
			aws_eks_addon: (n): {
				cluster_name: clusterName
				addon_name:   n
				if addon.account != _|_ {service_account_role_arn: roleArn}
				tags: c.tags
			}
		}
		if addon.repository != _|_ {
			helm_release: (n): {
				name:             n
				chart:            n
				namespace:        addon.namespace
				create_namespace: true
				repository:       addon.repository
				version:          addon.version
				values: [if addon.account != _|_ {json.Marshal({
					"clusterName": clusterName
					serviceAccount: {name: addon.account, annotations: "eks.amazonaws.com/role-arn": roleArn}
				})}]
				depends_on: [for pool, _ in c.pools {"aws_eks_node_group.\(pool)"}]
			}
		}
	}

	for n, pool in c.karpenter.pools {
		helm_release: (n): _release & {name: n, depends_on: ["helm_release.karpenter"], _objects: [{
			apiVersion: "karpenter.k8s.aws/v1"
			kind:       "EC2NodeClass"
			metadata: name: n
			spec: {
				instanceProfile: "${aws_iam_instance_profile.\(pool.os).name}"
				amiSelectorTerms: [{alias: [if pool.os == "linux" {"al2023@v20260801"}, "windows2022@latest"][0]}]
				subnetSelectorTerms: [for subnet in c.karpenter.subnets {id: "${aws_subnet.\(subnet).id}"}]
				securityGroupSelectorTerms: [{id: "${aws_security_group.nodes.id}"}]
				blockDeviceMappings: [{deviceName: "/dev/xvda", ebs: {volumeSize: "300Gi", volumeType: "gp3", iops: 3000}}]
				tags: c.tags
			}
		}, {
			apiVersion: "karpenter.sh/v1"
			kind:       "NodePool"
			metadata: name: n
			spec: {
				template: spec: {
					nodeClassRef: {group: "karpenter.k8s.aws", kind: "EC2NodeClass", name: n}
					requirements: [
						{key: "kubernetes.io/os", operator: "In", values: [pool.os]},
						{key: "kubernetes.io/arch", operator: "In", values: [pool.arch]},
						{key: "karpenter.sh/capacity-type", operator: "In", values: [if pool.spot {"spot"}, "on-demand"]},
						{key: "karpenter.k8s.aws/instance-category", operator: "In", values: ["c", "m", "r"]},
						{key: "karpenter.k8s.aws/instance-generation", operator: "Gt", values: ["2"]},
					]
					taints: [{key: c.karpenter.taint, value: "true", effect: "NoSchedule"}]
					expireAfter: "48h"
				}
				limits: cpu: "2400"
				disruption: {consolidationPolicy: "WhenEmpty", consolidateAfter: "1m"}
			}
		}]}
	}
	for n, storage in c.storage {
		helm_release: (n): _release & {name: n, _objects: [for zone in c.zones {
			apiVersion: "storage.k8s.io/v1"
			kind:       "StorageClass"
			metadata: name: "\(n)-\(zone)"
			provisioner: "ebs.csi.aws.com"
			parameters: {type: storage.type, "csi.storage.k8s.io/fstype": storage.filesystem}
			reclaimPolicy: "Retain"
			allowedTopologies: [{matchLabelExpressions: [{key: "topology.kubernetes.io/zone", values: [zone]}]}]
		}]}
	}
}
