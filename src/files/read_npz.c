/* numpy's .npz: a zip archive of .npy files. */
#include "readers.h"

#ifdef TAILLOOP_HAVE_ZIP

#include "path.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zip.h>

static bool fail_zip(zip_error_t *error)
{
    return fail(zip_error_code_zip(error) == ZIP_ER_MEMORY ? TL_ERROR_MEMORY : TL_ERROR_ARGUMENT,
                "cannot read this zip archive, such as .npz or .xlsx: %s", zip_error_strerror(error));
}

static bool find_array(zip_t *archive, zip_stat_t *found)
{
    char names[200] = "";
    size_t count = 0;
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); i++) {
        zip_stat_t entry;
        if (zip_stat_index(archive, (zip_uint64_t)i, 0, &entry) != 0)
            return fail_zip(zip_get_error(archive));
        /* The Finder of macOS adds a shadow of each file that it packs. */
        if (!path_has_extension(entry.name, ".npy") || strstr(entry.name, "__MACOSX/"))
            continue;
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%.*s", count++ ? ", " : "",
                 (int)(strlen(entry.name) - strlen(".npy")), entry.name);
        *found = entry;
    }
    if (count == 0)
        return refuse("this zip archive holds no .npy file; save an .xlsx sheet as .csv, and unpack slices "
                      "into a folder");
    return count == 1 ||
           refuse("the archive holds %zu arrays (%s); save the one that is meant by itself", count, names);
}

static ssize_t read_member(void *member, char *buffer, size_t bytes)
{
    return (ssize_t)zip_fread(member, buffer, bytes);
}

static bool read_entry(zip_t *archive, const zip_stat_t *entry, reading *how, array *result)
{
    zip_file_t *member = zip_fopen_index(archive, entry->index, 0);
    if (!member)
        return fail_zip(zip_get_error(archive));
    FILE *stream = fopencookie(member, "rb", (cookie_io_functions_t){.read = read_member});
    bool done = stream ? read_npy(stream, entry->size, how, result) : fail_errno(ENOMEM, "cannot read");
    /* libzip compares the checksum only when a read meets the end. */
    while (done && getc(stream) != EOF)
        continue;
    if (stream && ferror(stream))
        done = fail_zip(zip_file_get_error(member));
    if (stream)
        fclose(stream);
    zip_fclose(member);
    return done;
}

bool read_npz(FILE *file, size_t bytes, reading *how, array *result)
{
    (void)bytes;
    /* libzip takes the descriptor over, but only if it succeeds. */
    int descriptor = fcntl(fileno(file), F_DUPFD_CLOEXEC, 0);
    if (descriptor < 0)
        return fail_errno(errno, "cannot read");
    int code = 0;
    zip_t *archive = zip_fdopen(descriptor, 0, &code);
    if (!archive) {
        zip_error_t error;
        zip_error_init_with_code(&error, code);
        fail_zip(&error);
        zip_error_fini(&error);
        close(descriptor);
        return false;
    }
    zip_stat_t entry = {0};
    bool done = find_array(archive, &entry) && read_entry(archive, &entry, how, result);
    zip_discard(archive);
    return done;
}

#else

bool read_npz(FILE *file, size_t bytes, reading *how, array *result)
{
    (void)file, (void)bytes, (void)how, (void)result;
    return refuse("this is a zip archive, such as .npz or .xlsx, and this build has no zip support; save the "
                  "array as .npy or .csv, or for .npz install libzip (libzip-dev) and build again");
}

#endif
