// Fields of a Karpenter pool that its `node_class` leaves without effect.
#include "cloud/aws/refusals.h"

static void refuse_terms(Derivation *derivation, Setting *terms) {
    if (!known(terms))
        return;
    bool sound = terms->value->kind == VALUE_LIST && terms->value->items.count > 0;
    if (sound)
        EACH (const Value, term, terms->value->items)
            sound = sound && term->kind == VALUE_MAP && term->fields.entries.count > 0;
    if (!sound)
        add_help(refuse_value(derivation, terms, terms->span, "selector terms are a list of maps"),
                 "write them like %s", terms->field->example);
}

static void refuse_beside(Derivation *derivation, const Setting *winner, Setting *loser) {
    if (present(winner))
        refuse_field(derivation, loser,
                     text_format(derivation->arena, "beside node_class's %s", winner->field->name),
                     "keep one of them");
}

static void refuse_fields(Derivation *derivation, Head *block, const char *names, const char *why,
                          const char *remedy) {
    EACH_FIELD (row, block->schema)
        if (!names || text_among(row->name, names))
            refuse_field(derivation, setting_in(block, row), why, remedy);
}

static void refuse_role_additions(Derivation *derivation, Pool *pool, const char *why) {
    const char *remedy = "name the role's ARN in node_role, or leave the role to kc";
    refuse_fields(derivation, &pool->head, "node_role instance_profile role_name boundary policies presets",
                  why, remedy);
    refuse_field(derivation, &pool->ssh.ssm, why, remedy);
    EACH (Statement, statement, pool->allows)
        refuse_field(derivation, &statement->actions, why, remedy);
    EACH (Statement, statement, pool->denies)
        refuse_field(derivation, &statement->actions, why, remedy);
}

static void refuse_without_class(Derivation *derivation, Pool *pool) {
    const char *why = "on a pool whose node class kc does not create";
    const char *remedy = "set it in that class, or remove create = false";
    refuse_fields(derivation, &pool->node_class.object.head,
                  "subnets security_groups images annotations labels spec", why, remedy);
    refuse_fields(
        derivation, &pool->head,
        "image_version image_id subnets public tags max_pods kubelet user_data security_groups local_disks "
        "metadata_hops metadata_v1 windows_edition detailed_monitoring",
        why, remedy);
    refuse_fields(derivation, &pool->disk.head, NULL, why, remedy);
    EACH (Volume, volume, pool->volumes)
        refuse_field(derivation, &volume->device, why, remedy);
    refuse_role_additions(derivation, pool, why);
}

void refuse_node_class(Derivation *derivation, Pool *pool) {
    NodeClass *class = &pool->node_class;
    if (known(&class->create) && !class->create.flag)
        refuse_without_class(derivation, pool);
    if (pool->auto_mode)
        refuse_field(derivation, &class->images, "in Auto Mode, which chooses the image", "remove it");
    refuse_terms(derivation, &class->subnets);
    refuse_terms(derivation, &class->security_groups);
    refuse_terms(derivation, &class->images);
    refuse_beside(derivation, &class->subnets, &pool->subnets);
    refuse_beside(derivation, &class->security_groups, &pool->security_groups);
    refuse_beside(derivation, &class->images, &pool->image_id);
    refuse_beside(derivation, &class->images, &pool->image_version);
    if (present(&class->role))
        refuse_role_additions(derivation, pool, "beside node_class's role");
}
