// The schema table: the controllers that EKS runs outside the cluster.
#include "model/schema_rows.h"

#define MEMBERS_FIELD(member)                                                                                \
    FIELD(Capability, member, TYPE_TEXT), .flags = FIELD_LIST, .example = "\"group:0a1b2c3d\""

static const FieldSchema capability_fields[] = {
    {FIELD(Capability, type, TYPE_WORD), .flags = FIELD_REQUIRED, .words = "ack kro argocd",
     .example = "\"kro\"",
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
    {FIELD(Capability, namespace, TYPE_TEXT), .example = "\"delivery\"",
     .doc = "Argo CD's namespace (EKS's own choice)."},
    {FIELD(Capability, identity_center, TYPE_TEXT), .flags = FIELD_LATE,
     .example = "\"arn:aws:sso:::instance/ssoins-0a1b2c3d4e5f6009\"",
     .doc = "The ARN of the IAM Identity Center instance that signs users in to Argo CD, which requires it."},
    {FIELD(Capability, identity_center_region, TYPE_TEXT), .example = "\"us-east-1\"",
     .doc = "That instance's region (the cluster's)."},
    {MEMBERS_FIELD(admins),
     .doc = "Argo CD's admins, each as `\"user:ID\"` or `\"group:ID\"` of Identity Center."},
    {MEMBERS_FIELD(editors), .doc = "Its editors, likewise."},
    {MEMBERS_FIELD(viewers), .doc = "Its viewers, likewise."},
    {FIELD(Capability, endpoints, TYPE_TEXT), .flags = FIELD_LIST | FIELD_LATE,
     .example = "\"vpce-0a1b2c3d4e5f60009\"",
     .doc = "The VPC endpoints through which alone Argo CD can be reached (from anywhere)."},
    {NAME_FIELD, .doc = "Its name in the cloud (the label)."},
    {RENAMED_FROM_FIELD},
    {0},
};

static const ChildSchema capability_children[] = {
    {CHILD(Capability, allows, allow_schema)},
    {CHILD(Capability, denies, deny_schema)},
    {0},
};

const BlockSchema capability_schema = {
    "capability",       "A controller that EKS runs for the cluster. What it has made outlives it.",
    sizeof(Capability), "NAME",
    capability_fields,  capability_children};
