/* One block's threads, run one at a time in a shuffled order, each until it waits or ends. */
#ifndef DEVICE_MODEL_BLOCK_H
#define DEVICE_MODEL_BLOCK_H

#include "kernel.h"

namespace device_model
{

struct Block;

enum class BlockState { paused, at_grid_barrier, finished };

Block *create_block(const Launch &launch, uint64_t number);

/* Returns when the slice is spent, at the latest. A finished block is gone; a block at the grid barrier
 * passes it when it is next run. */
BlockState run_block(Block *block);
void discard_blocks();

/* These three are for device code. */
cudaError_t &last_device_error();
bool is_local_or_shared(const void *address);
[[noreturn]] void fault_in_kernel(cudaError_t error, const char *what);

/* Turns the signals that device code raises on this thread into faults. */
void catch_device_signals();

} // namespace device_model

#endif
