// Deriving: the terraform block, and what is adopted.
#include "model/derive.h"

#include <ctype.h>
#include <string.h>

static const char BACKEND_FORMS[] =
    "write backend = { s3 = { bucket = \"...\", key = \"...\" } }, or backend = \"s3\"";

// Each `after_` function gives what follows its part of a Terraform address, or NULL if that is not there.
static const char *after_name(const char *text) {
    if (!text || (!isalpha((unsigned char)*text) && *text != '_'))
        return NULL;
    while (isalnum((unsigned char)*text) || *text == '_' || *text == '-')
        text++;
    return text;
}

static bool is_terraform_name(const char *text) {
    const char *end = after_name(text);
    return end && !*end;
}

static const Value *without_key(Arena *arena, const Value *map, const char *key) {
    Value *rest = NEW(arena, Value);
    *rest = *map;
    rest->fields = (Map){0};
    EACH_ENTRY (entry, map->fields)
        if (!text_equal(entry->key, key))
            map_put(arena, &rest->fields, entry->key, entry->value);
    return rest;
}

// Takes "s3", { s3 = { ... } } and { type = "s3", ... }.
static void read_backend(Arena *arena, TerraformBlock *block) {
    const Value *value = block->backend.value;
    if (value->kind == VALUE_STRING) {
        block->backend_type = value->text;
        return;
    }
    if (value->kind != VALUE_MAP || value->fields.entries.count == 0)
        return;
    const Field *type = map_get(&value->fields, "type");
    const Field *first = value->fields.entries.items[0]->value;
    if (type && type->value->kind == VALUE_STRING) {
        block->backend_type = type->value->text;
        block->backend_settings = without_key(arena, value, "type");
    } else if (value->fields.entries.count == 1 && first->value->kind == VALUE_MAP) {
        block->backend_type = first->name;
        block->backend_settings = first->value;
    }
}

static const Field *unwritable_setting(const Value *settings) {
    for (size_t i = 0; settings && i < settings->fields.entries.count; i++) {
        const Field *field = settings->fields.entries.items[i]->value;
        bool is_block = text_equal(field->name, "workspaces");
        if (!is_terraform_name(field->name) || (is_block && field->value->kind != VALUE_MAP))
            return field;
        if (is_block && unwritable_setting(field->value))
            return unwritable_setting(field->value);
    }
    return NULL;
}

static void derive_backend(Derivation *derivation, TerraformBlock *block) {
    Setting *backend = &block->backend;
    read_backend(derivation->arena, block);
    const Field *unwritable = unwritable_setting(block->backend_settings);
    if (!block->backend_type || !is_terraform_name(block->backend_type))
        add_help(refuse_value(derivation, backend, backend->span, "this names no type of backend"), "%s",
                 BACKEND_FORMS);
    else if (unwritable)
        add_help(
            refuse_value(derivation, backend, unwritable->name_span, "no backend has a setting like this"),
            "name settings as Terraform does, such as bucket = \"...\" or workspaces = { name = \"...\" }");
    if (broken(backend))
        *block = (TerraformBlock){block->head, block->module, block->backend};
}

static bool lacks_target(const Cluster *cluster, const char *name) {
    return wholly_known(&cluster->targets) && !is(&cluster->targets, name);
}

static void derive_terraform(Derivation *derivation, TerraformBlock *block) {
    if (lacks_target(derivation->cluster, "terraform")) {
        const char *remedy = "add \"terraform\" to targets, or remove it";
        refuse_field(derivation, &block->module, "without the Terraform output", remedy);
        refuse_field(derivation, &block->backend, "without the Terraform output", remedy);
    }
    if (known(&block->module) && block->module.flag)
        refuse_field(derivation, &block->backend, "in a child module",
                     "set the backend in the root that calls it");
    if (known(&block->backend))
        derive_backend(derivation, block);
}

// A key is copied into HCL as it is, so it may hold nothing that would need an escape.
static const char *after_key(const char *text) {
    if (!text || *text != '[')
        return text;
    const char *end = text + 1 + strspn(text + 1, "0123456789");
    if (text[1] == '"') {
        end = text + 2;
        while (isprint((unsigned char)*end) && !strchr("\"\\{", *end))
            end++;
        if (*end++ != '"')
            return NULL;
    }
    return end > text + 1 && *end == ']' ? end + 1 : NULL;
}

// The resource's type, or NULL if `address` is not that of a resource.
static const char *type_in_address(Arena *arena, const char *address) {
    while (text_starts_with(address, "module.")) {
        address = after_key(after_name(address + strlen("module.")));
        if (!address || *address++ != '.')
            return NULL;
    }
    const char *dot = after_name(address);
    const char *end = dot && *dot == '.' ? after_key(after_name(dot + 1)) : NULL;
    return end && !*end ? text_copy(arena, address, (size_t)(dot - address)) : NULL;
}

static void check_former_address(Derivation *derivation, AdoptBlock *adopt) {
    Setting *from = &adopt->from;
    const char *label = adopt->head.label;
    const char *wanted = text_copy(derivation->arena, label, strcspn(label, "."));
    const char *type = type_in_address(derivation->arena, from->text);
    if (!type)
        add_help(
            refuse_value(derivation, from, from->span, "this is not the address of a Terraform resource"),
            "copy it from `terraform state list`, such as \"module.old.%s.this[0]\"; a key with a quote, a "
            "backslash or a brace in it needs a moved block in a file of your own",
            wanted);
    else if (!text_equal(type, wanted))
        add_help(refuse_value(derivation, from, from->span,
                              text_format(derivation->arena,
                                          "Terraform cannot move a resource from the type %s to %s", type,
                                          wanted)),
                 "take it out of the state with `terraform state rm`, and adopt it by id");
}

static void derive_adopt(Derivation *derivation, AdoptBlock *adopt) {
    const Cluster *cluster = derivation->cluster;
    if (absent(&adopt->from))
        require_field(derivation, &adopt->head, &adopt->id, "or \"from\"");
    if (lacks_target(cluster, "terraform"))
        refuse_field(derivation, &adopt->from, "without the Terraform output", "adopt it by id");
    if (lacks_target(cluster, "pulumi") &&
        (known(&adopt->from) || (absent(&adopt->from) && lacks_target(cluster, "terraform"))))
        refuse_field(derivation, &adopt->id, "here, without the Pulumi output", "remove it");
    if (known(&adopt->from) && adopt->head.label)
        check_former_address(derivation, adopt);
}

void derive_adoption(Derivation *derivation) {
    derive_terraform(derivation, &derivation->cluster->terraform);
    EACH (AdoptBlock, adopt, derivation->cluster->adoptions)
        derive_adopt(derivation, adopt);
}
