// The rule for GPUs on GKE.
#include "base/quantity.h"
#include "check/gcp/machines.h"
#include "model/gke.h"

#include <inttypes.h>
#include <string.h>

// N1's counts, and the vCPUs that each serves, are from https://docs.cloud.google.com/compute/docs/gpus.
static const struct {
    const char *type, *series;
    const char *counts; // on N1; elsewhere the machine decides
} gpus[] = {
    {"nvidia-tesla-t4", "N1", "1 2 4"},
    {"nvidia-tesla-t4-vws", "N1", "1 2 4"},
    {"nvidia-tesla-p4", "N1", "1 2 4"},
    {"nvidia-tesla-p4-vws", "N1", "1 2 4"},
    {"nvidia-tesla-p100", "N1", "1 2 4"},
    {"nvidia-tesla-p100-vws", "N1", "1 2 4"},
    {"nvidia-tesla-v100", "N1", "1 2 4 8"},
    {"nvidia-l4", .series = "G2"},
    {"nvidia-l4-vws", .series = "G2"},
    {"nvidia-tesla-a100", .series = "A2 Standard"},
    {"nvidia-a100-80gb", .series = "A2 Ultra"},
    {"nvidia-h100-80gb", .series = "A3 High"},
    {"nvidia-h100-mega-80gb", .series = "A3 Mega"},
    {"nvidia-h200-141gb", .series = "A3 Ultra"},
    {"nvidia-b200", .series = "A4"},
    {"nvidia-gb200", .series = "A4X"},
    {"nvidia-gb300", .series = "A4X Max"},
    {"nvidia-rtx-pro-6000", .series = "G4"},
    {"nvidia-rtx-pro-6000-vws", .series = "G4"},
};

static void check_vcpus(Check *check, const Pool *pool, const Machine *machine) {
    const Gpu *gpu = &pool->gpu;
    if (!sound(check, &gpu->count))
        return;
    int64_t count = lesser(gpu->count.number, INT32_MAX);
    int64_t most = strstr(gpu->type.text, "v100")               ? 12 * count
                   : strstr(gpu->type.text, "t4") && count == 1 ? 48
                                                                : 24 * count;
    if (machine->vcpus > most)
        add_help(warn_at(check, pool->machine.span,
                         "%" PRId64 " of %s can serve %" PRId64 " vCPUs, and %s has %" PRId64, count,
                         gpu->type.text, most, machine->name, machine->vcpus),
                 "use a smaller machine, or more GPUs");
}

static void check_gpu_count(Check *check, const Gpu *gpu, const Machine *machine, const char *counts) {
    if (!gpu->count.written || !sound(check, &gpu->count))
        return;
    if (counts && !text_among(text_format(check->arena, "%" PRId64, gpu->count.number), counts))
        add_help(refuse(check, &gpu->count, "a node cannot have %" PRId64 " of %s", gpu->count.number,
                        gpu->type.text),
                 "use one of %s", text_replace(check->arena, counts, " ", ", "));
    else if (!counts && machine->gpus > 0 && gpu->count.number != machine->gpus)
        add_help(refuse(check, &gpu->count, "%s comes with %" PRId64 " GPU%s", machine->name, machine->gpus,
                        plural(machine->gpus)),
                 "remove `count`, or choose the machine type that has as many");
}

static void check_gpu_type(Check *check, const Pool *pool, const Machine *machine) {
    const Gpu *gpu = &pool->gpu;
    const char *own = gke_own_gpu(machine);
    Strings names = {0};
    for (size_t i = 0; i < COUNT_OF(gpus); i++) {
        list_add(check->arena, &names, gpus[i].type);
        if (!is(&gpu->type, gpus[i].type))
            continue;
        bool fits =
            gpus[i].counts ? text_equal(machine->family, "n1") : own && text_starts_with(gpu->type.text, own);
        if (!fits)
            add_help(refuse(check, &gpu->type, "%s needs an %s machine, and the pool has %s", gpu->type.text,
                            gpus[i].series, machine->name),
                     "%s",
                     own ? "remove `type`, which follows from `machine`, or change the machine"
                         : "change the pool's `machine` to that series");
        else if (strstr(gpu->type.text, "p100"))
            add_help(warn_at(check, gpu->type.span, "support for P100 GPUs ended on 2026-09-15"),
                     "use nvidia-tesla-t4, or a G2 machine");
        else
            check_gpu_count(check, gpu, machine, gpus[i].counts);
        if (fits && gpus[i].counts && !strstr(gpu->type.text, "p100"))
            check_vcpus(check, pool, machine);
        return;
    }
    Diagnostic *diagnostic = warn_at(check, gpu->type.span, "kc knows no GPU \"%s\"", gpu->type.text);
    add_help(diagnostic,
             "use a name from `gcloud compute accelerator-types list`, such as \"nvidia-tesla-t4\"");
    const char *model = strrchr(gpu->type.text, '-');
    const char *ending = model ? model : text_format(check->arena, "-%s", gpu->type.text);
    EACH (const char, name, names) {
        if (!text_ends_with(name, text_lower(check->arena, ending)))
            continue;
        add_help(diagnostic, "did you mean \"%s\"?", name);
        return;
    }
    add_suggestion(diagnostic, gpu->type.text, &names);
}

static void gke_gpu(Check *check) {
    EACH (const Pool, pool, check->cluster->pools) {
        const Machine *machine = gke_machine_of(check, pool);
        if (!machine || !sound(check, &pool->gpu.type) || pool->windows)
            continue;
        check_gpu_type(check, pool, machine);
        if (text_equal(machine->family, "g4") && sound(check, &pool->version) &&
            pool->version.version.minor < 34)
            add_help(refuse(check, &pool->machine, "G4 machines need GKE 1.34, and the pool runs %s",
                            pool->version.text),
                     "upgrade first, or use G2 machines");
        bool has_part = text_among(machine->name, "g4-standard-6 g4-standard-12 g4-standard-24");
        if (has_part && (is(&pool->image, "ubuntu") || known(&pool->gpu.sharing)))
            add_help(refuse(check, known(&pool->gpu.sharing) ? &pool->gpu.sharing : &pool->image,
                            "%s has part of a GPU, which works with neither Ubuntu nor sharing",
                            machine->name),
                     "remove this, or use g4-standard-48");
        if (is(&pool->gpu.driver, "latest") && is(&pool->image, "ubuntu"))
            add_help(refuse(check, &pool->gpu.driver,
                            "GKE installs the latest driver only on Container-Optimized OS"),
                     "write `driver = \"default\"`, or use image = \"cos\"");
    }
}

#define T4_ON(machine)                                                                                       \
    "pool ml {\n  machine = \"" machine "\"\n  size    = 0..3\n  gpu { type = \"nvidia-tesla-t4\" }\n}"

static const Rule rules[] = {
    {"gke-gpu", LEVEL_EITHER, ON_GCP, .check = gke_gpu, .summary = "The GPU does not fit the machine",
     .explanation =
         "T4, P4 and V100 GPUs are attached to N1 machines. Every other kind comes with its own series, in "
         "a number that the machine type fixes, and kc derives both. An unknown or retired GPU is a warning.",
     .source = "https://docs.cloud.google.com/kubernetes-engine/docs/how-to/gpus; "
               "https://docs.cloud.google.com/compute/docs/gpus",
     .example = {T4_ON("e2-standard-8"), T4_ON("n1-standard-8")}},
    {0},
};

const Subject gcp_gpu_rules = {"GPUs on Google Cloud", rules};
