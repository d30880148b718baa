// One `git ls-tree` lists the revision, and one `git cat-file --batch` then serves every file of it.
#include "diff/revision.h"

#include "base/limits.h"
#include "output/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

typedef struct {
    pid_t process;
    FILE *requests, *answers;
} Git;

struct Revision {
    Arena *arena;
    const char *top; // of the work tree
    const char *commit;
    Git reader;
    Map sources; // paths from the top
    Map locks;   // an output folder, from the top, to its clusters' names
    Map parsed;  // an output folder to its Locks, by source; the ownerless ones are under ""
};

static bool open_pipe(int ends[2]) {
    return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

// Its complaints go to standard error as they are. False, with errno set, if it cannot be started.
static bool start_git(Git *git, const char *const *arguments) {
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
        out_of_memory();
    return true;
}

static bool end_git(const Git *git) {
    int status = 0;
    (void)fclose(git->requests);
    (void)fclose(git->answers);
    return waitpid(git->process, &status, 0) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

// Up to `end`, without it; NULL when git has no more to say.
static char *read_until(Arena *arena, const Git *git, char end) {
    char *line = NULL;
    size_t capacity = 0;
    ssize_t length = getdelim(&line, &capacity, end, git->answers);
    char *text = length > 0 ? text_copy(arena, line, (size_t)length - 1) : NULL;
    free(line);
    return text;
}

static const char *find_commit(Revision *revision, const char *folder, const char *name) {
    Arena *arena = revision->arena;
    const char *wanted = text_format(arena, "%s^{commit}", name);
    Git git;
    if (*name == '-')
        return text_format(arena, "\"%s\" is no revision", name);
    if (!start_git(&git, (const char *[]){"git", "-C", folder, "rev-parse", "--show-toplevel", "--verify",
                                          "--quiet", wanted, NULL}))
        return text_format(arena, "cannot run git: %s", strerror(errno));
    revision->top = read_until(arena, &git, '\n');
    revision->commit = read_until(arena, &git, '\n');
    if (end_git(&git) && revision->commit)
        return NULL;
    return revision->top ? text_format(arena, "git has no commit \"%s\"", name)
                         : text_format(arena, "git finds no work tree at %s", folder);
}

static void note_path(Revision *revision, const char *listed) {
    Arena *arena = revision->arena;
    if (text_ends_with(listed, ".kc")) {
        map_put(arena, &revision->sources, text_copy(arena, listed, strlen(listed)), revision);
    } else if (text_ends_with(listed, "/" LOCK_NAME)) {
        const char *cluster = path_parent(arena, listed);
        const char *folder = path_parent(arena, cluster);
        Strings *names = map_get(&revision->locks, folder);
        if (!names)
            map_put(arena, &revision->locks, folder, names = NEW(arena, Strings));
        list_add(arena, names, path_name(cluster));
    }
}

static bool list_paths(Revision *revision) {
    Git git;
    if (!start_git(&git, (const char *[]){"git", "-C", revision->top, "ls-tree", "-r", "-z", "--name-only",
                                          revision->commit, NULL}))
        return false;
    Arena *scratch = arena_new();
    for (const char *path; (path = read_until(scratch, &git, '\0'));)
        note_path(revision, path);
    arena_free(scratch);
    return end_git(&git);
}

Revision *open_revision(Arena *arena, const char *folder, const char *name, const char **problem) {
    Revision *revision = NEW(arena, Revision);
    revision->arena = arena;
    if ((*problem = find_commit(revision, folder, name)))
        return NULL;
    if (!list_paths(revision) ||
        !start_git(&revision->reader, (const char *[]){"git", "-C", revision->top, "cat-file", "--batch",
                                                       "--follow-symlinks", NULL})) {
        *problem = text_format(arena, "git cannot read the commit \"%s\"", name);
        return NULL;
    }
    // If git dies, a request to it is then a failed read like any other.
    (void)signal(SIGPIPE, SIG_IGN);
    return revision;
}

void close_revision(Revision *revision) {
    (void)end_git(&revision->reader);
    (void)signal(SIGPIPE, SIG_DFL);
}

static bool leads_out(const char *way) {
    return text_equal(way, "..") || text_starts_with(way, "../");
}

// The last step is left as it is, since a link that is there today need not have been there then.
static const char *from_top(Arena *arena, const Revision *revision, const char *path) {
    if (entry_kind(path_below(arena, path, ".")) == ENTRY_FOLDER)
        return path_between(arena, revision->top, path);
    return path_below(arena, path_between(arena, revision->top, path_parent(arena, path)), path_name(path));
}

bool revision_covers(const Revision *revision, const char *path) {
    return !leads_out(from_top(revision->arena, revision, path));
}

static FileContent refusal(const char *problem) {
    return (FileContent){.problem = problem, .remedy = "name a revision at which the source compiles"};
}

// An answer is a line that ends in a size, and that many bytes and a newline; or a line that ends in a word.
static FileContent read_object(const Revision *revision, Arena *arena, const char *path) {
    const Git *git = &revision->reader;
    if (strpbrk(path, "\r\n") || fprintf(git->requests, "%s:%s\n", revision->commit, path) < 0 ||
        fflush(git->requests) != 0)
        return refusal("git cannot read it");
    const char *head = read_until(arena, git, '\n');
    int64_t size = 0;
    if (!head || !strrchr(head, ' ') || !text_to_integer(strrchr(head, ' ') + 1, &size))
        return refusal("no such file");
    if (size > MAX_FILE_BYTES || !strstr(head, " blob ")) {
        while (size-- >= 0 && getc(git->answers) != EOF) {
        }
        return refusal("it is not a file, or is larger than the limit of 16 MiB");
    }
    char *bytes = arena_alloc(arena, (size_t)size + 1);
    if (fread(bytes, 1, (size_t)size + 1, git->answers) != (size_t)size + 1)
        return refusal("git cannot read it");
    bytes[size] = '\0';
    return (FileContent){.bytes = bytes, .length = (size_t)size, .identity = path};
}

static FileContent read_at_revision(const Files *files, Arena *arena, const char *path) {
    const char *inside = from_top(arena, files->context, path);
    if (leads_out(inside) || (files->root && leads_out(path_between(arena, files->root, path))))
        return refusal("it is outside the project");
    return read_object(files->context, arena, inside);
}

Files revision_files(Revision *revision, const char *root) {
    return (Files){.read = read_at_revision, .root = root, .context = revision};
}

Strings revision_sources(Revision *revision, const char *operand) {
    Arena *arena = revision->arena;
    const char *inside = from_top(arena, revision, operand);
    const char *prefix = text_equal(inside, ".") ? "" : text_format(arena, "%s/", inside);
    Strings found = {0};
    if (map_get(&revision->sources, inside) || read_object(revision, arena, inside).bytes) {
        list_add(arena, &found, operand);
        return found;
    }
    EACH_ENTRY (entry, revision->sources) {
        if (!text_starts_with(entry->key, prefix))
            continue;
        const char *rest = text_format(arena, "/%s", entry->key + strlen(prefix));
        if (!strstr(rest, "/.") && !strstr(rest, "/node_modules/"))
            list_add(arena, &found, path_below(arena, operand, rest + 1));
    }
    return found;
}

static Map *parse_locks(Revision *revision, const char *folder) {
    Arena *arena = revision->arena;
    Map *by_source = NEW(arena, Map);
    const Strings *names = map_get(&revision->locks, folder);
    for (size_t i = 0; names && i < names->count; i++) {
        const char *cluster = path_below(arena, folder, names->items[i]);
        const char *path = path_below(arena, cluster, LOCK_NAME);
        FileContent content = read_object(revision, arena, path);
        Lock *lock =
            lock_parse(arena, path, names->items[i], content.bytes ? content.bytes : "", content.length);
        const char *place = path_below(arena, revision->top, cluster);
        const char *source =
            lock->source ? from_top(arena, revision, path_below(arena, place, lock->source)) : "";
        lock->ownerless = !map_get(&revision->sources, source);
        Locks *locks = map_get(by_source, lock->ownerless ? "" : source);
        if (!locks)
            map_put(arena, by_source, lock->ownerless ? "" : source, locks = NEW(arena, Locks));
        list_add(arena, locks, lock);
    }
    return by_source;
}

Locks revision_locks(Revision *revision, const char *source, const char *output_folder) {
    Arena *arena = revision->arena;
    const char *folder = from_top(arena, revision, output_folder);
    const Map *by_source = map_get(&revision->parsed, folder);
    if (!by_source)
        map_put(arena, &revision->parsed, folder, by_source = parse_locks(revision, folder));
    const Locks *groups[] = {map_get(by_source, from_top(arena, revision, source)), map_get(by_source, "")};
    Locks locks = {0};
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        for (size_t at = 0; groups[i] && at < groups[i]->count; at++)
            list_add(arena, &locks, groups[i]->items[at]);
    return locks;
}
