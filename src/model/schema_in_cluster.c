// The schema table: who may use the cluster, and what runs in it.
#include "model/schema_rows.h"

static const FieldSchema access_fields[] = {
    {FIELD(Access, service_account, TYPE_SERVICE_ACCOUNT), .example = "\"kube-system/automation\"",
     .doc = "In place of a principal, a service account to make. `access.NAME.token` is its token."},
    {FIELD(Access, level, TYPE_WORD), .words = "admin edit view", .example = "\"edit\"",
     .doc = "What it may do; required unless `groups`, `policies` or `node_type` is given."},
    {FIELD(Access, namespaces, TYPE_TEXT), .flags = FIELD_LIST, .example = "\"shop\"",
     .doc = "The only namespaces in which `level` holds (all)."},
    {FIELD(Access, deployer, TYPE_BOOL), .example = "true",
     .doc = "Marks who runs the apply, so that charts and objects wait for its access (the only admin "
            "principal). On GKE, the other admins then get bindings in place of a role in IAM."},
    {NAME_FIELD, .doc = "The name of its bindings, on AWS the principal's user name in the cluster, and on "
                        "Azure its role's description."},
    {RENAMED_FROM_FIELD},
    {0},
};

const BlockSchema access_schema = {
    BLOCK("access", Access, access_fields), .label = "NAME",
    .doc = "Who may use the cluster. Whoever runs the apply gets nothing unless named here."};

// An identity's own grant has no `to`, so its rows start after that one.
static const FieldSchema grant_fields[] = {
    {FIELD(Grant, to, TYPE_TEXT), .flags = FIELD_REQUIRED | FIELD_LATE, .example = "\"nodes\"",
     .doc = "`\"cluster\"`, `\"nodes\"`, or a principal."},
    {FIELD(Grant, role, TYPE_TEXT), .flags = FIELD_REQUIRED | FIELD_LATE, .example = "\"Reader\"",
     .doc = "The role, by the cloud's name or id."},
    {FIELD(Grant, scope, TYPE_TEXT), .flags = FIELD_LATE, .example = "network.id",
     .doc = "What the role holds for (the cluster's resource group or project)."},
    {RENAMED_FROM_FIELD},
    {0},
};

const BlockSchema own_grant_schema = {BLOCK("grant", Grant, grant_fields + 1), .label = "NAME",
                                      .doc = "A cloud role for this identity."};

static const FieldSchema identity_fields[] = {
    {FIELD(Identity, service_account, TYPE_SERVICE_ACCOUNT), .flags = FIELD_REQUIRED,
     .example = "\"shop/other\"", .doc = "The service account whose pods get it."},
    {FIELD(Identity, create_service_account, TYPE_BOOL), .example = "false",
     .doc = "Creates that service account (unless it is an add-on's)."},
    {FIELD(Identity, id, TYPE_TEXT), .flags = FIELD_LATE,
     .example = "\"arn:aws:iam::111122223333:role/existing\"",
     .doc =
         "An existing identity to use: a role's ARN, a managed identity's id, or a service account's email."},
    {NAME_FIELD, .doc = "Its name in the cloud (from the cluster's name and the label, shortened to fit)."},
    {FIELD(Identity, labels, TYPE_TEXT), .flags = FIELD_MAP, .example = "{ owner = \"shop\" }",
     .doc = "Labels for the service account that kc creates."},
    {FIELD(Identity, annotations, TYPE_TEXT), .flags = FIELD_MAP | FIELD_LATE,
     .example = "{ owner = \"shop\" }", .doc = "Annotations for the service account that kc creates."},
    {RENAMED_FROM_FIELD},
    {0},
};

const BlockSchema identity_schema = {BLOCK("identity", Identity, identity_fields), .label = "NAME",
                                     .doc = "A cloud identity for pods."};

const BlockSchema grant_schema = {
    BLOCK("grant", Grant, grant_fields), .label = "NAME",
    .doc =
        "A cloud role for the cluster, its nodes or a principal. Those that the cluster needs are derived."};

static const FieldSchema addon_fields[] = {
    {FIELD(Addon, enabled, TYPE_BOOL), .fallback = "true", .example = "false",
     .doc = "`false` leaves out an add-on that is implied."},
    {0},
};

const BlockSchema addon_schema = {BLOCK("addon", Addon, addon_fields), .label = "NAME",
                                  .doc = "An add-on that kc knows by name, or any that EKS manages. Those "
                                         "that the cluster needs are implied; the block tunes them."};

static const FieldSchema namespace_fields[] = {
    {FIELD(Namespace, labels, TYPE_TEXT), .to = {"Namespace", "metadata.labels"},
     .flags = FIELD_MAP | FIELD_LATE, .example = "{ \"pod-security.kubernetes.io/enforce\" = \"baseline\" }",
     .doc = "Its labels. Those that others have set stay."},
    {FIELD(Namespace, annotations, TYPE_TEXT), .to = {"Namespace", "metadata.annotations"},
     .flags = FIELD_MAP | FIELD_LATE, .example = "{ owner = \"shop\" }",
     .doc = "Its annotations. Those that others have set stay."},
    {AFTER_FIELD},
    {NAME_FIELD, .doc = "Its name, which the `namespace` of other blocks takes (from the label)."},
    {RENAMED_FROM_FIELD},
    {0},
};

const BlockSchema namespace_schema = {BLOCK("namespace", Namespace, namespace_fields), .label = "NAME",
                                      .doc = "A namespace, new or existing. Whatever is in it waits for it, "
                                             "and removing the block never deletes it."};

static const FieldSchema chart_fields[] = {
    {FIELD(Chart, repository, TYPE_TEXT), .to = {"helm_release", "repository"},
     .example = "\"oci://registry.example.org/charts\"", .doc = "An `https://` or `oci://` repository."},
    {FIELD(Chart, chart, TYPE_TEXT), .to = {"helm_release", "chart"}, .example = "\"other\"",
     .doc = "The chart's name there (the label)."},
    {FIELD(Chart, version, TYPE_TEXT), .to = {"helm_release", "version"}, .example = "2.0.1",
     .doc = "The chart's version (the newest at each apply)."},
    {FIELD(Chart, path, TYPE_CHART_FOLDER), .example = "\"charts/web\"",
     .doc = "A folder of the project that holds the chart, in place of a repository."},
    {FIELD(Chart, namespace, TYPE_TEXT), .example = "\"platform\"",
     .doc = "Where to install it (its identity's namespace, else `\"default\"`)."},
    {FIELD(Chart, values, TYPE_OBJECT), .flags = FIELD_LATE, .example = "{ replicaCount = 2 }",
     .doc = "Its values."},
    {FIELD(Chart, pool, TYPE_BLOCK_NAME), .words = "pool", .example = "\"general\"",
     .doc = "Sets the values `nodeSelector` and `tolerations` for this pool."},
    {FIELD(Chart, identity, TYPE_BLOCK_NAME), .words = "identity", .example = "\"app\"",
     .doc = "Sets the value `serviceAccount` for this identity."},
    {AFTER_FIELD},
    {NAME_FIELD, .doc = "The name of the release (from the label)."},
    {RENAMED_FROM_FIELD},
    {0},
};

const BlockSchema chart_schema = {BLOCK("chart", Chart, chart_fields), .label = "NAME",
                                  .doc = "A Helm chart to install."};

static const FieldSchema storage_fields[] = {
    {FIELD(Storage, driver, TYPE_TEXT), .fallback = "disk", .example = "\"csi.example.org\"",
     .doc = "`\"disk\"`, `\"file\"`, or the name of a CSI driver."},
    {FIELD(Storage, type, TYPE_TEXT), .example = "\"gp2\"", .doc = "The volume type, in the cloud's words."},
    {FIELD(Storage, filesystem, TYPE_TEXT), .example = "\"xfs\"", .doc = "What to format volumes with."},
    {FIELD(Storage, reclaim, TYPE_WORD),
     .to = {"StorageClass", "reclaimPolicy", "delete=Delete retain=Retain"}, .words = "delete retain",
     .fallback = "delete", .example = "\"retain\"",
     .doc = "What becomes of a volume when its claim is deleted."},
    {"expandable", TYPE_BOOL, .to = {"StorageClass", "allowVolumeExpansion"}, .fallback = "true",
     .example = "false", .doc = "Lets claims grow."},
    {FIELD(Storage, per_zone, TYPE_BOOL), .fallback = "false", .example = "true",
     .doc = "Makes a class for each zone, named NAME-ZONE."},
    {FIELD_AS("default", Storage, is_default, TYPE_BOOL), .fallback = "false", .example = "true",
     .doc = "Serves claims that name no class."},
    {"mount_options", TYPE_TEXT, .to = {"StorageClass", "mountOptions", .omits_empty = true},
     .flags = FIELD_LIST | FIELD_MAY_BE_EMPTY, .example = "\"noatime\"", .doc = "Options for mounting."},
    {FIELD(Storage, parameters, TYPE_TEXT), .flags = FIELD_MAP | FIELD_LATE, .example = "{ iops = 4000 }",
     .doc = "Merged over the driver's parameters."},
    {AFTER_FIELD},
    {NAME_FIELD, .doc = "The name of the class (from the label)."},
    {RENAMED_FROM_FIELD},
    {0},
};

const BlockSchema storage_schema = {BLOCK("storage", Storage, storage_fields), .label = "NAME",
                                    .doc = "A storage class."};

static const FieldSchema secret_fields[] = {
    {FIELD(Secret, namespace, TYPE_TEXT), .fallback = "default", .example = "\"platform\"",
     .doc = "Its namespace."},
    {FIELD(Secret, data, TYPE_TEXT), .to = {"Secret", "stringData"},
     .flags = FIELD_REQUIRED | FIELD_MAP | FIELD_LATE, .example = "{ endpoint = cluster.endpoint }",
     .doc = "Its keys. Text written here is in the generated files, so take secrets from secret inputs."},
    {AFTER_FIELD},
    {NAME_FIELD, .doc = "Its name (from the label)."},
    {RENAMED_FROM_FIELD},
    {0},
};

const BlockSchema secret_schema = {BLOCK("secret", Secret, secret_fields), .label = "NAME",
                                   .doc = "A Kubernetes Secret."};

static const FieldSchema workload_fields[] = {
    {FIELD(Workload, image, TYPE_TEXT), .flags = FIELD_REQUIRED | FIELD_LATE,
     .example = "\"registry.example.org/app:2.0\"", .doc = "The container image."},
    {FIELD(Workload, namespace, TYPE_TEXT), .example = "\"platform\"",
     .doc = "Its namespace (its identity's, else `\"default\"`)."},
    {FIELD(Workload, replicas, TYPE_INTEGER), .to = {"Deployment", "spec.replicas"}, .flags = FIELD_LATE,
     .most = 2147483647, .fallback = "1", .example = "2", .doc = "How many pods."},
    {FIELD(Workload, cpu, TYPE_QUANTITY), .fallback = "100m", .example = "500m",
     .doc = "The CPU that each pod requests."},
    {FIELD(Workload, memory, TYPE_QUANTITY), .example = "512Mi",
     .doc = "The memory that each pod requests, and is limited to."},
    {FIELD(Workload, ephemeral_storage, TYPE_QUANTITY), .example = "1Gi",
     .doc = "The local disk that each pod requests, and is limited to."},
    {FIELD(Workload, env, TYPE_TEXT), .flags = FIELD_MAP | FIELD_LATE, .example = "{ MODE = \"batch\" }",
     .doc = "Environment variables."},
    {FIELD(Workload, secret_env, TYPE_TEXT), .flags = FIELD_MAP, .example = "{ TOKEN = \"app/token\" }",
     .doc = "Environment variables from secrets, each as `\"secret/key\"`."},
    {FIELD(Workload, pool, TYPE_BLOCK_NAME), .words = "pool", .example = "\"general\"",
     .doc = "Where it runs (any Linux node without taints)."},
    {FIELD(Workload, identity, TYPE_BLOCK_NAME), .words = "identity", .example = "\"app\"",
     .doc = "Its cloud identity."},
    {FIELD(Workload, run_as_root, TYPE_BOOL), .fallback = "false", .example = "true",
     .doc = "Lets it run as the image's user, even root. Otherwise it runs as user 65532."},
    {FIELD(Workload, writable_root, TYPE_BOOL), .fallback = "false", .example = "true",
     .doc = "Lets it write anywhere. Otherwise only `/tmp` is writable."},
    {AFTER_FIELD},
    {NAME_FIELD, .doc = "The name of the Deployment (from the label)."},
    {RENAMED_FROM_FIELD},
    {0},
};

const BlockSchema workload_schema = {
    BLOCK("workload", Workload, workload_fields), .label = "NAME",
    .doc = "One hardened Deployment of a single container. Anything more is a `manifest`."};

static const FieldSchema manifest_fields[] = {
    {FIELD(Manifest, object, TYPE_OBJECT), .flags = FIELD_LATE,
     .example = "{ apiVersion = \"v1\", kind = \"ConfigMap\", metadata = { name = \"other\" } }",
     .doc = "One object."},
    {FIELD(Manifest, file, TYPE_DOCUMENTS), .example = "\"objects.yaml\"",
     .doc = "A YAML file with any number of objects."},
    {FIELD(Manifest, release, TYPE_TEXT), .example = "\"shared\"",
     .doc = "What follows `kc-` in the name of the Helm release in which Terraform installs it "
            "(`manifest-LABEL`). "
            "Several blocks may share one."},
    {AFTER_FIELD},
    {NAME_FIELD, .doc = "The name of an `object` that has no `metadata.name` (from the label)."},
    {RENAMED_FROM_FIELD},
    {0},
};

const BlockSchema manifest_schema = {BLOCK("manifest", Manifest, manifest_fields), .label = "NAME",
                                     .doc = "Kubernetes objects, as they are."};
