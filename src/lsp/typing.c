// The word at the cursor is replaced by a name, and the endings that it may lack are tried after it until the
// real parser finds a place for that name.
#include "lsp/typing.h"

#include <ctype.h>
#include <string.h>

// What may be open around the word: first strings and what is inside them, then the rest of the item.
static const char *const string_ends[] = {"", "\"", "}", "}\"", ")}", ")}\""};
static const char *const item_ends[] = {"",  " = 0;", " {};",  "]",     ")",    ")]",   "])",
                                        "}", "]}",    ") {};", "] {};", " : 0", " : 0]"};

// Each try parses the file, so a large one gets only the likeliest.
enum { LARGE_FILE_BYTES = 128 * 1024, LIKELIEST_ITEM_ENDS = 4 };

static bool is_name_character(char character) {
    return isalnum((unsigned char)character) || character == '_' || character == '-';
}

// A word that starts with a digit holds its dots, as in 1.35.
static Span word_at(const Source *source, uint32_t offset) {
    const char *text = source->text;
    Span word = {source, offset, offset};
    while (word.start > 0 && is_name_character(text[word.start - 1]))
        word.start--;
    uint32_t number = word.start;
    while (number > 1 && (isdigit((unsigned char)text[number - 1]) ||
                          (text[number - 1] == '.' && isdigit((unsigned char)text[number - 2]))))
        number--;
    if (number < word.start && !is_name_character(text[number - 1]))
        word.start = number;
    bool is_number = isdigit((unsigned char)text[word.start]);
    while (is_name_character(text[word.end]) ||
           (is_number && text[word.end] == '.' && isdigit((unsigned char)text[word.end + 1])))
        word.end++;
    return word;
}

static void take_string(Typing *typing, const char *ending) {
    Span string = typing->site.span;
    const char *text = string.source->text;
    uint32_t after_word = string.end - 1 - (typing->word.start + (uint32_t)(strlen(TYPED) + strlen(ending)));
    if (text_starts_with(text + string.start, "\"\"\"")) {
        typing->site.role = AT_NOTHING;
        return;
    }
    typing->in_string = true;
    typing->unclosed = *ending == '"';
    typing->word.start = string.start + 1;
    typing->word.end += typing->unclosed ? 0 : after_word;
}

static bool try_ending(Arena *arena, Typing *typing, const char *ending) {
    const Source *mended = source_with(arena, typing->word, text_format(arena, TYPED "%s", ending));
    // Most endings fail, and a large file's trees would add up.
    Arena *scratch = arena_new();
    Site tried = find_site(scratch, mended, typing->word.start + 1);
    bool in_text = tried.exprs.count > 0 && site_expr(&tried, 0)->kind == EXPR_INTERPOLATION;
    bool fits = tried.role != AT_NOTHING || in_text;
    arena_free(scratch);
    if (!fits)
        return false;
    typing->site = find_site(arena, mended, typing->word.start + 1);
    typing->ends_item = *ending != '\0';
    if (typing->site.role != AT_COMMENT && !in_text && is_quoted(typing->site.span))
        take_string(typing, ending);
    return true;
}

Typing find_typing(Arena *arena, const Source *source, uint32_t offset) {
    Typing typing = {.word = word_at(source, offset)};
    size_t count = source->length > LARGE_FILE_BYTES ? LIKELIEST_ITEM_ENDS : COUNT_OF(item_ends);
    for (size_t item = 0; item < count; item++)
        for (size_t string = 0; string < COUNT_OF(string_ends); string++)
            if (try_ending(arena, &typing, text_format(arena, "%s%s", string_ends[string], item_ends[item])))
                return typing;
    return typing;
}
