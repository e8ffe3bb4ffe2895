#include "read.h"

#include "path.h"
#include "readers.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool refuse_archive(FILE *file, size_t bytes, array *result)
{
    (void)file, (void)bytes, (void)result;
    return refuse("this is a zip archive, such as .npz or .xlsx; save the one array as .npy or .csv");
}

static const struct {
    char magic[4];
    const char *extension;
    array_reader *read;
} FORMATS[] = {
    {"\x93NUM", ".npy", read_npy},      {"\x89PNG", ".png", read_png}, {"II*\0", ".tif", read_tiff},
    {"MM\0*", ".tiff", read_tiff},      {"II+\0", ".tif", read_tiff},  {"MM\0+", ".tiff", read_tiff},
    {"PK\3\4", ".npz", refuse_archive},
};

static bool read_by_content(const char *path, FILE *file, array *result)
{
    struct stat status;
    char magic[4] = {0};
    if (fstat(fileno(file), &status) != 0)
        return fail_errno(errno, "cannot read");
    if (!S_ISREG(status.st_mode))
        return refuse("this is %s", S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    if (status.st_size == 0)
        return refuse("the file is empty");
    if (pread(fileno(file), magic, sizeof magic, 0) < 0)
        return fail_errno(errno, "cannot read");

    size_t count = sizeof FORMATS / sizeof *FORMATS;
    for (size_t i = 0; i < count; i++)
        if (memcmp(magic, FORMATS[i].magic, sizeof magic) == 0)
            return FORMATS[i].read(file, (size_t)status.st_size, result);
    for (size_t i = 0; i < count; i++)
        if (path_has_extension(path, FORMATS[i].extension))
            return refuse("the content is not that of a %s file", FORMATS[i].extension);
    return read_text(file, (size_t)status.st_size, result);
}

bool array_read(const char *path, array *result)
{
    *result = (array){0};
    /* Without O_NONBLOCK, opening a named pipe waits for a writer. */
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "rb");
    bool done = file ? read_by_content(path, file, result) : fail_errno(errno, "cannot read");
    if (file)
        fclose(file);
    else if (descriptor >= 0)
        close(descriptor);
    if (!done)
        array_free(result);
    return done || fail_in(path);
}
