// The backends, by target. A new one is a folder and a row here.
#include "backends/backend.h"

static const Backend BACKENDS[TARGET_COUNT] = {
    [TARGET_TERRAFORM] = {"terraform", emit_terraform},
    [TARGET_PULUMI] = {"pulumi", emit_pulumi},
    [TARGET_K8S] = {"k8s", emit_k8s},
};

const Backend *backend_for(Target target) {
    return &BACKENDS[target];
}
