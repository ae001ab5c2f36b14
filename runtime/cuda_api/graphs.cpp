#include "runtime/cuda_api/graphs.hpp"

#include "runtime/cuda_api/context.hpp"

#include <weft/host/graph.hpp>

#include <algorithm>
#include <map>
#include <optional>
#include <span>

using namespace weft;
using namespace weft::runtime::cuda_api;

namespace {

using Node = CUgraphNode_st;

struct Step {
  const Node* node;  ///< only a name, since the graph may be gone
  Command command;
  std::size_t position;                        ///< among the graph's nodes
  std::vector<std::size_t> dependencies = {};  ///< the positions of the nodes that it waits for
};

/// Returns the graph's commands in an order that satisfies their dependencies.
std::vector<Step> steps_of(const CUgraph_st* graph) {
  require(graph != nullptr);
  std::map<const Node*, std::size_t> awaited;
  std::multimap<const Node*, const Node*> dependents;
  std::map<const Node*, std::size_t> positions;
  std::vector<Step> steps;
  for (const auto& node : graph->nodes) {
    positions.emplace(node.get(), positions.size());
    awaited[node.get()] = node->dependencies.size();
    for (const Node* before : node->dependencies) dependents.emplace(before, node.get());
    if (node->dependencies.empty()) steps.push_back({node.get(), node->command, positions[node.get()]});
  }
  for (std::size_t i = 0; i < steps.size(); ++i)
    for (auto [each, end] = dependents.equal_range(steps[i].node); each != end; ++each)
      if (--awaited[each->second] == 0) steps.push_back({each->second, each->second->command, positions[each->second]});
  require(steps.size() == graph->nodes.size());  // Otherwise the dependencies have a cycle.
  for (Step& step : steps)
    for (const Node* before : step.node->dependencies) step.dependencies.push_back(positions[before]);
  return steps;
}

Command sequence_of(std::vector<Step> steps) {
  const bool is_recordable = std::ranges::all_of(steps, [](const Step& step) { return step.command.is_recordable; });
  return {[steps = std::move(steps)](const queue& q) {
            for (const Step& step : steps) step.command.submit(q);
          },
          is_recordable};
}

template <class Parameters> const Parameters& given(const Parameters* parameters) {
  require(parameters != nullptr);
  return *parameters;
}

Command host_command(cudaHostNodeParams call) {
  require(call.fn != nullptr);
  return {[=](const queue& q) { q.host_task([=] { call.fn(call.userData); }); }, false};
}

template <class Make>
cudaError_t add_node(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies, std::size_t count,
                     const Make& make_command) {
  return answer([&] {
    require(node != nullptr && graph != nullptr && (dependencies != nullptr || count == 0));
    for (const Node* before : std::span(dependencies, count)) require(given(before).graph == graph);
    *node = graph->add(make_command(), {dependencies, dependencies + count});
  });
}

}  // namespace

struct CUgraphExec_st {
  /// Recording costs more than one submission, so it waits until the same work comes to the same queue again.
  void submit(const queue& q) {
    const bool is_repeat = latest_queue && detail::handle_of(*latest_queue) == detail::handle_of(q);
    if (!is_repeat) recording.reset();
    const auto submit_each = [&] {
      for (const Step& step : steps) step.command.submit(q);
    };
    if (is_repeat && !recording &&
        std::ranges::all_of(steps, [](const Step& step) { return step.command.is_recordable; }))
      recording.emplace(q, submit_each);
    if (!is_repeat) q.wait(previous);
    recording ? recording->replay() : submit_each();
    latest_queue = q;
    previous = q.record();
  }

  void replace(const Node* node, Command command) {
    const auto step = std::ranges::find(steps, node, &Step::node);
    require(step != steps.end());
    step->command = std::move(command);
    latest_queue.reset();
  }

  std::vector<Step> steps;
  event previous = {};  ///< the end of its latest launch, which the next one follows
  std::optional<queue> latest_queue = {};
  std::optional<graph> recording = {};
};

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return answer([&] {
    require(graph != nullptr && flags == 0);
    *graph = new CUgraph_st;
  });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return answer([&] {
    require(clone != nullptr);
    auto made = std::make_unique<CUgraph_st>();
    std::map<const Node*, const Node*> copies;
    for (const auto& node : given(graph).nodes) copies[node.get()] = made->add(node->command, node->dependencies);
    for (const auto& node : made->nodes)
      for (const Node*& before : node->dependencies) before = copies[before];
    *clone = made.release();
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return answer([&] { delete &given(graph); });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return answer([&] {
    const auto& all = given(graph).nodes;
    require(count != nullptr);
    for (std::size_t i = 0; nodes != nullptr && i < *count; ++i) nodes[i] = i < all.size() ? all[i].get() : nullptr;
    *count = std::min(all.size(), nodes != nullptr ? *count : SIZE_MAX);
  });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                     const cudaGraphEdgeData* edges, size_t count) {
  return answer([&] {
    require(edges == nullptr && ((from != nullptr && to != nullptr) || count == 0));
    for (std::size_t i = 0; i < count; ++i) require(given(from[i]).graph == graph && given(to[i]).graph == graph);
    for (std::size_t i = 0; i < count; ++i) to[i]->dependencies.push_back(from[i]);
  });
}

cudaError_t cudaGraphAddEmptyNode(WEFT_CUDA_NEW_NODE) {
  return add_node(node, graph, dependencies, count, [] { return Command(); });
}

cudaError_t cudaGraphAddKernelNode(WEFT_CUDA_NEW_NODE, const cudaKernelNodeParams* launch) {
  return add_node(node, graph, dependencies, count, [&] { return launch_command(given(launch)); });
}

cudaError_t cudaGraphAddMemcpyNode(WEFT_CUDA_NEW_NODE, const cudaMemcpy3DParms* copy) {
  return add_node(node, graph, dependencies, count, [&] { return copy_command(given(copy)); });
}

cudaError_t cudaGraphAddMemcpyNode1D(WEFT_CUDA_NEW_NODE, void* to, const void* from, size_t bytes,
                                     cudaMemcpyKind kind) {
  const cudaMemcpy3DParms copy{
      nullptr, {}, {const_cast<void*>(from), bytes, bytes, 1}, nullptr, {}, {to, bytes, bytes, 1}, {bytes, 1, 1}, kind};
  return cudaGraphAddMemcpyNode(node, graph, dependencies, count, &copy);
}

cudaError_t cudaGraphAddMemsetNode(WEFT_CUDA_NEW_NODE, const cudaMemsetParams* fill) {
  return add_node(node, graph, dependencies, count, [&] { return fill_command(given(fill)); });
}

cudaError_t cudaGraphAddHostNode(WEFT_CUDA_NEW_NODE, const cudaHostNodeParams* call) {
  return add_node(node, graph, dependencies, count, [&] { return host_command(given(call)); });
}

cudaError_t cudaGraphAddChildGraphNode(WEFT_CUDA_NEW_NODE, cudaGraph_t child) {
  return add_node(node, graph, dependencies, count, [&] { return sequence_of(steps_of(child)); });
}

cudaError_t cudaGraphAddMemAllocNode(WEFT_CUDA_NEW_NODE, cudaMemAllocNodeParams* allocation) {
  return add_node(node, graph, dependencies, count, [&] {
    require(given(allocation).poolProps.location.id == current_context().ordinal, cudaErrorNotSupported);
    return allocation_command(allocation->bytesize, &allocation->dptr);
  });
}

cudaError_t cudaGraphAddMemFreeNode(WEFT_CUDA_NEW_NODE, void* address) {
  return add_node(node, graph, dependencies, count, [&] { return free_command(address); });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* launch) {
  return answer([&] {
    require(node != nullptr);
    node->command = launch_command(given(launch));
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long /*flags*/) {
  return answer([&] {
    require(executable != nullptr);
    *executable = new CUgraphExec_st{steps_of(graph)};
  });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
  return cudaGraphInstantiate(executable, graph, flags);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* launch) {
  return answer([&] {
    require(executable != nullptr);
    executable->replace(node, launch_command(given(launch)));
  });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* outcome) {
  return answer([&] {
    require(outcome != nullptr);
    std::vector<Step> steps = steps_of(graph);
    const bool matches = std::ranges::equal(steps, given(executable).steps, [](const Step& a, const Step& b) {
      return a.position == b.position && a.dependencies == b.dependencies;
    });
    *outcome = {matches ? cudaGraphExecUpdateSuccess : cudaGraphExecUpdateErrorTopologyChanged, nullptr, nullptr};
    require(matches, cudaErrorGraphExecUpdateFailure);
    for (std::size_t i = 0; i < steps.size(); ++i) executable->steps[i].command = std::move(steps[i].command);
    executable->latest_queue.reset();
  });
}

// Uploading only prepares a launch.
cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return answer([&] {
    require(executable != nullptr);
    stream_of(stream);
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return answer([&] {
    require(executable != nullptr);
    Stream& running = stream_of(stream);
    running.is_capturing() ? running.capture->add(sequence_of(executable->steps))
                           : executable->submit(running.context.take_turn(running));
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return answer([&] { delete &given(executable); });
}
