// Accepted fields of a pool that its kind or its image cannot honour.
#include "cloud/aws/refusals.h"

#include "cloud/aws/bottlerocket.h"
#include "cloud/aws/kubelet.h"
#include "cloud/aws/toml.h"

#include <string.h>

// EC2 takes 16 KiB, and what joins the node to the cluster needs some of that.
enum { EC2_USER_DATA = 16 * 1024, LONGEST_USER_DATA = 13 * 1024 };

static void refuse_image(Derivation *derivation, Pool *pool) {
    Setting *version = &pool->image_version;
    if (present(&pool->image_id))
        refuse_field(derivation, version, "beside image_id", "keep one of them");
    if (known(version) && !is(version, "latest") &&
        !(strpbrk(version->text, "0123456789") && text_is_made_of(version->text, ".-")))
        add_help(refuse_value(derivation, version, version->span, "this is not an image's release"),
                 "write it like \"v20260801\", or for Bottlerocket \"v1.50.0\"");
    if (is(&pool->image, "al2") && is(&pool->arch, "arm64") && aws_driven_accelerator(pool) &&
        absent(&pool->image_id))
        refuse_field(derivation, &pool->image, "on Arm machines with GPUs, for which it has no drivers",
                     "use \"al2023\" or \"bottlerocket\"");
    if (!is(&pool->image, "ubuntu"))
        return;
    if (pool->is == POOL_KARPENTER)
        refuse_field(derivation, &pool->image, "on a Karpenter pool, since Karpenter cannot boot Ubuntu",
                     "use \"al2023\" or \"bottlerocket\", or another kind of pool");
    else if (aws_driven_accelerator(pool) && absent(&pool->image_id))
        refuse_field(derivation, &pool->image, "on accelerated machines, since Ubuntu's image has no drivers",
                     "use \"al2023\" or \"bottlerocket\", or name an image with drivers in image_id");
}

static void refuse_rollout(Derivation *derivation, Pool *pool) {
    const Setting *surge = &pool->surge;
    Setting *unavailable = &pool->unavailable;
    if (pool->is == POOL_MANAGED && is(&pool->capacity, "spot") && is(&pool->capacity, "on-demand"))
        add_help(refuse_value(derivation, &pool->capacity, pool->capacity.span,
                              "a managed pool has either Spot or on-demand machines"),
                 "make a pool for each, or use kind = \"self-managed\" or \"karpenter\"");
    if (!known(unavailable))
        return;
    if (pool->is == POOL_MANAGED && (unavailable->number < 1 || unavailable->number > 100))
        add_help(refuse_value(derivation, unavailable, unavailable->span,
                              "EKS takes away 1 to 100 nodes, or percent, at a time"),
                 "use 1 for the gentlest update: EKS starts new nodes first");
    else if (unavailable->number == 0 && known(surge) && surge->number == 0)
        add_help(refuse_value(derivation, unavailable, unavailable->span,
                              "with no surge and no unavailable nodes, no node can be replaced"),
                 "raise either of them");
    else if (known(surge) && aws_refresh_share(pool, surge) + aws_refresh_share(pool, unavailable) > 100)
        add_help(refuse_value(derivation, unavailable, unavailable->span,
                              "surge and unavailable add up to more than the whole pool"),
                 "lower either of them");
}

// On Windows these go through PowerShell and a command line, so they may hold nothing that those read.
static bool is_plain(Arena *arena, const Pool *pool, const Value *value) {
    const char *text = aws_scalar_text(arena, value);
    return text && (!pool->windows || text_is_made_of(text, "._-%/:*"));
}

static bool has_shape(Arena *arena, const Pool *pool, const KubeletKey *row, const Value *value) {
    if (value->kind == VALUE_NULL || value->kind == VALUE_ERROR)
        return true;
    if ((value->kind == VALUE_MAP) != (row->between != NULL))
        return false;
    bool plain = value->kind == VALUE_MAP || value->kind == VALUE_LIST || is_plain(arena, pool, value);
    if (value->kind == VALUE_LIST)
        EACH (const Value, item, value->items)
            plain &= is_plain(arena, pool, item);
    if (value->kind == VALUE_MAP)
        EACH_ENTRY (entry, value->fields)
            plain &= text_is_made_of(entry->key, "._-/") &&
                     is_plain(arena, pool, ((const Field *)entry->value)->value);
    return plain;
}

static bool refuse_kubelet_key(Derivation *derivation, const Pool *pool, const Field *field,
                               const Strings *keys) {
    Diagnostics *diagnostics = derivation->diagnostics;
    const KubeletKey *row = aws_kubelet_key(field->name);
    if (keys->count > 0 && !strings_contain(keys, field->name)) {
        Diagnostic *error =
            error_at(diagnostics, "field-not-applicable", field->name_span, "%s has no effect on %s",
                     field->name, pool->is == POOL_KARPENTER ? "this Karpenter pool" : "this image");
        if (!add_suggestion(error, field->name, keys))
            add_help(error, "set it in user_data; kubelet takes %s",
                     text_alternatives(derivation->arena, keys));
    } else if (row && !has_shape(derivation->arena, pool, row, field->value)) {
        add_help(error_at(diagnostics, "field-value", field->value->span,
                          "the kubelet cannot take this for %s", field->name),
                 "write %s",
                 row->between ? "a map of plain values, such as { memory = \"500Mi\" }" : "a plain value");
    } else if (text_equal(field->name, "maxPods") && known(&pool->max_pods)) {
        add_help(error_at(diagnostics, "field-not-applicable", field->name_span,
                          "maxPods has no effect beside max_pods"),
                 "keep one of them");
    } else {
        return false;
    }
    return true;
}

static void refuse_kubelet(Derivation *derivation, Pool *pool) {
    if (pool->is == POOL_MANAGED && !aws_joins_by_itself(pool) &&
        (pool->windows || is(&pool->image, "al2"))) {
        const char *why = "on a managed pool of this image, where EKS alone starts the kubelet";
        const char *remedy = "use kind = \"self-managed\", or name the image in image_id";
        refuse_field(derivation, &pool->kubelet, why, remedy);
        refuse_field(derivation, &pool->max_pods, why, remedy);
    }
    Strings keys = aws_kubelet_keys(derivation->arena, pool);
    bool refused = false;
    EACH_ENTRY (entry, *aws_kubelet_fields(pool))
        refused |= refuse_kubelet_key(derivation, pool, entry->value, &keys);
    if (refused)
        break_setting(&pool->kubelet);
}

static void refuse_toml(Derivation *derivation, Pool *pool) {
    Arena *arena = derivation->arena;
    Setting *user_data = &pool->user_data;
    size_t bad_line = toml_outline(arena, user_data->text).bad_line;
    if (bad_line > 0) {
        add_help(refuse_value(derivation, user_data, user_data->span,
                              text_format(arena, "line %zu of this is not TOML", bad_line)),
                 "Bottlerocket runs no scripts: write settings, such as \"settings.motd = 'hello'\"");
        return;
    }
    const char *clash = aws_bottlerocket_clash(arena, derivation->cluster, pool);
    if (clash)
        add_help(refuse_value(derivation, user_data, user_data->span,
                              text_format(arena, "%s clashes with the settings that kc adds", clash)),
                 "remove what the pool's fields say already, and put the rest under a header such as "
                 "[settings.kubernetes]");
}

static void refuse_user_data(Derivation *derivation, Pool *pool) {
    Setting *user_data = &pool->user_data;
    if (user_data->state == SETTING_DEFERRED && !broken(&pool->user_data_mode))
        add_help(refuse_value(derivation, user_data, user_data->span,
                              "kc cannot escape a deploy-time value that it wraps in user data"),
                 "fix the value with --set, or write the whole document with user_data_mode = \"replace\"");
    const char *script = aws_user_script(derivation->arena, pool);
    if (!script || broken(&pool->user_data_mode))
        return;
    if (strlen(script) > LONGEST_USER_DATA)
        add_help(
            refuse_value(derivation, user_data, user_data->span, "user data has room for 13 KiB of your own"),
            "have it fetch the rest");
    else if (is(&pool->image, "bottlerocket"))
        refuse_toml(derivation, pool);
    else if (pool->windows && strstr(text_lower(derivation->arena, script), "powershell>"))
        add_help(refuse_value(derivation, user_data, user_data->span,
                              "a powershell tag would cut this script short"),
                 "write the script alone: kc adds the tags");
    else if (pool->is != POOL_KARPENTER && aws_is_mime(script))
        add_help(refuse_value(derivation, user_data, user_data->span, "kc cannot add to a MIME document"),
                 "write the script alone, and the kubelet's settings in kubelet");
}

static void refuse_beside_own_document(Derivation *derivation, Pool *pool) {
    const char *why = "when user_data replaces kc's own";
    const char *remedy = "set it in user_data";
    refuse_field(derivation, &pool->kubelet, why, remedy);
    refuse_field(derivation, &pool->max_pods, why, remedy);
    refuse_field(derivation, &pool->local_disks, why, remedy);
    if (is(&pool->image, "bottlerocket"))
        refuse_field(derivation, &pool->gpu.sharing, why, remedy);
    if (known(&pool->user_data) && strlen(pool->user_data.text) > EC2_USER_DATA)
        add_help(
            refuse_value(derivation, &pool->user_data, pool->user_data.span, "user data has room for 16 KiB"),
            "have it fetch the rest");
}

static void refuse_user_data_mode(Derivation *derivation, Pool *pool) {
    Setting *mode = &pool->user_data_mode;
    if (!known(mode) || is(mode, "before"))
        return;
    const char *script = aws_user_script(derivation->arena, pool);
    bool eks_joins = !aws_joins_by_itself(pool);
    if (absent(&pool->user_data))
        refuse_field(derivation, mode, "without user_data", "add that, or remove it");
    else if (eks_joins && (is(mode, "replace") || pool->windows))
        refuse_field(derivation, mode,
                     "on a managed pool whose image EKS chooses, since EKS then adds its own part last",
                     "use kind = \"self-managed\", or name the image in image_id");
    else if (is(mode, "after") && script && !pool->windows &&
             (is(&pool->image, "bottlerocket") || !text_starts_with(script, "#!")))
        refuse_field(derivation, mode, "on user data that is not a script", "remove it");
}

void refuse_aws_pool(Derivation *derivation, Pool *pool) {
    if (!pool->is)
        return;
    refuse_node_class(derivation, pool);
    refuse_aws_nodes(derivation, pool);
    refuse_rollout(derivation, pool);
    refuse_image(derivation, pool);
    if (!known(&pool->image))
        return;
    refuse_user_data_mode(derivation, pool);
    if (is(&pool->user_data_mode, "replace")) {
        refuse_beside_own_document(derivation, pool);
        return;
    }
    refuse_kubelet(derivation, pool);
    refuse_user_data(derivation, pool);
}
