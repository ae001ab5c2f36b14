// Fits the standard kernels to a device. Each is compiled in a few shapes, and each shape for few targets.
#pragma once

#include <weft/kernel/float_bits.hpp>
#include <weft/weft.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace weft::detail::algorithms {

using std::size_t, std::uint32_t, std::uint64_t;
using weft::global_id, weft::global_size, weft::detail::unsigned_of;

enum class tier : std::uint8_t {
  huge,       ///< only scan and sort have it: CUDA with 120 KiB of shared memory
  large,      ///< 512 threads, 48 KiB and subgroups of at least 32
  small,      ///< 256 threads and 31 KiB
  processor,  ///< one vector or one thread, which rereads its tile from the cache
  serial,     ///< one thread, for a device with less than `small` needs
  anywhere,   ///< compiled for every target, as for items too big to hold
};

inline constexpr size_t largest_held_item = 64;

/// How a group covers a tile. Each subgroup takes a stretch of it, as rows in which each lane has a run of items.
struct shape {
  algorithms::tier tier;
  uint32_t threads = 1;
  uint32_t run = 1;
  uint32_t rows = 1;      ///< held in registers
  uint32_t parked = 0;    ///< further rows, held in shared memory
  uint32_t steps = 1;     ///< above 1, the rows are not held but streamed, this many times over
  uint32_t resident = 0;  ///< groups that should share a compute unit

  constexpr uint32_t thread_items() const { return run * (rows + parked) * steps; }
  constexpr uint32_t items() const { return threads * thread_items(); }
  constexpr bool streams() const { return steps > 1; }
};

inline constexpr uint32_t processor_lanes = 16;

/// As many items as fit in `bytes`, within limits.
constexpr uint32_t fitting(size_t bytes, size_t item_bytes, uint32_t most, uint32_t least = 1) {
  return static_cast<uint32_t>(std::clamp<size_t>(bytes / item_bytes, least, most));
}

/// The items that one access moves.
constexpr uint32_t run_of(size_t item_bytes, uint32_t most) { return std::bit_floor(fitting(16, item_bytes, most)); }

constexpr size_t divide_up(size_t count, size_t divisor) { return count / divisor + (count % divisor != 0 ? 1 : 0); }

/// Unlike `std::min`, it takes no addresses, which `check` would have to watch.
template <class T> constexpr T least_of(T a, std::type_identity_t<T> b) { return b < a ? b : a; }

template <shape S> void declare() {
  using enum target;
  fixed_group_size<S.threads>();
  if constexpr (S.resident != 0) resident_groups<S.resident>();
  if constexpr (S.tier == tier::huge) only_for<cuda>();
  if constexpr (S.tier == tier::large) only_for<cuda, rocm, vulkan, check>();
  if constexpr (S.tier == tier::small) only_for<metal, vulkan, opencl, check>();
  if constexpr (S.tier == tier::processor) only_for<cpu>();
  if constexpr (S.tier == tier::serial) only_for<vulkan, opencl, check>();
}

inline uint32_t widest_group(const device_limits& limits) {
  return least_of(limits.max_group_size[0], limits.max_group_threads);
}

inline tier tier_of(const device& where) {
  const device_limits& limits = where.limits();
  switch (where.target()) {
    case target::cpu: return tier::processor;
    case target::cuda:
    case target::rocm: return tier::large;
    case target::metal: return tier::small;
    default: break;
  }
  if (where.target() != target::opencl && limits.subgroup_size >= 32 && widest_group(limits) >= 512 &&
      limits.max_shared_bytes >= 48 << 10)
    return tier::large;
  return widest_group(limits) >= 256 && limits.max_shared_bytes >= 31 << 10 ? tier::small : tier::serial;
}

/// What every algorithm takes first. Users pass a queue; tests change the rest, to reach what is rare.
struct plan {
  plan(const queue& on) : q(on), tier(tier_of(on.device())) {}

  bool runs_on(target kind) const { return q.device().target() == kind; }
  const device_limits& limits() const { return q.device().limits(); }
  /// Whether a group may wait for an earlier one, because that is sure to be running.
  bool may_wait() const { return runs_on(target::cuda) || runs_on(target::cpu); }
  /// Long tiles need many items to fill the GPU.
  bool is_huge(size_t items) const {
    return runs_on(target::cuda) && items >= least_huge && limits().max_shared_bytes >= 120 << 10;
  }
  /// Whether a product with this many of its large parts should take those.
  bool fills(size_t groups) const {
    return forced_shape ? *forced_shape == 0 : 4 * groups >= 3 * limits().compute_units;
  }

  const queue& q;
  algorithms::tier tier;
  size_t least_huge = 1 << 23;
  uint32_t patience = 2048;            ///< polls before a group does a stalled tile's work itself
  bool backwards = false;              ///< gives the last tile to the first group, so that groups do stall
  uint32_t portion_tiles = 1 << 15;    ///< in one launch of a radix pass, whose counts have 30 bits
  std::optional<size_t> forced_shape;  ///< of a product, from the largest down
  uint32_t least_slice = 1024;         ///< of a product's depth
  bool forces_tiles = false;           ///< gives a product to the portable tiles, whatever else the device has
};

/// Calls `run.operator()<Tier>()`.
template <size_t ItemBytes, class Run> void in_tier(const plan& how, const Run& run) {
  if constexpr (ItemBytes > largest_held_item) {
    run.template operator()<tier::anywhere>();
  } else {
    switch (how.tier) {
      case tier::large: return run.template operator()<tier::large>();
      case tier::small: return run.template operator()<tier::small>();
      case tier::processor: return run.template operator()<tier::processor>();
      default: return run.template operator()<tier::serial>();
    }
  }
}

template <shape S> grid groups_of(size_t count, size_t shared_bytes = 0) {
  return {.groups = {count}, .group_size = {S.threads}, .shared_bytes = shared_bytes};
}

}  // namespace weft::detail::algorithms
