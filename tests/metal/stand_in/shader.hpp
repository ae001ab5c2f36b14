// Compiles the Metal Shading Language for the processor.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace stand_in {

inline constexpr std::size_t max_buffers = 31, max_group_memories = 31;

/// The values of a kernel's parameters, for one thread.
struct Inputs {
  std::uint64_t buffers[max_buffers];
  std::uint64_t group_memories[max_group_memories];
  std::uint32_t thread_position_in_threadgroup[3], threadgroup_position_in_grid[3], threads_per_threadgroup[3];
  std::uint32_t thread_position_in_grid[3];
  std::uint32_t thread_index_in_simdgroup[1];
};

struct BufferParameter {
  std::size_t index;
  bool is_constant, is_written, is_restricted;
  std::uint64_t min_bytes = 0;
};

struct Kernel {
  std::vector<BufferParameter> buffers;
  std::vector<std::size_t> group_memories, function_constants;
  std::size_t static_group_bytes = 0;
  std::size_t declared_threads = 0;  ///< by max_total_threads_per_threadgroup
  bool synchronises = false;
  void (*run)(const Inputs*) = nullptr;
};

using Kernels = std::map<std::string, Kernel>;

/// `version` is 300 for Metal 3.0. Gives nothing if the source has errors, which are then in `log`.
std::optional<Kernels> compile(const std::string& source, unsigned version, bool fast_math, std::string& log);

}  // namespace stand_in
