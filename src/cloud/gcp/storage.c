// What the Persistent Disk and Filestore drivers make of a storage block.
#include "cloud/gcp/gcp.h"
#include "cloud/kubernetes/kubernetes.h"

static void use_filestore(const Gcp *gcp, const Storage *storage, StorageDriver *driver) {
    driver->provisioner = GKE_FILE_DRIVER;
    set_text(driver->parameters, "tier", known(&storage->type) ? storage->type.text : "standard");
    set(driver->parameters, "network", gcp->network);
    if (gke_shares_network(gcp->cluster))
        set_text(driver->parameters, "connect-mode", "PRIVATE_SERVICE_ACCESS");
}

void gcp_lower_storage(Gcp *gcp) {
    EACH (const Storage, storage, gcp->cluster->storage) {
        StorageDriver driver = {
            .provisioner = storage->driver.text,
            .parameters = term_map(gcp->arena),
            .zone_key = "topology.kubernetes.io/zone",
        };
        if (gke_stores_on_disk(storage)) {
            driver.provisioner = GKE_DISK_DRIVER;
            driver.zone_key = "topology.gke.io/zone";
            set_text(driver.parameters, "type", known(&storage->type) ? storage->type.text : "pd-balanced");
        } else if (gke_stores_on_filestore(storage)) {
            use_filestore(gcp, storage, &driver);
            driver.zone_key = "topology.gke.io/zone";
        } else {
            set_text(driver.parameters, "type", storage->type.text);
        }
        term_put(driver.parameters, "csi.storage.k8s.io/fstype", lower(gcp->lowering, &storage->filesystem));
        lower_storage_classes(gcp->lowering, storage, driver);
    }
}
