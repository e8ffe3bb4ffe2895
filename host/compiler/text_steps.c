/* Steps that are given as text. The C compiler builds them as it would a steps file, which also gives their
 * declarations. A GPU gets them in a compiled plan. */
#include "handles/context.h"
#include "tools.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tailloop/detail/layout.h>

enum { MOST_TEXT_BYTES = 4 << 20 };

struct tl_steps {
    tl_owned_code code;
    char name[TL_MAX_NAME + 1];
};

static void put_literal(tl_text *text, const char *characters)
{
    tl_put(text, "\"");
    for (const unsigned char *next = (const unsigned char *)characters; *next; next++)
        if (*next < ' ' || *next > '~' || strchr("\"\\?", *next))
            tl_put(text, "\\%03o", *next);
        else
            tl_put_all(text, (const char *)next, 1);
    tl_put(text, "\"");
}

static tl_status write_steps_file(const char *name, const char *given, tl_sources *sources)
{
    tl_text steps = {0}, file = {0};
    given += strncmp(given, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    tl_put(&steps, "#line 1 ");
    put_literal(&steps, name);
    tl_put(&steps, "\n");
    tl_put_all(&steps, given, strlen(given));
    tl_put(&steps, "\n");
    file.failed = steps.failed;
    tl_put(
        &file,
        "#define TL_STEPS_CPU\n#define TL_STEPS_GPU\n#define TL_STEPS_GIVEN_AS_TEXT\n#define TL_STEPS_TEXT ");
    put_literal(&file, steps.failed ? "" : steps.characters.items);
    tl_put(&file, "\n#include <tailloop/step.h>\n");
    tl_put_all(&file, steps.characters.items, (size_t)steps.characters.count);
    free(steps.characters.items);
    return tl_add_source(sources, "steps.c", &file);
}

static tl_status compile_steps(tl_context *context, const char *name, const char *text, tl_steps *steps)
{
    TL_TRY(tl_check_context(context));
    if (!name || !text)
        return tl_missing(name ? "the text of the steps" : "the name of the steps");
    if (strnlen(name, TL_MAX_NAME + 1) > TL_MAX_NAME || strnlen(text, MOST_TEXT_BYTES + 1) > MOST_TEXT_BYTES)
        return TL_FAIL(TL_ERROR_ARGUMENT, "steps \"%.40s\": a name has at most %d bytes, and a text %d", name,
                       TL_MAX_NAME, MOST_TEXT_BYTES);
    snprintf(steps->name, sizeof steps->name, "%s", name);
    tl_sources sources = {0};
    tl_status status = write_steps_file(name, text, &sources);
    if (status == TL_OK)
        status = tl_load_c(&sources, 0, context->engine == TL_ENGINE_CPU ? context->options.vector_bits : 128,
                           &(tl_request){.may_build = true}, &steps->code.loaded);
    tl_free_sources(&sources);
    return status == TL_OK ? TL_OK : TL_FAIL(status, "steps \"%.100s\": %s", name, tl_error());
}

tl_steps *tl_steps_create(tl_context *context, const char *name, const char *text)
{
    tl_steps *steps = tl_zeroed(1, sizeof *steps);
    const tl_status status = steps ? compile_steps(context, name, text, steps) : TL_ERROR_MEMORY;
    if (status != TL_OK) {
        free(steps);
        return tl_created(TL_STEP_HANDLE, NULL, status);
    }
    steps->code.next = context->code;
    context->code = &steps->code;
    return steps;
}

const tl_step *tl_steps_find(const tl_steps *steps, const char *name)
{
    char symbol[320];
    if (!steps || !name)
        return tl_created(TL_STEP_HANDLE, NULL,
                          steps ? tl_missing("the name of the step")
                                : tl_missing_handle(TL_STEP_HANDLE, "the steps"));
    snprintf(symbol, sizeof symbol, "tl_offered_%s", name);
    const tl_step *const *found = dlsym(steps->code.loaded, symbol);
    if (found)
        return *found;
    return tl_created(TL_STEP_HANDLE, NULL,
                      tl_fail(TL_ERROR_ARGUMENT, "no TL_MODULE of steps \"%s\" lists a step \"%.100s\"",
                              steps->name, name));
}
