#include "base/memory.h"

#include "base/text.h"

const char *pins_version(Pins *pins, const char *name, const char *current) {
    const char *version = map_get(&pins->held, name);
    if (!version)
        version = text_duplicate(pins->arena, current);
    map_put(pins->arena, &pins->resolved, text_duplicate(pins->arena, name), version);
    return version;
}

void pins_note_written(Pins *pins, const char *name, const char *version) {
    if (text_is_alphanumeric_or(version, "._-+"))
        map_put(pins->arena, &pins->resolved, name, version);
}
