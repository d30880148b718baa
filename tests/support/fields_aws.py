"""What variations.py needs to know of the fields on AWS."""

BASE = """
cloud = "aws"; region = "us-east-2"; version = 1.35
access admins/principal = "arn:aws:iam::111122223333:role/platform"; access admins/level = "admin"
pool general/machine = "m6i.large"; pool general/size = 2..6
"""

SUBNETS = """
/network/subnet a/cidr = 10.0.0.0/19; /network/subnet a/zone = "us-east-2a"
/network/subnet b/cidr = 10.0.32.0/19; /network/subnet b/zone = "us-east-2b"
/network/subnet out/cidr = 10.0.224.0/22; /network/subnet out/zone = "us-east-2a"; /network/subnet out/public = true
"""

EXISTING = """
/network/subnet out = absent; /network/subnet spare = absent; /network/id = "vpc-0a1b2c3d4e5f60718"
/network/subnet a/id = "subnet-0a1b2c3d4e5f60001"; /network/subnet a/zone = "us-east-2a"
/network/subnet b/id = "subnet-0a1b2c3d4e5f60002"; /network/subnet b/zone = "us-east-2b"
"""

KARPENTER = '/pool burst/kind = "karpenter"'
AUTO = 'mode = "auto"'
SPOT = 'capacity = "spot"'
GPU = 'machine = "g6.xlarge"'
ARGO = 'type = "argocd"; identity_center = "arn:aws:sso:::instance/ssoins-0a1b2c3d4e5f6001"'
ARGO_FIELDS = "namespace identity_center identity_center_region admins editors viewers endpoints"
STEPS = ("create", "update", "delete")
FLOW_LOG_FIELDS = "key bucket traffic interval format retention tags"
FLOWS_TO_BUCKET = 'flow_logs = true; flow_log_bucket = "arn:aws:s3:::flows"'
OWN_IMAGE = 'image_id = "ami-0123456789abcdef0"'
NEW_IN_EXISTING = EXISTING.replace("/network/subnet spare = absent;", "")

BLOCKS = {
    "resource": ('resource "aws_sqs_queue.jobs"', 'protect = false; set = { name = "jobs" }'),
    "network.subnet": ("subnet spare", f'{SUBNETS}; cidr = 10.0.64.0/19; zone = "us-east-2b"'),
    "network.route": ("route office", 'to = 192.168.0.0/20; via = "tgw-0a1b2c3d4e5f60718"'),
    "network.private_apis": ("private_apis", 'services = "s3"'),
    "pool:managed": ("pool apps", 'machine = "m6i.large"; size = 2'),
    "pool:self-managed": ("pool batch", 'kind = "self-managed"; machine = "m6i.large"; size = 2'),
    "access": ("access team", 'principal = "arn:aws:iam::111122223333:role/team"; level = "view"'),
    "identity.allow": ("allow read", 'actions = "s3:GetObject"; resources = "arn:aws:s3:::files/*"'),
    "identity.deny": ("deny erase", 'actions = "s3:DeleteObject"; resources = "arn:aws:s3:::files/*"'),
    "addon": ("addon karpenter", KARPENTER),
    "addon.tags": ("addon coredns", ""),
    "addon.latest": ("addon coredns", ""),
    **{f"addon.{field}": ("addon coredns", "") for field in ("on_create", "on_update", "preserve")},
    **{f"addon.timeouts.{step}": ("//cluster demo/addon coredns/timeouts", "") for step in STEPS},
    "addon.service_account": ("addon adot", ""),
    "capability": ("capability tools", 'type = "ack"'),
    "capability.allow": ("allow read", 'actions = "s3:GetObject"; resources = "arn:aws:s3:::files/*"'),
    "capability.deny": ("deny erase", 'actions = "s3:DeleteObject"; resources = "arn:aws:s3:::files/*"'),
    "pool:fargate": ("pool jobs", 'kind = "fargate"; namespaces = "batch"'),
    "pool.select": ("select reports", 'namespace = "reports"'),
    "pool.allow": ("allow read", 'actions = "s3:GetObject"; resources = "arn:aws:s3:::files/*"'),
    "pool.deny": ("deny erase", 'actions = "s3:DeleteObject"; resources = "arn:aws:s3:::files/*"'),
    "pool.replacement": ("replacement", "min_healthy = 100; max_healthy = 110"),
    "pool.volume": ("volume scratch", 'device = "/dev/xvdf"; size = 100Gi'),
    "pool.repair_rule": (
        "repair_rule kernel",
        'condition = "KernelReady"; reason = "SoftLockup"; after = 10m',
    ),
    "identity_provider": (
        "identity_provider sso",
        'issuer = "https://sso.example.org"; client_id = "cluster"',
    ),
}

NEEDS = {
    "network.nat.gateways=none": '/network/route out/to = 0.0.0.0/0; /network/route out/via = "tgw-0a1b2c3d4e5f60719"',
    "network.id": EXISTING,
    **{f"network.flow_log_{field}": "flow_logs = true" for field in FLOW_LOG_FIELDS.split()},
    **{f"network.flow_log_{field}": FLOWS_TO_BUCKET for field in ("files", "hive", "hourly")},
    "network.private_apis.security_groups": 'services = "sts"',
    **{
        f"network.private_apis.security_group.{field}": '/network/private_apis/services = "sts"'
        for field in ("id", "description", "tags")
    },
    "network.remote_pods": "remote_nodes = 10.80.0.0/20",
    "storage.key": 'driver = "file"',
    "storage.infrequent_after": 'driver = "file"',
    "pool.role_tags": "policies = []",
    "pool.cores": 'machine = "m6i.xlarge"; cores = 2; threads_per_core = 2',
    "pool.threads_per_core": "cores = 1; threads_per_core = 2",
    "pool.nested_virtualization": 'machine = "m8i.large"',
    "pool.capacity_block": 'reservation = "cr-0a1b2c3d4e5f60001"',
    "pool.refresh_pause": "refresh_checkpoints = [50, 100]",
    "network.subnet.isolated": 'purpose = "load-balancers"',
    "secrets_key.admins": "/account = 111122223333",
    "secrets_key.users": "/account = 111122223333",
    "cluster.oidc_audiences": "oidc = true",
    "cluster.oidc_thumbprints": "oidc = true",
    "api.open_to_network": "public = false",
    "identity.trusts": 'via = "irsa"',
    "pool.root_device": OWN_IMAGE,
    "pool.role_description": "policies = []",
    "pool:self-managed.on_demand.strategy": '/pool batch/machine = ["m6i.large", "m5.large"]',
    "network.subnet.id": f'{EXISTING}; id = "subnet-0a1b2c3d4e5f60003"',
    "pool.arch": 'machine = "zz9.large"',
    "pool:karpenter.arch": 'arch = "amd64"',
    "pool.system": '/pool general/system = false; taints = "reserved=true:PreferNoSchedule"',
    "access.deployer": 'level = "admin"; /secret app/data = { token = "public" }; /access admins/deployer = true',
    "addon.identity": '/identity app/service_account = "kube-system/provisioner"',
    "addon.enabled": "enabled = true; /pool burst = absent",
    "pool:karpenter.system": '/addon karpenter/pool = "general"',
    "cluster.node_role": AUTO,
    "cluster.builtin_pools": AUTO,
    "network.subnet.route_table": NEW_IN_EXISTING,
    "network.ipv6_egress": "ipv6_ranges = true",
    "network.security_group.open_to_eks": '/pool jobs/kind = "fargate"; /pool jobs/namespaces = "batch"',
    "pool.sort_machines": 'machine = ["m6i.large", "m5.large"]; capacity = "spot"',
    "network.subnet.ipv6_index": "/network/ipv6_ranges = true",
    "pool.user_data_mode": 'image_id = "ami-0123456789abcdef0"; user_data = "echo ready"',
    "pool.windows_edition": 'os = "windows"',
    "pool.cpu_credits": 'machine = "t3.large"',
    "pool.enclaves": 'machine = "m6i.xlarge"',
    "pool.efa": 'machine = "c6in.32xlarge"; zones = 1',
    "pool.spot_strategy": SPOT,
    "pool.spot_pools": SPOT,
    "pool.capacity_rebalance": SPOT,
    "pool:self-managed.on_demand.base": f"/pool batch/{SPOT}",
    "pool:self-managed.on_demand.percent": f"/pool batch/{SPOT}",
    "pool:managed.gpu.driver": f"/pool apps/{GPU}",
    "pool:managed.gpu.sharing": f"/pool apps/{GPU}",
    "pool:self-managed.gpu.driver": f"/pool batch/{GPU}",
    "pool:self-managed.gpu.sharing": f"/pool batch/{GPU}",
    "pool:karpenter.gpu.driver": f'/pool burst/{GPU}; /pool burst/image_id = "ami-0123456789abcdef0"',
    "access.node_type": 'level = absent; node_type = "windows"',
    "pool:karpenter.node_class.create": 'name = "shared"',
    **{f"capability.{field}": ARGO for field in ARGO_FIELDS.split()},
    "pool:fargate.system": 'namespaces = "batch"',
}

VALUES = {
    "resource.set": '{ name = "jobs", delay_seconds = 5 }',
    "cluster.names": '{ "aws_iam_role_policy.addon_autoscaler_autoscaler" = "scaling" }',
    "cluster.creator_admin": "true; /access admins = absent",
    "cluster.support": '"standard"',
    "pool.subnets": '"private-a"',
    "pool:self-managed.kind": '"managed"',
    "pool:karpenter.kubelet": "{ podsPerCore = 4 }",
}
