#include "allocations.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>

static atomic_uint_fast64_t countdown, failed;
static atomic_int_fast64_t live;
static atomic_bool keep_failing, mappings;

void allocations_fail(uint64_t n, device_model_repeat repeat)
{
    keep_failing = repeat == DEVICE_MODEL_FROM_THEN_ON;
    countdown = n;
}

uint64_t allocations_failed(void)
{
    return failed;
}

int64_t allocations_live(void)
{
    return live;
}

void allocations_include_mappings(bool include)
{
    mappings = include;
}

static bool fails(void)
{
    if (countdown == 0 || --countdown > 0)
        return false;
    countdown = keep_failing;
    failed++;
    errno = ENOMEM;
    return true;
}

static void *counted(void *memory)
{
    live += memory != NULL;
    return memory;
}

// NOLINTBEGIN(bugprone-reserved-identifier)
#define WRAP(type, name, ...)        \
    type __real_##name(__VA_ARGS__); \
    type __wrap_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t bytes)
{
    return fails() ? NULL : counted(__real_malloc(bytes));
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return fails() ? NULL : counted(__real_calloc(count, size));
}

WRAP(void *, realloc, void *memory, size_t bytes)
{
    if (fails())
        return NULL;
    return memory ? __real_realloc(memory, bytes) : counted(__real_realloc(NULL, bytes));
}

WRAP(int, posix_memalign, void **memory, size_t alignment, size_t bytes)
{
    const int error = fails() ? ENOMEM : __real_posix_memalign(memory, alignment, bytes);
    live += error == 0;
    return error;
}

WRAP(void, free, void *memory)
{
    live -= memory != NULL;
    __real_free(memory);
}

WRAP(void *, mmap, void *address, size_t bytes, int protection, int flags, int file, off_t offset)
{
    void *memory =
        mappings && fails() ? MAP_FAILED : __real_mmap(address, bytes, protection, flags, file, offset);
    live += mappings && memory != MAP_FAILED;
    return memory;
}

WRAP(int, munmap, void *address, size_t bytes)
{
    live -= mappings;
    return __real_munmap(address, bytes);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
     void *argument)
{
    const int error = fails() ? EAGAIN : __real_pthread_create(thread, attributes, start, argument);
    live += error == 0;
    return error;
}

WRAP(int, pthread_join, pthread_t thread, void **result)
{
    live--;
    return __real_pthread_join(thread, result);
}
// NOLINTEND(bugprone-reserved-identifier)
