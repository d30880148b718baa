#include "lsp/uri.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

// What follows the scheme and the host.
static const char *encoded_path(const char *uri) {
    static const char *const starts[] = {"file://localhost/", "file:///", "file:/"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        size_t length = strlen(starts[i]);
        if (strncasecmp(uri, starts[i], length) == 0)
            return uri[length] == '/' ? NULL : uri + length - 1;
    }
    return NULL;
}

const char *uri_to_path(Arena *arena, const char *uri) {
    const char *at = encoded_path(uri);
    if (!at)
        return NULL;
    Buffer path = {.arena = arena};
    for (; *at; at++) {
        char byte = *at;
        if (byte == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            byte = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        }
        if (!byte)
            return NULL;
        buffer_add_char(&path, byte);
    }
    return buffer_text(&path);
}

const char *path_to_uri(Arena *arena, const char *path) {
    Buffer uri = {.arena = arena};
    buffer_add(&uri, "file://");
    for (; *path; path++) {
        if (text_is_made_of((char[]){*path, '\0'}, "/-._~"))
            buffer_add_char(&uri, *path);
        else
            buffer_format(&uri, "%%%02X", (unsigned char)*path);
    }
    return buffer_text(&uri);
}
