// Fits the standard kernels to a device. Each kernel is compiled in a few tile configurations, and each configuration
// only for the targets that use it.
#pragma once

#include <weft/kernel/float_bits.hpp>
#include <weft/weft.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

namespace weft::detail::algorithms {

using std::size_t, std::uint32_t, std::uint64_t;
using weft::global_id, weft::global_size, weft::detail::unsigned_of;

/// A class of devices that share their tile configurations, from the most capable to the least.
enum class tier : std::uint8_t {
  huge,       ///< CUDA with 120 KiB of shared memory. Only scan and sort use this tier.
  large,      ///< Groups of 512 threads, 48 KiB of shared memory and subgroups of at least 32.
  small,      ///< Groups of 256 threads and 31 KiB of shared memory.
  processor,  ///< The CPU, where a group is one vector or one thread and rereads its tile from the cache.
  serial,     ///< Groups of one thread, for a device that has less than `small` needs.
  anywhere,   ///< Groups of one thread on every target, for items too large to keep in registers.
};

/// The size of the largest item that the tuned kernels keep in registers.
inline constexpr size_t max_register_item_bytes = 64;

/// How a group covers a tile. Each subgroup takes a contiguous subtile, which it reads as rows. In each row, a lane has
/// `vector_width` neighbouring items.
struct tile_config {
  algorithms::tier tier;
  uint32_t threads = 1;
  uint32_t vector_width = 1;
  uint32_t rows = 1;             ///< The rows that a thread keeps in registers.
  uint32_t shared_rows = 0;      ///< Further rows, which a thread keeps in shared memory.
  uint32_t iterations = 1;       ///< If above 1, a thread streams this many sets of rows and keeps none of them.
  uint32_t resident_groups = 0;  ///< The groups that should share a compute unit, or 0 to leave that open.

  constexpr uint32_t thread_items() const { return vector_width * (rows + shared_rows) * iterations; }
  constexpr uint32_t items() const { return threads * thread_items(); }
  constexpr bool streams() const { return iterations > 1; }
};

/// The width of a subgroup on `cpu`.
inline constexpr uint32_t processor_lanes = 16;

/// Returns how many items fit in `bytes`, clamped to the range from `min_count` to `max_count`.
constexpr uint32_t items_that_fit(size_t bytes, size_t item_bytes, uint32_t max_count, uint32_t min_count = 1) {
  return static_cast<uint32_t>(std::clamp<size_t>(bytes / item_bytes, min_count, max_count));
}

/// Returns how many items one access of up to 16 bytes moves, which is a power of two.
constexpr uint32_t vector_width_for(size_t item_bytes, uint32_t max_count) {
  return std::bit_floor(items_that_fit(16, item_bytes, max_count));
}

constexpr size_t divide_up(size_t count, size_t divisor) { return count / divisor + (count % divisor != 0 ? 1 : 0); }

/// Returns the smaller value. Unlike `std::min` it takes no addresses, whose accesses `check` would have to track.
template <class T> constexpr T min_of(T a, std::type_identity_t<T> b) { return b < a ? b : a; }

/// Declares that a kernel is for every device target except these, so that it covers a new target too.
template <target... Excluded> void for_all_except() {
  constexpr uint32_t all = (1U << target_count) - 1, host = 1U << static_cast<int>(target::host);
  constexpr uint32_t bits = all & ~(host | ... | (1U << static_cast<int>(Excluded)));
  builtin::only_for(bits);
}

/// Declares the calling kernel's group size, its occupancy hint and the targets that its tier is compiled for.
template <tile_config S> void declare_kernel() {
  using enum target;
  fixed_group_size<S.threads>();
  if constexpr (S.resident_groups != 0) resident_groups<S.resident_groups>();
  if constexpr (S.tier == tier::huge) only_for<cuda>();
  if constexpr (S.tier == tier::large) for_all_except<cpu, metal>();
  if constexpr (S.tier == tier::small) for_all_except<cpu, cuda, rocm>();
  if constexpr (S.tier == tier::processor) only_for<cpu>();
  if constexpr (S.tier == tier::serial) for_all_except<cpu, cuda, rocm, metal>();
}

inline uint32_t max_group_width(const device_limits& limits) {
  return min_of(limits.max_group_size[0], limits.max_group_threads);
}

/// Returns the most capable tier that a device can run.
inline tier tier_of(const device& where) {
  const device_limits& limits = where.limits();
  switch (where.target()) {
    case target::cpu: return tier::processor;
    case target::cuda:
    case target::rocm: return tier::large;
    case target::metal: return tier::small;
    default: break;
  }
  // NVIDIA's OpenCL keeps a few bytes of its 48 KiB for itself.
  if (limits.subgroup_size >= 32 && max_group_width(limits) >= 512 && limits.max_shared_bytes >= (48 << 10) - 128)
    return tier::large;
  return max_group_width(limits) >= 256 && limits.max_shared_bytes >= 31 << 10 ? tier::small : tier::serial;
}

/// Thresholds and switches of the standard kernels. Tests and benchmarks change them to reach rare paths.
struct tunables {
  std::optional<tier> forced_tier = {};  ///< Replaces the tier that the device's limits select.
  size_t min_huge_items = 1 << 23;       ///< The shortest input that uses `tier::huge`.
  uint32_t max_polls = 2048;             ///< How often a group polls a stalled tile before totalling it itself.
  bool reverse_tile_order = false;       ///< Gives the last tile to the first group, so that groups do stall.
  uint32_t max_portion_tiles = 1 << 15;  ///< The tiles in one launch of a radix pass, whose counts have 30 bits.
  std::optional<size_t> forced_gemm_config = {};  ///< Selects a GEMM tile size by its index, where 0 is the largest.
  uint32_t min_split_depth = 1024;                ///< The shortest slice of the depth in a split-K GEMM.
  bool force_portable_tiles = false;              ///< Makes a 16-bit GEMM use `by_tiles`, whatever else the device has.
  size_t max_patch_bytes = 1 << 28;               ///< The most memory for the patches of a filter's gradient.
  size_t max_search_waves = 2;  ///< A search stops early if its tiles would fill the device more often than this.
  size_t min_indexed_needles = 1 << 18;  ///< The fewest needles for which a binary search builds an index.
};

/// The tunables that the calling thread's algorithms use. Change them only through `tunables_override`.
inline constinit thread_local tunables current_tunables;

/// Replaces the calling thread's tunables until it is destroyed.
class [[nodiscard]] tunables_override {
 public:
  explicit tunables_override(const tunables& replacement) : previous_(std::exchange(current_tunables, replacement)) {}
  tunables_override(const tunables_override&) = delete;
  tunables_override& operator=(const tunables_override&) = delete;
  ~tunables_override() { current_tunables = previous_; }

 private:
  tunables previous_;
};

/// The queue, tier and tunables with which one call of an algorithm selects and launches its kernels.
struct dispatch_config : tunables {
  explicit dispatch_config(const queue& on)
      : tunables(current_tunables), q(on), tier(forced_tier.value_or(tier_of(on.device()))) {}

  bool runs_on(target kind) const { return q.device().target() == kind; }
  const device_limits& limits() const { return q.device().limits(); }
  /// Whether a group may wait for an earlier group, because the device is sure to have started that one.
  bool may_wait() const { return runs_on(target::cuda) || runs_on(target::cpu); }
  /// Whether to use `tier::huge`, whose long tiles need many items to fill the GPU.
  bool is_huge(size_t items) const {
    return runs_on(target::cuda) && items >= min_huge_items && limits().max_shared_bytes >= 120 << 10;
  }
  /// Whether a GEMM should use its large tiles, given that it would then launch this many groups.
  bool prefers_large_tiles(size_t groups) const {
    return forced_gemm_config ? *forced_gemm_config == 0 : 4 * groups >= 3 * limits().compute_units;
  }

  const queue& q;
  algorithms::tier tier;
};

/// Calls `run.operator()<Tier>()` with the configured tier as a constant, or with `tier::anywhere` for large items.
template <size_t ItemBytes, class Run> void dispatch_tier(const dispatch_config& config, const Run& run) {
  if constexpr (ItemBytes > max_register_item_bytes) {
    run.template operator()<tier::anywhere>();
  } else {
    switch (config.tier) {
      case tier::large: return run.template operator()<tier::large>();
      case tier::small: return run.template operator()<tier::small>();
      case tier::processor: return run.template operator()<tier::processor>();
      default: return run.template operator()<tier::serial>();
    }
  }
}

template <tile_config S> grid grid_of(size_t count, size_t shared_bytes = 0) {
  return {.groups = {count}, .group_size = {S.threads}, .shared_bytes = shared_bytes};
}

}  // namespace weft::detail::algorithms
