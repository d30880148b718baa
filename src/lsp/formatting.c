// Formatting: what `kc fmt` would do, as one edit of the lines that differ.
#include "lsp/methods.h"
#include "syntax/format.h"

#include <string.h>

json_t *formatting(Request *request) {
    const Source *source = request->source;
    Diagnostics unreported = {.arena = request->arena};
    const char *after = format_source(request->arena, &unreported, source);
    // An editor would turn a string's carriage return into a line break.
    if (!after || strchr(after, '\r'))
        return NULL;
    if (text_equal(after, source->text))
        return json_array();

    const char *before = source->text;
    uint32_t start = 0;
    for (uint32_t at = 0; before[at] == after[at]; at++)
        start = before[at] == '\n' ? at + 1 : start;
    size_t length = strlen(after);
    uint32_t tail = 0;
    for (uint32_t same = 1; start + same <= source->length && start + same <= length &&
                            before[source->length - same] == after[length - same];
         same++)
        tail = after[length - same] == '\n' ? same - 1 : tail;
    const char *middle = text_copy(request->arena, after + start, length - tail - start);
    return json_pack("[o]", edit_json(request, (Span){source, start, source->length - tail}, middle));
}
