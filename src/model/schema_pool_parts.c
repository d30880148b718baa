// The schema table: a pool's SSH access, volumes, purchase, repairs and Fargate selectors.
#include "model/schema_rows.h"

static const FieldSchema ssh_fields[] = {
    {FIELD(Ssh, key, TYPE_TEXT), .clouds = ON_AWS, .kinds = GROUPS, .flags = FIELD_LATE,
     .example = "\"operators\"",
     .doc = "The name of an existing key pair, or an OpenSSH public key. A deploy-time value is a name."},
    {FIELD(Ssh, public_key, TYPE_TEXT), .clouds = ON_AWS, .kinds = GROUPS, .flags = FIELD_LATE,
     .example = "\"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f\"",
     .doc = "In place of `key`, an OpenSSH public key that may be known only at deploy time."},
    {FIELD(Ssh, from, TYPE_TEXT), .clouds = ON_AWS, .kinds = GROUPS,
     .flags = FIELD_LIST | FIELD_LATE | FIELD_MAY_BE_EMPTY, .example = "192.168.7.0/24",
     .doc = "The ranges and security groups that may connect (only other nodes)."},
    {FIELD(Ssh, ssm, TYPE_BOOL), .clouds = ON_AWS, .fallback = "false", .example = "true",
     .doc = "Lets Session Manager open a shell, with no key and no open port."},
    {0},
};

const BlockSchema ssh_schema = {"ssh", "Who may log in to the nodes.", sizeof(Ssh), NULL, ssh_fields, NULL};

static const FieldSchema volume_fields[] = {
    {FIELD(Volume, device, TYPE_TEXT), .flags = FIELD_REQUIRED, .example = "\"/dev/xvdg\"",
     .doc = "Its device name."},
    {FIELD(Disk, size, TYPE_DISK_SIZE), .least = 1, .most = 65536, .example = "200Gi",
     .doc = "Its size; a bare number is GiB. Required without `snapshot`."},
    {FIELD(Disk, type, TYPE_WORD), .words = "gp3 gp2 io1 io2 st1 sc1 standard", .fallback = "gp3",
     .example = "\"gp2\"", .doc = "The EBS volume type."},
    {FIELD(Disk, iops, TYPE_INTEGER), .least = 1, .example = "4000",
     .doc = "Provisioned operations a second."},
    {FIELD(Disk, throughput, TYPE_INTEGER), .least = 1, .example = "250", .doc = "Provisioned MiB a second."},
    {FIELD(Disk, encrypted, TYPE_BOOL), .fallback = "true", .example = "false", .doc = "Encrypts it."},
    {FIELD(Disk, key, TYPE_TEXT), .flags = FIELD_LATE,
     .example = "\"arn:aws:kms:us-east-2:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab\"",
     .doc = "The key to encrypt it with (the cloud's own)."},
    {FIELD(Volume, snapshot, TYPE_TEXT), .flags = FIELD_LATE, .example = "\"snap-0a1b2c3d4e5f60009\"",
     .doc = "The snapshot to fill it from."},
    {0},
};

const BlockSchema volume_schema = {
    "volume",       "One more disk for each node, deleted with it. `user_data` formats and mounts it.",
    sizeof(Volume), "NAME",
    volume_fields,  NULL};

static const FieldSchema on_demand_fields[] = {
    {FIELD(OnDemand, base, TYPE_INTEGER), .most = 1000000, .example = "1",
     .doc = "The first nodes, which are always on demand (0)."},
    {FIELD(OnDemand, percent, TYPE_AMOUNT), .example = "25%",
     .doc = "The share of the rest that is on demand (0, or 50% if `capacity` names both)."},
    {0},
};

const BlockSchema on_demand_schema = {
    "on_demand",      "The on-demand machines of a pool that has Spot ones.",
    sizeof(OnDemand), NULL,
    on_demand_fields, NULL};

static const FieldSchema repair_rule_fields[] = {
    {FIELD(RepairRule, condition, TYPE_TEXT), .flags = FIELD_REQUIRED, .example = "\"NetworkingReady\"",
     .doc = "The node condition, as the monitoring agent reports it."},
    {FIELD(RepairRule, reason, TYPE_TEXT), .flags = FIELD_REQUIRED, .example = "\"InterfaceNotUp\"",
     .doc = "The condition's reason."},
    {FIELD(RepairRule, after, TYPE_DURATION), .flags = FIELD_REQUIRED, .example = "20m",
     .doc = "How long it must last, in whole minutes."},
    {FIELD(RepairRule, action, TYPE_WORD), .words = "Replace Reboot NoAction", .fallback = "Replace",
     .example = "\"Reboot\"", .doc = "What EKS then does."},
    {0},
};

const BlockSchema repair_rule_schema = {"repair_rule",      "What `repair` does about one kind of fault.",
                                        sizeof(RepairRule), "NAME",
                                        repair_rule_fields, NULL};

static const FieldSchema selector_fields[] = {
    {FIELD(PodSelector, namespace, TYPE_TEXT), .kinds = POOL_FARGATE, .flags = FIELD_REQUIRED,
     .example = "\"jobs-*\"", .doc = "Their namespace. `*` and `?` are wildcards."},
    {FIELD(PodSelector, labels, TYPE_TEXT), .kinds = POOL_FARGATE, .flags = FIELD_MAP,
     .example = "{ compute = \"fargate\" }", .doc = "Labels that they must all have."},
    {0},
};

const BlockSchema selector_schema = {
    "select", "Pods that run on this Fargate profile.", sizeof(PodSelector), "NAME", selector_fields, NULL};
