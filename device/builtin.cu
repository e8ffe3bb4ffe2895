/* The kernels that belong to no module, and the list through which the host finds them. */
#define TL_SCHEDULER
#include "builtin.cuh"

__device__ int tl_link_anchor;

__global__ void tl_restore(const tl_program *program)
{
    if (program)
        tl_exchange_in_grid(program);
}

/* For the host engine, whose launches have no endings. */
__global__ void tl_finisher(const tl_program *program, int32_t stage)
{
    tl_finish_stage(program, &program->stages[stage], 1);
}

#ifdef TL_WITHOUT_CDP
#define TL_IF_CDP(kernel) NULL
#else
#define TL_IF_CDP TL_HOST_ADDRESS
#endif

static const void *const host_addresses[] = {TL_IF_CDP(tl_launcher), TL_IF_CDP(tl_fork),
                                             TL_HOST_ADDRESS(tl_restore), TL_HOST_ADDRESS(tl_finisher)};
TL_LISTER(tl_builtin_lister, NULL, TL_LAUNCHABLE(tl_fork), TL_LAUNCHABLE(tl_restore), NULL)
extern "C" const tl_gpu_code tl_builtin_code = {TL_BUILTIN_KERNELS, host_addresses,
                                                TL_HOST_ADDRESS(tl_builtin_lister)};

/* The module of a loop that has no steps. */
struct tl_no_steps {
    static __device__ void run(int, const tl_site *, const tl_strip *)
    {
    }
};
TL_GPU_CODE(tl_empty_module_code, tl_no_steps, tl_no_steps, tl_no_steps, 0, , );
