// Managed identities for pods, federated with their service accounts.
#include "cloud/azure/azure.h"

enum { LONGEST_CREDENTIAL_NAME = 120 };

Node *azure_identity(const Azure *azure, const char *address, const Setting *id, const char *name) {
    if (present(id)) {
        Node *found = lookup(azure->graph, "azurerm_user_assigned_identity", "%s", address);
        set(found, "name", azure_id_part(azure, id, ID_NAME, ID_NAME));
        set(found, "resource_group_name", azure_id_part(azure, id, ID_GROUP, ID_GROUP));
        return found;
    }
    Node *node = resource(azure->graph, "azurerm_user_assigned_identity", "%s", address);
    azure_place(azure, node, name);
    azure_tag(azure, node);
    Node *found = finder(node);
    set(found, "name", term_get(node->arguments, "name"));
    set(found, "resource_group_name", term_get(node->arguments, "resource_group_name"));
    return node;
}

// An existing identity may serve a cluster of this name in every region.
static Node *federate(const Azure *azure, const Identity *identity, Node *managed) {
    Arena *arena = azure->arena;
    Node *credential = resource(azure->graph, "azurerm_federated_identity_credential", "%s", managed->name);
    set_text(credential, "name",
             azure_name(azure, text_format(arena, "%s-%s", azure->region, identity->head.label),
                        LONGEST_CREDENTIAL_NAME));
    set(credential, "user_assigned_identity_id", ref(managed, "id"));
    set(credential, "issuer", ref(azure->aks, "oidc_issuer_url"));
    set(credential, "subject",
        term_format(arena, "system:serviceaccount:%s:%s", identity->account.namespace,
                    identity->account.name));
    set(credential, "audience", term_words(arena, "api://AzureADTokenExchange"));
    return credential;
}

static Term *map_of(Arena *arena, const char *key, Term *value) {
    Term *map = term_map(arena);
    term_put(map, key, value);
    return map;
}

static void lower_identity(Azure *azure, const Identity *identity) {
    Arena *arena = azure->arena;
    const char *address = text_format(arena, "identity_%s", identity->head.label);
    section(azure->lowering, "iam", &identity->head);
    Node *managed = azure_identity(azure, address, &identity->id, identity->head.name.text);
    provide(azure->lowering, ref(managed, "client_id"), "identity.%s.client_id", identity->head.label);

    IdentityLink *link = identity_link(azure->lowering, identity);
    link->annotations = map_of(arena, "azure.workload.identity/client-id", ref(managed, "client_id"));
    link->pod_labels = map_of(arena, "azure.workload.identity/use", term_string(arena, "true"));
    list_add(arena, &link->granted, federate(azure, identity, managed));
    Party principal = {present(&identity->id) ? item_key(azure->lowering, &identity->id) : address,
                       ref(managed, "principal_id"), true};
    EACH (const Grant, grant, identity->grants)
        list_add(arena, &link->granted,
                 azure_grant(azure, text_format(arena, "%s_grant_%s", address, grant->head.label), principal,
                             grant));
}

void azure_lower_identities(Azure *azure) {
    EACH (const Identity, identity, azure->cluster->identities)
        lower_identity(azure, identity);
}
