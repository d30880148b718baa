#include "cloud/around.h"

#include "base/quantity.h"

static Term *as_text(Lowering *lowering, const Value *value) {
    return value->kind == VALUE_INTEGER
               ? term_concat(lowering->arena, "{}", term_int(lowering->arena, value->integer))
               : term_string(lowering->arena, value->text);
}

static Term *default_of(Lowering *lowering, const Input *declared) {
    const Value *value = declared->fallback.value;
    if (!known(&declared->fallback))
        return NULL;
    if (is(&declared->type, "string"))
        return as_text(lowering, value);
    if (!is(&declared->type, "list"))
        return value->kind == VALUE_BARE
                   ? term_number(lowering->arena, plain_decimal(lowering->arena, value->text))
                   : lower_value(lowering, value);
    if (value->kind != VALUE_LIST)
        return term_list_of(lowering->arena, as_text(lowering, value));
    Term *list = term_list(lowering->arena);
    EACH (const Value, item, value->items)
        term_append(list, as_text(lowering, item));
    return list;
}

void lower_inputs(Lowering *lowering) {
    EACH (const Input, declared, *lowering->cluster->inputs) {
        if (!wanted(lowering, declared->head.path))
            continue;
        section(lowering, "variables", &declared->head);
        Node *node = input(lowering->graph, declared->head.name.text);
        node->secret = declared->secret.flag;
        set_text(node, "type", declared->type.text);
        set_text(node, "description", declared->description.text);
        set(node, "default", default_of(lowering, declared));
        set_text(node, "terraform", declared->terraform.text);
        provide(lowering, ref(node, NULL), "%s", declared->head.path);
    }
}

void lower_outputs(Lowering *lowering) {
    EACH (const Output, declared, lowering->cluster->outputs) {
        section(lowering, "outputs", &declared->head);
        output(lowering->graph, declared->head.name.text, lower(lowering, &declared->value))->secret |=
            declared->secret.flag;
    }
}

void lower_targets(Lowering *lowering) {
    const Setting *targets = &lowering->cluster->targets;
    Strings names = text_split(lowering->arena, TARGET_NAMES, " ");
    EACH (const char, name, names)
        lowering->graph->left_out[name_index] = !absent(targets) && !is(targets, name);
}

void lower_patches(Lowering *lowering) {
    EACH (const PatchBlock, block, lowering->cluster->patches) {
        Patch *patch = NEW(lowering->arena, Patch);
        *patch = (Patch){.address = block->head.label, .span = block->head.span};
        patch->changes[TARGET_TERRAFORM] = lower(lowering, &block->terraform);
        patch->changes[TARGET_PULUMI] = lower(lowering, &block->pulumi);
        patch->changes[TARGET_K8S] = lower(lowering, &block->k8s);
        list_add(lowering->arena, &lowering->graph->patches, patch);
    }
}
