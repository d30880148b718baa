// What the Azure Disk and Azure Files drivers, which every cluster has, make of a storage block.
#include "cloud/azure/azure.h"
#include "cloud/kubernetes/kubernetes.h"

// The drivers read their parameters in any letter case, and have two names for this one.
bool azure_names_its_type(const Storage *storage) {
    EACH (const Setting, parameter, storage->parameters.items)
        if (text_equal_ignoring_case(parameter->key, "skuName") ||
            text_equal_ignoring_case(parameter->key, "storageAccountType"))
            return true;
    return false;
}

void azure_lower_storage(Azure *azure) {
    EACH (const Storage, storage, azure->cluster->storage) {
        StorageDriver driver = {
            .provisioner = azure_storage_driver(storage),
            .parameters = term_map(azure->arena),
            .zone_key = "topology.kubernetes.io/zone",
            .zone_prefix = text_format(azure->arena, "%s-", azure->region),
        };
        const char *usual = text_equal(driver.provisioner, AZURE_DISK_DRIVER)   ? "StandardSSD_LRS"
                            : text_equal(driver.provisioner, AZURE_FILE_DRIVER) ? "Standard_LRS"
                                                                                : NULL;
        if (!text_ends_with(driver.provisioner, ".csi.azure.com"))
            set_text(driver.parameters, "type", storage->type.text);
        else if (!azure_names_its_type(storage))
            set_text(driver.parameters, "skuName", known(&storage->type) ? storage->type.text : usual);
        term_put(driver.parameters, "csi.storage.k8s.io/fstype",
                 lower(azure->lowering, &storage->filesystem));
        lower_storage_classes(azure->lowering, storage, driver);
    }
}
