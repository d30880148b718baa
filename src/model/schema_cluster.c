// The schema table: the cluster itself, inputs, outputs and patches.
#include "model/schema_rows.h"

static const FieldSchema input_fields[] = {
    {FIELD(Input, type, TYPE_WORD), .words = "string number bool list", .fallback = "string",
     .example = "\"number\"", .doc = "The type of the value. A list holds strings."},
    {FIELD(Input, description, TYPE_TEXT), .example = "\"Who gets paged\"",
     .doc = "What to tell whoever supplies it."},
    {FIELD_AS("default", Input, fallback, TYPE_ANY), .example = "\"fallback\"",
     .doc = "The value when none is supplied. A secret has none."},
    {FIELD(Input, secret, TYPE_BOOL), .fallback = "false", .example = "true",
     .doc = "Keeps the value, and whatever is built from it, out of plans and generated files."},
    {FIELD(Input, terraform, TYPE_TEXT), .example = "\"terraform.workspace\"",
     .doc = "A Terraform expression to use there in place of a variable."},
    {NAME_FIELD, .doc = "The name of the variable or config key (the label)."},
    {0},
};

const BlockSchema input_schema = {
    "input",       "A value that is supplied at deploy time, and read as `input.NAME`.",
    sizeof(Input), "NAME",
    input_fields,  NULL};

static const FieldSchema output_fields[] = {
    {FIELD(Output, value, TYPE_ANY), .flags = FIELD_REQUIRED | FIELD_LATE, .example = "cluster.endpoint",
     .doc = "What to export."},
    {FIELD(Output, secret, TYPE_BOOL), .fallback = "false", .example = "true",
     .doc = "Hides the value. One that holds a secret is always hidden."},
    {NAME_FIELD, .doc = "The name of the output (the label)."},
    {0},
};

static const BlockSchema output_schema = {
    "output",       "A value to export, beside the cluster's name, endpoint and kubeconfig command.",
    sizeof(Output), "NAME",
    output_fields,  NULL};

static const FieldSchema patch_fields[] = {
    {FIELD(PatchBlock, terraform, TYPE_OBJECT), .flags = FIELD_LATE,
     .example = "{ timeouts = { create = \"45m\" } }",
     .doc = "Merged into the Terraform resource, in Terraform's spelling."},
    {FIELD(PatchBlock, pulumi, TYPE_OBJECT), .flags = FIELD_LATE,
     .example = "{ tags = { patched = \"yes\" } }",
     .doc = "Merged into the Pulumi resource, in Pulumi's spelling."},
    {FIELD(PatchBlock, k8s, TYPE_OBJECT), .flags = FIELD_LATE,
     .example = "{ metadata = { labels = { patched = \"yes\" } } }",
     .doc = "Merged into the object in the k8s folder."},
    {0},
};

static const BlockSchema patch_schema = {"patch",
                                         "Changes one generated resource in a way that no field does.",
                                         sizeof(PatchBlock),
                                         "\"TYPE.NAME\"",
                                         patch_fields,
                                         NULL};

static const FieldSchema cluster_fields[] = {
    {FIELD(Cluster, cloud, TYPE_WORD), .flags = FIELD_REQUIRED, .words = "aws azure gcp",
     .example = "\"aws\"", .doc = "Where the cluster runs: EKS, AKS or GKE."},
    {FIELD(Cluster, region, TYPE_TEXT), .flags = FIELD_REQUIRED, .example = "\"eu-west-1\"",
     .doc = "The cloud's name for the region."},
    {FIELD(Cluster, version, TYPE_MINOR), .flags = FIELD_REQUIRED, .example = "1.36",
     .doc = "The Kubernetes minor version of the control plane."},
    {NAME_FIELD, .doc = "The cluster's name in the cloud (the label)."},
    {FIELD(Cluster, zones, TYPE_ZONES), .example = "2",
     .doc = "How many zones to use, or which (those of the written subnets, else 3 or as many as the region "
            "has)."},
    {FIELD(Cluster, mode, TYPE_WORD), .clouds = ON_GCP, .words = "standard auto", .fallback = "standard",
     .example = "\"auto\"", .doc = "`\"auto\"` is Autopilot: Google runs the nodes, and there are no pools."},
    {FIELD(Cluster, mode, TYPE_WORD), .clouds = ON_AWS | ON_AZURE, .flags = FIELD_CHECKS_ONLY,
     .words = "standard", .fallback = "standard", .example = "\"standard\"",
     .doc = "The nodes are those of the pools."},
    {FIELD(Cluster, account, TYPE_TEXT), .clouds = ON_AWS, .flags = FIELD_LATE, .example = "111122223333",
     .doc = "The only account that an apply may run against."},
    {FIELD(Cluster, subscription, TYPE_TEXT), .clouds = ON_AZURE, .flags = FIELD_LATE,
     .example = "\"11111111-2222-3333-4444-555555555555\"",
     .doc = "The subscription to apply to (that of the credentials)."},
    {FIELD(Cluster, project, TYPE_TEXT), .clouds = ON_GCP, .flags = FIELD_REQUIRED | FIELD_LATE,
     .example = "\"example-other\"", .doc = "The project to apply to."},
    {FIELD(Cluster, resource_group, TYPE_TEXT), .clouds = ON_AZURE, .example = "\"platform\"",
     .doc = "The resource group to create (the cluster's name)."},
    {FIELD(Cluster, tier, TYPE_WORD), .clouds = ON_AZURE, .words = "free standard premium",
     .example = "\"free\"",
     .doc = "The pricing tier (`\"standard\"`, or `\"premium\"` for extended support)."},
    {FIELD(Cluster, support, TYPE_WORD), .words = "standard extended", .example = "\"extended\"",
     .doc = "`\"extended\"` pays to stay on this version after standard support ends; `\"standard\"` lets "
            "the cloud upgrade it then (the cloud's own default)."},
    {FIELD(Cluster, channel, TYPE_WORD), .clouds = ON_AZURE, .words = "none patch stable rapid node-image",
     .example = "\"patch\"", .doc = "The channel of automatic upgrades."},
    {FIELD(Cluster, channel, TYPE_WORD), .clouds = ON_GCP, .words = "none rapid regular stable extended",
     .example = "\"stable\"", .doc = "The release channel."},
    {FIELD(Cluster, unique_suffix, TYPE_BOOL), .clouds = ON_AZURE | ON_GCP, .fallback = "false",
     .example = "true", .doc = "Appends a random suffix to the name in the cloud."},
    {FIELD(Cluster, encryption, TYPE_BOOL_OR_TEXT), .clouds = ON_AWS, .flags = FIELD_LATE, .fallback = "true",
     .example = "false",
     .doc = "Encrypts secrets with a rotating key that kc makes, or with the key of this ARN."},
    {FIELD(Cluster, encryption, TYPE_BOOL_OR_TEXT), .clouds = ON_GCP, .flags = FIELD_LATE,
     .fallback = "false", .example = "true",
     .doc = "Encrypts secrets with a rotating key that kc makes, or with the key of this id."},
    {FIELD(Cluster, logs, TYPE_BOOL_OR_WORDS), .clouds = ON_AWS,
     .words = "api audit authenticator controllerManager scheduler", .fallback = "api audit authenticator",
     .example = "true", .doc = "The control plane's logs to keep: all, none, or these."},
    {FIELD(Cluster, logs, TYPE_BOOL_OR_WORDS), .clouds = ON_AZURE,
     .words = "kube-apiserver kube-audit kube-audit-admin kube-controller-manager kube-scheduler "
              "cluster-autoscaler cloud-controller-manager guard",
     .fallback = "false", .example = "true", .doc = "The control plane's logs to keep: all, none, or these."},
    {FIELD(Cluster, logs, TYPE_BOOL_OR_WORDS), .clouds = ON_GCP,
     .words = "apiserver controller-manager scheduler", .fallback = "false", .example = "true",
     .doc = "The control plane's logs to keep: all, none, or these."},
    {FIELD(Cluster, log_retention, TYPE_DAYS), .least = 1, .example = "365",
     .doc = "How many days to keep logs."},
    {FIELD(Cluster, protect, TYPE_BOOL), .fallback = "false", .example = "true",
     .doc = "Refuses to delete the cluster."},
    {FIELD(Cluster, oidc, TYPE_BOOL), .clouds = ON_AWS, .example = "true",
     .doc = "Creates the IAM OIDC provider (when something uses IRSA or `cluster.oidc_provider`)."},
    {FIELD(Cluster, spot_role, TYPE_BOOL), .clouds = ON_AWS, .fallback = "false", .example = "true",
     .doc =
         "Creates the service-linked role for Spot. An account has only one, so this fails where it exists."},
    {FIELD(Cluster, fleet, TYPE_BOOL), .clouds = ON_GCP, .fallback = "false", .example = "true",
     .doc = "Registers the cluster in its project's fleet."},
    {FIELD(Cluster, vertical_autoscaling, TYPE_BOOL), .clouds = ON_AZURE | ON_GCP, .example = "true",
     .doc = "Runs the vertical pod autoscaler."},
    {FIELD(Cluster, network_tags, TYPE_TEXT), .clouds = ON_GCP, .flags = FIELD_LIST | FIELD_MAY_BE_EMPTY,
     .example = "\"egress\"", .doc = "Network tags for every node."},
    {FIELD(Cluster, node_account, TYPE_TEXT), .clouds = ON_GCP, .flags = FIELD_LATE,
     .example = "\"nodes@example-prod.iam.gserviceaccount.com\"",
     .doc = "An existing service account for the nodes (kc makes one)."},
    {FIELD(Cluster, tags, TYPE_TEXT), .flags = FIELD_MAP | FIELD_LATE, .example = "{ team = \"platform\" }",
     .doc = "Tags, or labels, for every cloud resource that takes them."},
    {FIELD(Cluster, targets, TYPE_WORD), .flags = FIELD_LIST, .words = "terraform pulumi k8s",
     .fallback = "terraform pulumi k8s", .example = "\"terraform\"", .doc = "Which outputs to write."},
    {FIELD(Cluster, in_cluster, TYPE_WORD), .words = "together separate gitops", .fallback = "together",
     .example = "\"separate\"",
     .doc = "Who applies charts and Kubernetes objects: the apply that makes the cluster, a second root or "
            "project, or whatever reads the k8s folder."},
    {0},
};

static const ChildSchema cluster_children[] = {
    {CHILD(Cluster, network, network_schema)},
    {CHILD(Cluster, api, api_schema)},
    {CHILD(Cluster, pools, pool_schema)},
    {CHILD(Cluster, access, access_schema)},
    {CHILD(Cluster, identities, identity_schema)},
    {CHILD(Cluster, grants, grant_schema), .clouds = ON_AZURE | ON_GCP},
    {CHILD(Cluster, firewalls, firewall_schema)},
    {CHILD(Cluster, addons, addon_schema)},
    {CHILD(Cluster, charts, chart_schema)},
    {CHILD(Cluster, storage, storage_schema)},
    {CHILD(Cluster, secrets, secret_schema)},
    {CHILD(Cluster, workloads, workload_schema)},
    {CHILD(Cluster, manifests, manifest_schema)},
    {CHILD(Cluster, addresses, address_schema)},
    {CHILD(Cluster, outputs, output_schema)},
    {CHILD(Cluster, patches, patch_schema)},
    {0},
};

const BlockSchema cluster_schema = {"cluster",       "One Kubernetes cluster, and what surrounds it.",
                                    sizeof(Cluster), "NAME",
                                    cluster_fields,  cluster_children};
