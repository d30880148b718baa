// An EC2NodeClass, as the fields of a pool. What has no field goes into `node_class.spec` as it is.
#include "import/karpenter/karpenter.h"

#include <string.h>

static const char IMAGES[] = "al2023 al2 bottlerocket windows2019 windows2022 windows2025";

static const char FIELDS[] =
    "amiFamily amiSelectorTerms role instanceProfile subnetSelectorTerms securityGroupSelectorTerms "
    "blockDeviceMappings metadataOptions userData kubelet tags instanceStorePolicy "
    "detailedMonitoring associatePublicIPAddress";

// The one term of its kind, with no other key; or NULL.
static Key *only_term(Key *spec, const char *name) {
    Keys terms = key_items(key_at(spec, "amiSelectorTerms"));
    Key *term = terms.count == 1 && terms.items[0]->parts.count == 1 ? key_named(terms.items[0], name) : NULL;
    return term && term->text ? term : NULL;
}

const char *class_image(Key *class) {
    Key *spec = key_at(class, "spec");
    Key *alias = only_term(spec, "alias");
    Key *family = key_at(spec, "amiFamily");
    const char *name = alias              ? text_copy(class->arena, alias->text, strcspn(alias->text, "@"))
                       : key_text(family) ? text_lower(class->arena, family->text)
                                          : "";
    return text_among(name, IMAGES) ? name : NULL;
}

// kc would put a "v" before any other release.
static bool is_usual_alias(const char *alias) {
    return text_ends_with(alias, "@latest") || strstr(alias, "@v") || strstr(alias, "@${");
}

static void import_alias(Draft *pool, Key *alias, const char *image) {
    const char *release = strchr(alias->text, '@') + 1;
    if (text_equal(release, "latest"))
        key_agrees(alias);
    else
        draft_text(pool, "image_version", release, alias);
    if (!text_equal(image, "al2023"))
        draft_text(pool, "image", image, NULL);
}

// Returns the image whose disks and user data kc may assume, or NULL.
static const char *import_image(Site *site, Draft *pool, Key *class) {
    Key *spec = key_at(class, "spec");
    Key *family = key_at(spec, "amiFamily");
    Key *alias = only_term(spec, "alias");
    Key *terms = key_at(spec, "amiSelectorTerms");
    Draft *own = draft_part(pool, "node_class");
    const char *image = class_image(class);
    bool custom = key_is(family, "Custom");
    if (key_is(family, "Ubuntu")) {
        key_retire(family, "Karpenter retired Ubuntu in 1.0; the nearest that works is al2023");
        key_leave(terms, "these are images of Ubuntu");
        return "al2023";
    }
    if (text_equal(image, "al2") && (alias || !terms) && site->version.minor >= 33) {
        const char *reason =
            "Amazon Linux 2 has no image after Kubernetes 1.32; the nearest that works is al2023";
        key_retire(alias ? alias : family, reason);
        key_retire(family, reason);
        return "al2023";
    }
    bool by_alias = alias && image && is_usual_alias(alias->text);
    if (by_alias)
        import_alias(pool, alias, image);
    else if (image && !text_equal(image, "al2023"))
        draft_text(pool, "image", image, NULL);
    if (!by_alias && !draft_set(pool, "image_id", as_text(only_term(spec, "id"))))
        draft_set(own, "images", as_data(terms));
    if (image && key_is(family, image))
        key_agrees(family);
    else if (family || !image)
        pass_on(own, "amiFamily", family ? as_text(family) : phrase_new(pool->arena, PHRASE_CODE, "null"));
    return custom ? NULL : image;
}

// kc puts an interpreter before any other text, which it takes for a script.
static bool stays_as_it_is(const char *text, const char *image) {
    if (!image || text_starts_with(image, "windows"))
        return image && !strstr(text, "powershell>");
    return text_equal(image, "bottlerocket") || text_starts_with(text, "#!") ||
           text_starts_with(text, "MIME-Version:") || text_starts_with(text, "Content-Type:") ||
           ((text_starts_with(text, "apiVersion:") || text_starts_with(text, "---")) &&
            strstr(text, "node.eks.aws/"));
}

static void import_user_data(Draft *pool, Key *script, const char *image) {
    if (key_text(script) && stays_as_it_is(script->text, image))
        draft_set(pool, "user_data", as_text(script));
    else
        pass_on(draft_part(pool, "node_class"), "userData", as_text(script));
}

static void import_metadata_options(Draft *pool, Key *class) {
    Key *options = key_at(class, "spec.metadataOptions");
    if (is_beta(class))
        draft_code(pool, "metadata_hops", "2", NULL); // its default then
    Keys entries = key_entries(options);
    EACH (Key, entry, entries) {
        bool usual = (text_equal(entry->name, "httpTokens") && key_is(entry, "required")) ||
                     (text_equal(entry->name, "httpEndpoint") && key_is(entry, "enabled")) ||
                     (text_equal(entry->name, "httpProtocolIPv6") && key_is(entry, "disabled"));
        if (usual)
            key_agrees(entry);
        else if (text_equal(entry->name, "httpPutResponseHopLimit"))
            draft_set(pool, "metadata_hops", as_bare(entry));
        else if (text_equal(entry->name, "httpTokens") && key_is(entry, "optional"))
            draft_code(pool, "metadata_v1", "true", entry);
        else
            pass_on(draft_part(pool, "node_class"),
                    text_format(pool->arena, "metadataOptions|%s", entry->name), as_data(entry));
    }
}

static void import_machine_settings(Draft *pool, Key *spec) {
    static const Copy copies[] = {{"detailedMonitoring", "detailed_monitoring", COPY_FLAG},
                                  {"instanceProfile", "instance_profile", COPY_TEXT},
                                  {"kubelet", "kubelet", COPY_DATA},
                                  {"tags", "tags", COPY_MAP},
                                  {0}};
    Key *local_disks = key_at(spec, "instanceStorePolicy");
    if (key_is(local_disks, "RAID0"))
        draft_code(pool, "local_disks", "true", local_disks);
    Key *public = key_at(spec, "associatePublicIPAddress");
    if (key_is(public, "true false"))
        draft_code(pool, "public", key_is(public, "true") ? "true" : "false", public);
    draft_copy(pool, spec, copies);
}

void import_node_class(Site *site, Draft *pool, Key *class) {
    static const Copy selectors[] = {{"role", "role", COPY_TEXT},
                                     {"subnetSelectorTerms", "subnets", COPY_DATA},
                                     {"securityGroupSelectorTerms", "security_groups", COPY_DATA},
                                     {0}};
    Key *spec = key_at(class, "spec");
    Draft *own = draft_part(pool, "node_class");
    class->home = own;
    draft_copy(own, spec, selectors);
    const char *image = import_image(site, pool, class);
    import_metadata_options(pool, class);
    import_machine_settings(pool, spec);
    import_user_data(pool, key_at(spec, "userData"), image);
    import_block_devices(pool, spec, image);
    Keys entries = key_entries(spec);
    EACH (Key, entry, entries)
        if (!text_among(entry->name, FIELDS) && !strchr(entry->name, '|'))
            pass_on(own, entry->name, as_data(entry));
    import_object_metadata(own, class);
}
