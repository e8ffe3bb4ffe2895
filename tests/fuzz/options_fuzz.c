/* Feeds the options of solve, one word a line. Any words must give a sound request or a one-line refusal. */
#include "command/command_line.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool is_sound(const request *wanted)
{
    bool sound = wanted->rank != 1 && wanted->rank <= 3 && wanted->spacing_count >= 1 &&
                 wanted->spacing_count <= 3 && wanted->level_count <= MOST_LEVELS &&
                 wanted->boundary_count <= MOST_BOUNDARIES && wanted->output_count <= MOST_OUTPUTS &&
                 isfinite(wanted->solver.tolerance);
    for (int axis = 0; sound && axis < wanted->rank; axis++)
        sound = wanted->size[axis] >= 1 && wanted->size[axis] <= INT32_MAX;
    for (int axis = 0; sound && axis < wanted->spacing_count; axis++)
        sound = wanted->spacing[axis] > 0 && isfinite(wanted->spacing[axis]);
    for (size_t i = 0; sound && i < wanted->boundary_count; i++)
        sound = wanted->boundaries[i].side <= TL_ALL_SIDES && isfinite(wanted->boundaries[i].value);
    return sound;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { MOST_WORDS = 200 };
    /* Each word has an allocation of its own, so that reading past its end is caught. */
    char *words[MOST_WORDS] = {"solve"};
    int count = 1;
    for (size_t at = 0; at < size && count < MOST_WORDS;) {
        const uint8_t *end = memchr(data + at, '\n', size - at);
        size_t length = end ? (size_t)(end - data) - at : size - at;
        words[count++] = strndup((const char *)data + at, length);
        at += length + 1;
    }
    request wanted;
    bool parsed = request_parse(count, words, &wanted);
    if (parsed ? !is_sound(&wanted) : tl_error_status() != TL_ERROR_ARGUMENT || !tl_error()[0])
        abort();
    while (count > 1)
        free(words[--count]);
    return 0;
}
