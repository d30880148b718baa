// Runs the steps of parsing.
#include "syntax/reader.h"

#include "parser.h"
#include "syntax/build.h"

#include <stdlib.h>

void tokens_add(Tokens *tokens, Token token) {
    if (tokens->count == tokens->capacity) {
        tokens->capacity = tokens->capacity ? tokens->capacity * 2 : 1024;
        Token *larger = realloc(tokens->items, tokens->capacity * sizeof token);
        if (!larger)
            out_of_memory();
        tokens->items = larger;
    }
    tokens->items[tokens->count++] = token;
}

Span token_span(const Reader *reader, Token token) {
    return (Span){reader->tree->source, token.start, token.end};
}

const char *span_text(Arena *arena, Span span) {
    return text_copy(arena, span.source->text + span.start, span.end - span.start);
}

static Tree *read_tree(const ParseRequest *request, Tokens *tokens) {
    Arena *arena = request->arena;
    const Source *source = request->part.source;
    Tree *tree = NEW(arena, Tree);
    tree->source = source;
    Reader reader = {arena, request->lasting, request->diagnostics, request->part, request->skims, tree};
    scan(&reader);
    if (!reader.abandoned)
        lay_out(&reader);
    if (!reader.abandoned)
        kc_parse(&reader);
    if (reader.abandoned || !tree->body) {
        tree->lost_text = true;
        tree->body = NEW(arena, Body);
        list_add(arena, &tree->body->items, new_item(&reader, ITEM_ERROR, (Span){source, 0, 0}, NULL, NULL));
    }
    tree->body->span = request->part;
    tree->has_errors = reader.error_count > 0;
    *tokens = reader.tokens;
    return tree;
}

Tree *parse_part(const ParseRequest *request) {
    Tokens tokens;
    Tree *tree = read_tree(request, &tokens);
    free(tokens.items);
    return tree;
}

Tree *parse_keeping_tokens(Arena *arena, Diagnostics *diagnostics, const Source *source, Tokens *tokens) {
    return read_tree(&(ParseRequest){arena, arena, diagnostics, {source, 0, source->length}}, tokens);
}

Tree *parse(Arena *arena, Diagnostics *diagnostics, const Source *source) {
    return parse_part(&(ParseRequest){arena, arena, diagnostics, {source, 0, source->length}});
}
