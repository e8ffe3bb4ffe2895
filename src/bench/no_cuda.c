/* A build without CUDA has no GPU variants, so only the first of these is ever called. */
#include "variant.h"

const char *gpu_baseline_name(const bench_workload *workload, int which)
{
    (void)workload;
    (void)which;
    return NULL;
}

const variant_class gpu_baseline_variant = {0};

tl_status time_gpu_copy(size_t bytes, int device, double *seconds)
{
    (void)bytes;
    *seconds = 0;
    return tl_engine_usable(TL_ENGINE_HOST, device);
}

void describe_three_kernels(const bench_job *job, tl_context *context, tl_loop *loop, tl_field **fields)
{
    (void)job;
    (void)context;
    (void)loop;
    (void)fields;
}
