/* Pinned memory. cudaFreeHost waits until the whole device is idle, and has no stream-ordered form. So what
 * is released while any loop runs is kept, for the next allocation or for a release when none does. */
#include "gpu.h"

#include <pthread.h>
#include <string.h>

/* Lies in the memory that it describes. */
typedef struct spare {
    struct spare *next;
    size_t bytes;
} spare;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static spare *spares;
static int running_loops;

/* Four sizes to a doubling: few enough that spares get used again, and little is wasted. */
static size_t size_class(size_t bytes)
{
    size_t unit = 256;
    while (bytes / 8 >= unit)
        unit *= 2;
    return bytes > SIZE_MAX - unit ? bytes : (bytes + unit - (bytes > 0)) / unit * unit;
}

cudaError_t tl_take_pinned(size_t bytes, void **zeroed)
{
    const size_t size = size_class(bytes);
    pthread_mutex_lock(&lock);
    spare **link = &spares;
    while (*link && (*link)->bytes != size)
        link = &(*link)->next;
    void *memory = *link;
    if (memory)
        *link = (*link)->next;
    pthread_mutex_unlock(&lock);
    const cudaError_t error =
        memory ? cudaSuccess : cudaHostAlloc(&memory, size, cudaHostAllocMapped | cudaHostAllocPortable);
    if (error == cudaSuccess)
        *zeroed = memset(memory, 0, bytes);
    return error;
}

/* The lock keeps another thread from starting a loop that these calls would wait for. */
bool tl_give_back_pinned(void *memory, size_t bytes)
{
    bool freed = true;
    pthread_mutex_lock(&lock);
    *(spare *)memory = (spare){spares, size_class(bytes)};
    for (spares = memory; running_loops == 0 && spares;) {
        spare *first = spares;
        spares = first->next;
        freed = cudaFreeHost(first) == cudaSuccess && freed;
    }
    pthread_mutex_unlock(&lock);
    return freed;
}

void tl_set_running(tl_gpu_part *gpu, bool running)
{
    pthread_mutex_lock(&lock);
    running_loops += running - gpu->running;
    gpu->running = running;
    pthread_mutex_unlock(&lock);
}
