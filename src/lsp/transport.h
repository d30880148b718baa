// JSON-RPC messages on standard input and output, each behind a Content-Length header.
#ifndef KC_LSP_TRANSPORT_H
#define KC_LSP_TRANSPORT_H

#include <jansson.h>
#include <stdbool.h>

// What stands in a received string for whatever was not Unicode: U+FFFF, which is no character.
#define NOT_UNICODE "\xef\xbf\xbf"

enum { INPUT_BUFFER_BYTES = 16 * 1024 };

// Start with a zeroed one.
typedef struct {
    char bytes[INPUT_BUFFER_BYTES];
    size_t next, length;
} Inbox;

typedef struct {
    bool ended;      // there is no more input
    json_t *message; // the caller's to release; NULL if what came is not JSON
    json_error_t problem;
} Received;

// Skips whatever comes before the next Content-Length, so a broken message does not take the rest with it.
Received transport_receive(Inbox *inbox);

bool transport_has_input(const Inbox *inbox);

// Each releases the JSON that it is given, but for `id`. A NULL `result` is null.
void transport_send_result(json_t *id, json_t *result);
void transport_send_error(json_t *id, int code, const char *message);
void transport_send_call(const char *id, const char *method,
                         json_t *params); // a notification if `id` is NULL

#endif
