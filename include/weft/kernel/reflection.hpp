// What a kernel can ask about its target, and declare about itself.
#pragma once

#include <weft/contract/target.hpp>
#include <weft/kernel/builtins.hpp>

#include <cstdint>

namespace weft {

/// Returns whether this code runs on the target `where`, at `version` or later. The compiler folds the call for each
/// target, so a branch that is not taken may hold anything that C++ accepts.
inline bool on(target where, std::uint32_t version = 0) { return where == target::host && version == 0; }

/// Returns the exact version of the device, such as 890 on sm_89, or 0 on the host. Unlike `on`, it is not folded when
/// the kernel is compiled.
inline std::uint32_t target_version() { return detail::builtin::target_version(); }

/// Declares the kernel's group size. The compiler treats it as a constant, `threads(n)` picks it, and a launch with any
/// other group size throws.
template <std::uint32_t X, std::uint32_t Y = 1, std::uint32_t Z = 1> void fixed_group_size() {
  static_assert(X > 0 && Y > 0 && Z > 0 && X <= 1024 && Y <= 1024 && Z <= 1024 && X * Y * Z <= 1024,
                "weft: a group has 1 to 1024 threads");
  detail::builtin::fixed_group_size(X, Y, Z);
}

/// Declares the kernel's subgroup size, which then holds on every device. A device whose own subgroups have another
/// size exchanges values through shared memory, which is much slower.
template <std::uint32_t Lanes> void fixed_subgroup_size() {
  static_assert(Lanes > 0 && Lanes <= 64 && (Lanes & (Lanes - 1)) == 0,
                "weft: a subgroup's size is a power of two up to 64");
  detail::builtin::fixed_subgroup_size(Lanes);
}

/// Limits the kernel's registers so that `Count` groups run at once on a compute unit, even if some values spill. It is
/// a hint that only `cuda` uses, and it needs `fixed_group_size`.
template <std::uint32_t Count> void resident_groups() {
  static_assert(Count > 0, "weft: at least one group is resident");
  detail::builtin::resident_groups(Count);
}

/// Declares that the kernel is only for these targets. It is not compiled for any other, and a launch on any other
/// throws.
template <target First, target... Rest> void only_for() {
  constexpr std::uint32_t bits = ((1U << static_cast<int>(First)) | ... | (1U << static_cast<int>(Rest)));
  detail::builtin::only_for(bits);
}

namespace detail {

/// Whether the library checks for its own misuse here. Checks on real devices would slow kernels down.
inline bool checks_arguments() { return on(target::host) || on(target::check); }

}  // namespace detail

}  // namespace weft
