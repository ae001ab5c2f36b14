// The code of a `check` variant, and what it asks of the runtime.
#pragma once

#include "contract/programs/cpu.hpp"

namespace weft::image {

/// A place in the code that calls the runtime.
struct CheckSite {
  enum class Kind : std::uint8_t { read, write, atomic_read, atomic_write, atomic_update, other };

  std::uint32_t position = 0;  ///< "file:line", as an index into the program's texts
  std::uint32_t alignment = 1;
  Kind kind = Kind::other;
  bool in_library = false;      ///< in library code, so a report names the user's call that led here
  bool polls = false;           ///< it reads what another thread may be about to write
  bool has_no_padding = false;  ///< it copies a type in which every byte matters
  bool updates_bits = false;    ///< it reads a word only to set or clear bits of it, as `std::vector<bool>` does

  // The members below describe an atomic access or a fence. The scope is a `weft::scope`.
  std::uint8_t scope = 0;
  bool acquires = false, releases = false;

  void fields(auto& visit) {
    visit(1, "position", position);
    visit(2, "alignment", alignment);
    visit(3, "kind", kind);
    visit(4, "in_library", in_library);
    visit(5, "polls", polls);
    visit(6, "has_no_padding", has_no_padding);
    visit(7, "scope", scope);
    visit(8, "acquires", acquires);
    visit(9, "releases", releases);
    visit(ignorable(10), "updates_bits", updates_bits);
  }
};

/// A constant in the code, or a shared variable in a group's arena.
struct CheckObject {
  std::uint32_t offset = 0, bytes = 0;
  std::uint32_t name = 0;  ///< index of the text that describes it

  void fields(auto& visit) {
    visit(1, "offset", offset);
    visit(2, "bytes", bytes);
    visit(3, "name", name);
  }
};

struct CheckProgram {
  CpuProgram code;  ///< whose entry is a `CheckEntry`
  std::vector<CheckSite> sites;
  std::vector<std::string> texts;
  std::vector<CheckObject> constants;  ///< by offset
  std::vector<CheckObject> shared;     ///< by offset; the last is dynamic shared memory, whose size the launch gives
  std::uint64_t stack_bytes = 0;       ///< the most stack that one thread's own code needs
  bool has_unbounded_stack = false;    ///< it may recurse, or has variables of run-time size, and so needs more
  /// An ELF file for debuggers, or empty. The 64-bit words at `debug_fixups` need the code's address added.
  std::string debug_file;
  std::vector<std::uint32_t> debug_fixups;
  std::uint32_t subgroup_size = 0;  ///< the size that the kernel has fixed, or 0
  bool may_assume_warps = false;    ///< it is worth trying with subgroups of other sizes, and that can be undone

  bool is_consistent() const {
    bool inside =
        code.is_consistent() && !shared.empty() && subgroup_size <= 64 && (subgroup_size & (subgroup_size - 1)) == 0;
    for (const CheckSite& site : sites) inside &= site.position < texts.size();
    for (const auto* objects : {&constants, &shared})
      for (const CheckObject& object : *objects) inside &= object.name < texts.size();
    for (const std::uint32_t offset : debug_fixups) inside &= std::size_t{offset} + 8 <= debug_file.size();
    return inside;
  }

  void fields(auto& visit) {
    visit(1, "code", code);
    visit(2, "sites", sites);
    visit(3, "texts", texts);
    visit(4, "constants", constants);
    visit(5, "shared", shared);
    visit(6, "stack_bytes", stack_bytes);
    visit(ignorable(7), "debug_file", debug_file);
    visit(ignorable(8), "debug_fixups", debug_fixups);
    visit(9, "has_unbounded_stack", has_unbounded_stack);
    visit(10, "subgroup_size", subgroup_size);
    visit(ignorable(11), "may_assume_warps", may_assume_warps);
  }
};

inline constexpr std::uint32_t check_max_sites = 1U << 20;

/// Runs one thread.
using CheckEntry = void (*)(const void* arguments);

/// The running thread, as its code sees it.
struct CheckThread {
  std::uint32_t local_id[3], group_id[3], group_size[3], group_count[3];
  std::uint32_t subgroup_size, subgroup_lane;
  std::byte* shared;
  const void* arguments;
  LaunchContext context;
};

enum class CheckCollective : std::uint8_t { barrier, subgroup_barrier, shuffle, ballot };

/// The prefix of the runtime functions that the code imports, which are listed below. A `site` is an index, and an
/// `origin` is the pointer that an address was computed from.
///
///   const CheckThread* thread()
///   void enter(u32 site), leave()                              around a call
///   void variable(void* address, u64 bytes, u32 name)          until the function returns
///   void access(u32 site, void* origin, void* address, u64 bytes)
///   void copy(u32 site, void* origin, void* from, void* origin, void* to, u64 bytes)     writes at `site` + 1
///   void pass(u32 site, void* origin, void* from, u64 bytes)   a copy to a parameter
///   void bounds(u32 site, u32 is_span, u64 first, u64 count, u64 size)     of a std::span, or else a std::array
///   void* heap_allocate(u32 site, u64 bytes, u64 alignment)    null if the heap is exhausted
///   void heap_copy(u32 site, void* to, void* from), heap_free(u32 site, void* block)     of whole blocks
///   void grow_stack(u32 site, u64 count, u64 bytes)            before a variable of run-time size
///   void fence(u32 site)
///   u64 collective(u32 site, u32 which, u32 word, u32 operand, u32 shuffle_mode)
///   u64 masked_collective(u32 site, u32 which, u32 word, u32 operand, u32 shuffle_mode, u64 lanes)
///   void print(u32 site, const char* format, const u64* arguments, u32 count)
///   void fail(u32 site, const char* what, const char* detail)  never returns
inline constexpr const char* check_hook_prefix = "weft_check_";

}  // namespace weft::image
