#include "base/state_names.h"

#include "base/text.h"

static const StateName STATE_NAMES[] = {
    {"azurerm", "storage_account_name container_name", "key"},
    {"cloud", "organization", "workspaces.name"},
    {"consul", "address", "path"},
    {"cos", "bucket", "key", "terraform.tfstate"},
    {"gcs", "bucket", "prefix", ""},
    {"http", "address", "address"},
    {"kubernetes", "host|config_context", "secret_suffix"},
    {"local", "path", "path"},
    {"oci", "bucket", "key", "terraform.tfstate"},
    {"oss", "bucket", "key", "terraform.tfstate"},
    {"pg", "conn_str", "schema_name", "terraform_remote_state"},
    {"remote", "organization", "workspaces.name"},
    {"s3", "bucket", "key"},
};

const StateName *state_name_of(const char *backend_type) {
    for (size_t i = 0; i < COUNT_OF(STATE_NAMES); i++)
        if (text_equal(STATE_NAMES[i].type, backend_type))
            return &STATE_NAMES[i];
    return NULL;
}

const char *state_address_without_keys(Arena *arena, const char *address) {
    Buffer out = {.arena = arena};
    bool in_key = false, in_quotes = false;
    for (const char *at = address; *at; at++) {
        if (in_quotes && *at == '\\' && at[1])
            at++;
        else if (in_key && *at == '"')
            in_quotes = !in_quotes;
        else if (!in_quotes && strchr("[]", *at))
            in_key = *at == '[';
        else if (!in_key)
            buffer_add_char(&out, *at);
    }
    return buffer_text(&out);
}
