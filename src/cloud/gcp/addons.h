// What kc knows of GKE's add-ons besides their rows in the catalogue.
#ifndef KC_CLOUD_GCP_ADDONS_H
#define KC_CLOUD_GCP_ADDONS_H

#include "model/model.h"

typedef struct {
    const char *name;
    const char *path; // of its switch in the cluster
    const char *api;  // that it calls, or NULL
    enum { AUTOPILOT_FREE, AUTOPILOT_ALWAYS, AUTOPILOT_NEVER } on_autopilot;
} GkeAddon;

const GkeAddon *gke_addon(const Addon *addon); // NULL for an unknown one

#endif
