// The schema table: the cluster itself, its inputs and outputs, and how it joins other code.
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

static const BlockSchema input_schema = {
    BLOCK("input", Input, input_fields), .label = "NAME",
    .doc = "A value that is supplied at deploy time, and read as `input.NAME`."};

static const FieldSchema maintenance_fields[] = {
    {FIELD(Maintenance, days, TYPE_WORD), .flags = FIELD_LIST,
     .words = "monday tuesday wednesday thursday friday saturday sunday",
     .example = "[\"saturday\", \"sunday\"]", .doc = "The days on which a window opens (every day)."},
    {FIELD(Maintenance, start, TYPE_TEXT), .flags = FIELD_REQUIRED, .example = "\"02:00\"",
     .doc = "When it opens, as HH:MM in UTC."},
    {FIELD(Maintenance, duration, TYPE_DURATION), .fallback = "4h", .example = "8h",
     .doc = "How long it stays open."},
    {0},
};

const BlockSchema maintenance_schema = {BLOCK("maintenance", Maintenance, maintenance_fields),
                                        .doc = "When the cloud may upgrade the cluster by itself."};

const BlockSchema secrets_key_schema = {BLOCK("secrets_key", SecretsKey, NULL),
                                        .doc = "The key that kc makes for `encryption`."};

const BlockSchema autoscaler_schema = {BLOCK("autoscaler", Head, NULL),
                                       .doc = "The settings of the cloud's own cluster autoscaler."};

static const FieldSchema output_fields[] = {
    {FIELD(Output, value, TYPE_ANY), .flags = FIELD_REQUIRED | FIELD_LATE, .example = "cluster.endpoint",
     .doc = "What to export."},
    {FIELD(Output, secret, TYPE_BOOL), .fallback = "false", .example = "true",
     .doc = "Hides the value. One that holds a secret is always hidden."},
    {NAME_FIELD, .doc = "The name of the output (the label)."},
    {0},
};

static const BlockSchema output_schema = {
    BLOCK("output", Output, output_fields), .label = "NAME",
    .doc = "A value to export, beside the cluster's name, endpoint and kubeconfig command."};

static const FieldSchema patch_fields[] = {
    {FIELD(PatchBlock, set, TYPE_OBJECT), .flags = FIELD_LATE, .example = "{ tags = { patched = \"yes\" } }",
     .doc = "Merged into it in every output, in the words of the Terraform provider or of Kubernetes."},
    {FIELD(PatchBlock, terraform, TYPE_OBJECT), .flags = FIELD_LATE,
     .example = "{ timeouts = { create = \"45m\" } }",
     .doc = "Merged into the Terraform resource alone, after `set`."},
    {FIELD(PatchBlock, pulumi, TYPE_OBJECT), .flags = FIELD_LATE,
     .example = "{ tags = { patched = \"yes\" } }",
     .doc = "Merged into the Pulumi resource alone, after `set`, in Pulumi's spelling."},
    {FIELD(PatchBlock, k8s, TYPE_OBJECT), .flags = FIELD_LATE,
     .example = "{ metadata = { labels = { patched = \"yes\" } } }",
     .doc = "Merged into the object in the k8s folder alone, after `set`."},
    {FIELD(PatchBlock, remove, TYPE_BOOL), .fallback = "false", .example = "true",
     .doc = "Leaves it out of every output. On a running cluster, the next apply deletes it."},
    {0},
};

static const BlockSchema patch_schema = {
    BLOCK("patch", PatchBlock, patch_fields), .label = "\"TYPE.NAME\"",
    .doc = "Changes or removes one generated resource where no field does."};

static const FieldSchema resource_fields[] = {
    {FIELD(ResourceBlock, set, TYPE_OBJECT), .flags = FIELD_LATE, .example = "{ description = \"Backups\" }",
     .doc = "Its arguments, in the words of the Terraform provider."},
    {FIELD(ResourceBlock, protect, TYPE_BOOL), .example = "true",
     .doc = "Refuses to delete or replace it (`true` for a type that holds data)."},
    {AFTER_FIELD},
    {RENAMED_FROM_FIELD},
    {0},
};

static const BlockSchema resource_schema = {
    BLOCK("resource", ResourceBlock, resource_fields), .label = "\"TYPE.NAME\"",
    .doc = "A cloud resource that kc does not generate, such as a key or a DNS zone. Other blocks read it as "
           "`resource.TYPE.NAME.ATTRIBUTE`."};

static const FieldSchema adopt_fields[] = {
    {FIELD(AdoptBlock, from, TYPE_TEXT), .example = "\"module.web.helm_release.this[0]\"",
     .doc = "Its address in the same Terraform state, for a `moved` block."},
    {FIELD(AdoptBlock, id, TYPE_TEXT), .example = "\"default/web\"",
     .doc = "Its id, as the provider imports it. Beside `from`, only Pulumi uses it."},
    {0},
};

static const BlockSchema adopt_schema = {BLOCK("adopt", AdoptBlock, adopt_fields), .label = "\"TYPE.NAME\"",
                                         .doc = "Takes over a resource that exists, instead of creating it."};

static const FieldSchema terraform_fields[] = {
    {FIELD(TerraformBlock, module, TYPE_BOOL), .fallback = "false", .example = "true",
     .doc = "Writes a child module, whose providers the calling root configures."},
    {FIELD(TerraformBlock, backend, TYPE_ANY),
     .example = "{ s3 = { bucket = \"state\", key = \"demo.tfstate\", region = \"us-east-2\" } }",
     .doc = "Where the state is kept: `{ TYPE = { settings } }`, or `\"TYPE\"` to leave the settings to "
            "`terraform init -backend-config`."},
    {FIELD(TerraformBlock, forget, TYPE_TEXT), .flags = FIELD_LIST, .example = "\"module.database\"",
     .doc = "Resources and modules that Terraform is to take out of the state and leave as they are, through "
            "`removed` blocks. An entry covers all instances but those that `adopt` moves."},
    {FIELD(TerraformBlock, providers, TYPE_TEXT), .flags = FIELD_MAP,
     .example = "{ kubernetes = \"~> 3.1.0\" }",
     .doc = "Version constraints for `required_providers`, by provider (`~>` the version that kc is tested "
            "with)."},
    {0},
};

static const BlockSchema terraform_schema = {BLOCK("terraform", TerraformBlock, terraform_fields),
                                             .doc = "How the Terraform output fits into a code base."};

static const FieldSchema pulumi_fields[] = {
    {FIELD(PulumiBlock, providers, TYPE_TEXT), .flags = FIELD_MAP, .example = "{ kubernetes = \"^4.34.2\" }",
     .doc = "Version ranges for `package.json`, by the name after `@pulumi/` (exactly the version that kc is "
            "tested with)."},
    {0},
};

static const BlockSchema pulumi_schema = {BLOCK("pulumi", PulumiBlock, pulumi_fields),
                                          .doc = "How the Pulumi output fits into a code base."};

static const FieldSchema cluster_fields[] = {
    {FIELD(Cluster, cloud, TYPE_WORD), .flags = FIELD_REQUIRED, .example = "\"aws\"",
     .doc = "Where the cluster runs: EKS, AKS or GKE."},
    {FIELD(Cluster, region, TYPE_TEXT), .flags = FIELD_REQUIRED, .example = "\"eu-west-1\"",
     .doc = "The cloud's name for the region."},
    {FIELD(Cluster, version, TYPE_MINOR), .flags = FIELD_REQUIRED, .example = "1.36",
     .doc = "The Kubernetes minor version of the control plane."},
    {NAME_FIELD, .doc = "The cluster's name in the cloud (the label)."},
    {FIELD(Cluster, zones, TYPE_ZONES), .example = "2",
     .doc = "How many zones to use, or which (those of the written subnets, else 3 or as many as the region "
            "has)."},
    {FIELD(Cluster, support, TYPE_WORD), .words = "standard extended", .example = "\"extended\"",
     .doc = "`\"extended\"` pays to stay on this version after standard support ends; `\"standard\"` lets "
            "the cloud upgrade it then (the cloud's own default)."},
    {FIELD(Cluster, protect, TYPE_BOOL), .fallback = "true", .example = "false",
     .doc = "Stops any plan that would destroy or replace the cluster. Write `false` for a throwaway one."},
    {FIELD(Cluster, tags, TYPE_TEXT), .flags = FIELD_MAP | FIELD_LATE, .example = "{ team = \"platform\" }",
     .doc = "Tags, or labels, for every cloud resource that takes them."},
    {FIELD(Cluster, names, TYPE_TEXT), .flags = FIELD_MAP,
     .example = "{ \"aws_iam_role.cluster\" = \"eks-prod\" }",
     .doc = "The exact names of generated resources, by their addresses in the Terraform output."},
    {FIELD(Cluster, targets, TYPE_WORD), .flags = FIELD_LIST, .words = "terraform pulumi k8s",
     .fallback = "terraform pulumi k8s", .example = "\"terraform\"", .doc = "Which outputs to write."},
    {FIELD(Cluster, in_cluster, TYPE_WORD), .words = "together separate gitops", .fallback = "together",
     .example = "\"separate\"",
     .doc = "Who applies charts and Kubernetes objects: the apply that makes the cluster, a second root or "
            "project, or whatever reads the k8s folder."},
    {FIELD(Cluster, autoscaler_profile, TYPE_WORD), .words = "balanced optimize-utilization",
     .example = "\"optimize-utilization\"",
     .doc = "Whether the cluster autoscaler keeps spare room, or removes nodes sooner (`\"balanced\"`)."},
    {RENAMED_FROM_FIELD},
    {0},
};

static const ChildSchema cluster_children[] = {
    {CHILD(Cluster, network, network_schema)},
    {CHILD(Cluster, api, api_schema)},
    {CHILD(Cluster, pools, pool_schema)},
    {CHILD(Cluster, access, access_schema)},
    {CHILD(Cluster, identities, identity_schema)},
    {CHILD(Cluster, firewalls, firewall_schema)},
    {CHILD(Cluster, addons, addon_schema)},
    {CHILD(Cluster, namespaces, namespace_schema)},
    {CHILD(Cluster, charts, chart_schema)},
    {CHILD(Cluster, storage, storage_schema)},
    {CHILD(Cluster, secrets, secret_schema)},
    {CHILD(Cluster, workloads, workload_schema)},
    {CHILD(Cluster, manifests, manifest_schema)},
    {CHILD(Cluster, addresses, address_schema)},
    {CHILD(Cluster, outputs, output_schema)},
    {CHILD(Cluster, resources, resource_schema)},
    {CHILD(Cluster, patches, patch_schema)},
    {CHILD(Cluster, adoptions, adopt_schema)},
    {CHILD(Cluster, terraform, terraform_schema)},
    {CHILD(Cluster, pulumi, pulumi_schema)},
    {0},
};

static const BlockSchema cluster_schema = {BLOCK("cluster", Cluster, cluster_fields), .label = "NAME",
                                           .children = cluster_children,
                                           .doc = "One Kubernetes cluster, and what surrounds it."};

static const FieldSchema file_fields[] = {
    {.name = "requires",
     .type = TYPE_RELEASE,
     .example = "0.1",
     .doc = "The oldest release of kc that may compile this file."},
    {0},
};
static const ChildSchema file_children[] = {{.schema = &cluster_schema}, {.schema = &input_schema}, {0}};
const BlockSchema file_schema = {.kind = "the top level", .fields = file_fields, .children = file_children};
