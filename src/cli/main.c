// The entry point: parses the command line and runs the command.
#include "base/release.h"
#include "cli/terminal.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

static Status dispatch(const Invocation *invocation) {
    if (flag_given(invocation, "version")) {
        (void)puts("kc " KC_VERSION);
        return STATUS_FINE;
    }
    bool asked = flag_given(invocation, "help");
    if (asked || !invocation->command) {
        print_help(invocation->arena, asked ? stdout : stderr, invocation->command);
        return asked ? STATUS_FINE : STATUS_TROUBLE;
    }
    return invocation->command->run(invocation);
}

int main(int count, char **arguments) {
    // A limit on file size is then a failed write like any other.
    (void)signal(SIGXFSZ, SIG_IGN);

    Invocation invocation = {.arena = arena_new_pooled()};
    Status status = parse_arguments(&invocation, count, arguments) ? dispatch(&invocation) : STATUS_TROUBLE;
    if (fflush(stdout) != 0 || ferror(stdout))
        status = complain(
            &invocation,
            text_format(invocation.arena, "cannot write to standard output: %s", strerror(errno)), NULL);
    arena_free(invocation.arena);
    return (int)status;
}
