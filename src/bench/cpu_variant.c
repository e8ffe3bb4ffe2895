/* A hand-written CPU baseline, on memory as good as the library's own. */
#include "variant.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef struct state {
    double *blocks[MOST_ARRAYS], *arrays[MOST_ARRAYS];
} state;

double *allocate_array(int64_t count)
{
    const size_t huge_page = 2 << 20, bytes = ((size_t)count * sizeof(double) / huge_page + 1) * huge_page;
    double *array = aligned_alloc(huge_page, bytes);
    if (array)
        madvise(array, bytes, MADV_HUGEPAGE);
    else
        tl_fail(TL_ERROR_MEMORY, "out of memory: could not allocate %zu bytes", bytes);
    return array;
}

static tl_status open_baseline(variant *self)
{
    state *own = self->state = calloc(1, sizeof *own);
    if (!own)
        return tl_fail(TL_ERROR_MEMORY, "out of memory");
    for (int64_t i = 0; i < self->workload->array_count; i++) {
        own->blocks[i] =
            allocate_array(components_of(self->workload) * (component_stride(&self->job) + i * STAGGER));
        if (!own->blocks[i])
            return TL_ERROR_MEMORY;
        own->arrays[i] = own->blocks[i] + components_of(self->workload) * i * STAGGER;
    }
    return TL_OK;
}

static tl_status reset(variant *self, int array, const double *values)
{
    const int64_t points = points_of(self->job.size);
    for (int64_t i = 0; i < components_of(self->workload); i++)
        copy_by_hand(((state *)self->state)->arrays[array] + i * component_stride(&self->job),
                     values + i * points, points, self->job.threads);
    return TL_OK;
}

static tl_status run(variant *self)
{
    self->launches = self->workload->baselines[self->which].run(&self->job, ((state *)self->state)->arrays);
    return TL_OK;
}

static tl_status fetch(variant *self, double *result)
{
    const int64_t points = points_of(self->job.size);
    for (int64_t i = 0; i < components_of(self->workload); i++)
        memcpy(result + i * points, ((state *)self->state)->arrays[0] + i * component_stride(&self->job),
               (size_t)points * sizeof *result);
    return TL_OK;
}

static void close_baseline(variant *self)
{
    state *own = self->state;
    for (int i = 0; own && i < MOST_ARRAYS; i++)
        free(own->blocks[i]);
    free(own);
}

const variant_class cpu_baseline_variant = {open_baseline, reset, run, fetch, close_baseline};

tl_status time_cpu_copy(size_t bytes, int threads, double *seconds)
{
    const int64_t count = (int64_t)(bytes / sizeof(double));
    double *from = allocate_array(2 * count + STAGGER);
    if (!from)
        return TL_ERROR_MEMORY;
    memset(from, 1, bytes);
    *seconds = INFINITY;
    for (int run = 0; run < 6; run++) {
        const double start = tl_seconds();
        copy_by_hand(from + count + STAGGER, from, count, threads);
        *seconds = fmin(*seconds, tl_seconds() - start);
    }
    free(from);
    return TL_OK;
}
