/* Kernels that several suites use. common_kernels.cu has their parameters. */
#ifndef SHIM_COMMON_KERNELS_H
#define SHIM_COMMON_KERNELS_H

#include <tailloop/detail/layout.h>

TL_EXTERN const tl_kernel transform_kernel, tally_kernel, flag_at_kernel, stamp_first_kernel, crash_kernel;

#endif
