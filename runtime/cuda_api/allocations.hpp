// The memory that the API has handed out, and the program's variables.
#pragma once

#include "runtime/cuda_api/context.hpp"

#include <optional>
#include <span>

namespace weft::runtime::cuda_api {

struct Allocation {
  std::byte* start;
  std::size_t bytes;
  cudaMemoryType type;
  Context* context;
  bool is_mapped = false;      ///< it is host memory that kernels can use too
  bool is_registered = false;  ///< it is the program's own memory
  bool is_variable = false;    ///< it holds a `__managed__` variable, and outlasts a reset
  std::vector<std::shared_ptr<void>> owners = {};
};

/// Returns the allocation that contains an address, without its owners.
std::optional<Allocation> allocation_at(const void* address);
void* allocate_on_device(Stream& stream, std::size_t bytes);
void free_on_device(void* address, bool waits);
void forget_allocation(const void* address);
void free_all_of(Context& context);

/// Returns whether a graph owns the memory, in which case it stays where it is for the graph's next launch.
bool free_graph_memory(const void* address);
void forget_graph_memory_of(Context& context);

bool has_managed_memory(Context& context);

/// Returns the current device's copy of a variable.
std::span<std::byte> device_copy_of(const void* symbol);
/// Gives the current device's variables their first values again.
void reset_variables();

}  // namespace weft::runtime::cuda_api
