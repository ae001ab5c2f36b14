// A barrier across all the groups of a cooperative launch.
#pragma once

#include <weft/kernel/group.hpp>

#include <cstdint>

namespace weft {
namespace detail {

template <class Block> struct cooperative_kernel;

/// A barrier in device memory, at which one thread of each group arrives. It starts as zeros.
class grid_barrier {
 public:
  void arrive_and_wait() {
    for (const std::uint32_t before = arrive(); !has_opened(before);) {
    }
  }

  /// Stands in for a group whose threads have all returned, until those of every group have.
  void arrive_until_all_have_left() {
    atomic_add(groups_left_, 1U);
    while (!have_all_left())
      for (const std::uint32_t before = arrive(); !has_opened(before) && !have_all_left();) {
      }
  }

 private:
  static constexpr std::uint32_t phase_bit = 1U << 31;

  static std::uint32_t groups() { return builtin::group_count(0) * builtin::group_count(1) * builtin::group_count(2); }

  /// The arrivals of all groups add up to `phase_bit`, so the last one flips that bit and leaves the others clear.
  std::uint32_t arrive() {
    const bool is_first_group = (builtin::group_id(0) | builtin::group_id(1) | builtin::group_id(2)) == 0;
    return atomic_add(arrivals_, is_first_group ? phase_bit - (groups() - 1) : 1, std::memory_order::release);
  }

  bool has_opened(std::uint32_t before) const {
    return ((atomic_load(arrivals_, std::memory_order::acquire) ^ before) & phase_bit) != 0;
  }

  bool have_all_left() const { return atomic_load(groups_left_) == groups(); }

  std::uint32_t arrivals_ = 0, groups_left_ = 0;
};

}  // namespace detail

/// All the threads of a cooperative launch. `launch_cooperative` passes one as the kernel's first argument.
class whole_grid {
 public:
  /// Waits for all threads of the grid, and orders their accesses to shared and global memory. A thread that has
  /// returned counts as having arrived.
  void barrier() const {
    const std::uint32_t rank = group::rank();
    const auto lower = [](std::uint32_t a, std::uint32_t b) { return a < b ? a : b; };
    const std::uint32_t leader = detail::builtin::barrier_is_whole() ? 0 : group::reduce(rank, lower);
    if (rank == leader) state_->arrive_and_wait();
    group::barrier();
  }

 private:
  template <class Block> friend struct detail::cooperative_kernel;

  explicit whole_grid(detail::grid_barrier* state) : state_(state) {}

  detail::grid_barrier* state_;
};

namespace detail {

/// Runs a kernel, and keeps the other groups' barriers working after a group has ended.
template <class Block> struct cooperative_kernel {
  static whole_grid grid_over(grid_barrier* state) { return whole_grid(state); }

  void operator()() {
    std::uint32_t& returned = shared<std::uint32_t>();
    if (group::rank() == 0) returned = 0;
    group::barrier();
    block();
    if (atomic_add<scope::group>(returned, 1U, std::memory_order::acq_rel) == group::size() - 1)
      state->arrive_until_all_have_left();
  }

  grid_barrier* state;
  Block block;
};

}  // namespace detail
}  // namespace weft
