// A node group's image, disks, SSH access and other settings of the launch template.
#include "import/eksctl/eksctl.h"

#include <string.h>

static const struct {
    const char *family, *image;
    const char *difference; // or NULL
} FAMILIES[] = {
    {"AmazonLinux2023", "al2023", NULL},
    {"AmazonLinux2", "al2", NULL},
    {"Bottlerocket", "bottlerocket", NULL},
    {"BottlerocketFips", "bottlerocket", "kc has no FIPS image; name one in image_id"},
    {"Ubuntu2604 Ubuntu2404 Ubuntu2204 Ubuntu2004 Ubuntu1804", "ubuntu", NULL},
    {"UbuntuPro2604 UbuntuPro2404 UbuntuPro2204 UbuntuPro2004", "ubuntu",
     "kc has no Ubuntu Pro image; name one in image_id"},
    {"WindowsServer2019CoreContainer WindowsServer2019FullContainer", "windows2019", NULL},
    {"WindowsServer2022CoreContainer WindowsServer2022FullContainer", "windows2022", NULL},
    {"WindowsServer2025CoreContainer WindowsServer2025FullContainer", "windows2025", NULL},
};

// Where the image that kc would look up is not the one that the family names.
static void judge_family(Group *group, Key *family, const char *difference) {
    int minor = group->eksctl->site->version.minor;
    const char *ubuntu = minor >= 31 ? "Ubuntu2404" : "Ubuntu2204";
    if (difference) {
        key_leave(family, "%s", difference);
    } else if (text_equal(group->image, "ubuntu") && !key_is(family, ubuntu)) {
        key_leave(family, "on this version kc runs %s; name another image in image_id", ubuntu);
    } else if (text_equal(group->image, "al2") && minor >= 33) {
        key_retire(family,
                   "Amazon Linux 2 has no image after Kubernetes 1.32; the nearest that works is al2023");
        group->image = "al2023";
    }
}

static void import_image(Group *group) {
    Key *family = key_at(group->key, "amiFamily");
    Key *ami = key_at(group->key, "ami");
    if (key_is(ami, "auto auto-ssm static")) {
        key_agrees(ami);
        ami = NULL;
    }
    const char *name = needed_text(group->eksctl->site, family, "AmazonLinux2023");
    group->image = NULL;
    for (size_t i = 0; i < COUNT_OF(FAMILIES) && !group->image && !has_placeholder(key_text(family)); i++) {
        if (!key_is(family, FAMILIES[i].family))
            continue;
        group->image = FAMILIES[i].image;
        if (!ami)
            judge_family(group, family, FAMILIES[i].difference);
    }
    if (!group->image) {
        group->image = "al2023";
        key_leave(family, has_placeholder(key_text(family))
                              ? "its value decides what to write; give it with --set NAME=VALUE"
                              : "kc has no such image, so the pool has al2023");
    }
    if (text_equal(group->image, "al2023"))
        key_agrees(family);
    else
        draft_text(group->pool, "image", group->image, family);
    if (!ami && name && text_ends_with(text_lower(group->arena, name), "fullcontainer"))
        draft_text(group->pool, "windows_edition", "full", NULL);
    draft_set(group->pool, "image_id", as_text(ami));
    Key *release = key_at(group->key, "releaseVersion");
    if (group->eksctl->site->version_moved && !text_equal(group->image, "bottlerocket"))
        key_retire(
            release,
            "it is an image of a retired Kubernetes; the nearest that works is the newest of this version");
    else
        draft_set(group->pool, "image_version", as_text(release));
    key_agrees_if(key_at(group->key, "containerRuntime"), "containerd");
}

static void import_volume(Draft *block, Key *volume, bool encrypted_unasked) {
    Key *size = key_at(volume, "volumeSize");
    Key *type = key_at(volume, "volumeType");
    if (key_text(size))
        draft_set(block, "size",
                  phrase_for(size, PHRASE_BARE,
                             has_placeholder(size->text) ? size->text
                                                         : text_format(block->arena, "%sGi", size->text)));
    if (key_is(type, "gp3"))
        key_agrees(type);
    else
        draft_set(block, "type", as_text(type));
    Key *iops = key_at(volume, "volumeIOPS");
    Key *throughput = key_at(volume, "volumeThroughput");
    if (key_is(type, "gp2 sc1 st1"))
        key_agrees(iops); // eksctl passes these on only where the type has them
    else if (!draft_set(block, "iops", as_bare(iops)) && key_is(type, "io1 io2"))
        draft_code(block, "iops", "100", NULL);
    if (key_is(type, "gp2 sc1 st1 io1 io2"))
        key_agrees(throughput);
    else
        draft_set(block, "throughput", as_bare(throughput));
    Key *encrypted = key_at(volume, "volumeEncrypted");
    if (key_enabled(encrypted))
        draft_code(block, "encrypted", "true", encrypted);
    else if (encrypted_unasked)
        draft_code(block, "encrypted", "false", NULL);
    draft_set(block, "key", as_text(key_at(volume, "volumeKmsKeyID")));
}

static void import_disks(const Group *group) {
    import_volume(draft_part(group->pool, "disk"), group->key, false);
    Key *device = key_at(group->key, "volumeName");
    if (key_is(device, usual_device(group->image)))
        key_agrees(device);
    else
        key_leave(device, "kc's `disk` is %s on this image; a `volume` block adds another",
                  usual_device(group->image));
    Keys volumes = key_items(key_at(group->key, "additionalVolumes"));
    EACH (Key, volume, volumes) {
        Key *name = key_at(volume, "volumeName");
        Draft *block = draft_block(group->pool, "volume", last_part(name), volume);
        draft_set(block, "device", as_text(name));
        draft_code(block, "size", "80Gi", NULL);
        import_volume(block, volume, true);
        draft_set(block, "snapshot", as_text(key_at(volume, "snapshotID")));
    }
}

// kc reads no file outside the project, so the key is asked for.
static Phrase *key_in_file(const Group *group, Key *path) {
    const char *description =
        text_format(group->arena, "The contents of %s", key_text(path) ? path->text : "~/.ssh/id_rsa.pub");
    return phrase_citing(
        phrase_new(group->arena, PHRASE_TEXT, ask(group->eksctl->site, "ssh_public_key", description)), path);
}

static Phrase *ssh_sources(const Group *group, Key *groups) {
    const Eksctl *eksctl = group->eksctl;
    if (groups)
        return as_list(groups, PHRASE_TEXT);
    return phrase_new(
        group->arena, PHRASE_BARE,
        group->public   ? "0.0.0.0/0"
        : eksctl->range ? eksctl->range
                        : ask(eksctl->site, "vpc_range", "The range of the VPC, from which SSH is allowed"));
}

static void import_ssh(const Group *group) {
    Key *ssh = key_at(group->key, "ssh");
    Key *allow = key_at(ssh, "allow");
    Key *name = key_at(ssh, "publicKeyName");
    Key *text = key_at(ssh, "publicKey");
    Key *path = key_at(ssh, "publicKeyPath");
    Key *groups = key_at(ssh, "sourceSecurityGroupIds");
    bool allowed = key_enabled(allow) || (!allow && (name || text || path));
    draft_set(group->pool, "ssh.key", as_text(name));
    if (!allowed) {
        key_agrees(text);
        key_agrees(path);
        key_agrees(groups);
        return;
    }
    if (!name)
        draft_set(group->pool, "ssh.public_key", text ? as_text(text) : key_in_file(group, path));
    draft_set(group->pool, "ssh.from", ssh_sources(group, groups));
    key_agrees(allow);
}

static void import_security_groups(const Group *group) {
    Key *section = key_at(group->key, "securityGroups");
    Key *shared = key_at(group->eksctl->config, "vpc.sharedNodeSecurityGroup");
    Phrase *groups = phrase_new(group->arena, PHRASE_LIST, NULL);
    if (!group->managed && !key_is(key_at(section, "withShared"), "false"))
        phrase_add(groups, as_text(shared));
    Keys attached = key_items(key_at(section, "attachIDs"));
    EACH (Key, id, attached)
        phrase_add(groups, as_text(id));
    draft_set(group->pool, "security_groups", phrase_if_any(groups));
    static const char *const switches[] = {"withShared", "withLocal"};
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        Key *key = key_at(section, switches[i]);
        if (group->managed)
            key_agrees_if(key, "false"); // it has neither
        else if (key_disabled(key))
            key_leave(key, "kc's own security group is on all nodes");
    }
}

static void import_metadata(const Group *group) {
    Key *only_host = key_at(group->key, "disablePodIMDS");
    Key *only_tokens = key_at(group->key, "disableIMDSv1");
    bool closed = key_enabled(only_host);
    if (closed)
        draft_code(group->pool, "metadata_hops", "1", only_host);
    if (key_disabled(only_tokens) && !closed)
        draft_code(group->pool, "metadata_v1", "true", only_tokens);
    else
        key_agrees_if(only_tokens, "false");
}

void import_node_settings(Group *group) {
    static const Copy copies[] = {
        {"maxPodsPerNode", "max_pods", COPY_BARE},
        {"ebsOptimized", "ebs_optimized", COPY_FLAG},
        {"enableDetailedMonitoring", "detailed_monitoring", COPY_FLAG},
        {"cpuCredits", "cpu_credits", COPY_TEXT},
        {"efaEnabled", "efa", COPY_FLAG},
        {"enclaveEnabled", "enclaves", COPY_FLAG},
        {"placement.groupName", "placement_group", COPY_TEXT},
        {0},
    };
    import_image(group);
    import_disks(group);
    import_ssh(group);
    import_security_groups(group);
    import_metadata(group);
    draft_copy(group->pool, group->key, copies);
}
