// Rules for Kubernetes versions on every cloud: support, and skew.
#include "check/report.h"

#include <string.h>

// Older than this, it is a slip for another version, such as 1.3 for 1.30.
enum { OLDEST_PLAUSIBLE_MINOR = 10 };

static bool has_passed(const Check *check, const char *date) {
    return !date || strcmp(check->today, date) >= 0;
}

// The oldest that is still in standard support, else the newest.
static const char *supported_minor(const Check *check, const Supports *all) {
    EACH (const Support, support, *all)
        if (!has_passed(check, support->standard_end))
            return minor_text(check->arena, support->minor);
    return minor_text(check->arena, all->items[all->count - 1]->minor);
}

static void version_unknown(Check *check) {
    const Setting *version = &check->cluster->version;
    if (!sound(check, version))
        return;
    Supports all = all_support(check->arena, check->catalog, check->cluster->on);
    Version newest = all.items[all.count - 1]->minor;
    if (version->version.major != 1 || version->version.minor < OLDEST_PLAUSIBLE_MINOR)
        add_help(refuse(check, version, "%s offers no Kubernetes %s", cloud_title(check->cluster->on),
                        version->text),
                 "write a current minor in full, such as %s", minor_text(check->arena, newest));
    else if (version_compare(version->version, newest) > 0)
        add_help(
            warn_at(check, version->span, "Kubernetes %s is newer than any that kc knows on %s",
                    version->text, cloud_title(check->cluster->on)),
            "the newest that it knows is %s; if the cloud offers this one now, waive this or use --catalog",
            minor_text(check->arena, newest));
}

static void version_support(Check *check) {
    const Cluster *cluster = check->cluster;
    const Setting *version = &cluster->version;
    if (!sound(check, version) || broken(&cluster->support) || broken(&cluster->channel))
        return;
    Supports all = all_support(check->arena, check->catalog, cluster->on);
    const Support *support = find_support(check->arena, check->catalog, cluster->on, version->version);
    bool too_old = !support && version_compare(version->version, all.items[0]->minor) < 0;
    if (!too_old && !(support && has_passed(check, support->standard_end)))
        return;
    const char *next = supported_minor(check, &all);
    if (too_old || has_passed(check, support->extended_end))
        add_help(warn_at(check, version->span,
                         "Kubernetes %s is out of support on %s, which makes no new clusters of it",
                         version->text, cloud_title(cluster->on)),
                 "use %s or later; upgrade a live cluster one minor at a time", next);
    else if (!is(&cluster->support, "extended") && !is(&cluster->channel, "extended"))
        add_help(warn_at(check, version->span, "standard support for Kubernetes %s ended on %s",
                         version->text, support->standard_end),
                 "use %s or later, or write `support = \"extended\"` to pay for it until %s", next,
                 support->extended_end);
}

static void kubelet_skew(Check *check) {
    const Cluster *cluster = check->cluster;
    if (!sound(check, &cluster->version))
        return;
    Version control = cluster->version.version;
    EACH (const Pool, pool, cluster->pools) {
        if (!pool->version.written || !sound(check, &pool->version))
            continue;
        Version kubelet = pool->version.version;
        int allowed = cluster->on == CLOUD_GCP || control.minor < 28 ? 2 : 3;
        bool newer = version_compare(kubelet, control) > 0;
        if (!newer && kubelet.major == control.major && control.minor - kubelet.minor <= allowed)
            continue;
        Diagnostic *diagnostic =
            refuse(check, &pool->version, "pool \"%s\" runs %s, which is %s the control plane's %s",
                   pool->head.label, pool->version.text,
                   newer ? "newer than" : text_format(check->arena, "more than %d minors behind", allowed),
                   cluster->version.text);
        add_related(diagnostic, cluster->version.span, "the control plane");
        add_help(diagnostic, "use %d.%d to %s, or remove `version` so that the pool follows the cluster",
                 control.major, control.minor - allowed, cluster->version.text);
    }
}

static const Rule rules[] = {
    {"version-unknown", LEVEL_EITHER, .check = version_unknown,
     .summary = "The cloud is not known to offer this version",
     .explanation =
         "A version newer than the catalogue is a warning. One that no cloud offers, such as 1.3 for 1.30, "
         "is an error.",
     .source = "The catalogue", .example = {"version = 1.99", "version = 1.36"}},
    {"version-support", LEVEL_WARNING, .dated = true, .check = version_support,
     .summary = "The version is past the end of its support",
     .explanation =
         "After standard support a version costs more, or is upgraded by the cloud. After extended support "
         "the cloud makes no new clusters of it. This rests on today's date, so it never fails `--strict`.",
     .source = "The catalogue, from the clouds' release calendars",
     .example = {"version = 1.29", "version = 1.36"}},
    {"kubelet-skew", LEVEL_ERROR, .check = kubelet_skew,
     .summary = "A pool's version is too far from the control plane's",
     .explanation = "A kubelet may never be newer than the control plane, and at most three minors older "
                    "(two on GKE, and "
                    "before 1.28). Upgrade the control plane first, one minor at a time.",
     .source = "Kubernetes, Version Skew Policy",
     .example = {"pool general { version = 1.36 }", "pool general { version = 1.32 }"}},
    {0},
};

const Subject version_rules = {"Versions", rules};
