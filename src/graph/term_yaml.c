// libyaml quotes for syntax and never for type, so the style of every scalar is chosen here.
#include "graph/term.h"

#include "base/unicode.h"

#include <ctype.h>
#include <string.h>
#include <yaml.h>

typedef struct {
    yaml_emitter_t emitter;
    yaml_event_t event;
    Arena *arena;
    StandInFor stand_in;
    void *context;
} Writer;

static int add_to_buffer(void *out, unsigned char *bytes, size_t length) {
    buffer_add_bytes(out, (const char *)bytes, length);
    return 1;
}

// Terms hold valid UTF-8 and the events are well nested, which leaves libyaml one way to fail.
static void emit(Writer *writer, int initialized) {
    if (!initialized || !yaml_emitter_emit(&writer->emitter, &writer->event))
        arena_exhausted();
}

static void add_scalar(Writer *writer, const char *text, yaml_scalar_style_t style) {
    emit(writer, yaml_scalar_event_initialize(&writer->event, NULL, NULL, (const yaml_char_t *)text,
                                              (int)strlen(text), 1, 1, style));
}

static bool may_be_bare(Arena *arena, const char *text) {
    return isalpha((unsigned char)*text) && text_is_alphanumeric_or(text, "_./-") &&
           !text_among(text_lower(arena, text), "y n yes no on off true false null");
}

// Leading white space and trailing blank lines need indicators that tools which split documents get wrong.
static bool may_be_block(const char *text) {
    if (!strchr(text, '\n') || isspace((unsigned char)*text) || text_ends_with(text, "\n\n"))
        return false;
    while (*text) {
        uint32_t point = utf8_next(&text);
        if (point != '\n' && utf8_is_invisible(point))
            return false;
    }
    return true;
}

static void add_string(Writer *writer, const char *text, bool is_key) {
    if (may_be_bare(writer->arena, text))
        add_scalar(writer, text, YAML_PLAIN_SCALAR_STYLE);
    else if (!is_key && may_be_block(text))
        add_scalar(writer, text, YAML_LITERAL_SCALAR_STYLE);
    else
        add_scalar(writer, text, YAML_DOUBLE_QUOTED_SCALAR_STYLE);
}

static void add_term(Writer *writer, const Term *term);

static void add_list(Writer *writer, const Term *list) {
    emit(writer,
         yaml_sequence_start_event_initialize(&writer->event, NULL, NULL, 1, YAML_BLOCK_SEQUENCE_STYLE));
    EACH (const Term, item, list->items)
        add_term(writer, item);
    emit(writer, yaml_sequence_end_event_initialize(&writer->event));
}

static void add_map(Writer *writer, const Term *map) {
    emit(writer,
         yaml_mapping_start_event_initialize(&writer->event, NULL, NULL, 1, YAML_BLOCK_MAPPING_STYLE));
    EACH_TERM_ENTRY (entry, map) {
        if (entry->computed_key)
            add_term(writer, entry->computed_key);
        else
            add_string(writer, entry->key, true);
        add_term(writer, entry->value);
    }
    emit(writer, yaml_mapping_end_event_initialize(&writer->event));
}

static void add_term(Writer *writer, const Term *term) {
    switch (term->kind) {
    case TERM_NULL:
        add_scalar(writer, "null", YAML_PLAIN_SCALAR_STYLE);
        break;
    case TERM_BOOL:
    case TERM_NUMBER:
        add_scalar(writer, term_scalar_text(term), YAML_PLAIN_SCALAR_STYLE);
        break;
    case TERM_STRING:
        add_string(writer, term->text, false);
        break;
    case TERM_LIST:
        add_list(writer, term);
        break;
    case TERM_MAP:
        add_map(writer, term);
        break;
    case TERM_REFERENCE:
    case TERM_CALL: {
        StandIn scalar = writer->stand_in(term, writer->context);
        add_scalar(writer, scalar.text,
                   scalar.quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_PLAIN_SCALAR_STYLE);
    }
    }
}

void term_add_yaml(Buffer *out, const Term *term, StandInFor stand_in, void *context) {
    Writer writer = {.arena = out->arena, .stand_in = stand_in, .context = context};
    if (!yaml_emitter_initialize(&writer.emitter))
        arena_exhausted();
    yaml_emitter_set_output(&writer.emitter, add_to_buffer, out);
    yaml_emitter_set_width(&writer.emitter, -1);
    yaml_emitter_set_unicode(&writer.emitter, 1);
    emit(&writer, yaml_stream_start_event_initialize(&writer.event, YAML_UTF8_ENCODING));
    emit(&writer, yaml_document_start_event_initialize(&writer.event, NULL, NULL, NULL, 1));
    add_term(&writer, term);
    emit(&writer, yaml_document_end_event_initialize(&writer.event, 1));
    emit(&writer, yaml_stream_end_event_initialize(&writer.event));
    yaml_emitter_delete(&writer.emitter);
}
