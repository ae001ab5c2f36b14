// How a program describes to the runtime a host variable that a kernel reads. For an implicit argument of the kinds
// `host_value`, `host_constant`, `host_snapshot` and `host_strays`, `abi::variable::initial` points to a `HostObject`.
#pragma once

#include <cstdint>

namespace weft::image {

/// Evenly spaced pointers inside a host variable, which a kernel uses in one way.
struct PointerRun {
  /// A pointer that is "perhaps" followed may instead be a function's or a vtable's address, which is only compared.
  enum class Use : std::uint8_t {
    compared,
    perhaps_read,
    perhaps_written,
    read,
    written,
  };

  std::uint64_t offset = 0, stride = 0, count = 1;
  Use use = Use::compared;
  /// Only a possible callee of a call through a pointer follows them, so they may be no pointers at all. One that the
  /// kernel cannot follow stays as it is, and sets its `stray_bit` in the variable's `host_strays` argument.
  bool is_speculative = false;
  /// What is speculative is that the kernel follows pointers that it finds through these. Such a run only sets bits.
  bool is_second_step = false;

  void fields(auto& visit) {
    visit("offset", offset);
    visit("stride", stride);
    visit("count", count);
    visit("use", use);
    visit("is_speculative", is_speculative);
    visit("is_second_step", is_second_step);
  }
  friend bool operator==(const PointerRun&, const PointerRun&) = default;
};

constexpr std::uint64_t stray_bit(std::uint64_t offset) { return std::uint64_t{1} << (offset / 8 % 64); }

struct HostObject {
  const void* address;  ///< null for a weak variable that nothing defines
  std::uint64_t bytes;
  const char* name;
  /// Null unless the variable is const. The byte's lowest bit is set once its initialiser has run.
  std::uint8_t* initialised;
  /// Runs a local static's initialiser, unless it has run. It throws nothing, and may be null.
  void (*initialise)();
  const PointerRun* runs;
  std::uint64_t run_count;
  /// The host variables and string literals that the pointers may point into.
  HostObject* const* targets;
  std::uint64_t target_count;
  void* state;  ///< the runtime's, which starts null
  bool holds_pointers;
  bool follows_twice;  ///< the kernel follows pointers that it finds through the variable's pointers
  /// Another file may initialise the variable after `initialised` is set. Until then it holds zeros.
  bool may_be_late;
};

}  // namespace weft::image
