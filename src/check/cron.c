// The standard five fields of github.com/robfig/cron, and the shorthands that the NodePool definition allows.
#include "check/cron.h"

#include "check/spelling.h"

typedef struct {
    const char *title;
    int least, most;
    const char *names; // of the values from `least` on
} CronField;

static const CronField fields[] = {
    {"minute", 0, 59, ""},
    {"hour", 0, 23, ""},
    {"day of the month", 1, 31, ""},
    {"month", 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"},
    {"day of the week", 0, 6, "sun mon tue wed thu fri sat"},
};

// -1 if it is not a value of the field.
static int64_t read_value(Arena *arena, const CronField *field, const char *text) {
    Strings names = text_split(arena, field->names, " ");
    EACH (const char, name, names)
        if (*name && text_equal_ignoring_case(name, text))
            return field->least + (int64_t)name_index;
    int64_t number = 0;
    bool read = made_of(text, DIGITS) && text_to_integer(text, &number);
    return read && number >= field->least && number <= field->most ? number : -1;
}

// "*", "5" or "1-5", perhaps with "/2".
static bool is_span(Arena *arena, const CronField *field, const char *text) {
    Strings stepped = text_split(arena, text, "/");
    int64_t step = 1;
    if (stepped.count == 0 || stepped.count > 2 ||
        (stepped.count == 2 && !text_to_integer(stepped.items[1], &step)) || step < 1)
        return false;
    if (text_among(stepped.items[0], "* ?"))
        return true;
    Strings ends = text_split(arena, stepped.items[0], "-");
    if (ends.count == 0 || ends.count > 2)
        return false;
    int64_t first = read_value(arena, field, ends.items[0]);
    return first >= 0 && read_value(arena, field, ends.items[ends.count - 1]) >= first;
}

const char *cron_problem(Arena *arena, const char *schedule) {
    if (text_among(schedule, "@annually @yearly @monthly @weekly @daily @midnight @hourly"))
        return NULL;
    Strings pieces = text_split(arena, text_replace(arena, schedule, "\t", " "), " ");
    Strings words = {0};
    EACH (const char, piece, pieces)
        if (*piece)
            list_add(arena, &words, piece);
    if (words.count != COUNT_OF(fields))
        return text_format(arena, "has %zu field%s, not 5", words.count, plural((int64_t)words.count));
    EACH (const char, word, words) {
        const CronField *field = &fields[word_index];
        Strings spans = text_split(arena, word, ",");
        EACH (const char, span, spans)
            if (*span && !is_span(arena, field, span))
                return text_format(arena, "has \"%s\" for the %s, which runs from %d to %d", span,
                                   field->title, field->least, field->most);
    }
    return NULL;
}
