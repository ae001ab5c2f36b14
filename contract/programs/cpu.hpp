// The code of a `cpu` variant, and how the runtime calls it.
#pragma once

#include "contract/archive.hpp"
#include "contract/report.hpp"

#include <cstdint>

namespace weft::image {

/// How the code runs a group's threads.
struct CpuVectors {
  std::uint32_t width = 1;
  std::uint32_t frame_bytes = 0;  ///< for one vector's variables
  bool resumes = false;           ///< each vector of a group needs a frame of its own
  bool polls = false;             ///< a group may wait for another

  void fields(auto& visit) {
    visit(1, "width", width);
    visit(2, "frame_bytes", frame_bytes);
    visit(3, "resumes", resumes);
    visit(4, "polls", polls);
  }
};

/// Position-independent machine code and constants. To load it: copy `bytes` to a page boundary,
/// apply the `fixups`, and make the pages read-only and executable.
struct CpuProgram {
  /// Adds an address to the 64-bit word at `offset`.
  struct Fixup {
    std::uint32_t offset = 0;
    std::string symbol;  ///< a function of the C or compiler runtime; if empty, the start of the program

    void fields(auto& visit) {
      visit(1, "offset", offset);
      visit(2, "symbol", symbol);
    }
  };

  std::string bytes;
  std::uint32_t entry = 0;  ///< offset of a `CpuEntry`
  std::vector<Fixup> fixups;
  CpuVectors vectors = {};
  /// An ELF file for debuggers, or empty. The 64-bit words at `debug_fixups` need the code's address added.
  std::string debug_file = {};
  std::vector<std::uint32_t> debug_fixups = {};

  bool is_consistent() const {
    const auto is_inside = [&](const Fixup& fixup) { return std::size_t{fixup.offset} + 8 <= bytes.size(); };
    const auto is_in_debug_file = [&](std::size_t offset) { return offset + 8 <= debug_file.size(); };
    return entry < bytes.size() && vectors.width != 0 && std::ranges::all_of(fixups, is_inside) &&
           std::ranges::all_of(debug_fixups, is_in_debug_file);
  }

  void fields(auto& visit) {
    visit(1, "bytes", bytes);
    visit(2, "entry", entry);
    visit(3, "fixups", fixups);
    visit(4, "vectors", vectors);
    visit(ignorable(5), "debug_file", debug_file);
    visit(ignorable(6), "debug_fixups", debug_fixups);
  }
};

inline constexpr std::uint32_t cpu_subgroup_size = 16;
inline constexpr std::uint32_t cpu_max_shared_bytes = 256 * 1024;
inline constexpr std::uint32_t cpu_shared_alignment = 1024;
/// Code may read and rewrite this much on either side of its shared memory and its frames.
inline constexpr std::uint32_t cpu_slack_bytes = 8192;

/// One group of a launch, as its code sees it.
struct CpuGroup {
  std::uint32_t id[3];
  std::uint32_t size[3];
  std::uint32_t count[3];
  std::uint32_t cache_per_thread;  ///< in bytes; a thread that writes as many uses non-temporal stores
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
