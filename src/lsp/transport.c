#include "lsp/transport.h"

#include "base/limits.h"
#include "base/unicode.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    ESCAPE_BYTES = 6,                                        // \uXXXX
    MAX_MESSAGE_BYTES = (ESCAPE_BYTES + 1) * MAX_FILE_BYTES, // the largest file, all of it escaped
};

static bool refill(Inbox *inbox) {
    while (inbox->next == inbox->length) {
        ssize_t count = read(STDIN_FILENO, inbox->bytes, sizeof inbox->bytes);
        if (count > 0) {
            inbox->next = 0;
            inbox->length = (size_t)count;
        } else if (count < 0 && errno == EAGAIN) {
            (void)poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, -1);
        } else if (count == 0 || errno != EINTR) {
            return false;
        }
    }
    return true;
}

static int next_byte(Inbox *inbox) {
    return refill(inbox) ? (unsigned char)inbox->bytes[inbox->next++] : EOF;
}

bool transport_has_input(const Inbox *inbox) {
    return inbox->next < inbox->length || poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) > 0;
}

static bool skip_to_length(Inbox *inbox) {
    static const char name[] = "content-length:";
    for (size_t matched = 0; name[matched];) {
        int byte = next_byte(inbox);
        if (byte == EOF)
            return false;
        matched = tolower(byte) == name[matched] ? matched + 1 : tolower(byte) == name[0];
    }
    return true;
}

// Reads the rest of the header. False if the length is no number, or is too large.
static bool read_length(Inbox *inbox, size_t *length) {
    size_t digits = 0;
    int byte = next_byte(inbox);
    while (byte == ' ' || byte == '\t')
        byte = next_byte(inbox);
    for (*length = 0; isdigit(byte) && *length <= MAX_MESSAGE_BYTES; byte = next_byte(inbox), digits++)
        *length = *length * 10 + (size_t)(byte - '0');
    bool sound = digits > 0 && *length <= MAX_MESSAGE_BYTES && isspace(byte);
    for (int newlines = byte == '\n'; sound && newlines < 2 && (byte = next_byte(inbox)) != EOF;)
        newlines = byte == '\n' ? newlines + 1 : byte == '\r' ? newlines : 0;
    return sound;
}

static bool read_body(Inbox *inbox, size_t length, Buffer *body) {
    while (body->length < length && refill(inbox)) {
        size_t held = inbox->length - inbox->next;
        size_t count = held < length - body->length ? held : length - body->length;
        buffer_add_bytes(body, inbox->bytes + inbox->next, count);
        inbox->next += count;
    }
    return body->length == length;
}

// The UTF-16 unit that the escape at `text` stands for, or 0.
static uint32_t escaped_unit(const char *text) {
    if (!text_starts_with(text, "\\u"))
        return 0;
    for (size_t i = 2; i < ESCAPE_BYTES; i++)
        if (!isxdigit((unsigned char)text[i]))
            return 0;
    return (uint32_t)strtoul((char[]){text[2], text[3], text[4], text[5], '\0'}, NULL, 16);
}

// An editor's buffer may hold stray bytes or half a surrogate pair. Jansson would refuse the whole message,
// and the server would be left with an old text, which formatting would then put back.
static Buffer mend_unicode(Buffer *body) {
    Buffer out = {.arena = body->arena};
    const char *end = buffer_text(body) + body->length;
    for (const char *at = buffer_text(body); at < end;) {
        uint32_t code = 0;
        size_t width = text_starts_with(at, "\\\\") ? 2 : utf8_read(at, (size_t)(end - at), &code);
        bool sound = width > 0;
        if (utf8_is_surrogate(escaped_unit(at))) {
            sound = utf8_surrogate_pair(escaped_unit(at), escaped_unit(at + ESCAPE_BYTES)) != 0;
            width = sound ? 2 * ESCAPE_BYTES : ESCAPE_BYTES;
        }
        buffer_add_bytes(&out, sound ? at : NOT_UNICODE, sound ? width : strlen(NOT_UNICODE));
        at += width ? width : 1;
    }
    return out;
}

static json_t *load(Buffer body, json_error_t *problem) {
    return json_loadb(buffer_text(&body), body.length, JSON_DECODE_ANY | JSON_ALLOW_NUL, problem);
}

Received transport_receive(Inbox *inbox) {
    Received received = {.problem.text = "the Content-Length is not a number, or is too large"};
    size_t length = 0;
    received.ended = !skip_to_length(inbox);
    if (received.ended || !read_length(inbox, &length))
        return received;
    Buffer body = {.arena = arena_new()};
    received.ended = !read_body(inbox, length, &body);
    if (!received.ended && !(received.message = load(body, &received.problem)))
        received.message = load(mend_unicode(&body), &received.problem);
    arena_free(body.arena);
    return received;
}

// A failed write shows in ferror(stdout).
static void send_message(json_t *message) {
    char *text = json_dumps(message, JSON_COMPACT);
    if (!text)
        arena_exhausted();
    (void)printf("Content-Length: %zu\r\n\r\n%s", strlen(text), text);
    (void)fflush(stdout);
    free(text);
    json_decref(message);
}

void transport_send_result(json_t *id, json_t *result) {
    send_message(json_pack("{ss sO so?}", "jsonrpc", "2.0", "id", id, "result", result));
}

void transport_send_error(json_t *id, int code, const char *message) {
    send_message(json_pack("{ss sO? s{si ss}}", "jsonrpc", "2.0", "id", id, "error", "code", code, "message",
                           message));
}

void transport_send_call(const char *id, const char *method, json_t *params) {
    send_message(json_pack("{ss ss* ss so}", "jsonrpc", "2.0", "id", id, "method", method, "params", params));
}
