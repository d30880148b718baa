// Drops the tokens of each top-level cluster as it is scanned, so that a fleet never has a whole tree. This
// is only a guess at where an item lies: a wrong one shows as a syntax error, in the file or in the item.
#include "parser.h"

static bool spells_cluster(const Reader *reader, Token token) {
    return token.kind == TOK_NAME && token.end - token.start == strlen("cluster") &&
           text_starts_with(reader->part.source->text + token.start, "cluster");
}

static void leave_unread(Reader *reader, size_t first) {
    Tokens *tokens = &reader->tokens;
    Token unread = {TOK_UNREAD, 0, tokens->items[first].start, tokens->items[tokens->count - 1].end};
    tokens->count = first;
    tokens_add(tokens, unread);
    Tree *tree = reader->tree;
    while (tree->comments.count > 0 && tree->comments.items[tree->comments.count - 1]->start > unread.start)
        tree->comments.count--;
}

void skim(Reader *reader, Skimmer *skimmer) {
    const Tokens *tokens = &reader->tokens;
    int kind = tokens->items[tokens->count - 1].kind;
    skimmer->braces += (kind == TOK_OPEN_MAP) - (kind == TOK_CLOSE_BRACE);
    if (skimmer->braces != 0 || reader->error_count > 0)
        return;
    if (kind == TOK_NEWLINE)
        skimmer->line_start = tokens->count;
    else if (kind == TOK_CLOSE_BRACE && spells_cluster(reader, tokens->items[skimmer->line_start]))
        leave_unread(reader, skimmer->line_start);
}
