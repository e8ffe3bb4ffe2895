/* The checks of scenario.h. */
#include "fixtures.h"

#include <inttypes.h>
#include <stdlib.h>

bool shim_check(const char *file, int line, const char *what, bool holds)
{
    return holds || shim_fail(file, line, "%s is false", what);
}

bool shim_check_range(const char *file, int line, const char *what, int64_t actual, int64_t most,
                      bool exactly)
{
    return actual == most || (actual < most && !exactly) ||
           shim_fail(file, line, "%s is %" PRId64 ", and should be %s%" PRId64, what, actual,
                     exactly ? "" : "at most ", most);
}

static bool same(double a, double b)
{
    return (isnan(a) && isnan(b)) || (a == b && !signbit(a) == !signbit(b));
}

bool shim_check_same(const char *file, int line, const char *what, double actual, double expected)
{
    return same(actual, expected) ||
           shim_fail(file, line, "%s is %.17g, and should be %.17g", what, actual, expected);
}

static double element(tl_type type, const void *data, int64_t index)
{
#define READ_IF(name, number, element_type) \
    if (type == (name))                     \
        return (double)((const element_type *)data)[index];
    TL_TYPES(READ_IF)
    return NAN;
}

bool shim_check_field(const char *file, int line, const char *what, tl_field *field, const void *expected)
{
    tl_field_info info;
    if (!shim_check_status(file, line, what, tl_field_describe(field, &info), TL_OK, NULL))
        return false;
    const size_t bytes = bytes_of(field);
    void *actual = malloc(bytes);
    bool equal = shim_check_status(file, line, what, tl_field_download(field, actual, bytes), TL_OK, NULL);
    if (info.type == TL_C128 || info.type == TL_C64) {
        info.type = info.type == TL_C128 ? TL_F64 : TL_F32;
        info.shape.x *= 2;
    }
    const int64_t count = equal && memcmp(actual, expected, bytes) != 0 ? elements_of(info.shape) : 0;
    for (int64_t i = 0; equal && i < count; i++) {
        const double found = element(info.type, actual, i), wanted = element(info.type, expected, i);
        if (!same(found, wanted))
            equal = shim_fail(file, line,
                              "%s is %.17g in column %" PRId64 " of row %" PRId64 ", and should be %.17g",
                              what, found, i % info.shape.x, i / info.shape.x, wanted);
    }
    free(actual);
    return equal;
}

bool shim_check_text(const char *file, int line, const char *text, const char *const *words)
{
    if (!text)
        return shim_fail(file, line, "there is no text: %s", tl_error());
    for (; *words; words++)
        if (!strstr(text, *words))
            return shim_fail(file, line, "'%s' is missing from: %s", *words, text);
    return true;
}

bool shim_check_status(const char *file, int line, const char *what, tl_status actual, tl_status expected,
                       const char *const *words)
{
    if (actual != expected)
        return shim_fail(file, line, "%s gave %s, and should give %s\n%s", what, tl_status_name(actual),
                         tl_status_name(expected), actual > TL_PENDING ? tl_error() : "");
    if (!words)
        return true;
    if (tl_error_status() != expected || !*tl_error() || strchr(tl_error(), '\n'))
        return shim_fail(file, line, "%s left the status %s and the message '%s'", what,
                         tl_status_name(tl_error_status()), tl_error());
    return shim_check_text(file, line, tl_error(), words);
}

bool shim_check_stopped(const char *file, int line, tl_result result, tl_reason reason, int64_t iterations)
{
    return (result.reason == reason && result.iterations == iterations) ||
           shim_fail(file, line,
                     "the loop ended as %s after %" PRId64 " iterations, not as %s after %" PRId64,
                     tl_reason_name(result.reason), result.iterations, tl_reason_name(reason), iterations);
}
