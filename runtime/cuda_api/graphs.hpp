// CUDA's graphs. A node is a closure that submits its work to a queue.
#pragma once

#include <weft/cuda/cuda_runtime_api.h>
#include <weft/host/queue.hpp>

#include <functional>
#include <memory>
#include <vector>

namespace weft::runtime::cuda_api {

struct Command {
  std::function<void(const queue&)> submit = [](const queue&) {};
  bool is_recordable = true;  ///< a `weft::graph` can hold it
};

Command launch_command(const cudaKernelNodeParams& launch);
Command copy_command(const cudaMemcpy3DParms& copy);
Command fill_command(const cudaMemsetParams& fill);
/// Allocates at once, so that the address is known. The memory lasts as long as the command, or until it is freed after
/// the command has run.
Command allocation_command(std::size_t bytes, void** address);
Command free_command(void* address);

}  // namespace weft::runtime::cuda_api

struct CUgraphNode_st {
  weft::runtime::cuda_api::Command command;
  std::vector<const CUgraphNode_st*> dependencies;
  const CUgraph_st* graph;
};

struct CUgraph_st {
  CUgraphNode_st* add(weft::runtime::cuda_api::Command command, std::vector<const CUgraphNode_st*> dependencies) {
    return nodes.emplace_back(new CUgraphNode_st{std::move(command), std::move(dependencies), this}).get();
  }

  std::vector<std::unique_ptr<CUgraphNode_st>> nodes;
};
