// The code of a `cpu` variant, and how the runtime calls it.
#pragma once

#include "image/report.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace weft::image {

/// Position-independent machine code and constants. To load it: copy `bytes` to a page boundary,
/// apply the `fixups`, and make the pages read-only and executable.
struct CpuProgram {
  /// Adds an address to the 64-bit word at `offset`.
  struct Fixup {
    std::uint32_t offset = 0;
    std::string symbol;  ///< a function of the C or compiler runtime; if empty, the start of the program
  };

  std::string bytes;
  std::uint32_t entry = 0;  ///< offset of a `CpuEntry`
  std::vector<Fixup> fixups;
};

std::string encode(const CpuProgram& program);

/// Throws `FormatError`.
CpuProgram decode_cpu_program(std::string_view code);

inline constexpr std::uint32_t cpu_subgroup_size = 16;
inline constexpr std::uint32_t cpu_max_group_threads = 1024;
inline constexpr std::uint32_t cpu_max_shared_bytes = 256 * 1024;
inline constexpr std::uint32_t cpu_shared_alignment = 1024;

/// What a thread stops for. Threads that have returned take no part in any of them.
enum class CpuSync : std::uint32_t {
  // Subgroup collectives. The shuffles are in the order of `shuffle_mode`, and give a thread its own
  // word where the other lane does not exist.
  shuffle_index,  ///< from lane `operand % cpu_subgroup_size`
  shuffle_up,
  shuffle_down,
  shuffle_butterfly,
  ballot,   ///< of `word != 0`
  barrier,  ///< of the whole group
  yield,    ///< in a loop that polls memory: lets every other thread of the group run
};

/// One group of a launch, as its code sees it.
struct CpuGroup {
  std::uint32_t id[3];
  std::uint32_t size[3];
  std::uint32_t count[3];
  LaunchContext context;
  /// `launch_shared_bytes` and then the dynamic shared memory, aligned to `cpu_shared_alignment`.
  void* shared;
  /// Suspends the calling thread until the others have arrived, and gives its result.
  std::uint64_t (*sync)(CpuGroup* group, CpuSync operation, std::uint32_t word, std::uint32_t operand);
};

/// In a variant that `synchronises`, runs the one thread (x, y, z), which needs a stack of its own.
/// In any other, runs the whole group and ignores them. `arguments` has the kernel's alignment.
using CpuEntry = void (*)(const void* arguments, CpuGroup* group, std::uint32_t x, std::uint32_t y, std::uint32_t z);

}  // namespace weft::image
