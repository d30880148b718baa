#include "output/state.h"

#include "base/disk.h"
#include "base/map.h"
#include "base/state_names.h"

// The quoted settings by their paths, and the backend's type under "".
static Map read_settings(Arena *arena, const char *text) {
    Map settings = {0};
    const char *block = "";
    Strings lines = text_split(arena, text_replace(arena, text, "\r", ""), "\n");
    EACH (const char, line, lines) {
        const char *start = line + strspn(line, " ");
        const char *word = text_copy(arena, start, strcspn(start, " "));
        const char *open = strchr(start, '"');
        const char *close = strrchr(start, '"');
        const char *quoted = close > open ? text_copy(arena, open + 1, (size_t)(close - open - 1)) : NULL;
        if (text_among(word, "backend cloud"))
            map_put(arena, &settings, "", quoted ? quoted : word);
        else if (text_among(word, "workspaces }"))
            block = *word == '}' ? "" : "workspaces.";
        else if (quoted && *word)
            map_put(arena, &settings, text_format(arena, "%s%s", block, word), quoted);
    }
    return settings;
}

static bool names_its_store(Arena *arena, const Map *settings, const StateName *naming) {
    Strings needed = text_split(arena, naming->store, " ");
    EACH (const char, choice, needed) {
        Strings keys = text_split(arena, choice, "|");
        bool named = false;
        EACH (const char, key, keys)
            named |= map_get(settings, key) != NULL;
        if (!named)
            return false;
    }
    return true;
}

const char *state_location(Arena *arena, const char *root_folder, const char *backend_text) {
    // Whatever can tell two stores apart; "s3" is a key of `endpoints`.
    static const char PARTS[] = "hostname organization address endpoint endpoints s3 host config_path "
                                "config_context namespace storage_account_name container_name bucket "
                                "conn_str workspace_key_prefix prefix";
    static const char DEFAULTS[] = "hostname=app.terraform.io workspace_key_prefix=env: namespace=default";
    Map settings = read_settings(arena, backend_text);
    const StateName *naming = state_name_of(map_get(&settings, ""));
    const char *name = naming ? map_get(&settings, naming->path) : NULL;
    if (!name || !names_its_store(arena, &settings, naming))
        return NULL;
    if (text_equal(naming->type, "local"))
        return path_between(arena, "/", *name == '/' ? name : path_below(arena, root_folder, name));
    if (text_equal(naming->type, "gcs") && text_ends_with(name, "/"))
        name = text_copy(arena, name, strlen(name) - 1);
    Strings parts = {0};
    Strings keys = text_split(arena, PARTS, " ");
    EACH (const char, key, keys) {
        const char *value = text_equal(key, naming->path) ? NULL : map_get(&settings, key);
        if (value && !text_among(text_format(arena, "%s=%s", key, value), DEFAULTS))
            list_add(arena, &parts, value);
    }
    list_add(arena, &parts, name);
    // Both reach a workspace of HCP Terraform.
    const char *type = text_equal(naming->type, "remote") ? "cloud" : naming->type;
    return text_format(arena, "%s:%s", type, text_join(arena, &parts, "/"));
}
