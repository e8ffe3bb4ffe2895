/* A kernel launched by the host or a graph, with all the grids that descend from it. */
#ifndef DEVICE_MODEL_GRID_H
#define DEVICE_MODEL_GRID_H

#include <memory>

#include "kernel.h"
#include "task.h"

namespace device_model
{

/* The conditional handles of one launch of a graph. A value is absent until something sets it. */
using Conditions = std::map<cudaGraphConditionalHandle, std::optional<unsigned>>;

struct GraphScope {
    Conditions *conditions = nullptr;
    bool in_conditional_body = false;
};

std::unique_ptr<Task> make_kernel_task(std::shared_ptr<const Launch> launch, GraphScope scope);

/* The tasks that own them must be gone. */
void discard_grids();

} // namespace device_model

#endif
