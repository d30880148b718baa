// The fields and blocks that AWS adds to the schema table, and the attributes that plain fields set.
#include "cloud/aws/fields.h"

#include "cloud/aws/cloud.h"
#include "model/schema_rows.h"

#define MEMBERS_FIELD(member)                                                                                \
    FIELD(Capability, member, TYPE_TEXT), .flags = FIELD_LIST, .example = "\"group:0a1b2c3d\""

static const FieldSchema access_fields[] = {
    {FIELD(Access, principal, TYPE_TEXT), .to = {"aws_eks_access_entry", "principal_arn"},
     .flags = FIELD_LATE, .example = "\"arn:aws:iam::111122223333:role/auditors\"",
     .doc = "An IAM ARN, or a Google member."},
    {FIELD(Access, groups, TYPE_TEXT), .to = {"aws_eks_access_entry", "kubernetes_groups"},
     .flags = FIELD_LIST | FIELD_LATE | FIELD_MAY_BE_EMPTY, .example = "\"auditors\"",
     .doc = "Kubernetes groups to put the principal in, for your own RBAC."},
    {FIELD(Access, policies, TYPE_TEXT), .flags = FIELD_LIST, .example = "\"AmazonEKSAdminViewPolicy\"",
     .doc = "More of EKS's access policies, by name or ARN. `namespaces` limits these too."},
    {FIELD(Access, node_type, TYPE_WORD),
     .to = {"aws_eks_access_entry", "type",
            "linux=EC2_LINUX windows=EC2_WINDOWS fargate=FARGATE_LINUX hybrid=HYBRID_LINUX"},
     .words = "linux windows fargate hybrid", .example = "\"linux\"",
     .doc = "Lets nodes that kc does not make join with this role, in place of any other access."},
    {TAGS_FIELD(Access, tags), .doc = "Cloud tags for its access entry, over the cluster's."},
    {"namespaces", .to = {"aws_eks_access_policy_association", "access_scope.namespaces"}},
    {0},
};

static const FieldSchema statement_fields[] = {
    {FIELD(Statement, actions, TYPE_TEXT),
     .flags = FIELD_REQUIRED | FIELD_LIST | FIELD_LATE | FIELD_LATE_LIST, .example = "\"s3:PutObject\"",
     .doc = "IAM actions."},
    {FIELD(Statement, resources, TYPE_TEXT),
     .flags = FIELD_REQUIRED | FIELD_LIST | FIELD_LATE | FIELD_LATE_LIST,
     .example = "\"arn:aws:s3:::reports/*\"", .doc = "ARNs, or `\"*\"`."},
    {FIELD(Statement, conditions, TYPE_OBJECT), .flags = FIELD_LATE,
     .example = "{ Bool = { \"aws:SecureTransport\" = \"true\" } }",
     .doc = "The statement's Condition, as IAM spells it."},
    {NAME_FIELD, .doc = "The statement's Sid (from the label)."},
    {0},
};

const BlockSchema aws_allow_schema = {BLOCK("allow", Statement, statement_fields), .label = "NAME",
                                      .doc = "A statement that allows."};

const BlockSchema aws_deny_schema = {BLOCK("deny", Statement, statement_fields), .label = "NAME",
                                     .doc = "A statement that denies."};

static const FieldSchema identity_fields[] = {
    {FIELD(Identity, via, TYPE_WORD), .words = "pod-identity irsa", .example = "\"irsa\"",
     .doc = "How pods get its credentials (`\"pod-identity\"`)."},
    {FIELD(Identity, presets, TYPE_WORD), .flags = FIELD_LIST | FIELD_MAY_BE_EMPTY, .words = PRESET_NAMES,
     .example = "\"external-dns\"", .doc = "The permissions of well-known controllers."},
    {FIELD(Identity, policies, TYPE_TEXT), .flags = FIELD_LIST | FIELD_LATE | FIELD_MAY_BE_EMPTY,
     .example = "\"arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess\"", .doc = "Policy ARNs to attach."},
    {FIELD(Identity, boundary, TYPE_TEXT), .flags = FIELD_LATE,
     .example = "\"arn:aws:iam::111122223333:policy/boundary\"",
     .doc = "The ARN of its permissions boundary."},
    {FIELD(Identity, trusts, TYPE_TEXT), .flags = FIELD_LIST, .example = "\"jobs/runner-*\"",
     .doc = "More service accounts that may use its role through IRSA, each as `\"NAMESPACE/NAME\"`. `*` and "
            "`?` are wildcards."},
    {"description", TYPE_TEXT, .to = {"aws_iam_role", "description"}, .example = "\"Reads the reports\"",
     .doc = "The description of its role."},
    {"max_session", TYPE_DURATION, .to = {"aws_iam_role", "max_session_duration", .unit = 1}, .example = "4h",
     .doc = "The longest session of its role, from 1 to 12 hours (1)."},
    {FIELD(Identity, target_role, TYPE_TEXT), .to = {"aws_eks_pod_identity_association", "target_role_arn"},
     .flags = FIELD_LATE, .example = "\"arn:aws:iam::444455556666:role/reports\"",
     .doc = "The ARN of a role, often in another account, that Pod Identity assumes through this one and "
            "gives to the pods."},
    {FIELD(Identity, session_tags, TYPE_BOOL),
     .to = {"aws_eks_pod_identity_association", "disable_session_tags", "true= false=true true=false"},
     .fallback = "true", .example = "false",
     .doc = "Has Pod Identity tag each session with the pod's cluster, namespace and name."},
    {FIELD(Identity, tags, TYPE_TEXT), .flags = FIELD_MAP | FIELD_LATE, .example = "{ owner = \"shop\" }",
     .doc = "Cloud tags, over the cluster's."},
    {0},
};

static const ChildSchema identity_children[] = {
    {CHILD(Identity, allows, aws_allow_schema)},
    {CHILD(Identity, denies, aws_deny_schema)},
    {0},
};

static const FieldSchema addon_fields[] = {
    {FIELD(Addon, version, TYPE_RELEASE), .example = "1.13.0",
     .doc = "The version of its chart, or the build of a managed add-on (held in `kc.lock`)."},
    {FIELD(Addon, latest, TYPE_BOOL), .fallback = "false", .example = "true",
     .doc = "In place of `version`, starts a managed add-on on its newest build. From the next upgrade on, "
            "each plan takes the newest."},
    {FIELD(Addon, pool, TYPE_BLOCK_NAME), .words = "pool", .example = "\"general\"",
     .doc = "Where its controllers run (the `system` pool). Its DaemonSets run wherever they are needed."},
    {FIELD(Addon, values, TYPE_OBJECT), .flags = FIELD_LATE, .example = "{ logLevel = \"debug\" }",
     .doc = "Merged over the values that kc derives."},
    {FIELD(Addon, namespace, TYPE_TEXT), .example = "\"platform\"",
     .doc = "The namespace of its chart (`\"kube-system\"`)."},
    {FIELD(Addon, via, TYPE_WORD), .words = "pod-identity irsa node", .example = "\"irsa\"",
     .doc = "How it gets credentials (`\"pod-identity\"`). With `\"node\"` it has no identity, and uses the "
            "role of its node."},
    {FIELD(Addon, identity, TYPE_BLOCK_NAME), .words = "identity", .example = "\"app\"",
     .doc = "An identity of your own (kc makes one). If that has no permissions and no `id`, it gets those "
            "of the add-on."},
    {FIELD(Addon, service_account, TYPE_SERVICE_ACCOUNT), .example = "\"observability/collector\"",
     .doc = "The service account that its pods use, for which kc then makes an identity (the catalogue's)."},
    {FIELD(Addon, policies, TYPE_TEXT), .flags = FIELD_LIST | FIELD_LATE,
     .example = "\"arn:aws:iam::aws:policy/CloudWatchAgentServerPolicy\"",
     .doc = "More policy ARNs for the identity that kc makes for it."},
    {FIELD(Addon, queue, TYPE_BOOL), .fallback = "true", .example = "false",
     .doc = "Makes the queue that warns `karpenter` of nodes that are about to go."},
    {FIELD(Addon, event_rules, TYPE_TEXT), .flags = FIELD_MAP, .example = "{ spot = \"Spot interruptions\" }",
     .doc = "The events that reach that queue by a rule of their own, each with the rule's description: "
            "`health`, `spot`, "
            "`rebalance`, `state-change` or `reservation`. The rest share one."},
    {FIELD(Addon, queue_key, TYPE_TEXT), .to = {"aws_sqs_queue", "kms_master_key_id"}, .flags = FIELD_LATE,
     .example = KEY_EXAMPLE,
     .doc =
         "The ARN of the key that encrypts the queue of `karpenter` or `termination-handler` (SQS's own)."},
    {AFTER_FIELD},
    {NAME_FIELD, .doc = "The name of its Helm release (the chart's name)."},
    {FIELD(Addon, tags, TYPE_TEXT), .flags = FIELD_MAP | FIELD_LATE, .example = "{ owner = \"network\" }",
     .doc = "Cloud tags for an add-on that the cloud manages, over the cluster's."},
    {"on_create", TYPE_WORD,
     .to = {"aws_eks_addon", "resolve_conflicts_on_create", "overwrite=OVERWRITE fail=NONE"},
     .words = "overwrite fail", .example = "\"fail\"",
     .doc = "What EKS does with objects that are there before a managed add-on (`\"overwrite\"`)."},
    {"on_update", TYPE_WORD,
     .to = {"aws_eks_addon", "resolve_conflicts_on_update",
            "overwrite=OVERWRITE preserve=PRESERVE fail=NONE"},
     .words = "overwrite preserve fail", .example = "\"preserve\"",
     .doc = "What an update of a managed add-on does with edits that were made inside the cluster "
            "(`\"overwrite\"`)."},
    {"preserve", TYPE_BOOL, .to = {"aws_eks_addon", "preserve"}, .example = "true",
     .doc = "Leaves a managed add-on's pods and objects in the cluster when it is removed."},
    {0},
};

static const FieldSchema addon_timeout_fields[] = {
    {TIMEOUT_FIELD(create, "aws_eks_addon"), .doc = "For its installation (the provider's)."},
    {TIMEOUT_FIELD(update, "aws_eks_addon"), .doc = "For an update (the provider's)."},
    {TIMEOUT_FIELD(delete, "aws_eks_addon"), .doc = "For its removal (the provider's)."},
    {0},
};

static const BlockSchema addon_timeouts_schema = {BLOCK("timeouts", Head, addon_timeout_fields),
                                                  .doc = "How long an apply waits for a managed add-on."};

static const ChildSchema addon_children[] = {
    {CHILD(Addon, timeouts, addon_timeouts_schema)},
    {0},
};

static const FieldSchema storage_fields[] = {
    {FIELD(Storage, protect, TYPE_BOOL), .fallback = "true", .example = "false",
     .doc =
         "Stops any edit or plan that would delete the file system that kc makes for `driver = \"file\"`."},
    {"key", TYPE_TEXT, .to = {"aws_efs_file_system", "kms_key_id"}, .flags = FIELD_LATE,
     .example = KEY_EXAMPLE,
     .doc = "The ARN of the key that encrypts that file system (EFS's own). Only a new one can take it."},
    {"infrequent_after", TYPE_WORD,
     .to = {FILE_LIFECYCLE, "transition_to_ia",
            "1d=AFTER_1_DAY 7d=AFTER_7_DAYS 14d=AFTER_14_DAYS 30d=AFTER_30_DAYS 60d=AFTER_60_DAYS "
            "90d=AFTER_90_DAYS "
            "180d=AFTER_180_DAYS 270d=AFTER_270_DAYS 365d=AFTER_365_DAYS"},
     .words = "1d 7d 14d 30d 60d 90d 180d 270d 365d", .example = "\"30d\"",
     .doc = "How long its files lie unread before they move to cheaper storage (for ever)."},
    {"type", .to = {"aws_efs_file_system", "throughput_mode"}},
    {"type", .to = {STORAGE_PARAMETERS, "type"}},
    {0},
};

static const FieldSchema identity_provider_fields[] = {
    {FIELD(IdentityProvider, issuer, TYPE_TEXT),
     .to = {"aws_eks_identity_provider_config", "oidc.issuer_url"}, .flags = FIELD_REQUIRED | FIELD_LATE,
     .example = "\"https://login.example.net\"",
     .doc = "The issuer's URL, which EKS must be able to reach over the internet."},
    {"client_id", TYPE_TEXT, .to = {"aws_eks_identity_provider_config", "oidc.client_id"},
     .flags = FIELD_REQUIRED | FIELD_LATE, .example = "\"kubectl\"", .doc = "The audience of its tokens."},
    {"username_claim", TYPE_TEXT, .to = {"aws_eks_identity_provider_config", "oidc.username_claim"},
     .example = "\"email\"", .doc = "The claim that names the user (`\"sub\"`)."},
    {FIELD(IdentityProvider, username_prefix, TYPE_TEXT),
     .to = {"aws_eks_identity_provider_config", "oidc.username_prefix"}, .example = "\"sso:\"",
     .doc = "Put before each user's name."},
    {"groups_claim", TYPE_TEXT, .to = {"aws_eks_identity_provider_config", "oidc.groups_claim"},
     .example = "\"groups\"", .doc = "The claim that lists the user's groups."},
    {FIELD(IdentityProvider, groups_prefix, TYPE_TEXT),
     .to = {"aws_eks_identity_provider_config", "oidc.groups_prefix"}, .example = "\"sso:\"",
     .doc = "Put before each group's name."},
    {"required_claims", TYPE_TEXT, .to = {"aws_eks_identity_provider_config", "oidc.required_claims"},
     .flags = FIELD_MAP | FIELD_LATE, .example = "{ hd = \"example.net\" }",
     .doc = "Claims that every token must have."},
    {FIELD(IdentityProvider, tags, TYPE_TEXT), .flags = FIELD_MAP | FIELD_LATE,
     .example = "{ owner = \"security\" }", .doc = "Cloud tags, over the cluster's."},
    {NAME_FIELD, .to = {"aws_eks_identity_provider_config", "oidc.identity_provider_config_name"},
     .doc = "Its name in the cloud (the label)."},
    {RENAMED_FROM_FIELD},
    {0},
};

static const BlockSchema identity_provider_schema = {
    BLOCK("identity_provider", IdentityProvider, identity_provider_fields), .label = "NAME",
    .doc = "An OpenID Connect provider whose users may sign in to the cluster. Your own RBAC says what they "
           "may do."};

static const FieldSchema capability_fields[] = {
    {FIELD(Capability, type, TYPE_WORD),
     .to = {"aws_eks_capability", "type", "ack=ACK kro=KRO argocd=ARGOCD"}, .flags = FIELD_REQUIRED,
     .words = "ack kro argocd", .example = "\"kro\"",
     .doc = "AWS Controllers for Kubernetes, the Kube Resource Orchestrator, or Argo CD."},
    {FIELD(Capability, role, TYPE_TEXT), .flags = FIELD_LATE,
     .example = "\"arn:aws:iam::111122223333:role/controllers\"",
     .doc = "The ARN of an existing role for it (kc makes one)."},
    {FIELD(Capability, policies, TYPE_TEXT), .flags = FIELD_LIST | FIELD_LATE | FIELD_MAY_BE_EMPTY,
     .example = "\"arn:aws:iam::aws:policy/AmazonS3FullAccess\"", .doc = "Policy ARNs for its role."},
    {FIELD(Capability, boundary, TYPE_TEXT), .flags = FIELD_LATE,
     .example = "\"arn:aws:iam::111122223333:policy/boundary\"",
     .doc = "The ARN of its role's permissions boundary."},
    {FIELD(Capability, access_policies, TYPE_TEXT), .flags = FIELD_LIST,
     .example = "\"AmazonEKSClusterAdminPolicy\"",
     .doc = "EKS's access policies, by name or ARN, for what it may do in the whole cluster beyond its own "
            "objects."},
    {FIELD(Capability, tags, TYPE_TEXT), .flags = FIELD_MAP | FIELD_LATE,
     .example = "{ owner = \"platform\" }", .doc = "Cloud tags, over the cluster's."},
    {FIELD(Capability, namespace, TYPE_TEXT), .to = {ARGO_CD, "namespace", .off = "argocd"},
     .example = "\"delivery\"", .doc = "Argo CD's namespace (EKS's own choice)."},
    {"identity_center", TYPE_TEXT, .to = {ARGO_CD, "aws_idc.idc_instance_arn"}, .flags = FIELD_LATE,
     .example = "\"arn:aws:sso:::instance/ssoins-0a1b2c3d4e5f6009\"",
     .doc = "The ARN of the IAM Identity Center instance that signs users in to Argo CD, which requires it."},
    {FIELD(Capability, identity_center_region, TYPE_TEXT), .to = {ARGO_CD, "aws_idc.idc_region"},
     .example = "\"us-east-1\"", .doc = "That instance's region (the cluster's)."},
    {MEMBERS_FIELD(admins),
     .doc = "Argo CD's admins, each as `\"user:ID\"` or `\"group:ID\"` of Identity Center."},
    {MEMBERS_FIELD(editors), .doc = "Its editors, likewise."},
    {MEMBERS_FIELD(viewers), .doc = "Its viewers, likewise."},
    {"endpoints", TYPE_TEXT, .to = {ARGO_CD, "network_access.vpce_ids", .off = "[]"},
     .flags = FIELD_LIST | FIELD_LATE, .example = "\"vpce-0a1b2c3d4e5f60009\"",
     .doc = "The VPC endpoints through which alone Argo CD can be reached (from anywhere)."},
    {NAME_FIELD, .to = {"aws_eks_capability", "capability_name"},
     .doc = "Its name in the cloud (the label)."},
    {RENAMED_FROM_FIELD},
    {0},
};

static const ChildSchema capability_children[] = {
    {CHILD(Capability, allows, aws_allow_schema)},
    {CHILD(Capability, denies, aws_deny_schema)},
    {0},
};

static const BlockSchema capability_schema = {
    BLOCK("capability", Capability, capability_fields), .label = "NAME", .children = capability_children,
    .doc = "A controller that EKS runs for the cluster. What it has made outlives it."};

static const FieldSchema key_fields[] = {
    {FIELD(SecretsKey, rotation, TYPE_BOOL), .fallback = "true", .example = "false",
     .doc = "Has KMS rotate it."},
    {FIELD(SecretsKey, rotation_period, TYPE_DAYS), .example = "180",
     .doc = "The days between rotations, from 90 to 2560 (365)."},
    {FIELD(SecretsKey, admins, TYPE_TEXT), .flags = FIELD_LIST | FIELD_LATE,
     .example = "\"arn:aws:iam::111122223333:role/security\"",
     .doc = "The principals that its policy lets manage it, beside those that IAM lets."},
    {FIELD(SecretsKey, users, TYPE_TEXT), .flags = FIELD_LIST | FIELD_LATE,
     .example = "\"arn:aws:iam::111122223333:role/backup\"",
     .doc = "The principals that its policy lets encrypt and decrypt, likewise."},
    {FIELD(SecretsKey, aliases, TYPE_TEXT), .flags = FIELD_LIST, .example = "\"eks/shop\"",
     .doc = "Its aliases, without `alias/`."},
    {TAGS_FIELD(SecretsKey, tags), .doc = "Cloud tags, over the cluster's."},
    {"description", TYPE_TEXT, .to = {"aws_kms_key", "description"}, .example = "\"Secrets of the shop\"",
     .doc = "Its description (kc's own)."},
    {"deletion_window", TYPE_DAYS, .to = {"aws_kms_key", "deletion_window_in_days"}, .example = "7",
     .doc = "For how many days a deleted key can be brought back, from 7 to 30 (30)."},
    {0},
};

static const FieldSchema cluster_timeout_fields[] = {
    {TIMEOUT_FIELD(create, "aws_eks_cluster"), .doc = "For its creation (the provider's)."},
    {TIMEOUT_FIELD(update, "aws_eks_cluster"), .doc = "For an update or an upgrade (the provider's)."},
    {TIMEOUT_FIELD(delete, "aws_eks_cluster"), .doc = "For its deletion (the provider's)."},
    {0},
};

static const BlockSchema cluster_timeouts_schema = {BLOCK("timeouts", Head, cluster_timeout_fields),
                                                    .doc = "How long an apply waits for the control plane."};

static const FieldSchema cluster_fields[] = {
    {FIELD(Cluster, mode, TYPE_WORD), .words = "standard auto", .fallback = "standard", .example = "\"auto\"",
     .doc = "`\"auto\"` is Auto Mode: EKS runs Karpenter, networking, load balancing and block storage."},
    {FIELD(Cluster, account, TYPE_TEXT), .flags = FIELD_LATE, .example = "111122223333",
     .doc = "The only account that an apply may run against."},
    {FIELD(Cluster, tier, TYPE_WORD), .to = {"aws_eks_cluster", "control_plane_scaling_config.tier"},
     .words = "standard tier-xl tier-2xl tier-4xl tier-8xl", .example = "\"tier-xl\"",
     .doc = "The provisioned size of the control plane (`\"standard\"`, which scales by itself)."},
    {FIELD(Cluster, encryption, TYPE_BOOL_OR_TEXT), .flags = FIELD_LATE, .fallback = "true",
     .example = "false",
     .doc = "Encrypts secrets with a rotating key that kc makes, or with the key of this ARN."},
    {FIELD(Cluster, logs, TYPE_BOOL_OR_WORDS),
     .to = {"aws_eks_cluster", "enabled_cluster_log_types", .omits_empty = true},
     .words = "api audit authenticator controllerManager scheduler", .fallback = "api audit authenticator",
     .example = "true", .doc = "The control plane's logs to keep: all, none, or these."},
    {FIELD(Cluster, log_retention, TYPE_DAYS), .to = {"aws_cloudwatch_log_group", "retention_in_days"},
     .example = "365", .doc = "How many days to keep logs, or 0 for ever (90)."},
    {FIELD(Cluster, log_key, TYPE_TEXT), .to = {"aws_cloudwatch_log_group", "kms_key_id", .only = "cluster"},
     .flags = FIELD_LATE, .example = KEY_EXAMPLE,
     .doc = "The ARN of the key that encrypts the control plane's logs (CloudWatch's own)."},
    {FIELD(Cluster, log_group, TYPE_BOOL), .fallback = "true", .example = "false",
     .doc = "Makes the log group of the control plane. Otherwise EKS makes one that keeps logs for ever."},
    {"log_class", TYPE_WORD,
     .to = {"aws_cloudwatch_log_group", "log_group_class", "standard= infrequent=INFREQUENT_ACCESS",
            .only = "cluster"},
     .words = "standard infrequent", .fallback = "standard", .example = "\"infrequent\"",
     .doc = "The class of that group. Infrequent access costs less, and has no alarms or subscriptions."},
    {FIELD(Cluster, oidc_audiences, TYPE_TEXT), .flags = FIELD_LIST | FIELD_LATE, .example = "\"vault\"",
     .doc = "The audiences of the IAM OIDC provider, beside `sts.amazonaws.com`."},
    {"oidc_thumbprints", TYPE_TEXT, .to = {"aws_iam_openid_connect_provider", "thumbprint_list"},
     .flags = FIELD_LIST | FIELD_LATE, .example = "\"0123456789abcdef0123456789abcdef01234567\"",
     .doc = "Its certificates' thumbprints (IAM looks one up). Removing the field leaves the last ones."},
    {FIELD(Cluster, role_path, TYPE_TEXT), .to = {"aws_iam_role", "path", "/="}, .fallback = "/",
     .example = "\"/eks/\"", .doc = "The IAM path of every role and instance profile that kc makes."},
    {"role_path", .to = {"aws_iam_instance_profile", "path", "/="}},
    {"role_description", TYPE_TEXT, .to = {"aws_iam_role", "description", .only = "cluster"},
     .example = "\"Runs the control plane\"", .doc = "The description of the control plane's role."},
    {TAGS_FIELD(Cluster, role_tags), .doc = "Cloud tags for the control plane's role, over `tags`."},
    {TAGS_FIELD(Cluster, node_role_tags),
     .doc = "Cloud tags for every role that kc makes for nodes, over `tags`."},
    {TAGS_FIELD(Cluster, log_tags), .doc = "Cloud tags for the control plane's log group, over `tags`."},
    {TAGS_FIELD(Cluster, control_plane_tags), .doc = "Cloud tags for the EKS cluster alone, over `tags`."},
    {FIELD(Cluster, creator_admin, TYPE_BOOL), .fallback = "false", .example = "true",
     .doc = "Has EKS make an admin of whoever creates the cluster."},
    {FIELD(Cluster, bootstrap_addons, TYPE_BOOL), .fallback = "false", .example = "true",
     .doc = "Has EKS put its own unmanaged CNI, kube-proxy and CoreDNS in a new cluster. The add-ons of "
            "those names take them over, unless they are switched off."},
    {"force_upgrade", TYPE_BOOL, .to = {"aws_eks_cluster", "force_update_version"}, .example = "true",
     .doc = "Upgrades the control plane even where EKS's readiness checks fail."},
    {FIELD(Cluster, oidc, TYPE_BOOL), .example = "true",
     .doc = "Creates the IAM OIDC provider (when something uses IRSA or `cluster.oidc_provider`)."},
    {"provider_tags", TYPE_TEXT, .to = {"provider.aws", "default_tags.tags"}, .flags = FIELD_MAP,
     .example = "{ owner = \"platform\" }",
     .doc = "The provider's `default_tags`. Unlike `tags`, they reach no machine, volume or load balancer."},
    {"node_entries", TYPE_BOOL, .fallback = "true", .example = "false",
     .doc =
         "Gives each role of nodes an access entry. Without it, EKS makes those of managed pools and Fargate "
         "when it creates them, and other nodes need an `access` block with `node_type`, or aws-auth."},
    {FIELD(Cluster, spot_role, TYPE_BOOL), .fallback = "false", .example = "true",
     .doc =
         "Creates the service-linked role for Spot. An account has only one, so this fails where it exists."},
    {FIELD(Cluster, assume_role, TYPE_TEXT), .to = {PROVIDER_ROLE, "role_arn"}, .flags = FIELD_LATE,
     .example = "\"arn:aws:iam::111122223333:role/platform\"",
     .doc = "The ARN of a role that the apply assumes, for AWS and for the Kubernetes API."},
    {FIELD(Cluster, cluster_role, TYPE_TEXT), .flags = FIELD_LATE,
     .example = "\"arn:aws:iam::111122223333:role/eks\"",
     .doc = "The ARN of an existing role for the control plane (kc makes one)."},
    {FIELD(Cluster, cluster_policies, TYPE_TEXT), .flags = FIELD_LIST | FIELD_LATE | FIELD_MAY_BE_EMPTY,
     .example = "\"arn:aws:iam::aws:policy/AmazonEKSVPCResourceController\"",
     .doc = "More policy ARNs for the control plane's role."},
    {FIELD(Cluster, node_policies, TYPE_TEXT), .flags = FIELD_LIST | FIELD_LATE | FIELD_MAY_BE_EMPTY,
     .example = "\"arn:aws:iam::aws:policy/AmazonSSMManagedInstanceCore\"",
     .doc = "More policy ARNs for every role that kc makes for nodes. No node is replaced for them."},
    {"aws_auth", TYPE_BOOL,
     .to = {"aws_eks_cluster", "access_config.authentication_mode", "true=API_AND_CONFIG_MAP false=API"},
     .fallback = "false", .example = "true",
     .doc = "Also lets in whoever the aws-auth ConfigMap names. Once off, it cannot be turned on again."},
    {FIELD(Cluster, node_role, TYPE_TEXT), .flags = FIELD_LATE,
     .example = "\"arn:aws:iam::111122223333:role/auto-nodes\"",
     .doc = "The ARN of an existing role for Auto Mode's nodes (kc makes one)."},
    {FIELD(Cluster, boundary, TYPE_TEXT), .flags = FIELD_LATE,
     .example = "\"arn:aws:iam::111122223333:policy/boundary\"",
     .doc =
         "The ARN of the permissions boundary of every role that kc makes and that names none of its own."},
    {FIELD(Cluster, builtin_pools, TYPE_WORD),
     .to = {"aws_eks_cluster", "compute_config.node_pools", .omits_empty = true},
     .flags = FIELD_LIST | FIELD_MAY_BE_EMPTY, .words = "general-purpose system",
     .example = "\"general-purpose\"", .doc = "Which of Auto Mode's own NodePools to run (both)."},
    {"zonal_shift", TYPE_BOOL, .to = {"aws_eks_cluster", "zonal_shift_config.enabled"}, .example = "true",
     .doc = "Lets Application Recovery Controller move traffic away from an impaired zone."},
    {FIELD(Cluster, kc_labels, TYPE_BOOL), .fallback = "true", .example = "false",
     .doc = "`false` leaves kc's own label, `kc/pool`, off the nodes."},
    {FIELD(Cluster, kc_tags, TYPE_BOOL), .fallback = "true", .example = "false",
     .doc = "`false` leaves out kc's own tags, such as each `Name` that the source does not write."},
    {"region", .to = {"provider.aws", "region"}},
    {"name", .to = {"aws_eks_cluster", "name"}},
    {"version", .to = {"aws_eks_cluster", "version"}},
    {"protect", .to = {"aws_eks_cluster", "deletion_protection"}},
    {"support",
     .to = {"aws_eks_cluster", "upgrade_policy.support_type", "standard=STANDARD extended=EXTENDED"}},
    {0},
};

static const ChildSchema cluster_children[] = {
    {CHILD(Cluster, identity_providers, identity_provider_schema)},
    {CHILD(Cluster, capabilities, capability_schema)},
    {CHILD(Cluster, secrets_key, secrets_key_schema)},
    {CHILD(Cluster, timeouts, cluster_timeouts_schema)},
    {0},
};

static const BlockExtension extensions[] = {
    {"cluster", cluster_fields, cluster_children},
    {"access", access_fields},
    {"addon", addon_fields, addon_children},
    {"address.dns", aws_address_dns_fields},
    {"api", aws_api_fields, aws_api_children},
    {"firewall", aws_firewall_fields},
    {"identity", identity_fields, identity_children},
    {"network", aws_network_fields, aws_network_children},
    {"network.nat", aws_nat_fields},
    {"network.private_apis", aws_private_apis_fields, aws_private_apis_children},
    {"network.route", aws_route_fields},
    {"network.subnet", aws_subnet_fields},
    {"secrets_key", key_fields},
    {"pool", aws_pool_fields, aws_pool_children},
    {"pool.disk", aws_disk_fields},
    {"pool.gpu", aws_gpu_fields},
    {"pool.ssh", aws_ssh_fields},
    {"pool.node_class", aws_node_class_fields},
    {"storage", storage_fields},
    {0},
};

static bool says_windows(Arena *arena, const Block *pool, const char *name) {
    const Field *field = map_get(&pool->fields, name);
    return field && value_is_text(field->value) &&
           text_starts_with(text_lower(arena, field->value->text), "windows");
}

static bool kubelet_takes_flags(Arena *arena, const Pool *pool) {
    return pool->is != POOL_KARPENTER &&
           (says_windows(arena, pool->head.block, "os") || says_windows(arena, pool->head.block, "image"));
}

const CloudModel aws_model = {extensions, aws_conflicts, aws_derive, kubelet_takes_flags, aws_namings};
