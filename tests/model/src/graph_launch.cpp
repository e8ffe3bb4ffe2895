/* An executable graph is a frozen copy. A launch runs its nodes one at a time, in any order that their
 * dependencies allow. */
#include "graph.h"
#include "pool.h"
#include "stream.h"

using namespace device_model;

namespace device_model
{

struct Step {
    Node node;
    std::vector<size_t> successors;
    std::vector<Step> body;
};

struct Program {
    std::vector<Step> steps;
    Conditions defaults; /* assigned once, when the whole graph is launched */
};

} // namespace device_model

namespace
{

cudaError_t freeze(const CUgraph_st &graph, std::vector<Step> &steps, Conditions &defaults)
{
    for (const auto &[number, handle] : graph.handles) {
        if (!handle.has_node)
            return refuse(cudaErrorInvalidValue, "a conditional handle has no node");
        defaults[number] = handle.default_value;
    }
    for (const Node &node : graph.nodes) {
        for (size_t earlier : node.after)
            steps[earlier].successors.push_back(steps.size());
        steps.push_back({node, {}, {}});
        if (cudaError_t error = node.body ? freeze(*node.body, steps.back().body, defaults) : cudaSuccess)
            return error;
    }
    return cudaSuccess;
}

std::unique_ptr<Task> make_step_task(const Step &step, GraphScope scope);

class Pass : public Task
{
  public:
    Pass(const std::vector<Step> &all, GraphScope graph_scope) : steps(all), scope(graph_scope)
    {
        for (const Step &step : steps) {
            if (step.node.after.empty())
                ready.push_back(unmet.size());
            unmet.push_back(step.node.after.size());
        }
    }

    bool advance() override
    {
        while ((task || !ready.empty()) && slice_goes_on()) {
            if (!task) {
                current = remove_unordered(ready, random_below(ready.size()));
                task = make_step_task(steps[current], scope);
            }
            if (!task->advance())
                return false;
            task.reset();
            for (size_t next : steps[current].successors)
                if (--unmet[next] == 0)
                    ready.push_back(next);
        }
        return !task && ready.empty();
    }

  private:
    const std::vector<Step> &steps;
    GraphScope scope;
    std::vector<size_t> unmet, ready;
    size_t current = 0;
    std::unique_ptr<Task> task;
};

class Conditional : public Task
{
  public:
    Conditional(const Step &conditional, Conditions *values) : step(conditional), conditions(values)
    {
    }

    bool advance() override
    {
        while (slice_goes_on()) {
            if (!pass && !begin_pass())
                return true;
            if (!pass->advance())
                return false;
            pass.reset();
            work_left--;
            if (!step.node.loops)
                return true;
        }
        return false;
    }

  private:
    bool begin_pass()
    {
        const std::optional<unsigned> value = conditions->at(step.node.handle);
        if (!value)
            raise_fault(cudaErrorLaunchFailure,
                        "a conditional node tested a handle that has no default and was not set");
        if (value.value_or(0) != 0)
            pass.emplace(step.body, GraphScope{conditions, true});
        return pass.has_value();
    }

    const Step &step;
    Conditions *conditions;
    std::optional<Pass> pass;
};

std::unique_ptr<Task> make_step_task(const Step &step, GraphScope scope)
{
    if (step.node.launch)
        return make_kernel_task(step.node.launch, scope);
    if (step.node.handle)
        return std::make_unique<Conditional>(step, scope.conditions);
    return make_action_task(step.node.action ? step.node.action : [] {});
}

class GraphLaunch : public Task
{
  public:
    explicit GraphLaunch(std::shared_ptr<const Program> frozen)
        : program(std::move(frozen)), conditions(program->defaults),
          pass(program->steps, {&conditions, false})
    {
    }

    bool advance() override
    {
        return pass.advance();
    }

  private:
    std::shared_ptr<const Program> program;
    Conditions conditions;
    Pass pass;
};

Immortal<std::map<cudaGraphExec_t, std::shared_ptr<CUgraphExec_st>>> executables;

cudaError_t check_executable(cudaGraphExec_t executable)
{
    return executables->count(executable)
               ? cudaSuccess
               : refuse(cudaErrorInvalidValue, "that is not a live executable graph");
}

} // namespace

struct CUgraphExec_st {
    std::shared_ptr<const Program> program;
    Marker last_launch; /* launches of one executable never overlap */
};

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *handle, cudaGraph_t graph, unsigned long long flags)
{
    return runtime_call([&] {
        if (cudaError_t error = check_graph(graph))
            return error;
        if (!handle || flags != 0 || graph->parent)
            return refuse(cudaErrorInvalidValue, "a null output, unknown flags or a conditional body");
        auto program = std::make_shared<Program>();
        if (cudaError_t error = freeze(*graph, program->steps, program->defaults))
            return error;
        if (!program->defaults.empty() && !graph->executable.expired())
            return refuse(cudaErrorNotSupported,
                          "a graph with conditional nodes has one executable at a time");
        const auto executable = std::make_shared<CUgraphExec_st>(CUgraphExec_st{program, {}});
        graph->executable = executable;
        executables->emplace(executable.get(), executable);
        counts.live_graphs++;
        return answer(handle, executable.get());
    });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *handle, cudaGraph_t graph,
                                          unsigned long long flags)
{
    return cudaGraphInstantiate(handle, graph, flags);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t handle)
{
    return stream_call(handle, [&](Stream &stream) {
        if (cudaError_t error = check_executable(executable))
            return error;
        if (cudaError_t error = forbid_during_capture(stream))
            return error;
        executable->last_launch =
            enqueue(stream, std::make_unique<GraphLaunch>(executable->program), executable->last_launch);
        counts.host_launches++;
        return cudaSuccess;
    });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable)
{
    return runtime_call(Call::release, [&] {
        if (cudaError_t error = check_executable(executable))
            return error;
        executables->erase(executable);
        counts.live_graphs--;
        return cudaSuccess;
    });
}
