#include "base/json.h"

#include "base/unicode.h"

#include <string.h>

void json_add_string(Buffer *out, const char *text) {
    static const char SPECIAL[] = "\"\\\n\r\t";
    static const char ESCAPED[] = "\"\\nrt";
    buffer_add_char(out, '"');
    for (; *(text = buffer_add_plain(out, text)); text++) {
        const unsigned char *at = (const unsigned char *)text;
        const char *special = strchr(SPECIAL, *at);
        if (special) {
            buffer_add_char(out, '\\');
            buffer_add_char(out, ESCAPED[special - SPECIAL]);
        } else if (*at < 0x20 || *at == 0x7f) {
            buffer_format(out, "\\u%04x", *at);
        } else if (at[0] == 0xe2 && at[1] == 0x80 && (at[2] == 0xa8 || at[2] == 0xa9)) {
            // Editors and older JavaScript take these two for the end of a line.
            buffer_add(out, at[2] == 0xa8 ? "\\u2028" : "\\u2029");
            text += 2;
        } else {
            buffer_add_char(out, (char)*at);
        }
    }
    buffer_add_char(out, '"');
}

void json_add_nullable(Buffer *out, const char *text) {
    if (text)
        json_add_string(out, valid_utf8(out->arena, text));
    else
        buffer_add(out, "null");
}
