#include "disk.h"

#include "common/list.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

tl_status tl_cannot(const char *action, const char *path)
{
    return TL_FAIL(TL_ERROR_UNAVAILABLE, "cannot %s %.600s: %s", action, path, strerror(errno));
}

tl_status tl_join_path(tl_path *path, const char *folder, const char *name)
{
    const int length = snprintf(path->text, sizeof path->text, "%s/%s", folder, name);
    errno = ENAMETOOLONG;
    return length < (int)sizeof path->text ? TL_OK : tl_cannot("use", folder);
}

tl_status tl_make_folders_for(const char *path, unsigned mode)
{
    tl_path folder;
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        snprintf(folder.text, sizeof folder.text, "%.*s", (int)(slash - path), path);
        if (mkdir(folder.text, mode) != 0 && errno != EEXIST)
            return tl_cannot("make the folder", folder.text);
    }
    return TL_OK;
}

tl_status tl_write_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wbe");
    if (!file)
        return tl_cannot("write", path);
    const bool whole = fwrite(bytes, 1, size, file) == size;
    return fclose(file) == 0 && whole ? TL_OK : tl_cannot("write", path);
}

tl_status tl_read_file(const char *path, tl_blob *blob)
{
    struct stat about;
    FILE *file = fopen(path, "rbe");
    if (!file)
        return tl_cannot("read", path);
    blob->bytes = tl_zeroed(fstat(fileno(file), &about) == 0 ? (size_t)about.st_size + 1 : SIZE_MAX, 1);
    blob->size = blob->bytes ? fread(blob->bytes, 1, (size_t)about.st_size, file) : 0;
    fclose(file);
    return blob->bytes ? TL_OK : TL_ERROR_MEMORY;
}

static int remove_one(const char *path, const struct stat *about, int kind, struct FTW *walk)
{
    (void)about, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void tl_remove_tree(const char *path)
{
    nftw(path, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}
