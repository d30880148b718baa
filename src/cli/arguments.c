// Parses the command line by the table of commands.
#include "base/suggest.h"
#include "cli/terminal.h"

#include <string.h>

typedef struct {
    Invocation *invocation;
    char **rest; // ends with NULL
} Parser;

bool flag_given(const Invocation *invocation, const char *name) {
    return map_get(&invocation->values, name) != NULL;
}

Strings flag_values(const Invocation *invocation, const char *name) {
    const Strings *values = map_get(&invocation->values, name);
    return values ? *values : (Strings){0};
}

const char *flag_value(const Invocation *invocation, const char *name) {
    Strings values = flag_values(invocation, name);
    return values.count ? values.items[values.count - 1] : NULL;
}

static bool refuse(const Invocation *invocation, const char *message, const char *suggestion) {
    Arena *arena = invocation->arena;
    const Command *command = invocation->command;
    complain(invocation, message,
             suggestion ? text_format(arena, "did you mean `%s`?", suggestion)
                        : text_format(arena, "see `kc %s%s--help`", command ? command->name : "",
                                      command ? " " : ""));
    return false;
}

// Also the one candidate that `word` is the start of.
static const char *likely_meant(const char *word, const Strings *candidates) {
    const char *nearest = nearest_name(word, candidates);
    EACH (const char, candidate, *candidates)
        if (!nearest && strlen(word) > 2 && text_starts_with(candidate, word))
            nearest = candidate;
    return nearest;
}

static bool choose_command(Invocation *invocation, const char *word) {
    Arena *arena = invocation->arena;
    Strings names = {0};
    for (const Command *const *command = commands; *command; command++) {
        if (text_equal((*command)->name, word)) {
            invocation->command = *command;
            return true;
        }
        list_add(arena, &names, (*command)->name);
    }
    const char *meant =
        text_ends_with(word, ".kc") ? text_format(arena, "compile %s", word) : likely_meant(word, &names);
    return refuse(invocation, text_format(arena, "there is no command \"%s\"", word),
                  meant ? text_format(arena, "kc %s", meant) : NULL);
}

static bool refuse_flag(const Invocation *invocation, const Flags *flags, const char *word) {
    Arena *arena = invocation->arena;
    Strings names = {0};
    EACH (const Flag, flag, *flags)
        list_add(arena, &names, flag->name);
    word = text_copy(arena, word, strcspn(word, "="));
    const char *meant = likely_meant(word + strspn(word, "-"), &names);
    const Command *command = invocation->command;
    return refuse(invocation,
                  command ? text_format(arena, "`kc %s` has no flag %s", command->name, word)
                          : text_format(arena, "%s is not a flag that can come before the command", word),
                  meant ? text_format(arena, "--%s", meant) : NULL);
}

static bool check_choice(const Invocation *invocation, const Flag *flag, const char *value) {
    if (!flag->choices || text_among(value, flag->choices))
        return true;
    Arena *arena = invocation->arena;
    Strings choices = text_split(arena, flag->choices, " ");
    const char *meant = likely_meant(value, &choices);
    return refuse(invocation,
                  text_format(arena, "--%s takes %s, not \"%s\"", flag->name,
                              text_alternatives(arena, &choices), value),
                  meant ? text_format(arena, "--%s %s", flag->name, meant) : NULL);
}

static bool record(Invocation *invocation, const Flag *flag, const char *value) {
    Arena *arena = invocation->arena;
    Strings *values = map_get(&invocation->values, flag->name);
    if (!values)
        map_put(arena, &invocation->values, flag->name, values = NEW(arena, Strings));
    else if (!flag->repeats && !text_equal(values->items[0], value))
        return refuse(invocation, text_format(arena, "--%s can be given only once", flag->name), NULL);
    list_add(arena, values, value);
    return true;
}

// `attached` is what followed "=" or the letter, or NULL.
static bool take_flag(Parser *parser, const Flag *flag, const char *attached) {
    Invocation *invocation = parser->invocation;
    Arena *arena = invocation->arena;
    if (!flag->value)
        return attached ? refuse(invocation, text_format(arena, "--%s takes no value", flag->name), NULL)
                        : record(invocation, flag, "");
    const char *value = attached;
    const char *next = *parser->rest;
    if (!value && next && (flag->bare ? text_among(next, flag->choices) : !text_starts_with(next, "--")))
        value = *parser->rest++;
    if (!value)
        value = flag->bare;
    if (!value || !*value)
        return refuse(invocation,
                      text_format(arena, "--%s needs a value: --%s %s", flag->name, flag->name, flag->value),
                      NULL);
    return check_choice(invocation, flag, value) && record(invocation, flag, value);
}

static bool parse_flag(Parser *parser, const char *word) {
    Flags flags = flags_of(parser->invocation->arena, parser->invocation->command);
    const char *equals = strchr(word, '=');
    const char *name = text_copy(parser->invocation->arena, word, strcspn(word, "="));
    // "-target" is a slip for "--target", and not -t with a value.
    EACH (const Flag, flag, flags)
        if (text_equal(name + (word[1] == '-' ? 2 : 1), flag->name))
            return word[1] == '-' ? take_flag(parser, flag, equals ? equals + 1 : NULL)
                                  : refuse_flag(parser->invocation, &flags, word);
    EACH (const Flag, flag, flags)
        if (word[1] == flag->letter && (flag->value || !word[2]))
            return take_flag(parser, flag, word[2] ? word + 2 + (word[2] == '=') : NULL);
    return refuse_flag(parser->invocation, &flags, word);
}

static bool parse_word(Parser *parser, const char *word) {
    Invocation *invocation = parser->invocation;
    if (invocation->command) {
        list_add(invocation->arena, &invocation->operands, word);
        return true;
    }
    if (text_among(word, "help version"))
        return parse_flag(parser, text_format(invocation->arena, "--%s", word));
    return choose_command(invocation, word);
}

static bool check_operands(const Invocation *invocation) {
    const Command *command = invocation->command;
    Arena *arena = invocation->arena;
    size_t count = invocation->operands.count;
    if (count == 0 && *command->operands && *command->operands != '[')
        return refuse(invocation, text_format(arena, "usage: kc %s %s", command->name, command->operands),
                      NULL);
    size_t most = *command->operands ? text_split(arena, command->operands, " ").count : 0;
    if (count > most && !strstr(command->operands, "..."))
        return refuse(invocation,
                      text_format(arena, "`kc %s` has no use for \"%s\"", command->name,
                                  invocation->operands.items[most]),
                      NULL);
    return true;
}

static bool is_date(const char *text) {
    static const char SHAPE[] = "0000-00-00";
    int parts[3] = {0};
    for (size_t i = 0, part = 0; i < sizeof SHAPE; i++) {
        if (SHAPE[i] == '0' && text[i] >= '0' && text[i] <= '9')
            parts[part] = parts[part] * 10 + text[i] - '0';
        else if (SHAPE[i] != text[i])
            return false;
        part += SHAPE[i] == '-';
    }
    int year = parts[0];
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    const int days[] = {0, 31, 28 + leap, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return parts[1] <= 12 && parts[2] >= 1 && parts[2] <= days[parts[1]];
}

bool parse_arguments(Invocation *invocation, int count, char **arguments) {
    Parser parser = {invocation, arguments + (count > 0)};
    bool flags_ended = false;
    while (*parser.rest) {
        const char *word = *parser.rest++;
        if (!flags_ended && text_equal(word, "--"))
            flags_ended = true;
        else if (!(!flags_ended && word[0] == '-' && word[1] ? parse_flag : parse_word)(&parser, word))
            return false;
    }
    const char *today = flag_value(invocation, "today");
    if (today && !is_date(today))
        return refuse(invocation,
                      text_format(invocation->arena, "--today takes a date as YYYY-MM-DD, not \"%s\"", today),
                      NULL);
    return !invocation->command || flag_given(invocation, "help") || flag_given(invocation, "version") ||
           check_operands(invocation);
}
