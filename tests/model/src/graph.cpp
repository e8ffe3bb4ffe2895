#include "graph.h"

#include <algorithm>

namespace device_model
{
namespace
{

Immortal<std::map<cudaGraph_t, std::unique_ptr<CUgraph_st>>> graphs;
cudaGraphConditionalHandle last_handle = 0xC0DE0000;

cudaGraph_t new_graph(cudaGraph_t parent)
{
    auto graph = std::make_unique<CUgraph_st>();
    graph->parent = parent;
    cudaGraph_t handle = graph.get();
    graphs->emplace(handle, std::move(graph));
    return handle;
}

cudaError_t check_conditionals_exist()
{
    if (settings->driver_version < 12040)
        return refuse(cudaErrorCallRequiresNewerDriver, "conditional nodes need a 12.4 driver");
    return cudaSuccess;
}

template <class Parameters> cudaError_t make_kernel_node(Node &node, const Parameters *parameters)
{
    if (!parameters || parameters->extra)
        return refuse(cudaErrorInvalidValue, "the model takes a node's arguments only as kernelParams");
    Launch launch{nullptr, parameters->gridDim, parameters->blockDim, parameters->sharedMemBytes, false, {}};
    if (cudaError_t error = prepare_host_launch(launch, parameters->func, parameters->kernelParams))
        return error;
    node.launch = std::make_shared<const Launch>(std::move(launch));
    return cudaSuccess;
}

cudaError_t make_conditional_node(Node &node, cudaGraph_t graph, const cudaConditionalNodeParams &parameters)
{
    if (cudaError_t error = check_conditionals_exist())
        return error;
    if (parameters.size != 1)
        return refuse(cudaErrorInvalidValue, "a conditional node has one body");
    cudaGraph_t owner = graph;
    while (owner && !owner->handles.count(parameters.handle))
        owner = owner->parent;
    if (!owner)
        return refuse(cudaErrorInvalidValue, "the handle belongs neither to this graph nor to one around it");
    if (std::exchange(owner->handles[parameters.handle].has_node, true))
        return refuse(cudaErrorInvalidValue, "the handle already has its conditional node");
    node.handle = parameters.handle;
    node.loops = parameters.type == cudaGraphCondTypeWhile;
    node.body = new_graph(graph);
    return cudaSuccess;
}

cudaError_t make_node(Node &node, cudaGraph_t graph, const cudaGraphNodeParams *parameters)
{
    if (!parameters || parameters->reserved0[0] || parameters->reserved0[1] || parameters->reserved0[2] ||
        parameters->reserved1[std::size(parameters->reserved1) - 1] || parameters->reserved2)
        return refuse(cudaErrorInvalidValue, "the unused parts of cudaGraphNodeParams must be zero");
    switch (parameters->type) {
    case cudaGraphNodeTypeKernel:
        return make_kernel_node(node, &parameters->kernel);
    case cudaGraphNodeTypeConditional:
        return make_conditional_node(node, graph, parameters->conditional);
    case cudaGraphNodeTypeEmpty:
        return cudaSuccess;
    }
    return refuse(cudaErrorNotSupported, "the model lacks that type of node");
}

template <class Make>
cudaError_t add_node(cudaGraphNode_t *added, cudaGraph_t graph, const cudaGraphNode_t *dependencies,
                     size_t dependency_count, Make make)
{
    if (cudaError_t error = check_graph(graph))
        return error;
    if (!added || (dependency_count > 0 && !dependencies))
        return refuse(cudaErrorInvalidValue, "the output or the list of dependencies is null");
    Node node;
    for (size_t i = 0; i < dependency_count; i++) {
        const auto found = graph->node_numbers.find(dependencies[i]);
        if (found == graph->node_numbers.end() ||
            std::count(node.after.begin(), node.after.end(), found->second))
            return refuse(cudaErrorInvalidValue, "a dependency is in another graph, or is named twice");
        node.after.push_back(found->second);
    }
    if (cudaError_t error = make(node))
        return error;
    *added = &graph->nodes.emplace_back(std::move(node));
    graph->node_numbers[*added] = graph->nodes.size() - 1;
    return cudaSuccess;
}

} // namespace

cudaGraph_t create_graph()
{
    counts.live_graphs++;
    return new_graph(nullptr);
}

void destroy_graph(cudaGraph_t graph)
{
    for (const Node &node : graph->nodes)
        if (node.body)
            destroy_graph(node.body);
    if (!graph->parent)
        counts.live_graphs--;
    graphs->erase(graph);
}

cudaError_t check_graph(cudaGraph_t graph)
{
    return graphs->count(graph) ? cudaSuccess : refuse(cudaErrorInvalidValue, "that is not a live graph");
}

} // namespace device_model

using namespace device_model;

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned int flags)
{
    return runtime_call([&] {
        if (!graph || flags != 0)
            return refuse(cudaErrorInvalidValue, "a null output or unknown flags");
        return answer(graph, create_graph());
    });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    return runtime_call(Call::release, [&] {
        if (cudaError_t error = check_graph(graph))
            return error;
        if (graph->parent)
            return refuse(cudaErrorInvalidValue, "a conditional body belongs to its node");
        destroy_graph(graph);
        return cudaSuccess;
    });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t *added, cudaGraph_t graph,
                                   const cudaGraphNode_t *dependencies, size_t dependency_count,
                                   const cudaKernelNodeParams *parameters)
{
    return runtime_call([&] {
        return add_node(added, graph, dependencies, dependency_count,
                        [&](Node &node) { return make_kernel_node(node, parameters); });
    });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *added, cudaGraph_t graph,
                                  const cudaGraphNode_t *dependencies, size_t dependency_count)
{
    return runtime_call([&] {
        return add_node(added, graph, dependencies, dependency_count, [](Node &) { return cudaSuccess; });
    });
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t *added, cudaGraph_t graph, const cudaGraphNode_t *dependencies,
                             size_t dependency_count, cudaGraphNodeParams *parameters)
{
    return runtime_call([&] {
        const cudaError_t error = add_node(added, graph, dependencies, dependency_count,
                                           [&](Node &node) { return make_node(node, graph, parameters); });
        if (error == cudaSuccess && (*added)->body)
            parameters->conditional.phGraph_out = &(*added)->body;
        return error;
    });
}

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle *handle, cudaGraph_t graph,
                                             unsigned int default_value, unsigned int flags)
{
    return runtime_call([&] {
        if (cudaError_t error = check_conditionals_exist())
            return error;
        if (cudaError_t error = check_graph(graph))
            return error;
        if (!handle || flags > cudaGraphCondAssignDefault)
            return refuse(cudaErrorInvalidValue, "a null output or unknown flags");
        CUgraph_st::Handle &created = graph->handles[ *handle = ++last_handle];
        if (flags == cudaGraphCondAssignDefault)
            created.default_value = default_value;
        return cudaSuccess;
    });
}
