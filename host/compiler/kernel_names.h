/* How the host finds the kernels of the generated CUDA. */
#ifndef TAILLOOP_COMPILER_KERNEL_NAMES_H
#define TAILLOOP_COMPILER_KERNEL_NAMES_H

#include "planner/schedule.h"

/* These are beside one for each wide launch. The lister writes the device addresses
 * of the driver, of the kernel that restores buffers, and of the launches. */
#define TL_DRIVER_KERNEL "tl_drive"
#define TL_LISTER_KERNEL "tl_list"
#define TL_RESTORE_KERNEL "tl_restore_buffers"
enum { TL_LISTED_DRIVER, TL_LISTED_RESTORE, TL_LISTED_LAUNCHES };

typedef struct tl_kernel_name {
    char text[96];
} tl_kernel_name;

tl_kernel_name tl_name_kernel(const tl_schedule *schedule, const tl_op *launch);

#endif
