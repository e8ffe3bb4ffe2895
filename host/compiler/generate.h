/* From a schedule to C or CUDA. */
#ifndef TAILLOOP_COMPILER_GENERATE_H
#define TAILLOOP_COMPILER_GENERATE_H

#include "planner/schedule.h"
#include "sources.h"

/* The kernels of the generated CUDA, beside one for each wide launch. The lister writes the device addresses
 * of the driver, of the kernel that restores buffers, and of the launches. */
#define TL_DRIVER_KERNEL "tl_drive"
#define TL_LISTER_KERNEL "tl_list"
#define TL_RESTORE_KERNEL "tl_restore_buffers"
enum { TL_LISTED_DRIVER, TL_LISTED_RESTORE, TL_LISTED_LAUNCHES };

typedef struct tl_kernel_name {
    char text[96];
} tl_kernel_name;

tl_kernel_name tl_name_kernel(const tl_schedule *schedule, const tl_op *launch);

/* Refuses a loop that cannot be compiled, as TL_ERROR_UNSUPPORTED. */
tl_status tl_check_compilable(const tl_schedule *schedule);
/* CUDA if the schedule makes grids, and else C. The sources are the caller's to free, also after a failure.
 */
tl_status tl_generate(const tl_schedule *schedule, tl_sources *sources);

#endif
