// Deriving on AWS: Auto Mode, and what it leaves no say in.
#include "cloud/aws/defaults.h"

enum { DEFAULT_DISK_GIB = 80 };

void derive_auto_mode(Derivation *derivation) {
    Cluster *cluster = derivation->cluster;
    if (is(&cluster->mode, "auto")) {
        Strings both = text_split(derivation->arena, cluster->builtin_pools.field->words, " ");
        default_texts(derivation->arena, &cluster->builtin_pools, &both);
    } else if (known(&cluster->mode)) {
        const char *why = "outside Auto Mode";
        refuse_field(derivation, &cluster->builtin_pools, why, "add mode = \"auto\", or remove it");
        refuse_field(derivation, &cluster->node_role, why, "write it in each pool, or add mode = \"auto\"");
    }
}

// A list of what it does take, so that a field that is added later is refused until it is lowered here.
static bool auto_mode_takes(const char *path) {
    return text_among(
        path,
        "kind name renamed_from machine system os arch capacity zones subnets public labels tags taints "
        "startup_taints categories min_generation expire_after grace_period consolidate "
        "consolidate_after weight policies presets node_role role_name boundary security_groups "
        "disk.size disk.iops disk.throughput disk.key");
}

static void refuse_the_rest(Derivation *derivation, Head *block, const char *prefix) {
    EACH_FIELD (row, block->schema) {
        Setting *setting = setting_in(block, row);
        bool is_default = row->fallback && is(setting, row->fallback);
        if (setting->field == row && !is_default &&
            !auto_mode_takes(text_format(derivation->arena, "%s%s", prefix, row->name)))
            refuse_field(derivation, setting, "in Auto Mode, where EKS chooses and sets up the image",
                         "remove it, or use kind = \"managed\"");
    }
}

void derive_auto_pool(Derivation *derivation, Pool *pool) {
    pool->auto_mode = true;
    bool chose_image = pool->image.written;
    refuse_the_rest(derivation, &pool->head, "");
    refuse_the_rest(derivation, &pool->disk.head, "disk.");
    refuse_the_rest(derivation, &pool->gpu.head, "gpu.");
    refuse_the_rest(derivation, &pool->ssh.head, "ssh.");
    EACH (Volume, volume, pool->volumes)
        refuse_field(derivation, &volume->device, "in Auto Mode, whose nodes have one disk",
                     "remove the block, and size disk");
    if (pool->windows && !chose_image)
        add_help(refuse_value(derivation, &pool->os, pool->os.span, "Auto Mode runs only Linux"),
                 "use kind = \"managed\"");
    pool->windows = false;
    if (!chose_image)
        pool->image =
            (Setting){.field = pool->image.field, .span = pool->image.span, .key_span = pool->image.key_span};
    if (absent(&pool->disk.size)) {
        default_number(derivation->arena, &pool->disk.size, DEFAULT_DISK_GIB);
        pool->disk.size.text = text_format(derivation->arena, "%sGi", pool->disk.size.text);
    }
}
