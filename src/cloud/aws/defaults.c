// Deriving on AWS: names, pools, the add-ons that a cluster needs, and their permissions.
#include "cloud/aws/defaults.h"

#include "cloud/aws/entry.h"

enum { LONGEST_ROLE_NAME = 64, LONGEST_LABEL_VALUE = 63, LINUX_DISK_GIB = 50, LARGE_IMAGE_DISK_GIB = 100 };

static bool asks_for_category(const Pool *pool, const char *category) {
    const Requirement *requirement = find_requirement(pool, "karpenter.k8s.aws/instance-category");
    return is(&pool->categories, category) ||
           (requirement && is(&requirement->operator_, "In") && is(&requirement->values, category));
}

static void derive_pool(Derivation *derivation, Pool *pool) {
    Arena *arena = derivation->arena;
    if (!pool->accelerator &&
        (asks_for_category(pool, "g") || asks_for_category(pool, "p") || pool->limits.gpu.number > 0))
        pool->accelerator = "nvidia";
    if (absent(&pool->disk.size)) {
        default_number(arena, &pool->disk.size,
                       pool->windows || pool->accelerator ? LARGE_IMAGE_DISK_GIB : LINUX_DISK_GIB);
        pool->disk.size.text = text_format(arena, "%sGi", pool->disk.size.text);
    }
    if (pool->is == POOL_KARPENTER)
        return;
    default_text(&pool->head.name, pool->head.label);
    select_pool_by(derivation, pool, "kc/pool",
                   text_shorten(arena, kubernetes_name(arena, pool->head.label), LONGEST_LABEL_VALUE), false);
}

static void imply_addons(Derivation *derivation) {
    static const char *const core[] = {"vpc-cni", "kube-proxy", "eks-pod-identity-agent", "coredns"};
    const Cluster *cluster = derivation->cluster;
    identify_addons(derivation);
    for (size_t i = 0; i < COUNT_OF(core); i++)
        imply_addon(derivation, core[i], &cluster->head);
    EACH (const Pool, pool, cluster->pools) {
        if (pool->is == POOL_KARPENTER)
            imply_addon(derivation, "karpenter", &pool->head);
        if (pool->autoscale.flag)
            imply_addon(derivation, "autoscaler", &pool->head);
        // Bottlerocket's NVIDIA images hold the device plugin already.
        if (text_equal(pool->accelerator, "nvidia") && !pool->windows && !is(&pool->image, "bottlerocket"))
            imply_addon(derivation, "nvidia", &pool->head);
    }
    EACH (const Storage, storage, cluster->storage) {
        const char *driver = storage->driver.text;
        if (text_equal_ignoring_case(driver, "disk") || text_equal(driver, "ebs.csi.aws.com"))
            imply_addon(derivation, "aws-ebs-csi-driver", &storage->head);
        if (text_equal_ignoring_case(driver, "file") || text_equal(driver, "efs.csi.aws.com"))
            imply_addon(derivation, "aws-efs-csi-driver", &storage->head);
    }
}

// Karpenter's permissions name what kc makes, so nobody could write them in its place.
static void permit_addon(Derivation *derivation, const Addon *addon) {
    Identity *identity = addon->runs.identity;
    const AddonFacts *facts = addon->facts;
    bool has_permissions =
        identity->presets.written || identity->policies.written || identity->allows.count > 0;
    if (!absent(&identity->id) || (has_permissions && !text_equal(facts->preset, "karpenter")))
        return;
    if (facts->preset && !is(&identity->presets, facts->preset))
        add_item(derivation->arena, &identity->presets, facts->preset);
    if (facts->policy && derivation->cluster->place)
        add_item(derivation->arena, &identity->policies,
                 text_format(derivation->arena, "arn:%s:iam::aws:policy/%s",
                             derivation->cluster->place->partition, facts->policy));
}

static void derive_identities(Derivation *derivation) {
    Cluster *cluster = derivation->cluster;
    EACH (const Addon, addon, cluster->addons)
        if (addon->runs.identity)
            permit_addon(derivation, addon);
    const Setting *irsa = NULL;
    EACH (Identity, identity, cluster->identities) {
        default_text(&identity->via, "pod-identity");
        irsa = is(&identity->via, "irsa") ? &identity->via : irsa;
        // Role names are shared by all regions of an account.
        const char *name = text_format(derivation->arena, "%s-%s%s-%s",
                                       known(&cluster->head.name) ? cluster->head.name.text : "",
                                       identity->addon ? "addon-" : "", identity->head.label,
                                       cluster->place ? cluster->place->name : "");
        default_text(&identity->head.name, text_shorten(derivation->arena, name, LONGEST_ROLE_NAME));
    }
    default_flag(&cluster->oidc, irsa || map_get(&cluster->references, "cluster.oidc_provider"));
}

static void name_in_cloud(Derivation *derivation, Head *block) {
    const Setting *cluster_name = &derivation->cluster->head.name;
    default_text(&block->name, text_format(derivation->arena, "%s-%s",
                                           known(cluster_name) ? cluster_name->text : "", block->label));
}

void derive_aws(Derivation *derivation) {
    Cluster *cluster = derivation->cluster;
    derive_aws_network(derivation);
    derive_pools(derivation, "al2023", "windows2022");
    place_pools(derivation);
    EACH (Pool, pool, cluster->pools)
        derive_pool(derivation, pool);
    imply_addons(derivation);
    derive_addons(derivation);
    derive_contents(derivation);
    derive_identities(derivation);
    EACH (Subnet, subnet, cluster->network.subnets)
        name_in_cloud(derivation, &subnet->head);
    EACH (Address, address, cluster->addresses)
        name_in_cloud(derivation, &address->head);
    refuse_aws(derivation);
}
