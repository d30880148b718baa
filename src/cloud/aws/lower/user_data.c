// What a node runs at its first boot: MIME parts on Amazon Linux and Ubuntu, PowerShell on Windows. The only
// deploy-time values in it are the cluster's endpoint, certificate and range, which need no escaping.
#include "cloud/aws/lower/lower.h"

#include "base/hash.h"

#include <inttypes.h>
#include <string.h>

// The kubelet wants text in its maps of quantities, even for `cpu = 1`.
static Term *setting_term(Lowering *lowering, const Field *field) {
    const KubeletKey *row = aws_kubelet_key(field->name);
    if (!row || !row->between || field->value->kind != VALUE_MAP)
        return lower_value(lowering, field->value);
    Term *map = term_map(lowering->arena);
    EACH_ENTRY (entry, field->value->fields) {
        const Field *inner = entry->value;
        term_put(map, entry->key,
                 term_string(lowering->arena, aws_scalar_text(lowering->arena, inner->value)));
    }
    return map;
}

Term *aws_kubelet_config(Lowering *lowering, const Pool *pool) {
    Term *config = term_map(lowering->arena);
    int64_t max_pods = aws_max_pods(lowering->cluster, pool);
    if (max_pods > 0)
        set_int(config, "maxPods", max_pods);
    EACH_ENTRY (entry, *pool_kubelet_fields(pool)) {
        const Field *field = entry->value;
        if (field->value->kind != VALUE_NULL)
            term_put(config, entry->key, setting_term(lowering, field));
    }
    return config->entries.entries.count > 0 ? config : NULL;
}

static bool is_ascii(const char *text) {
    for (const char *at = text; *at; at++)
        if ((unsigned char)*at > 127)
            return false;
    return true;
}

static Term *mime_part(Arena *arena, const char *type, Term *body) {
    return term_concat(arena, "Content-Type: {}\n\n{}", term_string(arena, type), body);
}

// cloud-init garbles a part that is not ASCII unless it is encoded.
static Term *user_part(Arena *arena, const char *script) {
    const char *type = aws_content_type(script);
    if (is_ascii(script) || !text_starts_with(type, "text/"))
        return mime_part(arena, type, term_string(arena, script));
    return term_concat(arena,
                       "Content-Type: {}; charset=\"utf-8\"\nContent-Transfer-Encoding: base64\n\n{}\n",
                       term_string(arena, type), term_call(CALL_BASE64, term_string(arena, script)));
}

// One that `script` (or NULL) does not hold.
static const char *boundary_for(Arena *arena, const char *script) {
    const char *boundary = "BOUNDARY";
    for (uint64_t salt = 0; script && strstr(script, boundary); salt++)
        boundary = text_format(arena, "BOUNDARY%016" PRIX64, hash_of(script, strlen(script)) + salt);
    return boundary;
}

static Term *multipart(Arena *arena, const char *script, Term *own_part, bool script_last) {
    Term *theirs = script ? user_part(arena, script) : NULL;
    Term *bodies =
        script_last ? term_list_of(arena, own_part, theirs) : term_list_of(arena, theirs, own_part);
    if (bodies->items.count == 0)
        return NULL;
    const char *boundary = boundary_for(arena, script);
    Term *parts = term_list_of(
        arena,
        term_format(arena, "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"%s\"\n", boundary));
    EACH (Term, body, bodies->items) {
        term_append(parts, term_format(arena, "\n--%s\n", boundary));
        term_append(parts, body);
    }
    term_append(parts, term_format(arena, "\n--%s--\n", boundary));
    return term_join(arena, parts);
}

static Term *service_range(const Aws *aws) {
    Term *range = lower_setting(aws->lowering, &aws->cluster->network.services);
    if (aws_is_ipv6(aws->cluster))
        return node_ref(aws->eks, "kubernetes_network_config[0].service_ipv6_cidr");
    return range ? range : node_ref(aws->eks, "kubernetes_network_config[0].service_ipv4_cidr");
}

// nodeadm reads YAML, of which JSON is a part.
static Term *node_config(const Aws *aws, const Pool *pool) {
    Term *spec = term_map(aws->arena);
    if (aws_joins_by_itself(pool)) {
        set(spec, "cluster.name", node_ref(aws->eks, "name"));
        set(spec, "cluster.apiServerEndpoint", node_ref(aws->eks, "endpoint"));
        set(spec, "cluster.certificateAuthority", node_ref(aws->eks, "certificate_authority[0].data"));
        set(spec, "cluster.cidr", service_range(aws));
        Strings flags = aws_registration_flags(aws->arena, pool);
        if (flags.count > 0)
            set(spec, "kubelet.flags", term_strings(aws->arena, &flags));
    }
    set(spec, "kubelet.config", aws_kubelet_config(aws->lowering, pool));
    if (pool->local_disks.flag)
        set_text(spec, "instance.localStorage.strategy", "RAID0");
    if (spec->entries.entries.count == 0)
        return NULL;
    Term *config = term_map(aws->arena);
    set_text(config, "apiVersion", "node.eks.aws/v1alpha1");
    set_text(config, "kind", "NodeConfig");
    set(config, "spec", spec);
    return mime_part(aws->arena, "application/node.eks.aws",
                     term_concat(aws->arena, "{}\n", term_call(CALL_JSON, config)));
}

static Term *shell_word(Arena *arena, const char *text) {
    return term_format(arena, "'%s'", text_replace(arena, text, "'", "'\\''"));
}

// bootstrap.sh overwrites some of the kubelet's settings, so the pool's are merged in after it.
static Term *reconfigure_kubelet(const Aws *aws, const Pool *pool, Term *config) {
    return term_concat(aws->arena,
                       "config=/etc/kubernetes/kubelet/kubelet-config.json\n"
                       "merged=$(jq -s '.[0] * .[1]' \"$config\" - <<'SETTINGS'\n{}\nSETTINGS\n)\n"
                       "echo \"$merged\" >\"$config\"\n{}\n",
                       term_call(CALL_JSON, config),
                       term_string(aws->arena, setting_is(&pool->image, "ubuntu")
                                                   ? "snap restart kubelet-eks"
                                                   : "systemctl restart kubelet"));
}

static Term *bootstrap_script(const Aws *aws, const Pool *pool) {
    Arena *arena = aws->arena;
    Term *parts =
        term_list_of(arena, term_concat(arena,
                                        "#!/bin/bash\nset -euo pipefail\n/etc/eks/bootstrap.sh {} \\\n"
                                        "  --apiserver-endpoint '{}' \\\n  --b64-cluster-ca '{}'",
                                        shell_word(arena, aws->name), node_ref(aws->eks, "endpoint"),
                                        node_ref(aws->eks, "certificate_authority[0].data")));
    const char *dns = aws_dns_address(arena, aws->cluster);
    if (dns)
        term_append(parts, term_format(arena, " \\\n  --dns-cluster-ip %s", dns));
    if (aws_is_ipv6(aws->cluster))
        term_append(parts, term_concat(arena, " \\\n  --ip-family ipv6 --service-ipv6-cidr '{}'",
                                       service_range(aws)));
    if (pool->local_disks.flag)
        term_append(parts, term_string(arena, " \\\n  --local-disks raid0"));
    Term *config = aws_kubelet_config(aws->lowering, pool);
    if (term_get(config, "maxPods"))
        term_append(parts, term_string(arena, " \\\n  --use-max-pods false"));
    Strings flags = aws_registration_flags(arena, pool);
    if (flags.count > 0)
        term_append(parts, term_concat(arena, " \\\n  --kubelet-extra-args {}",
                                       shell_word(arena, text_join(arena, &flags, " "))));
    term_append(parts, term_string(arena, "\n"));
    if (config)
        term_append(parts, reconfigure_kubelet(aws, pool, config));
    return mime_part(arena, "text/x-shellscript", term_join(arena, parts));
}

// Nothing here needs escaping: names, labels and taints have been checked, and so have kubelet settings.
static Term *windows_bootstrap(const Aws *aws, const Pool *pool) {
    Arena *arena = aws->arena;
    Term *parts = term_list_of(
        arena, term_concat(arena,
                           "& \"$env:ProgramFiles\\Amazon\\EKS\\Start-EKSBootstrap.ps1\" -EKSClusterName '{}'"
                           " -APIServerEndpoint '{}' -Base64ClusterCA '{}' -ServiceCIDR '{}'",
                           term_string(arena, aws->name), node_ref(aws->eks, "endpoint"),
                           node_ref(aws->eks, "certificate_authority[0].data"), service_range(aws)));
    // The script would guess from the node's own address. A range that EKS chooses is always a /16.
    Term *dns = term_string(arena, aws_dns_address(arena, aws->cluster));
    term_append(parts, term_concat(arena, " -DNSClusterIP '{}'",
                                   dns ? dns : term_replace(service_range(aws), ".0/16", ".10")));
    Strings flags = aws_kubelet_flags(arena, aws->cluster, pool);
    if (flags.count > 0)
        term_append(parts, term_format(arena, " -KubeletExtraArgs '%s'", text_join(arena, &flags, " ")));
    term_append(parts, term_string(arena, " 3>&1 4>&1 5>&1 6>&1\n"));
    return term_join(arena, parts);
}

static Term *powershell(const Aws *aws, const Pool *pool, const char *script) {
    Term *theirs = term_string(aws->arena, script);
    Term *own = aws_joins_by_itself(pool) ? windows_bootstrap(aws, pool) : NULL;
    Term *body = setting_is(&pool->user_data_mode, "after") ? term_list_of(aws->arena, own, theirs)
                                                            : term_list_of(aws->arena, theirs, own);
    if (body->items.count == 0)
        return NULL;
    return term_concat(aws->arena, "<powershell>\n{}</powershell>\n", term_join(aws->arena, body));
}

// nodeadm, and EKS's own bootstrap, start the kubelet only once every script has ended. So this one leaves
// the user's to a unit that waits for it.
static const char *once_kubelet_runs(Arena *arena, const char *script) {
    const char *end = boundary_for(arena, script);
    return text_format(arena,
                       "#!/bin/bash\nset -euo pipefail\nscript=/var/lib/cloud/after-join\n"
                       "cat >\"$script\" <<'%s'\n%s%s\nchmod 700 \"$script\"\n"
                       "systemd-run --unit=after-join /bin/bash -c \\\n"
                       "  \"until systemctl is-active --quiet kubelet; do sleep 2; done; exec $script\"\n",
                       end, script, end);
}

Term *aws_bottlerocket_data(const Aws *aws, const Pool *pool) {
    // DNS has the tenth address of the services' range, which for IPv6 is always a /108.
    Term *ipv6_services = node_ref(aws->eks, "kubernetes_network_config[0].service_ipv6_cidr");
    Contact contact = {node_ref(aws->eks, "endpoint"), node_ref(aws->eks, "certificate_authority[0].data"),
                       term_replace(ipv6_services, "::/108", "::a")};
    return aws_bottlerocket_settings(aws->arena, aws->cluster, pool, contact);
}

Term *aws_user_data(const Aws *aws, const Pool *pool) {
    if (aws_has_whole_user_data(pool))
        return lower_setting(aws->lowering, &pool->user_data);
    if (setting_is(&pool->image, "bottlerocket"))
        return aws_bottlerocket_data(aws, pool);
    const char *script = aws_user_script(aws->arena, pool);
    if (pool->windows)
        return powershell(aws, pool, script);
    bool after = setting_is(&pool->user_data_mode, "after");
    if (aws_joins_by_itself(pool) && !setting_is(&pool->image, "al2023"))
        return multipart(aws->arena, script, bootstrap_script(aws, pool), after);
    return multipart(aws->arena, after ? once_kubelet_runs(aws->arena, script) : script,
                     setting_is(&pool->image, "al2023") ? node_config(aws, pool) : NULL, false);
}
