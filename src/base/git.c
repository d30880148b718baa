#include "base/git.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

static bool open_pipe(int ends[2]) {
    return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

bool git_start(Git *git, const char *const *arguments) {
    int in[2];
    int out[2];
    posix_spawn_file_actions_t actions;
    if (!open_pipe(in) || !open_pipe(out) || posix_spawn_file_actions_init(&actions) != 0)
        return false;
    (void)posix_spawn_file_actions_adddup2(&actions, in[0], STDIN_FILENO);
    (void)posix_spawn_file_actions_adddup2(&actions, out[1], STDOUT_FILENO);
    int error = posix_spawnp(&git->process, "git", &actions, NULL, (char *const *)arguments, environ);
    (void)posix_spawn_file_actions_destroy(&actions);
    (void)close(in[0]);
    (void)close(out[1]);
    if (error) {
        (void)close(in[1]);
        (void)close(out[0]);
        errno = error;
        return false;
    }
    git->requests = fdopen(in[1], "w");
    git->answers = fdopen(out[0], "r");
    if (!git->requests || !git->answers)
        arena_exhausted();
    return true;
}

bool git_end(const Git *git) {
    int status = 0;
    (void)fclose(git->requests);
    (void)fclose(git->answers);
    return waitpid(git->process, &status, 0) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

char *git_read_until(Arena *arena, const Git *git, char end) {
    char *line = NULL;
    size_t capacity = 0;
    ssize_t length = getdelim(&line, &capacity, end, git->answers);
    char *text = length > 0 ? text_copy(arena, line, (size_t)length - 1) : NULL;
    free(line);
    return text;
}

const char *git_answer(Arena *arena, const char *const *arguments) {
    Git git;
    if (!git_start(&git, arguments))
        return NULL;
    const char *line = git_read_until(arena, &git, '\n');
    while (getc(git.answers) != EOF) {
    }
    return git_end(&git) && line && *line ? line : NULL;
}

bool git_tracked_files(Arena *arena, Map *paths) {
    Git git;
    if (!git_start(&git, (const char *[]){"git", "ls-files", "-z", "--recurse-submodules", "--", ":/", NULL}))
        return false;
    for (const char *path; (path = git_read_until(arena, &git, '\0'));)
        map_put(arena, paths, path, path);
    return git_end(&git);
}
