// A backend prints a finished graph, and knows nothing about clusters or clouds.
#ifndef KC_BACKENDS_BACKEND_H
#define KC_BACKENDS_BACKEND_H

#include "base/pins.h"
#include "graph/finish.h"

typedef struct {
    const char *path; // below the cluster's folder; its first part is the backend's name and a root's suffix
    const char *text;
    size_t length;
} OutputFile;

typedef LIST(OutputFile) OutputFiles;

typedef struct {
    Arena *arena;
    const Deployment *deployment;
    const char *source_name; // the source's file name without its folder, for headers
    Pins *pins;              // "terraform.aws", "pulumi.aws"...
    Diagnostics *diagnostics;
    OutputFiles files;
} Emission;

typedef struct {
    const char *name;
    void (*emit)(Emission *emission);
} Backend;

const Backend *backend_for(Target target);

void emit_file(Emission *emission, const char *path, Buffer *content);

// The first line of a generated file, without its comment mark and newline.
const char *generated_notice(const Emission *emission);

void emit_terraform(Emission *emission);
void emit_pulumi(Emission *emission);
void emit_k8s(Emission *emission);

#endif
