// The schema table: how a cluster joins Terraform code and resources that exist already.
#include "model/schema_rows.h"

static const FieldSchema terraform_fields[] = {
    {FIELD(TerraformBlock, module, TYPE_BOOL), .fallback = "false", .example = "true",
     .doc = "Writes a child module, whose providers the calling root configures."},
    {FIELD(TerraformBlock, backend, TYPE_ANY),
     .example = "{ s3 = { bucket = \"state\", key = \"demo.tfstate\", region = \"us-east-2\" } }",
     .doc = "Where the state is kept: `{ TYPE = { settings } }`, or `\"TYPE\"` to leave the settings to "
            "`terraform init -backend-config`."},
    {0},
};

const BlockSchema terraform_schema = {"terraform",
                                      "How the Terraform output fits into a code base.",
                                      sizeof(TerraformBlock),
                                      NULL,
                                      terraform_fields,
                                      NULL};

static const FieldSchema adopt_fields[] = {
    {FIELD(AdoptBlock, from, TYPE_TEXT), .example = "\"module.web.helm_release.this[0]\"",
     .doc = "Its address in the same Terraform state, for a `moved` block."},
    {FIELD(AdoptBlock, id, TYPE_TEXT), .example = "\"default/web\"",
     .doc = "Its id, as the provider imports it. Beside `from`, only Pulumi uses it."},
    {0},
};

const BlockSchema adopt_schema = {"adopt",
                                  "Takes over a resource that exists, instead of creating it.",
                                  sizeof(AdoptBlock),
                                  "\"TYPE.NAME\"",
                                  adopt_fields,
                                  NULL};
