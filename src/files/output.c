#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    char target[PATH_MAX];
    char temporary[PATH_MAX + 64];
    FILE *stream;
} draft;

static bool fail_to_write(void)
{
    return fail_errno(errno, "cannot write");
}

/* Leaves `old->st_mode` 0 where there is no file yet. */
static bool find_target(const char *path, draft *file, struct stat *old)
{
    if (stat(path, old) != 0) {
        old->st_mode = 0;
        snprintf(file->target, sizeof file->target, "%s", path);
        return errno == ENOENT || fail_to_write();
    }
    /* Renaming would put a plain file in the place of a device or a pipe. */
    if (!S_ISREG(old->st_mode))
        return refuse("cannot write: this is %s", S_ISDIR(old->st_mode) ? "a folder" : "not a regular file");
    return (access(path, W_OK) == 0 && realpath(path, file->target)) || fail_to_write();
}

static bool draft_open(const char *path, draft *file)
{
    struct stat old;
    if (!find_target(path, file, &old))
        return false;
    const char *slash = strrchr(file->target, '/');
    int folder_length = slash ? (int)(slash + 1 - file->target) : 0;
    int descriptor;
    unsigned attempt = 0;
    do {
        snprintf(file->temporary, sizeof file->temporary, "%.*s.tailloop-%d-%u.tmp", folder_length,
                 file->target, (int)getpid(), attempt++);
        descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (descriptor < 0 && errno == EEXIST);
    if (descriptor < 0)
        return errno == ENOENT ? refuse("cannot write: its folder does not exist") : fail_to_write();
    if (old.st_mode)
        fchmod(descriptor, old.st_mode & 0777); /* Some file systems have no permissions to keep. */
    file->stream = fdopen(descriptor, "wb");
    if (!file->stream) {
        fail_to_write();
        close(descriptor);
        unlink(file->temporary);
    }
    return file->stream != NULL;
}

bool output_write(const char *path, output_writer *write, const void *content)
{
    draft file;
    if (!draft_open(path, &file))
        return fail_in(path);
    bool done = write(file.stream, content);
    if (done && (fflush(file.stream) != 0 || ferror(file.stream) || fsync(fileno(file.stream)) != 0))
        done = fail_to_write();
    if (fclose(file.stream) != 0 && done)
        done = fail_to_write();
    if (done && rename(file.temporary, file.target) != 0)
        done = fail_to_write();
    if (done)
        return true;
    unlink(file.temporary);
    fail(TL_ERROR_UNAVAILABLE, "%s", tl_error());
    return fail_in(path);
}

bool output_probe(const char *path)
{
    draft file;
    if (!draft_open(path, &file))
        return fail_in(path);
    /* A disk that is already full still lets an empty file be made. */
    bool done = (fputc(0, file.stream) != EOF && fflush(file.stream) == 0) || fail_to_write();
    fclose(file.stream);
    unlink(file.temporary);
    return done || fail_in(path);
}
