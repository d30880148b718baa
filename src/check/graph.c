// The rows for what finishing the graph and printing it report.
#include "check/rule.h"

static const Rule rules[] = {
    {"patch", LEVEL_ERROR, .summary = "A patch does not fit what is generated",
     .explanation = "A patch names something that kc generates, and changes arguments that it has. "
                    "`terraform` takes Terraform's "
                    "spelling, `pulumi` takes Pulumi's, and `k8s` applies only to charts and Kubernetes "
                    "objects. A patch that "
                    "could have no effect is refused rather than ignored.",
     .example = {.bad = "patch \"aws_vpc.this\" { terraform = { instance_tenency = \"dedicated\" } }",
                 .good = "patch \"aws_vpc.this\" { terraform = { instance_tenancy = \"dedicated\" } }"}},
    {"address-clash", LEVEL_ERROR, .summary = "Two blocks generate the same resource or object",
     .explanation =
         "An address (`aws_iam_role.web`, `ConfigMap.default/settings`) and a Helm release's name can each "
         "belong to one thing only, or one would overwrite the other. Rename or remove one of the two.",
     .example = {.bad =
                     "manifest a { object = { apiVersion = \"v1\", kind = \"Namespace\", metadata = { name = "
                     "\"web\" } } }\n"
                     "manifest b { object = { apiVersion = \"v1\", kind = \"Namespace\", metadata = { name = "
                     "\"web\" } } }",
                 .good =
                     "manifest a { object = { apiVersion = \"v1\", kind = \"Namespace\", metadata = { name = "
                     "\"web\" } } }\n"
                     "manifest b { object = { apiVersion = \"v1\", kind = \"Namespace\", metadata = { name = "
                     "\"api\" } } }"}},
    {"dependency-cycle", LEVEL_ERROR, .summary = "A resource needs a value that exists only after it does",
     .explanation =
         "A deploy-time value such as `cluster.endpoint` is known once its resource exists, so nothing that "
         "the resource needs can use it. Write the value out, or take it from an input.",
     .example = {.bad = "patch \"aws_vpc.this\" { terraform = { tags = { Endpoint = cluster.endpoint } } }",
                 .good =
                     "patch \"aws_vpc.this\" { terraform = { tags = { Endpoint = \"api.example.com\" } } }"}},
    {"in-cluster-reference", LEVEL_ERROR,
     .summary = "A value from inside the cluster is used where it cannot be known",
     .explanation =
         "With `in_cluster = \"separate\"`, cloud resources are made before anything inside the cluster, so "
         "they cannot use a value such as `access.NAME.token`. With `\"gitops\"`, outputs cannot either.",
     .example = {.bad = "in_cluster = \"gitops\"\naccess ci { service_account = \"kube-system/ci\", level = "
                        "\"view\" }\n"
                        "output token { value = access.ci.token }",
                 .good = "in_cluster = \"separate\"\naccess ci { service_account = \"kube-system/ci\", level "
                         "= \"view\" }\n"
                         "output token { value = access.ci.token }"}},
    {"pulumi-value", LEVEL_WARNING, .summary = "Pulumi cannot carry a value as it is",
     .explanation = "Pulumi holds numbers as doubles, which round integers from 2^53 up, so the Pulumi "
                    "program has such an integer as text; quote it to make the outputs agree. Pulumi's SDK "
                    "for JavaScript also loses a map's key `__proto__`.",
     .example = {.bad = "output id { value = 9007199254740993 }",
                 .good = "output id { value = \"9007199254740993\" }"}},
    {"internal", LEVEL_ERROR, .summary = "kc built something that its providers do not take",
     .explanation =
         "This is a fault in kc rather than in your file, caught before anything was written. Please report "
         "it, with the file."},
    {0},
};

const Subject graph_rules = {"Generated resources", rules};
