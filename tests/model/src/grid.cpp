/* The ordering of dynamic parallelism. A grid's tail launches start when its threads and its fire-and-forget
 * children are done, and run one after another. It is complete, and gives back its slot, after the last. */
#include "grid.h"

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "block.h"
#include "pool.h"

namespace device_model
{
namespace
{

struct Grid {
    const Launch *launch;
    Launch device_launch;
    bool doomed; /* by an injected failure */
    Grid *parent;
    uint64_t depth;

    /* Blocks start in the order next_block, next_block + stride, ... modulo their number. */
    uint64_t unstarted, next_block, stride;
    std::vector<Block *> resident, at_barrier;

    bool threads_done;
    size_t running_children, next_tail;
    std::vector<Grid *> tails;
    std::vector<Grid *> prepared; /* they have a parameter buffer, but are not launched yet */
};

Immortal<Pool<Grid>> grid_pool;
uint64_t pending_slots;

Grid *create_grid(Grid *parent)
{
    Grid *grid = grid_pool->take();
    grid->parent = parent;
    grid->depth = parent ? parent->depth + 1 : 1;
    grid->threads_done = false;
    grid->running_children = grid->next_tail = 0;
    grid->tails.clear();
    if (parent)
        counts.peak_pending_slots = std::max(counts.peak_pending_slots, ++pending_slots);
    return grid;
}

void destroy_grid(Grid *grid)
{
    if (grid->parent)
        pending_slots--;
    grid_pool->give_back(grid);
}

/* Only a cooperative launch promises that its blocks run at the same time. Returns true when all are done. */
bool run_some_block(Grid &grid)
{
    const uint64_t total = volume(grid.launch->grid);
    while (grid.unstarted > 0 && (grid.resident.empty() || grid.launch->cooperative)) {
        grid.resident.push_back(create_block(*grid.launch, grid.next_block));
        grid.next_block = (grid.next_block + grid.stride) % total;
        grid.unstarted--;
    }
    const size_t chosen = random_below(grid.resident.size());
    const BlockState state = run_block(grid.resident[chosen]);
    if (state == BlockState::at_grid_barrier)
        grid.at_barrier.push_back(grid.resident[chosen]);
    if (state != BlockState::paused)
        remove_unordered(grid.resident, chosen);

    if (grid.resident.empty() && !grid.at_barrier.empty()) {
        if (grid.at_barrier.size() != total)
            raise_fault(cudaErrorLaunchFailure, std::string("kernel ") + grid.launch->kernel->signature.name +
                                                    ": a block exited while others wait at the grid barrier");
        grid.resident.swap(grid.at_barrier);
    }
    return grid.resident.empty() && grid.unstarted == 0;
}

class Family : public Task
{
  public:
    Family(std::shared_ptr<const Launch> launch, GraphScope graph_scope)
        : scope(graph_scope), root_launch(std::move(launch))
    {
    }
    bool advance() override;
    void start(Grid *grid);

    const GraphScope scope;

  private:
    void settle(Grid *grid);

    std::shared_ptr<const Launch> root_launch;
    std::vector<Grid *> runnable;
    bool started = false;
};

Family *running_family;
Grid *running_grid;

void Family::start(Grid *grid)
{
    const uint64_t total = grid->unstarted = volume(grid->launch->grid);
    const size_t range = std::min<uint64_t>(total, UINT32_MAX);
    grid->next_block = random_below(range);
    grid->stride = 1 + random_below(range);
    while (std::gcd(grid->stride, total) != 1)
        grid->stride++;
    if (grid->parent)
        grid->parent->running_children++;
    counts.kernels_run++;
    counts.peak_depth = std::max(counts.peak_depth, grid->depth);
    runnable.push_back(grid);
}

void Family::settle(Grid *grid)
{
    while (grid && grid->threads_done && grid->running_children == 0) {
        if (grid->next_tail < grid->tails.size())
            return start(grid->tails[grid->next_tail++]);
        Grid *parent = grid->parent;
        destroy_grid(grid);
        if (parent)
            parent->running_children--;
        grid = parent;
    }
}

bool Family::advance()
{
    if (!std::exchange(started, true)) {
        Grid *root = create_grid(nullptr);
        root->launch = root_launch.get();
        start(root);
    }
    running_family = this;
    while (!runnable.empty() && slice_goes_on()) {
        const size_t chosen = random_below(runnable.size());
        Grid *grid = running_grid = runnable[chosen];
        if (!run_some_block(*grid))
            continue;
        remove_unordered(runnable, chosen);
        std::for_each(grid->prepared.begin(), grid->prepared.end(), destroy_grid);
        grid->prepared.clear();
        grid->threads_done = true;
        settle(grid);
    }
    return runnable.empty();
}

/* A refusal reaches the launching thread alone. */
cudaError_t tell_thread(cudaError_t error)
{
    return last_device_error() = error;
}

void *no_buffer(cudaError_t error, const char *reason)
{
    tell_thread(refuse(error, reason));
    return nullptr;
}

void check_where_launches_are_allowed()
{
    if (!in_device_code)
        give_up("host code called a device function");
    if (running_grid->launch->cooperative)
        fault_in_kernel(cudaErrorNotPermitted, "a cooperative kernel may not launch kernels");
    if (running_family->scope.in_conditional_body)
        fault_in_kernel(cudaErrorNotPermitted, "a kernel in a conditional graph body may not launch kernels");
}

void check_pointer_arguments(const Launch &launch)
{
    const Signature &signature = launch.kernel->signature;
    for (size_t i = 0; i < signature.parameter_count; i++) {
        const Parameter &parameter = signature.parameters[i];
        if (parameter.is_pointer &&
            is_local_or_shared(*reinterpret_cast<void *const *>(launch.packed() + parameter.offset)))
            fault_in_kernel(cudaErrorIllegalAddress, "passed a pointer to local or shared memory to a child");
    }
}

cudaError_t check_device_launch(const Grid &child, cudaStream_t stream)
{
    if (child.doomed)
        return refuse(cudaErrorLaunchOutOfResources, "an injected failure");
    static const bool forbidden = std::getenv("TAILLOOP_MODEL_NO_CDP");
    if (forbidden)
        return refuse(cudaErrorNotSupported, "this device has no Dynamic Parallelism");
    counts.cold_children += !child.launch->kernel->resources.launched_by_host;
    if (stream != cudaStreamTailLaunch && stream != cudaStreamFireAndForget)
        return refuse(cudaErrorNotSupported,
                      "the model has only the tail and fire-and-forget device streams");
    if (cudaError_t error = check_launch(*child.launch))
        return error;
    check_pointer_arguments(*child.launch);
    /* The driver grows the stack for a host launch. Nothing says that it can for a child reached by pointer.
     */
    if (child.launch->kernel->resources.local_size > settings->stack_limit)
        fault_in_kernel(cudaErrorIllegalAddress, "launched a child whose stack exceeds cudaLimitStackSize");
    return cudaSuccess;
}

} // namespace

std::unique_ptr<Task> make_kernel_task(std::shared_ptr<const Launch> launch, GraphScope scope)
{
    return std::make_unique<Family>(std::move(launch), scope);
}

void discard_grids()
{
    *grid_pool = {};
    pending_slots = 0;
    discard_blocks();
}

} // namespace device_model

using namespace device_model;

void *cudaGetParameterBufferV2(void *function, dim3 grid, dim3 block, unsigned int dynamic_shared)
{
    check_where_launches_are_allowed();
    counts.device_launches++;
    Injection &injection = settings->failing_launch;
    const bool doomed = injection.strikes();
    if (doomed && injection.n % 2 == 1)
        return no_buffer(cudaErrorLaunchPendingCountExceeded, "an injected failure");
    if (pending_slots >= settings->pending_limit)
        return no_buffer(cudaErrorLaunchPendingCountExceeded, "the pending launch pool is full");
    const Kernel *kernel = find_by_device_address(function);
    if (!kernel)
        return no_buffer(cudaErrorInvalidDeviceFunction, "that is not a kernel's TL_DEVICE_ADDRESS");

    Grid *child = create_grid(running_grid);
    running_grid->prepared.push_back(child);
    Launch &launch = child->device_launch;
    launch.kernel = kernel;
    launch.grid = grid;
    launch.block = block;
    launch.dynamic_shared = dynamic_shared;
    child->launch = &launch;
    child->doomed = doomed;
    return launch.new_parameters();
}

cudaError_t cudaLaunchDeviceV2(void *parameter_buffer, cudaStream_t stream)
{
    check_where_launches_are_allowed();
    std::vector<Grid *> &prepared = running_grid->prepared;
    const auto found = std::find_if(prepared.begin(), prepared.end(), [&](const Grid *grid) {
        return grid->launch->packed() == parameter_buffer;
    });
    if (found == prepared.end())
        fault_in_kernel(cudaErrorIllegalAddress, "launched a parameter buffer that is null or already used");
    Grid *child = remove_unordered(prepared, size_t(found - prepared.begin()));
    if (cudaError_t error = check_device_launch(*child, stream)) {
        destroy_grid(child);
        return tell_thread(error);
    }
    if (stream == cudaStreamTailLaunch)
        running_grid->tails.push_back(child);
    else
        running_family->start(child);
    return cudaSuccess;
}

void cudaGraphSetConditional(cudaGraphConditionalHandle handle, unsigned int value)
{
    Conditions *conditions = in_device_code ? running_family->scope.conditions : nullptr;
    if (!conditions || !conditions->count(handle))
        fault_in_kernel(cudaErrorIllegalAddress, "set a conditional handle that is not its graph's");
    (*conditions)[handle] = value;
}
