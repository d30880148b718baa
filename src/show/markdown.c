// The overview as Markdown, with a Mermaid picture.
#include "show/overview.h"

#include <ctype.h>
#include <string.h>

// Whatever could be markup becomes a character reference: "&#42;" in Markdown, "#42;" in Mermaid.
static const char *escaped(Arena *arena, const char *text, const char *reference_start) {
    Buffer out = {.arena = arena};
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        bool within_word = *at == '_' && out.length > 0 && isalnum(at[-1]) && isalnum(at[1]);
        bool is_quote_in_markdown = *at == '"' && *reference_start == '&';
        if (*at >= 0x80 || isalnum(*at) || within_word || is_quote_in_markdown || strchr(" .,:/=%()'-+", *at))
            buffer_add_char(&out, (char)*at);
        else
            buffer_format(&out, "%s%d;", reference_start, *at);
    }
    return buffer_text(&out);
}

static const char *markdown(Arena *arena, const char *text) {
    return escaped(arena, text, "&#");
}

static const char *mermaid(Arena *arena, const char *text) {
    return escaped(arena, text ? text : "", "#");
}

static void add_sheet(Buffer *out, const Sheet *sheet) {
    buffer_format(out, "\n### %s\n\n", sheet->title);
    EACH (const Strings, row, sheet->rows) {
        EACH (const char, cell, *row)
            buffer_format(out, "| %s ", markdown(out->arena, cell));
        buffer_add(out, "|\n");
        for (size_t i = 0; row_index == 0 && i <= row->count; i++)
            buffer_add(out, i < row->count ? "|---" : "|\n");
    }
    if (sheet->note)
        buffer_format(out, "\n%s\n", sheet->note);
}

// Gives each subnet's id in the picture, by its label.
static Map draw_network(Buffer *out, const Overview *overview) {
    Arena *arena = out->arena;
    Map ids = {0};
    Map zones = {0};
    EACH (const MappedRange, range, overview->ranges) {
        if (!range->subnet)
            continue;
        const char *zone = range->subnet->zone.text ? range->subnet->zone.text : "";
        Strings *boxes = map_get(&zones, zone);
        if (!boxes)
            map_put(arena, &zones, zone, boxes = NEW(arena, Strings));
        const char *id = text_format(arena, "subnet%zu", range_index);
        map_put(arena, &ids, range->subnet->head.label, id);
        list_add(arena, boxes,
                 text_format(arena, "%s[\"%s%s%s\"]", id, mermaid(arena, range->name),
                             range->cidr ? "<br>" : "", mermaid(arena, range->cidr)));
    }
    buffer_add(out, "  subgraph network[\"network\"]\n");
    EACH_ENTRY (zone, zones) {
        if (*zone->key)
            buffer_format(out, "    subgraph zone%zu[\"%s\"]\n", zone_index, mermaid(arena, zone->key));
        EACH (const char, box, *(const Strings *)zone->value)
            buffer_format(out, "      %s\n", box);
        buffer_add(out, *zone->key ? "    end\n" : "");
    }
    buffer_add(out, "  end\n");
    return ids;
}

static Map draw_pools(Buffer *out, const Overview *overview, const Map *subnet_ids) {
    Arena *arena = out->arena;
    Map ids = {0};
    EACH (const Host, host, overview->hosts) {
        const Pool *pool = host->pool;
        const char *id = text_format(arena, "pool%zu", host_index);
        Strings machines = setting_texts(arena, &pool->machine);
        map_put(arena, &ids, pool->head.label, id);
        buffer_format(out, "  %s[[\"pool %s<br>%s\"]]\n", id, mermaid(arena, pool->head.label),
                      mermaid(arena, machines.count ? text_join(arena, &machines, ", ") : pool->kind.text));
        EACH (const Subnet, subnet, pool->node_subnets)
            if (map_get(subnet_ids, subnet->head.label))
                buffer_format(out, "  %s --- %s\n", id,
                              (const char *)map_get(subnet_ids, subnet->head.label));
    }
    return ids;
}

static void draw_cluster(Buffer *out, const Overview *overview) {
    buffer_add(out, "\n```mermaid\nflowchart LR\n");
    Map subnet_ids = draw_network(out, overview);
    Map pool_ids = draw_pools(out, overview, &subnet_ids);
    EACH (const Resident, resident, overview->residents) {
        buffer_format(out, "  tenant%zu([\"%s %s\"])\n", resident_index, resident->kind,
                      mermaid(out->arena, resident->tenant->block->label));
        EACH (const char, pool, resident->pools)
            buffer_format(out, "  tenant%zu --> %s\n", resident_index,
                          (const char *)map_get(&pool_ids, pool));
    }
    buffer_add(out, "```\n");
}

void add_markdown_overview(Buffer *out, const Overview *overview) {
    buffer_format(out, "## Cluster %s\n\n%s\n", markdown(out->arena, overview->cluster->head.label),
                  markdown(out->arena, overview_heading(overview)));
    draw_cluster(out, overview);
    Sheets sheets = overview_sheets(overview);
    EACH (const Sheet, sheet, sheets)
        add_sheet(out, sheet);
}
