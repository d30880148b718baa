// Go to definition: of a name, a template, a block that is named, a map's key, or a file.
#include "lsp/choices.h"
#include "lsp/members.h"
#include "lsp/methods.h"

static bool names_file(const Site *site) {
    const Expr *call = site_expr(site, 1);
    if (site->role == AT_IMPORT)
        return true;
    return site->role == AT_LITERAL && call && call->kind == EXPR_CALL &&
           text_among(call->name->text, "file yaml");
}

static Span file_named(Request *request, const Files *files, const Site *site) {
    return (Span){.source = read_beside(request->arena, files, request->source, site->text)};
}

static Span named_by_value(Request *request, const Site *site) {
    Scene scene = find_scene(request, site, NULL);
    EACH (const Home, home, scene.homes) {
        const FieldSchema *field = home_field(home, site_item(site)->name->text);
        if (field && field->type == TYPE_DOCUMENTS)
            return file_named(request, scene.files, site);
    }
    Map choices = choices_at(&scene, site);
    const Choice *choice = map_get(&choices, site->text);
    return choice && choice->block ? scene_place(&scene, site, choice->block->label_span) : (Span){0};
}

static Span find_definition(Request *request, const Site *site) {
    const Files *files = files_for(request->arena, request->workspace, request->document, NULL);
    if (names_file(site))
        return file_named(request, files, site);
    if (site->role == AT_LITERAL && is_field_value(site))
        return named_by_value(request, site);
    if (site->role == AT_MEMBER) {
        Map members = members_at(request, site);
        const Member *found = map_get(&members, site->text);
        return found ? found->place : (Span){0};
    }
    const Definition *found = definition_at(request->arena, files, site);
    return found ? found->name->span : (Span){0};
}

json_t *definition(Request *request) {
    Site site = find_site(request->arena, request->source, request->offset);
    Span place = find_definition(request, &site);
    return place.source ? location_json(request, place) : NULL;
}
