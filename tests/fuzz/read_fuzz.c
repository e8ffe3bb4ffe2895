/* Feeds the reader that FUZZ_READER names. Any bytes must give an array or a one-line refusal. */
#include "files/readers.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* AddressSanitizer fills new memory with this byte, so a value that the reader skipped shows. */
static bool was_never_written(const double *value)
{
    uint64_t bits;
    memcpy(&bits, value, sizeof bits);
    return bits == UINT64_C(0xbebebebebebebebe);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *file = size ? fmemopen((void *)data, size, "rb") : NULL;
    if (!file)
        return 0;
    array grid = {0};
    notice_list notices = {0};
    if (FUZZ_READER(file, size, &(reading){.notices = &notices}, &grid)) {
        if (array_count(&grid) == 0 || array_count(&grid) > size)
            abort();
        for (size_t i = 0; i < array_count(&grid); i++)
            if (was_never_written((const double *)grid.values + i) && !memchr(data, 0xbe, size))
                abort();
    } else if (tl_error_status() != TL_ERROR_ARGUMENT || !tl_error()[0] || strchr(tl_error(), '\n')) {
        abort();
    }
    array_free(&grid);
    fclose(file);
    return 0;
}
