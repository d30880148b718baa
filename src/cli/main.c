// The entry point: parses the command line and runs the command.
#include "base/release.h"
#include "cli/cli.h"

#include <errno.h>
#include <jansson.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

// Jansson would leave a member out instead, and a report would still seem whole.
static void *allocate_or_exit(size_t size) {
    void *memory = malloc(size);
    if (!memory)
        arena_exhausted();
    return memory;
}

static Status dispatch(const Invocation *invocation) {
    if (cli_has(invocation, "version")) {
        (void)puts("kc " KC_VERSION);
        return STATUS_FINE;
    }
    bool asked = cli_has(invocation, "help");
    if (asked || !invocation->command) {
        cli_print_help(invocation->arena, asked ? stdout : stderr, invocation->command);
        return asked ? STATUS_FINE : STATUS_TROUBLE;
    }
    return invocation->command->run(invocation);
}

int main(int count, char **arguments) {
    // A limit on file size is then a failed write like any other.
    (void)signal(SIGXFSZ, SIG_IGN);
    json_set_alloc_funcs(allocate_or_exit, free);

    Invocation invocation = {.arena = arena_new_pooled()};
    Status status = cli_parse(&invocation, count, arguments) ? dispatch(&invocation) : STATUS_TROUBLE;
    if (fflush(stdout) != 0 || ferror(stdout))
        status = cli_complain(
            &invocation,
            text_format(invocation.arena, "cannot write to standard output: %s", strerror(errno)), NULL);
    arena_free(invocation.arena);
    return (int)status;
}
