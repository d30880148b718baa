// The schema table: who may use the cluster, and what its pods may do in the cloud.
#include "model/schema_rows.h"

static const FieldSchema access_fields[] = {
    {FIELD(Access, principal, TYPE_TEXT), .flags = FIELD_LATE,
     .example = "\"arn:aws:iam::111122223333:role/auditors\"",
     .doc = "An IAM ARN, an Entra object id, or a Google member."},
    {FIELD(Access, service_account, TYPE_SERVICE_ACCOUNT), .example = "\"kube-system/automation\"",
     .doc = "In place of a principal, a service account to make. `access.NAME.token` is its token."},
    {FIELD(Access, level, TYPE_WORD), .words = "admin edit view", .example = "\"edit\"",
     .doc = "What it may do; required unless `groups` is given."},
    {FIELD(Access, groups, TYPE_TEXT), .clouds = ON_AWS, .flags = FIELD_LIST | FIELD_LATE,
     .example = "\"auditors\"", .doc = "Kubernetes groups to put the principal in, for your own RBAC."},
    {FIELD(Access, namespaces, TYPE_TEXT), .flags = FIELD_LIST, .example = "\"shop\"",
     .doc = "The only namespaces in which `level` holds (all)."},
    {FIELD(Access, deployer, TYPE_BOOL), .example = "true",
     .doc = "Marks who runs the apply, so that charts and objects wait for its access (the only admin "
            "principal)."},
    {NAME_FIELD, .doc = "The name of its bindings, and on AWS the principal's user name in the cluster."},
    {0},
};

const BlockSchema access_schema = {
    "access",       "Who may use the cluster. Whoever runs the apply gets nothing unless named here.",
    sizeof(Access), "NAME",
    access_fields,  NULL};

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

static const BlockSchema allow_schema = {"allow", "A statement that allows.", sizeof(Statement),
                                         "NAME",  statement_fields,           NULL};
static const BlockSchema deny_schema = {"deny", "A statement that denies.", sizeof(Statement),
                                        "NAME", statement_fields,           NULL};

// An identity's own grant has no `to`, so its rows start after that one.
static const FieldSchema grant_fields[] = {
    {FIELD(Grant, to, TYPE_TEXT), .flags = FIELD_REQUIRED | FIELD_LATE, .example = "\"nodes\"",
     .doc = "`\"cluster\"`, `\"nodes\"`, or a principal."},
    {FIELD(Grant, role, TYPE_TEXT), .flags = FIELD_REQUIRED | FIELD_LATE, .example = "\"Reader\"",
     .doc = "The role, by the cloud's name or id."},
    {FIELD(Grant, scope, TYPE_TEXT), .flags = FIELD_LATE, .example = "network.id",
     .doc = "What the role holds for (the cluster's resource group or project)."},
    {NAME_FIELD, .clouds = ON_AZURE, .doc = "The role assignment's GUID."},
    {0},
};

const BlockSchema grant_schema = {
    "grant",
    "A cloud role for the cluster, its nodes or a principal. Those that the cluster needs are derived.",
    sizeof(Grant),
    "NAME",
    grant_fields,
    NULL};
static const BlockSchema own_grant_schema = {
    "grant", "A cloud role for this identity.", sizeof(Grant), "NAME", grant_fields + 1, NULL};

static const FieldSchema identity_fields[] = {
    {FIELD(Identity, service_account, TYPE_SERVICE_ACCOUNT), .flags = FIELD_REQUIRED,
     .example = "\"shop/other\"", .doc = "The service account whose pods get it."},
    {FIELD(Identity, create_service_account, TYPE_BOOL), .example = "false",
     .doc = "Creates that service account (unless it is an add-on's)."},
    {FIELD(Identity, via, TYPE_WORD), .clouds = ON_AWS, .words = "pod-identity irsa", .example = "\"irsa\"",
     .doc = "How pods get its credentials (`\"pod-identity\"`)."},
    {FIELD(Identity, presets, TYPE_WORD), .clouds = ON_AWS, .flags = FIELD_LIST | FIELD_MAY_BE_EMPTY,
     .words = "ebs-csi efs-csi load-balancer autoscaler external-dns cert-manager",
     .example = "\"external-dns\"", .doc = "The permissions of well-known controllers."},
    {FIELD(Identity, policies, TYPE_TEXT), .clouds = ON_AWS,
     .flags = FIELD_LIST | FIELD_LATE | FIELD_MAY_BE_EMPTY,
     .example = "\"arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess\"", .doc = "Policy ARNs to attach."},
    {FIELD(Identity, boundary, TYPE_TEXT), .clouds = ON_AWS, .flags = FIELD_LATE,
     .example = "\"arn:aws:iam::111122223333:policy/boundary\"",
     .doc = "The ARN of its permissions boundary."},
    {FIELD(Identity, id, TYPE_TEXT), .flags = FIELD_LATE,
     .example = "\"arn:aws:iam::111122223333:role/existing\"",
     .doc =
         "An existing identity to use: a role's ARN, a managed identity's id, or a service account's email."},
    {NAME_FIELD, .doc = "Its name in the cloud (from the cluster's name and the label, shortened to fit)."},
    {0},
};

static const ChildSchema identity_children[] = {
    {CHILD(Identity, allows, allow_schema), .clouds = ON_AWS},
    {CHILD(Identity, denies, deny_schema), .clouds = ON_AWS},
    {CHILD(Identity, grants, own_grant_schema), .clouds = ON_AZURE | ON_GCP},
    {0},
};

const BlockSchema identity_schema = {
    "identity", "A cloud identity for pods.", sizeof(Identity), "NAME", identity_fields, identity_children};
