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

Tree *parse_keeping_tokens(Arena *arena, Diagnostics *diagnostics, const Source *source, Tokens *tokens) {
    Tree *tree = NEW(arena, Tree);
    tree->source = source;
    Reader reader = {.arena = arena, .diagnostics = diagnostics, .tree = tree};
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
    tree->body->span = (Span){source, 0, source->length};
    tree->has_errors = reader.error_count > 0;
    *tokens = reader.tokens;
    return tree;
}

Tree *parse(Arena *arena, Diagnostics *diagnostics, const Source *source) {
    Tokens tokens;
    Tree *tree = parse_keeping_tokens(arena, diagnostics, source, &tokens);
    free(tokens.items);
    return tree;
}
