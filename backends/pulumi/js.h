// JavaScript source, as a tree that breaks its brackets over lines where they do not fit on one.
#ifndef KC_BACKENDS_PULUMI_JS_H
#define KC_BACKENDS_PULUMI_JS_H

#include "base/text.h"

typedef struct Js Js;

Js *js_text(Arena *arena, const char *code); // which is not copied
Js *js_code(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

// `pattern`, which is one line of kc's own text, with a Js in place of each "@".
Js *js_fill(Arena *arena, const char *pattern, ...);

// Parts one after the other, or items between brackets; js_add adds to either, and does nothing with NULL.
Js *js_sequence(Arena *arena);
Js *js_array(Arena *arena);
Js *js_object(Arena *arena);
void js_add(Js *whole, Js *part);
void js_add_items(Js *whole, const Js *brackets);
size_t js_count(const Js *whole);

// Gives each item a line of its own, and returns `brackets`.
Js *js_spread(Js *brackets);

// The value, hidden from the type checker.
Js *js_untyped(Arena *arena, Js *value);

// These make any text stay text.
Js *js_string(Arena *arena, const char *text);
Js *js_template_text(Arena *arena, const char *text, bool keep_newlines); // for between backticks
Js *js_property(Arena *arena, const char *key, const Js *value);
const char *js_member(Arena *arena, const char *key); // `.key` or `["key"]`
void js_add_comment(Buffer *out, const char *text);

void js_add_statement(Buffer *out, const Js *statement);

#endif
