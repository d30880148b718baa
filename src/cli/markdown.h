// Text in the Markdown that kc writes for pull requests.
#ifndef KC_CLI_MARKDOWN_H
#define KC_CLI_MARKDOWN_H

#include "base/text.h"

// A code span, in which nothing of the user's is a link, a mention or HTML. It may stand in a table's cell.
void markdown_add_code(Buffer *out, const char *text);

// kc's own sentences, whose code spans stay. A name of the user's may be in one.
void markdown_add_prose(Buffer *out, const char *text);

#endif
