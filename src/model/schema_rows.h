// Shorthand for writing the schema table, and the blocks that its files share.
#ifndef KC_MODEL_SCHEMA_ROWS_H
#define KC_MODEL_SCHEMA_ROWS_H

#include "model/schema.h"

#define FIELD_AS(name_, Block, member, type_) .name = name_, .offset = offsetof(Block, member), .type = type_
#define FIELD(Block, member, type_) FIELD_AS(#member, Block, member, type_)
#define NAME_FIELD FIELD(Head, name, TYPE_TEXT), .example = "\"custom\""
#define RENAMED_FROM_FIELD                                                                                   \
    FIELD(Head, renamed_from, TYPE_TEXT),                                                                    \
        .flags = FIELD_LIST, .example = "\"earlier\"",                                                       \
        .doc = "Its earlier labels, oldest first. Its state moves, and its names in the cloud stay."
#define CHILD(Block, member, schema_) .schema = &(schema_), .offset = offsetof(Block, member)

#define PRESET_NAMES "ebs-csi efs-csi load-balancer autoscaler external-dns cert-manager"

enum { GROUPS = POOL_MANAGED | POOL_SELF_MANAGED };

extern const BlockSchema network_schema, api_schema, firewall_schema, address_schema;
extern const BlockSchema pool_schema, node_pool_schema, node_class_schema;
extern const BlockSchema ssh_schema, volume_schema, on_demand_schema, repair_rule_schema, selector_schema;
extern const BlockSchema allow_schema, deny_schema, identity_provider_schema, capability_schema;
extern const BlockSchema terraform_schema, adopt_schema;
extern const BlockSchema access_schema, identity_schema, grant_schema;
extern const BlockSchema addon_schema, chart_schema, storage_schema, secret_schema, workload_schema,
    manifest_schema;

#endif
