/* Tests written in C, so that the API's macros and initialisers are compiled as its users compile them.
 *
 *     SCENARIO(a_scalar_keeps_its_value, ON_ALL)
 *     {
 *         CHECK_SAME(value_of(tl_scalar_create(context, 2)), 2);
 *     }
 *
 * runner.cpp makes one GoogleTest test of it for each engine, named ENGINE/FILE.SCENARIO, with a fresh
 * context that it destroys afterwards. A check that fails is reported, returns false, and the scenario goes
 * on. */
#ifndef SHIM_SCENARIO_H
#define SHIM_SCENARIO_H

#include <tailloop/tailloop.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    ON_AUTO = 1 << TL_ENGINE_AUTO,
    ON_CDP = 1 << TL_ENGINE_CDP,
    ON_GRAPH = 1 << TL_ENGINE_GRAPH,
    ON_PERSISTENT = 1 << TL_ENGINE_PERSISTENT,
    ON_HOST = 1 << TL_ENGINE_HOST,
    ON_CPU = 1 << TL_ENGINE_CPU,
    ON_SERIAL = 1 << TL_ENGINE_SERIAL,
    ON_KERNELS = ON_CDP | ON_GRAPH | ON_HOST,
    ON_DEVICE_DRIVEN = ON_CDP | ON_GRAPH | ON_PERSISTENT,
    ON_PLANNED = ON_DEVICE_DRIVEN | ON_CPU,
    ON_GPU = ON_DEVICE_DRIVEN | ON_HOST,
    ON_ALL = ON_GPU | ON_CPU | ON_SERIAL
};

#define SCENARIO(name, engines)                                    \
    static void name(tl_context *context);                         \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        shim_register(__FILE__, __LINE__, #name, engines, name);   \
    }                                                              \
    static void name(__attribute__((unused)) tl_context *context)

#define HERE __FILE__, __LINE__
#define CHECK(condition) shim_check(HERE, #condition, condition)
#define CHECK_EQUAL(actual, expected) \
    shim_check_range(HERE, #actual, (int64_t)(actual), (int64_t)(expected), true)
#define CHECK_AT_MOST(actual, most) shim_check_range(HERE, #actual, (int64_t)(actual), (int64_t)(most), false)
/* The same bits, with any two NaNs alike. */
#define CHECK_SAME(actual, expected) shim_check_same(HERE, #actual, actual, expected)
/* Every element of a field has the same bits as in a dense array. */
#define CHECK_FIELD(field, expected) shim_check_field(HERE, #field, field, expected)
#define CHECK_TEXT(text, ...) shim_check_text(HERE, text, (const char *const[]){__VA_ARGS__, NULL})
#define CHECK_OK(call) shim_check_status(HERE, #call, call, TL_OK, NULL)
/* CHECK_REFUSED(call, status, words...): the call fails, with a message of one line that has these words. */
#define CHECK_REFUSED(call, status, ...) \
    shim_check_status(HERE, #call, call, status, (const char *const[]){__VA_ARGS__, NULL})
#define CHECK_STOPPED(result, expected_reason, expected_iterations) \
    shim_check_stopped(HERE, result, expected_reason, expected_iterations)

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Says which case the following checks are about, should one fail. */
__attribute__((format(printf, 1, 2))) void note(const char *format, ...);
/* Zeroed memory that outlives the scenario's context. */
void *scratch(size_t bytes);

void shim_register(const char *file, int line, const char *name, int engines, void (*run)(tl_context *));
__attribute__((format(printf, 3, 4))) bool shim_fail(const char *file, int line, const char *format, ...);
bool shim_check(const char *file, int line, const char *what, bool holds);
bool shim_check_range(const char *file, int line, const char *what, int64_t actual, int64_t most,
                      bool exactly);
bool shim_check_same(const char *file, int line, const char *what, double actual, double expected);
bool shim_check_field(const char *file, int line, const char *what, tl_field *field, const void *expected);
bool shim_check_text(const char *file, int line, const char *text, const char *const *words);
bool shim_check_status(const char *file, int line, const char *what, tl_status actual, tl_status expected,
                       const char *const *words);
bool shim_check_stopped(const char *file, int line, tl_result result, tl_reason reason, int64_t iterations);

/* What differs between the real flavour and the model's. */
bool shim_may_be_missing(tl_engine engine);
void shim_reset_device(void);
void shim_set_multiprocessors(int count); /* a card keeps its own */
int64_t shim_live_device_objects(void);

#ifdef __cplusplus
}
#endif

#endif
