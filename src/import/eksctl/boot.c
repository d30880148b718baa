// What a node group's machines run as they boot: scripts, kubelet settings, and Bottlerocket's settings.
#include "import/eksctl/eksctl.h"

#include "base/json.h"

#include <string.h>

static void import_kubelet(const Group *group) {
    Key *extra = key_at(group->key, "kubeletExtraConfig");
    Key *dns = key_at(group->key, "clusterDNS");
    Phrase *settings = phrase_new(group->arena, PHRASE_MAP, NULL);
    Keys entries = key_entries(extra);
    EACH (Key, entry, entries)
        phrase_put(settings, entry->name, as_data(entry));
    if (key_text(dns) && !key_named(extra, "clusterDNS")) {
        Phrase *addresses = phrase_new(group->arena, PHRASE_LIST, NULL);
        phrase_add(addresses, as_text(dns));
        phrase_put(settings, "clusterDNS", addresses);
    }
    draft_set(group->pool, "kubelet", phrase_if_any(settings));
}

static void add_toml_name(Buffer *out, const char *name) {
    if (*name && text_is_made_of(name, "-_"))
        buffer_add(out, name);
    else
        json_add_string(out, name);
}

static void add_toml_value(Buffer *out, Key *key) {
    if (key->text) {
        if (key->kind == VALUE_STRING)
            json_add_string(out, key->text);
        else
            buffer_add(out, as_data(key)->text);
        return;
    }
    if (key->kind == VALUE_NULL)
        key_leave(key, "TOML has no null");
    buffer_add(out, key->kind == VALUE_MAP ? "{" : "[");
    EACH (Key, part, key->parts) {
        buffer_add(out, part_index > 0 ? ", " : "");
        if (part->name) {
            add_toml_name(out, part->name);
            buffer_add(out, " = ");
        }
        add_toml_value(out, part);
    }
    buffer_add(out, key->kind == VALUE_MAP ? "}" : "]");
}

static void add_toml_table(Buffer *out, const char *path, Key *table) {
    bool headed = false;
    EACH (Key, entry, table->parts) {
        if (entry->kind == VALUE_MAP || entry->kind == VALUE_NULL)
            continue;
        if (!headed)
            buffer_format(out, "[%s]\n", path);
        headed = true;
        add_toml_name(out, entry->name);
        buffer_add(out, " = ");
        add_toml_value(out, entry);
        buffer_add(out, "\n");
    }
    EACH (Key, entry, table->parts) {
        if (entry->kind != VALUE_MAP)
            continue;
        Buffer below = {.arena = out->arena};
        buffer_format(&below, "%s.", path);
        add_toml_name(&below, entry->name);
        add_toml_table(out, buffer_text(&below), entry);
    }
}

// The admin container is what answers SSH, so eksctl turns it on with that.
static void import_bottlerocket(const Group *group) {
    Key *settings = key_at(group->key, "bottlerocket.settings");
    Key *admin = key_at(group->key, "bottlerocket.enableAdminContainer");
    const Draft *ssh = draft_find(group->pool, "ssh");
    bool has_key = ssh && (draft_find(ssh, "key") || draft_find(ssh, "public_key"));
    bool in_settings = key_named(key_named(settings, "host-containers"), "admin") != NULL;
    Buffer toml = {.arena = group->arena};
    Phrase *script = phrase_new(group->arena, PHRASE_TEXT, NULL);
    if (key_entries(settings).count > 0) {
        add_toml_table(&toml, "settings", settings);
        phrase_citing(script, settings);
    }
    if (key_is(admin, has_key ? "true" : "false")) {
        key_agrees(admin);
    } else if (key_is(admin, "true false") && !in_settings) {
        buffer_format(&toml, "[settings.host-containers.admin]\nenabled = %s\n",
                      key_is(admin, "true") ? "true" : "false");
        phrase_citing(script, admin);
    }
    script->text = buffer_text(&toml);
    draft_set(group->pool, "user_data", toml.length > 0 ? script : NULL);
    key_leave(key_at(group->key, "preBootstrapCommands"), "Bottlerocket runs no scripts");
}

static const char *with_newline(Arena *arena, const char *text) {
    return text_ends_with(text, "\n") ? text : text_format(arena, "%s\n", text);
}

// eksctl runs each command as a script of its own, so one that could affect the next gets a subshell.
static bool needs_subshell(const char *command) {
    static const char *const words[] = {"exit", "exec ", "cd ", "set ", "export ", "umask ", "trap "};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strstr(command, words[i]))
            return true;
    return false;
}

static Phrase *joined_script(const Group *group, const Keys *commands) {
    bool windows = text_starts_with(group->image, "windows");
    Buffer text = {.arena = group->arena};
    Phrase *script = phrase_new(group->arena, PHRASE_TEXT, NULL);
    // On these images a command's own first line does not choose its interpreter.
    buffer_add(&text, windows ? "" : "#!/bin/bash\n");
    EACH (Key, command, *commands) {
        if (!key_text(command))
            continue;
        bool apart = !windows && command_index + 1 < commands->count && needs_subshell(command->text);
        const char *body = with_newline(group->arena, command->text);
        if (!windows && text_starts_with(body, "#!/bin/bash\n"))
            body += strlen("#!/bin/bash\n");
        buffer_format(&text, apart ? "(\n%s)\n" : "%s", body);
        phrase_citing(script, command);
    }
    script->text = buffer_text(&text);
    return script->keys.count > 0 ? script : NULL;
}

static bool leans_on_eksctl(const char *script) {
    return strstr(script, "/scripts/eksctl/") || strstr(script, "/etc/eksctl/") ||
           strstr(script, "$EKSBootstrapScriptFile");
}

// eksctl's manual has users of their own images spell out the call that it would make. kc's makes the same.
static bool is_usual_bootstrap(const Group *group, const char *script) {
    static const char usual[] =
        "#!/bin/bash set -ex -e -x source /var/lib/cloud/scripts/eksctl/bootstrap.helper.sh "
        "/etc/eks/bootstrap.sh \\ "
        "${CLUSTER_NAME} --container-runtime containerd --kubelet-extra-args --node-labels=${NODE_LABELS} "
        "--register-with-taints=${NODE_TAINTS} ${KUBELET_EXTRA_ARGS} --apiserver-endpoint ${API_SERVER_URL} "
        "--b64-cluster-ca ${B64_CLUSTER_CA} --dns-cluster-ip ${CLUSTER_DNS} "
        "& $EKSBootstrapScriptFile -EKSClusterName $EKSClusterName -APIServerEndpoint $APIServerEndpoint "
        "-Base64ClusterCA $Base64ClusterCA -ServiceCIDR $ServiceCIDR -ContainerRuntime -KubeletExtraArgs "
        "$KubeletExtraArgs 3>&1 4>&1 5>&1 6>&1";
    Arena *arena = group->arena;
    bool all = strstr(script, "${KUBELET_EXTRA_ARGS}") || strstr(script, "$KubeletExtraArgs");
    bool same = all || (strstr(script, "${NODE_LABELS}") &&
                        (strstr(script, "${NODE_TAINTS}") || !key_at(group->key, "taints")));
    Strings lines = text_split(arena, text_replace(arena, script, "\"", ""), "\n");
    EACH (const char, line, lines) {
        Strings words = text_split(arena, text_starts_with(line, "# ") ? "" : line, " ");
        EACH (const char, word, words)
            same = same && (!*word || text_among(word, usual) || text_equal(word, group->eksctl->site->name));
    }
    return same;
}

// On Amazon Linux 2023 the override is a NodeConfig, which is merged over eksctl's.
static void import_node_config(const Group *group, Key *override, const Keys *commands) {
    if (!strstr(override->text, "node.eks.aws/")) {
        key_leave(override, "on Amazon Linux 2023 this must be a NodeConfig");
    } else if (commands->count > 0) {
        key_leave(override, "a pool's user_data is a script or a NodeConfig, and not both; put its kubelet "
                            "settings in `kubelet`");
    } else {
        bool marked =
            text_starts_with(override->text, "apiVersion:") || text_starts_with(override->text, "---");
        draft_text(group->pool, "user_data",
                   text_format(group->arena, "%s%s", marked ? "" : "---\n", override->text), override);
    }
}

static void import_scripts(const Group *group) {
    Keys commands = {0};
    Keys before = key_items(key_at(group->key, "preBootstrapCommands"));
    EACH (Key, command, before)
        list_add(group->arena, &commands, command);
    Key *override = key_at(group->key, "overrideBootstrapCommand");
    if (key_text(override) && text_equal(group->image, "al2023")) {
        import_node_config(group, override, &commands);
    } else if (key_text(override) && leans_on_eksctl(override->text) &&
               is_usual_bootstrap(group, override->text)) {
        key_agrees(override);
    } else if (key_text(override) && leans_on_eksctl(override->text)) {
        key_leave(override,
                  "it needs what eksctl puts on the node, so kc's own bootstrap joins the nodes instead");
    } else if (key_text(override)) {
        list_add(group->arena, &commands, override);
        draft_text(group->pool, "user_data_mode", "replace", override);
    }
    draft_set(group->pool, "user_data", joined_script(group, &commands));
}

void import_boot(const Group *group) {
    import_kubelet(group);
    if (text_equal(group->image, "bottlerocket"))
        import_bottlerocket(group);
    else
        import_scripts(group);
}
