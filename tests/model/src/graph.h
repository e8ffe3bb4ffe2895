/* Graphs as they are built. */
#ifndef DEVICE_MODEL_GRAPH_H
#define DEVICE_MODEL_GRAPH_H

#include <deque>
#include <functional>

#include "grid.h"

/* A kernel, an action (a copy or a fill), a conditional or, with none of them, an empty node. */
struct CUgraphNode_st {
    std::vector<size_t> after;
    std::shared_ptr<const device_model::Launch> launch;
    std::function<void()> action;
    cudaGraph_t body = nullptr;
    cudaGraphConditionalHandle handle = 0;
    bool loops = false;
};

struct CUgraph_st {
    struct Handle {
        std::optional<unsigned> default_value;
        bool has_node = false;
    };

    std::deque<CUgraphNode_st> nodes;
    std::map<cudaGraphNode_t, size_t> node_numbers;
    std::map<cudaGraphConditionalHandle, Handle> handles;
    cudaGraph_t parent = nullptr; /* of a conditional body */
    std::weak_ptr<void> executable;
};

namespace device_model
{

using Node = CUgraphNode_st;

cudaGraph_t create_graph();
void destroy_graph(cudaGraph_t graph);
cudaError_t check_graph(cudaGraph_t graph);

} // namespace device_model

#endif
