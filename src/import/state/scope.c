// Which resources belong with a cluster: whatever it names, the parts of those, and so on. The rest of the
// state is the user's, even where it lies in the cluster's network.
#include "import/state/work.h"

#include "provider/provider.h"

typedef struct {
    Takeover *takeover;
    StoredList queue;
} Search;

static void reach(Search *search, Stored *resource) {
    Takeover *takeover = search->takeover;
    Work *work = takeover->work;
    if (!takeover_is_free(takeover, resource) || map_get(&work->scope, resource->address) ||
        (resource != takeover->cluster && text_equal(resource->type, takeover->cluster->type)))
        return;
    map_put(takeover->arena, &work->scope, resource->address, resource);
    list_add(takeover->arena,
             map_get_or_new(takeover->arena, &work->scope_by_type, resource->type, StoredList), resource);
    list_add(takeover->arena, &search->queue, resource);
}

// A policy names what a role may use, which is not thereby the cluster's. A queue of interruptions is,
// and so is a role that a controller gives its nodes.
static void reach_from_document(Search *search, Stored *from, const char *text) {
    Strings pieces = text_split(search->takeover->arena, text, "\"");
    EACH (const char, piece, pieces) {
        Stored *named = state_link(from, "", piece).resource;
        if (named && (text_equal(named->type, "aws_iam_role")
                          ? strstr(text, "iam:PassRole") != NULL
                          : state_naming(named, "aws_cloudwatch_event_target", "arn").count > 0))
            reach(search, named);
    }
}

static void reach_from(Search *search, Stored *from, const char *attribute, const Term *value) {
    if (value->kind == TERM_STRING && *value->text == '{')
        reach_from_document(search, from, value->text);
    else if (value->kind == TERM_STRING)
        reach(search, state_link(from, attribute, value->text).resource);
    else if (value->kind == TERM_LIST)
        EACH (const Term, item, value->items)
            reach_from(search, from, attribute, item);
    else if (value->kind == TERM_MAP)
        EACH_TERM_ENTRY (entry, value)
            if (!text_among(entry->key, "tags tags_all ingress egress metadata") &&
                !text_ends_with(entry->key, "labels"))
                reach_from(search, from, entry->key, entry->value);
}

static void reach_parts(Search *search, Stored *whole, const Strings *parts) {
    EACH (const char, part, *parts) {
        const char *dot = strchr(part, '.');
        StoredList found =
            state_naming(whole, text_copy(search->takeover->arena, part, (size_t)(dot - part)), dot + 1);
        EACH (Stored, resource, found)
            reach(search, resource);
    }
}

static void follow(Search *search, const Strings *parts) {
    EACH (Stored, resource, search->queue) {
        if (!state_cloud_of(resource->type) || !provider_resource(resource->type))
            continue;
        reach_from(search, resource, "", state_attributes(resource));
        reach_parts(search, resource, parts);
    }
    search->queue.count = 0;
}

// The code that made the cluster gives way to kc's, and so would leave behind whatever else it made. That
// does not hold for a root that stays, nor for code that has another cluster, or much else.
static void reach_neighbours(Search *search) {
    enum { MOST_NEIGHBOURS = 60 };
    Takeover *takeover = search->takeover;
    const char *module = takeover->cluster->module;
    StoredList neighbours = {0};
    EACH (Stored, resource, takeover->state->resources) {
        const Cloud *cloud = state_cloud_of(resource->type);
        if (!text_starts_with(resource->module, module) || (!*module && *resource->module) ||
            map_get(&takeover->work->scope, resource->address))
            continue;
        if (cloud && text_equal(resource->type, cloud->state->cluster_type))
            return;
        if (provider_resource(resource->type) && (takeover->is_own || cloud == takeover->work->cloud))
            list_add(takeover->arena, &neighbours, resource);
    }
    if (takeover->is_own ||
        (neighbours.count <= MOST_NEIGHBOURS && (*module || !takeover->work->import->request->as_module)))
        EACH (Stored, resource, neighbours)
            reach(search, resource);
}

void work_find_scope(Takeover *takeover) {
    Search search = {takeover};
    Strings all = text_split(takeover->arena, takeover->service->parts, " "), parts = {0};
    EACH (const char, part, all)
        if (state_of_type(takeover->state, text_copy(takeover->arena, part, strcspn(part, "."))).count > 0)
            list_add(takeover->arena, &parts, part);
    reach(&search, takeover->cluster);
    EACH (Stored, resource, takeover->work->brought)
        reach(&search, resource);
    EACH_ENTRY (entry, takeover->work->blocks)
        reach(&search, state_at_address(takeover->state, entry->key));
    follow(&search, &parts);
    reach_neighbours(&search);
    follow(&search, &parts);
}
