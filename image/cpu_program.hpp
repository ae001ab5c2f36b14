// The code of a `cpu` variant, and how the runtime calls it.
#pragma once

#include "image/report.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace weft::image {

/// How the code runs a group's threads.
struct CpuVectors {
  std::uint32_t width = 1;
  std::uint32_t frame_bytes = 0;  ///< for one vector's variables
  bool resumes = false;           ///< each vector of a group needs a frame of its own
  bool polls = false;             ///< a group may wait for another
};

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
  CpuVectors vectors = {};
};

std::string encode(const CpuProgram& program);

/// Throws `FormatError`.
CpuProgram decode_cpu_program(std::string_view code);

inline constexpr std::uint32_t cpu_subgroup_size = 16;
inline constexpr std::uint32_t cpu_max_group_threads = 1024;
inline constexpr std::uint32_t cpu_max_shared_bytes = 256 * 1024;
inline constexpr std::uint32_t cpu_shared_alignment = 1024;
/// Code may read and rewrite this much on either side of its shared memory and its frames.
inline constexpr std::uint32_t cpu_slack_bytes = 8192;

/// One group of a launch, as its code sees it.
struct CpuGroup {
  std::uint32_t id[3];
  std::uint32_t size[3];
  std::uint32_t count[3];
  std::uint32_t cache_per_thread;  ///< bytes. If a thread writes as many, the launch's output passes the cache by
  LaunchContext context;
};

/// Runs the whole group.
/// - `arguments` has the kernel's alignment.
/// - `shared` has `cpu_max_shared_bytes`: first `launch_shared_bytes`, then the dynamic shared memory.
/// - `frames` is at a page boundary. It holds one frame or, if the code `resumes`, one for each vector when every
///   row of the group starts a new one.
/// - On x86-64, other cores see all its stores only after an `sfence`.
using CpuEntry = void (*)(const void* arguments, const CpuGroup* group, void* shared, void* frames);

}  // namespace weft::image
