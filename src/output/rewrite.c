#include "output/rewrite.h"

#include "output/disk.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// A source cannot be generated again, so the new text is on the disk before it takes the old one's place.
static bool write_durably(int descriptor, const struct stat *like, const char *text) {
    // Only root can give a file away; for anyone else, the new file is theirs.
    bool owned = fchown(descriptor, like->st_uid, like->st_gid) == 0 || errno == EPERM || errno == EINVAL;
    return owned && fchmod(descriptor, like->st_mode & 0777) == 0 && dprintf(descriptor, "%s", text) >= 0 &&
           fsync(descriptor) == 0;
}

bool rewrite_file(Arena *arena, const char *path, const char *text) {
    struct stat status;
    if (stat(path, &status) != 0 || access(path, W_OK) != 0)
        return false;
    char *temporary = text_format(arena, "%s/.kc-fmt-XXXXXX", path_parent(arena, path));
    int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return false;
    bool written = write_durably(descriptor, &status, text);
    if (close(descriptor) == 0 && written && rename(temporary, path) == 0)
        return true;
    int reason = errno;
    (void)unlink(temporary);
    errno = reason;
    return false;
}
