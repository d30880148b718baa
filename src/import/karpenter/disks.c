// An EC2NodeClass's block devices, as `disk` and `volume` where those say exactly the same.
#include "import/karpenter/karpenter.h"

static bool has_only(const Key *map, const char *names) {
    bool only = map && map->kind == VALUE_MAP;
    if (only)
        EACH (const Key, part, map->parts)
            only = only && text_among(part->name, names);
    return only;
}

// Without a type, a volume gets that of the image or EC2's own, which kc cannot know.
static bool is_plain(const Key *mapping, bool holds_pods) {
    const Key *ebs = key_named(mapping, "ebs");
    const Key *size = key_named(ebs, "volumeSize");
    const Key *deleted = key_named(ebs, "deleteOnTermination");
    const Key *encrypted = key_named(ebs, "encrypted");
    const Key *root = key_named(mapping, "rootVolume");
    const Key *device = key_named(mapping, "deviceName");
    return has_only(mapping, "deviceName ebs rootVolume") && device && device->text &&
           has_only(ebs, "volumeSize volumeType iops throughput encrypted kmsKeyID deleteOnTermination") &&
           size && size->text && text_ends_with(size->text, "Gi") && key_named(ebs, "volumeType") &&
           (!deleted || key_is(deleted, "true")) && (!encrypted || key_is(encrypted, "true false")) &&
           (!root || key_is(root, holds_pods ? "true" : "false"));
}

static bool is_encrypted(const Key *mapping) {
    return key_is(key_named(key_named(mapping, "ebs"), "encrypted"), "true");
}

static Key *mapping_of(const Keys *mappings, const char *device) {
    EACH (Key, mapping, *mappings)
        if (key_is(key_named(mapping, "deviceName"), device))
            return mapping;
    return NULL;
}

// kc gives Bottlerocket's own volume 4 GiB of gp3, encrypted like the other.
static bool is_usual_system_volume(const Key *system, const Key *data) {
    const Key *ebs = key_named(system, "ebs");
    return system && is_plain(system, false) &&
           has_only(ebs, "volumeSize volumeType encrypted deleteOnTermination") &&
           key_is(key_named(ebs, "volumeSize"), "4Gi") && key_is(key_named(ebs, "volumeType"), "gp3") &&
           is_encrypted(system) == is_encrypted(data) && !key_named(key_named(data, "ebs"), "kmsKeyID");
}

static void import_volume(Draft *block, Key *mapping) {
    static const Copy copies[] = {{"volumeSize", "size", COPY_BARE}, {"volumeType", "type", COPY_TEXT},
                                  {"iops", "iops", COPY_BARE},       {"throughput", "throughput", COPY_BARE},
                                  {"kmsKeyID", "key", COPY_TEXT},    {0}};
    Key *ebs = key_named(mapping, "ebs");
    draft_copy(block, ebs, copies);
    if (!is_encrypted(mapping))
        draft_code(block, "encrypted", "false", NULL);
    key_agrees(key_named(ebs, "encrypted"));
    key_agrees(key_named(ebs, "deleteOnTermination"));
    key_agrees(key_named(mapping, "rootVolume"));
}

static bool import_mappings(Draft *pool, const Keys *mappings, const char *image) {
    bool bottlerocket = text_equal(image, "bottlerocket");
    Key *data = mapping_of(mappings, usual_device(image));
    Key *system = bottlerocket ? mapping_of(mappings, "/dev/xvda") : NULL;
    bool plain = data && (!bottlerocket || is_usual_system_volume(system, data));
    EACH (Key, mapping, *mappings)
        plain = plain && is_plain(mapping, mapping == data);
    if (!plain)
        return false;
    key_agrees(system);
    key_agrees(key_named(data, "deviceName"));
    import_volume(draft_part(pool, "disk"), data);
    EACH (Key, mapping, *mappings) {
        if (mapping == data || mapping == system)
            continue;
        Key *device = key_named(mapping, "deviceName");
        Draft *volume = draft_block(pool, "volume", last_part(device), mapping);
        draft_set(volume, "device", as_text(device));
        import_volume(volume, mapping);
    }
    return true;
}

void import_block_devices(Draft *pool, Key *spec, const char *image) {
    Key *written = key_at(spec, "blockDeviceMappings");
    Keys mappings = key_items(written);
    if (!written && image)
        draft_code(pool, "disk.size", text_starts_with(image, "windows") ? "50Gi" : "20Gi", NULL);
    else if (!image || !import_mappings(pool, &mappings, image))
        pass_on(draft_part(pool, "node_class"), "blockDeviceMappings",
                written ? as_data(written) : phrase_new(pool->arena, PHRASE_CODE, "null"));
}
