#include "base/disk.h"

#include "base/limits.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static EntryKind kind_of(const struct stat *status) {
    if (S_ISREG(status->st_mode) && status->st_size <= MAX_VALUE_BYTES)
        return ENTRY_FILE;
    if (S_ISDIR(status->st_mode))
        return ENTRY_FOLDER;
    return S_ISLNK(status->st_mode) ? ENTRY_LINK : ENTRY_SPECIAL;
}

EntryKind disk_kind(const char *path) {
    struct stat status;
    if (lstat(path, &status) == 0)
        return kind_of(&status);
    return errno == ENOENT || errno == ENOTDIR ? ENTRY_MISSING : ENTRY_UNREADABLE;
}

static EntryKind read_bytes(int descriptor, size_t size, Buffer *content) {
    buffer_reserve(content, size);
    ssize_t got = 1;
    while (content->length < size &&
           (got = read(descriptor, content->bytes + content->length, size - content->length)) > 0)
        content->length += (size_t)got;
    content->bytes[content->length] = '\0';
    return got < 0 ? ENTRY_UNREADABLE : ENTRY_FILE;
}

static EntryKind why_not_opened(const char *path) {
    if (errno == ENOENT || errno == ENOTDIR)
        return ENTRY_MISSING;
    int reason = errno;
    EntryKind kind = disk_kind(path);
    errno = reason;
    return kind == ENTRY_FILE ? ENTRY_UNREADABLE : kind;
}

EntryKind disk_read(const char *path, Buffer *content) {
    content->length = 0;
    int descriptor = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return why_not_opened(path);
    struct stat status;
    EntryKind kind = fstat(descriptor, &status) == 0 ? kind_of(&status) : ENTRY_UNREADABLE;
    if (kind == ENTRY_FILE)
        kind = read_bytes(descriptor, (size_t)status.st_size, content);
    int reason = errno;
    close(descriptor);
    errno = reason;
    return kind;
}

bool disk_list(Arena *arena, const char *path, Strings *names) {
    *names = (Strings){0};
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    const struct dirent *entry = NULL;
    while ((errno = 0, entry = readdir(folder)))
        if (!text_among(entry->d_name, ". .."))
            list_add(arena, names, text_duplicate(arena, entry->d_name));
    int reason = errno;
    closedir(folder);
    strings_sort(names);
    errno = reason;
    return reason == 0;
}

const char *disk_identity(Arena *arena, const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return NULL;
    return text_format(arena, "%jx:%jx", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
}

const char *disk_failure(Arena *arena, const char *verb, const char *path) {
    return text_format(arena, "cannot %s %s: %s", verb, path, strerror(errno));
}

bool disk_write_all(int descriptor, const char *bytes, size_t length) {
    for (ssize_t wrote = 0; length > 0 && (wrote = write(descriptor, bytes, length)) > 0;
         length -= (size_t)wrote)
        bytes += wrote;
    return length == 0;
}

// A source cannot be generated again, so the new text is on the disk before it takes the old one's place.
static bool write_durably(int descriptor, const struct stat *like, const char *bytes, size_t length) {
    // Only root can give a file away; for anyone else, the new file is theirs.
    bool owned = fchown(descriptor, like->st_uid, like->st_gid) == 0 || errno == EPERM || errno == EINVAL;
    return owned && fchmod(descriptor, like->st_mode & 0777) == 0 &&
           disk_write_all(descriptor, bytes, length) && fsync(descriptor) == 0;
}

static void discard(const char *temporary) {
    int reason = errno;
    (void)unlink(temporary);
    errno = reason;
}

const char *disk_write_beside(Arena *arena, const char *path, const char *bytes, size_t length) {
    struct stat status;
    if (stat(path, &status) != 0 || access(path, W_OK) != 0)
        return NULL;
    char *temporary = text_format(arena, "%s/.kc-edit-XXXXXX", path_parent(arena, path));
    int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return NULL;
    bool written = write_durably(descriptor, &status, bytes, length);
    if (close(descriptor) == 0 && written)
        return temporary;
    discard(temporary);
    return NULL;
}

bool disk_rewrite(Arena *arena, const char *path, const char *text) {
    const char *temporary = disk_write_beside(arena, path, text, strlen(text));
    if (temporary && rename(temporary, path) == 0)
        return true;
    if (temporary)
        discard(temporary);
    return false;
}
