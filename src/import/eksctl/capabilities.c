// EKS Capabilities.
#include "import/eksctl/eksctl.h"

static void import_members(Draft *block, Key *mapping) {
    Key *role = key_at(mapping, "role");
    if (!key_is(role, "ADMIN EDITOR VIEWER"))
        return;
    const char *field = text_format(block->arena, "%ss", text_lower(block->arena, role->text));
    const Draft *earlier = draft_find(block, field);
    Phrase *members = earlier ? earlier->value : phrase_new(block->arena, PHRASE_LIST, NULL);
    Keys identities = key_items(key_at(mapping, "identities"));
    EACH (Key, identity, identities) {
        Key *type = key_at(identity, "type");
        Key *id = key_at(identity, "id");
        if (!key_is(type, "SSO_USER SSO_GROUP") || !key_text(id))
            continue;
        const char *text =
            text_format(block->arena, "%s:%s", key_is(type, "SSO_USER") ? "user" : "group", id->text);
        phrase_add(members, phrase_citing(phrase_citing(phrase_for(id, PHRASE_TEXT, text), type), role));
    }
    draft_set(block, field, phrase_if_any(members));
}

static void import_access_policies(Draft *block, Key *list) {
    Phrase *names = phrase_new(block->arena, PHRASE_LIST, NULL);
    Keys policies = key_items(list);
    EACH (Key, policy, policies) {
        Key *arn = key_at(policy, "policyARN");
        Key *scope = key_at(policy, "accessScope.type");
        if (key_is(scope, "cluster"))
            phrase_add(names, phrase_citing(phrase_for(arn, PHRASE_TEXT, last_part(arn)), scope));
        else
            key_leave(policy, "a capability's access policies hold for the whole cluster");
    }
    draft_set(block, "access_policies", phrase_if_any(names));
}

static void import_capability(const Eksctl *eksctl, Key *key) {
    static const Copy copies[] = {
        {"roleArn", "role", COPY_TEXT},
        {"permissionsBoundary", "boundary", COPY_TEXT},
        {"tags", "tags", COPY_MAP},
        {"configuration.argocd.namespace", "namespace", COPY_TEXT},
        {"configuration.argocd.awsIdc.idcInstanceArn", "identity_center", COPY_TEXT},
        {"configuration.argocd.awsIdc.idcRegion", "identity_center_region", COPY_TEXT},
        {"configuration.argocd.networkAccess.vpceIds", "endpoints", COPY_LIST},
        {0},
    };
    Key *name = key_at(key, "name");
    Key *type = key_at(key, "type");
    Draft *block = draft_block(eksctl->cluster, "capability", key_text(name), key);
    draft_name(block, name);
    draft_text(block, "type",
               key_is(type, "ack kro argocd") ? text_lower(eksctl->arena, type->text) : key_text(type), type);
    key_agrees_if(key_at(key, "deletePropagationPolicy"), "RETAIN");
    import_permissions(eksctl, block, key, "attachPolicyARNs", "attachPolicy");
    import_access_policies(block, key_at(key, "accessPolicies"));
    draft_copy(block, key, copies);
    Keys mappings = key_items(key_at(key, "configuration.argocd.rbacRoleMappings"));
    EACH (Key, mapping, mappings)
        import_members(block, mapping);
}

void import_capabilities(const Eksctl *eksctl) {
    Keys capabilities = key_items(key_at(eksctl->config, "capabilities"));
    EACH (Key, capability, capabilities)
        import_capability(eksctl, capability);
}
