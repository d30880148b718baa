// Node auto-provisioning: AKS runs Karpenter, so kc makes only NodePools and their classes.
#include "cloud/azure/azure.h"
#include "cloud/azure/kubelet.h"
#include "cloud/kubernetes/kubernetes.h"

static void lower_pool(Azure *azure, const Pool *pool, const KarpenterFlavour *flavour) {
    Lowering *lowering = azure->lowering;
    section(lowering, "karpenter", &pool->head);
    Term *spec = term_map(azure->arena);
    set_text(spec, "imageFamily", is(&pool->image, "azurelinux") ? "AzureLinux" : "Ubuntu");
    // Karpenter's own choice is the default pool's subnet, which needs no deploy-time value.
    const Subnet *subnet = pool->node_subnets.items[0];
    if (subnet != azure->cluster->default_pool->node_subnets.items[0])
        set(spec, "vnetSubnetID", azure_subnet_id(azure, subnet));
    set(spec, "osDiskSizeGB", lower(lowering, &pool->disk.size));
    set(spec, "maxPods", lower(lowering, &pool->max_pods));
    set(spec, "kubelet", azure_kubelet_config(lowering, pool));
    if (is(&pool->gpu.driver, "none"))
        set_text(spec, "gpu.mode", "None");
    set(spec, "tags", spelt_tags(lowering, lower(lowering, &pool->tags)));
    lower_node_pool(lowering, pool, flavour, &(Nodes){0}, spec);
}

void azure_lower_karpenter(Azure *azure) {
    KarpenterFlavour flavour = {
        .class_api_version = "karpenter.azure.com/v1beta1",
        .class_kind = "AKSNodeClass",
        .category_key = "karpenter.azure.com/sku-family",
        .generation_key = "karpenter.azure.com/sku-version",
        .zone_prefix = text_format(azure->arena, "%s-", azure->region),
    };
    EACH (const Pool, pool, azure->cluster->pools)
        if (pool->is == POOL_KARPENTER)
            lower_pool(azure, pool, &flavour);
}
