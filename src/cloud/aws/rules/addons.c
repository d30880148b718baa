// Rules for EKS's add-ons: that they are there, and that their versions suit the cluster.
#include "check/report.h"
#include "cloud/aws/catalog.h"
#include "cloud/aws/eks.h"
#include "model/held.h"

enum { MINORS_AHEAD = 12 };

static const Setting *pinned_version(const Check *check, const char *name) {
    const Addon *addon = cluster_addon(check->cluster, name);
    return addon && addon->version.written && check_sound(check, &addon->version) ? &addon->version : NULL;
}

// A release that is newer than the catalogue is most likely real, unless it is far newer.
static bool may_be_offered(const Check *check, const Addon *addon, Version oldest, Version newest) {
    Version version = addon->version.version;
    if (version_compare(version, oldest) < 0)
        return false;
    if (version_compare(version, newest) <= 0)
        return true;
    Version latest = newest;
    Version minor = check->cluster->version.version;
    do
        minor.minor++;
    while (aws_addon_builds(check->arena, check->catalog, addon->facts->name, minor, &oldest, &latest));
    if (version.major == newest.major && version.minor == newest.minor)
        return true;
    return version_compare(version, latest) > 0 &&
           (version.major > latest.major || version.minor <= latest.minor + MINORS_AHEAD);
}

static void judge_managed_version(Check *check, const Addon *addon) {
    const Setting *version = &addon->version;
    const Setting *kubernetes = &check->cluster->version;
    Version read = version->version;
    Version oldest = {0};
    Version newest = {0};
    Diagnostic *warning = NULL;
    if (!aws_is_build(version->text))
        warning = check_warn_at(check, version->span,
                                "EKS names its add-ons' versions like \"v%d.%d.%d-eksbuild.1\", not \"%s\"",
                                read.major, read.minor, read.patch < 0 ? 0 : read.patch, version->text);
    else if (check_sound(check, kubernetes) &&
             aws_addon_builds(check->arena, check->catalog, addon->facts->name, kubernetes->version, &oldest,
                              &newest) &&
             !may_be_offered(check, addon, oldest, newest))
        warning = check_warn_at(check, version->span,
                                "for Kubernetes %s, kc knows %s v%d.%d.%d to v%d.%d.%d, and not %s",
                                kubernetes->text, addon->facts->name, oldest.major, oldest.minor,
                                oldest.patch, newest.major, newest.minor, newest.patch, version->text);
    if (warning)
        diagnostic_help(
            warning,
            "`aws eks describe-addon-versions --addon-name %s` lists them; without `version` kc picks one",
            addon->facts->name);
}

// These charts are numbered apart from the programs that they install, and never had such a major.
static bool is_programs_version(const Addon *addon) {
    Version version = addon->version.version;
    return (addon_is(addon, "autoscaler") && version.major == 1 && version.minor >= 20) ||
           (addon_is(addon, "load-balancer") && version.major == 2);
}

static void addon_version(Check *check) {
    EACH (const Addon, addon, check->cluster->addons) {
        if (!addon->facts || !addon->version.written || !check_sound(check, &addon->version))
            continue;
        if (!addon->facts->chart)
            judge_managed_version(check, addon);
        else if (is_programs_version(addon))
            diagnostic_help(
                check_warn_at(check, addon->version.span,
                              "%s is a version of the program, and `version` is that of its chart",
                              addon->version.text),
                "use `version = %s`, or remove it", addon->facts->version);
    }
}

static void kube_proxy_skew(Check *check) {
    const Cluster *cluster = check->cluster;
    const Setting *proxy = pinned_version(check, "kube-proxy");
    if (!proxy || !check_sound(check, &cluster->version))
        return;
    int minor = cluster->version.version.minor;
    int lag = minor - proxy->version.minor;
    int allowed = proxy->version.minor < 25 ? 2 : 3;
    // Kubelets are as near to the control plane as this, so it is then near enough to them too.
    if (lag >= 0 && lag <= allowed && proxy->version.major == 1)
        return;
    Diagnostic *error = check_refuse(
        check, proxy, "kube-proxy %s is %s the control plane's %s", proxy->text,
        lag < 0 ? "newer than" : text_format(check->arena, "more than %d minors behind", allowed),
        cluster->version.text);
    diagnostic_help(error, "use a v1.%d build, or remove `version` so that it follows the cluster", minor);
}

// `path` is like "pool.image".
static bool any_is(const Check *check, const char *path, const char *word) {
    Settings settings = schema_settings_at(check->arena, &check->cluster->head, path);
    EACH (const Setting, setting, settings)
        if (setting_is(setting, word))
            return true;
    return false;
}

static void vpc_cni_version(Check *check) {
    const Cluster *cluster = check->cluster;
    const Setting *version = pinned_version(check, "vpc-cni");
    if (!version)
        return;
    const Identity *identity = cluster_addon(cluster, "vpc-cni")->runs.identity;
    const struct {
        bool used;
        Version floor;
        const char *feature;
    } needs[] = {
        {any_is(check, "pool.image", "al2023"), {1, 16, 2}, "Amazon Linux 2023"},
        {identity && setting_is(&identity->via, "pod-identity"), {1, 15, 5}, "Pod Identity"},
        {setting_is(&cluster->network.network_policy, "vpc-cni"), {1, 14, 0}, "`network_policy`"},
        {setting_is(&cluster->network.ip_family, "ipv6"), {1, 10, 1}, "IPv6"},
        {cluster->network.prefix_delegation.flag, {1, 9, 0}, "`prefix_delegation`"},
    };
    for (size_t i = 0; i < COUNT_OF(needs) && check_sound(check, version); i++)
        if (needs[i].used && version_compare(version->version, needs[i].floor) < 0)
            diagnostic_help(
                check_refuse(check, version, "vpc-cni %s is too old for %s", version->text, needs[i].feature),
                "use v1.%d.%d or later, or remove `version` so that kc picks one", needs[i].floor.minor,
                needs[i].floor.patch);
}

static void karpenter_version(Check *check) {
    const Setting *kubernetes = &check->cluster->version;
    const Setting *version = pinned_version(check, "karpenter");
    if (!version || !check_sound(check, kubernetes))
        return;
    const char *first = aws_first_karpenter_for(check->arena, check->catalog, kubernetes->version);
    const char *best = aws_karpenter_for(check->arena, check->catalog, kubernetes->version);
    Version oldest = {0};
    Version newest = {0};
    if (version->version.major < 1) {
        diagnostic_help(
            check_refuse(check, version, "Karpenter %s lacks the v1 API that kc writes", version->text),
            "use %s", best);
    } else if (!aws_karpenter_range(check->arena, check->catalog, version->version, &oldest, &newest)) {
        diagnostic_help(check_warn_at(check, version->span, "kc knows no Karpenter %s", version->text),
                        "the newest that it knows for Kubernetes %s is %s", kubernetes->text, best);
    } else if (!version_within(kubernetes->version, oldest, newest)) {
        if (!first && text_equal(version->text, best))
            return; // no listed release does better, and the cluster's version has its own warning
        Diagnostic *diagnostic =
            check_report(check, first ? SEVERITY_ERROR : SEVERITY_WARNING, version->span,
                         "Karpenter %s supports Kubernetes 1.%d to 1.%d, and the cluster is %s",
                         version->text, oldest.minor, newest.minor, kubernetes->text);
        diagnostic_related(diagnostic, kubernetes->span, "the cluster's version");
        diagnostic_help(diagnostic, "use %s%s%s", first ? first : "", first ? " or later, up to " : "", best);
        check_doubt(check, version);
    }
}

// An add-on's update waits for the control plane's, so no single apply can put it first.
static void addon_upgrade_order(Check *check) {
    Arena *arena = check->arena;
    const Cluster *cluster = check->cluster;
    int minor = cluster->version.version.minor;
    EACH (const Addon, addon, cluster->addons) {
        const char *former = addon->former_version, *name = former ? addon->facts->name : NULL;
        int last = former ? aws_last_minor_for(arena, check->catalog, name, former) : 0;
        if (last == 0 || last >= minor || addon->last_minor < minor)
            continue;
        const char *step =
            !addon->facts->chart
                ? text_format(arena, "remove the `version` of %s or pass `--update`", name)
                : text_format(arena, "write `version = %s` in `addon %s`%s", addon->version.text, name,
                              addon->version.written ? "" : " or pass `--update`");
        diagnostic_help(
            check_refuse_at(check, cluster->version.span,
                            "%s %s supports Kubernetes up to 1.%d, and an apply would upgrade it only after "
                            "the control plane has gone to 1.%d",
                            name, former, last, minor),
            "take two steps. First put the cluster's `version` back to %s, %s, compile and apply. Then "
            "raise the cluster's `version`. From the earlier source, `kc upgrade --write` makes these edits",
            cluster->raised_from, step);
    }
}

static void addon_left_behind(Check *check) {
    Strings names = {0};
    EACH (const Addon, addon, check->cluster->addons)
        if (addon->left_behind)
            list_add(check->arena, &names, addon->facts->name);
    if (names.count == 0)
        return;
    const Setting *version = &check->cluster->version;
    const char *minor = version_minor_text(check->arena, version->version);
    diagnostic_help(
        check_warn_at(check, version->span,
                      "kc knows no build for Kubernetes %s of these add-ons, so they stay as they are: %s",
                      minor, text_join(check->arena, &names, ", ")),
        "write a `version` that `aws eks describe-addon-versions --kubernetes-version %s` lists, or "
        "pass newer tables with `--catalog` and `--update`",
        minor);
}

static void addon_unlisted(Check *check) {
    EACH (const Addon, addon, check->cluster->addons) {
        if (!addon->facts || !addon->facts->unlisted || !addon->enabled.flag)
            continue;
        Strings offered = aws_names_with_builds(check->arena, check->catalog, check->cluster->on);
        if (!strings_contain(&offered, addon->facts->name))
            diagnostic_help(
                check_warn_at(check, addon->head.span,
                              "kc knows no add-on \"%s\", and asks EKS for it by that name",
                              addon->facts->name),
                "if `aws eks describe-addon-versions --addon-name %s` lists it, waive this. Otherwise "
                "install it with a chart block",
                addon->facts->name);
    }
}

static void autoscaler_minor(Check *check) {
    const Setting *kubernetes = &check->cluster->version;
    const Addon *addon = cluster_addon(check->cluster, "autoscaler");
    const Value *tag = addon ? value_at_path(check->arena, addon->values.value, "image.tag") : NULL;
    Version version;
    if (!value_spelling(tag) || !check_sound(check, kubernetes) || !version_read(tag->text, &version) ||
        version.minor == kubernetes->version.minor)
        return;
    diagnostic_help(check_warn_at(check, tag->span,
                                  "cluster-autoscaler %s is built for Kubernetes 1.%d, and the cluster is %s",
                                  tag->text, version.minor, kubernetes->text),
                    "use \"%s\", which is what kc sets without this value",
                    aws_autoscaler_tag_for(check->arena, check->catalog, kubernetes->version));
}

static bool has_autoscaled_pool(const Cluster *cluster) {
    EACH (const Pool, pool, cluster->pools)
        if (pool->autoscale.flag && pool->autoscale.written)
            return true;
    return false;
}

static bool has_bare_gpus(const Cluster *cluster) {
    EACH (const Pool, pool, cluster->pools)
        if (text_equal(pool->accelerator, "nvidia") && !pool->windows &&
            !setting_is(&pool->image, "bottlerocket") && !pool->auto_mode &&
            !setting_is(&pool->gpu.driver, "none"))
            return true;
    return false;
}

static void addon_missing(Check *check) {
    const Cluster *cluster = check->cluster;
    // What stands in for an add-on may be a chart or a manifest here, or be installed from elsewhere.
    if (cluster->charts.count > 0 || cluster->manifests.count > 0 || cluster->head.incomplete)
        return;
    bool own_karpenter =
        cluster_has_pool_of_kind(cluster, POOL_KARPENTER) && !setting_is(&cluster->mode, "auto");
    bool plain_nodes = own_karpenter || cluster_has_node_groups(cluster); // not Auto Mode's or Fargate's
    const struct {
        const char *name;
        bool needed, vital;
        const char *harm;
    } addons[] = {
        {"vpc-cni", plain_nodes, true, "no node becomes ready"},
        {"kube-proxy", plain_nodes, true, "no pod reaches a service"},
        {"coredns", plain_nodes || cluster->fargate_pools.count > 0, true, "no pod resolves a name"},
        {"karpenter", own_karpenter, true, "the Karpenter pools get no nodes"},
        {"autoscaler", has_autoscaled_pool(cluster), false, "`autoscale` does nothing"},
        {TERMINATION_HANDLER, any_is(check, "pool.drain", "true"), false,
         "nodes wait out `drain_timeout` and then end undrained"},
        {"nvidia", has_bare_gpus(cluster), false, "no pod can ask for a GPU"},
        {"aws-ebs-csi-driver", any_is(check, "storage.driver", "disk"), false,
         "claims on the disk classes stay pending"},
        {"aws-efs-csi-driver", any_is(check, "storage.driver", "file"), false,
         "claims on the file classes stay pending"},
    };
    for (size_t i = 0; i < COUNT_OF(addons); i++) {
        const Addon *addon = addons[i].needed ? aws_disabled_addon(cluster, addons[i].name) : NULL;
        bool certain = addons[i].vital && setting_is(&cluster->in_cluster, "together");
        bool comes_with_cluster =
            cluster->bootstrap_addons.flag && text_among(addons[i].name, "vpc-cni kube-proxy coredns");
        if (addon && !comes_with_cluster)
            diagnostic_help(
                check_report(check, certain ? SEVERITY_ERROR : SEVERITY_WARNING, addon->enabled.span,
                             "%s is switched off and nothing replaces it, so %s", addons[i].name,
                             addons[i].harm),
                "switch it on, or add a chart in its place; waive this if it is installed from elsewhere");
    }
}

// Another's network may have the endpoint already.
static void guardduty_endpoint(Check *check) {
    const Addon *agent = cluster_addon(check->cluster, "aws-guardduty-agent");
    const Network *network = &check->cluster->network;
    const Setting *services = &network->private_apis.services;
    bool has_apis = network->private_apis.head.written;
    if (!agent || network->head.incomplete)
        return;
    bool held_back =
        has_apis && setting_absent(services) && held_get(check->cluster, &agent->head, "endpoint");
    if (!held_back && (network->existing || (has_apis && (!setting_wholly_known(services) ||
                                                          setting_is(services, "guardduty-data")))))
        return;
    diagnostic_help(
        check_warn_at(check, agent->head.span,
                      "the GuardDuty agent reports only through a VPC endpoint, and kc makes none for it"),
        "%s; waive this if GuardDuty has made the endpoint",
        held_back  ? "if the VPC has none, compile with `--unset addon.aws-guardduty-agent.endpoint`"
        : has_apis ? "add \"guardduty-data\" to the `services` of `private_apis`"
                   : "add `private_apis { services = \"guardduty-data\" }` to the network");
}

static void pool_undrained(Check *check) {
    const Cluster *cluster = check->cluster;
    if (aws_disabled_addon(cluster, TERMINATION_HANDLER) || check_doubted(check, &cluster->pools) ||
        (cluster->system && check_doubted(check, cluster->system)))
        return;
    const DrainObstacle obstacles[] = {aws_drain_obstacle(cluster, false), aws_drain_obstacle(cluster, true)};
    EACH (const Pool, pool, cluster->pools) {
        DrainObstacle obstacle = obstacles[pool->windows];
        if (obstacle.reason && setting_known(&pool->drain) && !pool->drain.flag && !pool->drain.written)
            diagnostic_help(check_warn_at(check, pool->head.span,
                                          "the nodes of pool \"%s\" end without being drained, since %s",
                                          pool->head.label, obstacle.reason),
                            "%s; or write `drain = false` in the pool", obstacle.remedy);
    }
}

#define APPLIED_AS(role)                                                                                     \
    "assume_role = \"arn:aws:iam::111122223333:role/" role "\"\n"                                            \
    "pool general { kind = \"self-managed\", size = 2 }"

static const Rule rules[] = {
    {"addon-missing", LEVEL_EITHER, .check = addon_missing,
     .summary = "An add-on that the cluster needs is off, with nothing in its place",
     .explanation = "kc turns off the copies of vpc-cni, kube-proxy and CoreDNS that EKS would install by "
                    "itself. Any chart or manifest counts as a replacement. It is a warning for the "
                    "autoscaler, the termination handler, the storage drivers and the NVIDIA device plugin, "
                    "and when something else fills the cluster.",
     .source = "Amazon EKS API, CreateCluster (bootstrapSelfManagedAddons)",
     .example = {"addon coredns { enabled = false }",
                 "addon coredns { enabled = false }\n"
                 "chart coredns { repository = \"https://coredns.github.io/helm\", version = \"1.45.0\" }"}},
    {"pool-undrained", LEVEL_WARNING, .check = pool_undrained,
     .summary = "kc cannot install what drains a self-managed pool",
     .explanation =
         "The termination handler needs an admin to install it, a Linux node to run on and, for a Windows "
         "pool, either Pod Identity or IRSA. Where the cluster lacks one of these, kc leaves it out, and a "
         "change that replaces the pool's nodes ends them with their pods still running.",
     .source = "aws/aws-node-termination-handler, README.md",
     .example = {APPLIED_AS("deploy"), APPLIED_AS("platform")}},
    {"guardduty-endpoint", LEVEL_WARNING, .check = guardduty_endpoint,
     .summary = "The GuardDuty agent has no endpoint to report to",
     .explanation =
         "It needs the endpoint `guardduty-data` even where there is a way to the internet. GuardDuty makes "
         "one by itself where it manages the agent, and a second one would clash with that.",
     .source = "Amazon GuardDuty User Guide, Approaches to manage the security agent",
     .example = {"addon aws-guardduty-agent {}",
                 "addon aws-guardduty-agent {}\nnetwork { private_apis { services = \"guardduty-data\" } }"}},
    {"kube-proxy-skew", LEVEL_ERROR, .check = kube_proxy_skew,
     .summary = "kube-proxy's version is too far from the control plane's",
     .explanation = "kube-proxy may never be newer than the control plane, and at most three minors older.",
     .source = "Kubernetes, Version Skew Policy",
     .example = {"addon kube-proxy { version = \"v1.31.2-eksbuild.3\" }",
                 "addon kube-proxy { version = \"v1.35.0-eksbuild.2\" }"}},
    {"vpc-cni-version", LEVEL_ERROR, .check = vpc_cni_version,
     .summary = "The VPC CNI is too old for what the cluster uses",
     .explanation = "Amazon Linux 2023 needs 1.16.2, Pod Identity 1.15.5, network policies 1.14.0, and "
                    "prefix delegation 1.9.0.",
     .source = "Amazon EKS User Guide, Amazon Linux 2023 and Amazon VPC CNI",
     .example = {"addon vpc-cni { version = \"v1.16.0-eksbuild.1\" }",
                 "addon vpc-cni { version = \"v1.21.1-eksbuild.1\" }"}},
    {"addon-version", LEVEL_WARNING, .check = addon_version,
     .summary = "An add-on's version is not one that kc knows for the cluster",
     .explanation = "EKS names its builds `vX.Y.Z-eksbuild.N`, and offers a range of them for each "
                    "Kubernetes minor, so a pinned one can fall out of range at an upgrade. A chart has a "
                    "version of its own, apart from its program's.",
     .source = "Amazon EKS API, DescribeAddonVersions",
     .example = {"addon coredns { version = 1.12.4 }", "addon coredns { version = \"v1.12.4-eksbuild.1\" }"}},
    {"karpenter-version", LEVEL_EITHER, .check = karpenter_version,
     .summary = "Karpenter's release does not support the cluster's version",
     .explanation = "Each release supports a range of Kubernetes minors, so upgrade Karpenter first. A "
                    "release or a minor that the catalogue lacks is a warning.",
     .source = "Karpenter, Compatibility",
     .example = {"addon karpenter { version = 1.8.0 }", "addon karpenter { version = 1.9.0 }"}},
    {"addon-upgrade-order", LEVEL_ERROR,
     .summary = "The control plane would be upgraded under an add-on that does not support it",
     .explanation =
         "An apply upgrades the control plane first, then the node groups, and Karpenter last. So the "
         "Karpenter and the kube-proxy of the last compile, which kc.lock remembers, must support the new "
         "minor. Upgrade them in an apply of their own, and then raise the cluster's `version`.",
     .source = "Karpenter, Compatibility; Kubernetes, Version Skew Policy"},
    {"addon-upgrade-order", LEVEL_ERROR, .firm = true, .check = addon_upgrade_order},
    {"addon-left-behind", LEVEL_WARNING, .summary = "An upgrade leaves an add-on on its build",
     .explanation =
         "EKS upgrades no add-on by itself, and kc moves one only to a build that its catalogue has for the "
         "new minor. Only the compile that raises the minor warns, and it does not fail `--strict`.",
     .source = "Amazon EKS User Guide, Update an Amazon EKS add-on"},
    // Only one compile has it, and --strict must not prevent that.
    {"addon-left-behind", LEVEL_WARNING, .dated = true, .firm = true, .check = addon_left_behind},
    {"addon-unlisted", LEVEL_WARNING, .check = addon_unlisted,
     .summary = "kc does not know whether EKS offers this add-on",
     .explanation =
         "It may be newer than the catalogue, or come from the AWS Marketplace, where it needs a "
         "subscription. If EKS does not offer it, the apply fails after the cluster has been made.",
     .source = "Amazon EKS API, DescribeAddonVersions",
     .example = {"addon argo-rollouts {}", "addon adot {}"}},
    {"autoscaler-minor", LEVEL_WARNING, .check = autoscaler_minor,
     .summary = "The autoscaler's image is of another minor than the cluster",
     .explanation = "The autoscaler holds a copy of the scheduler, and is tested only with its own minor.",
     .source = "kubernetes/autoscaler, cluster-autoscaler/README.md",
     .example = {"addon autoscaler { values = { image = { tag = \"v1.33.0\" } } }",
                 "addon autoscaler { values = { image = { tag = \"v1.35.0\" } } }"}},
    {0},
};

const Subject aws_addon_rules = {"EKS add-ons", rules, .after = &name_rules};
