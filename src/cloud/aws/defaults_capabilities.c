// Deriving on AWS: EKS Capabilities, and what each type of them cannot take.
#include "cloud/aws/defaults.h"
#include "cloud/aws/refusals.h"

#include <string.h>

static void refuse_members(Derivation *derivation, Setting *members) {
    EACH (Setting, member, members->items) {
        const char *colon = known(member) ? strchr(member->text, ':') : NULL;
        if (known(member) &&
            !((text_starts_with(member->text, "user:") || text_starts_with(member->text, "group:")) &&
              colon[1]))
            add_help(refuse_value(derivation, member, member->span,
                                  "this is not a user or a group of Identity Center"),
                     "write \"user:ID\" or \"group:ID\"");
    }
}

static void refuse_by_type(Derivation *derivation, Capability *capability) {
    Setting *members[] = {&capability->admins, &capability->editors, &capability->viewers};
    Setting *others[] = {&capability->namespace,
                         &capability->identity_center,
                         &capability->identity_center_region,
                         &capability->endpoints,
                         members[0],
                         members[1],
                         members[2]};
    if (is(&capability->type, "argocd")) {
        require_field(derivation, &capability->head, &capability->identity_center,
                      "for Argo CD to sign users in");
        for (size_t i = 0; i < COUNT_OF(members); i++)
            refuse_members(derivation, members[i]);
    } else if (known(&capability->type)) {
        for (size_t i = 0; i < COUNT_OF(others); i++)
            refuse_field(derivation, others[i], "on anything but Argo CD", "remove it");
    }
}

void derive_capabilities(Derivation *derivation) {
    EACH (Capability, capability, derivation->cluster->capabilities) {
        default_text(&capability->head.name, capability->head.label);
        refuse_by_type(derivation, capability);
        refuse_statements(derivation, &capability->allows, &capability->role);
        refuse_statements(derivation, &capability->denies, &capability->role);
        if (!present(&capability->role))
            continue;
        const char *remedy = "set it where that role is defined";
        refuse_field(derivation, &capability->policies, "on an existing role", remedy);
        refuse_field(derivation, &capability->boundary, "on an existing role", remedy);
    }
}
