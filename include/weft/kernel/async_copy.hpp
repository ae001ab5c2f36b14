// Copies from buffers to shared memory that overlap with a thread's other work.
#pragma once

#include <weft/kernel/assembly.hpp>
#include <weft/kernel/reflection.hpp>
#include <weft/kernel/vec.hpp>

#include <cstdint>

namespace weft {

/// One thread's asynchronous copies from buffers to shared memory, of 16 bytes each. A copy may write its destination
/// at any time until a `wait` covers it, and other threads see the data after a barrier that follows the `wait`.
///
/// NVIDIA's GPUs from sm_80 on copy in hardware. Elsewhere up to `Held` copies stay in registers, and any `wait` writes
/// them all. Set `Held` to the number of copies in a stage.
template <std::uint32_t Held = 4> class async_copy {
  static_assert(Held != 0, "weft: an async_copy holds at least one copy");
  using vector = vec<std::uint32_t, 4>;

 public:
  /// The size of one copy in bytes.
  static constexpr std::uint32_t bytes = sizeof(vector);

  /// Starts with no copies in flight. The object itself cannot be copied.
  async_copy() = default;
  async_copy(const async_copy&) = delete;
  async_copy& operator=(const async_copy&) = delete;
  /// Does not wait for copies that are still in flight.
  ~async_copy() = default;

  /// Starts a copy of 16 bytes between two addresses that are multiples of 16. If `wanted` is false, nothing is read
  /// and the destination becomes zeros.
  template <class T> void start(T* to_shared, const T* from_buffer, bool wanted = true) {
    if (has_engine())
      return assembly<target::cuda>("cp.async.cg.shared.global [%0], [%1], 16, %2;", "s,l,r,memory", to_shared,
                                    from_buffer, wanted ? bytes : 0);
    if (count_ == Held) write();
    // Shift the earlier copies up, since a variable index would move the arrays from registers to memory.
#pragma unroll
    for (std::uint32_t i = Held - 1; i != 0; --i) {
      targets_[i] = targets_[i - 1];
      vectors_[i] = vectors_[i - 1];
    }
    targets_[0] = reinterpret_cast<vector*>(to_shared);
    vectors_[0] = wanted ? *reinterpret_cast<const vector*>(from_buffer) : vector{};
    ++count_;
  }

  /// Ends a stage, which consists of the copies started since the last `commit` and may be empty.
  void commit() {
    if (has_engine()) assembly<target::cuda>("cp.async.commit_group;", "memory");
  }

  /// Waits until all but the newest `Pending` stages have arrived.
  template <std::uint32_t Pending = 0> void wait() {
    has_engine() ? assembly<target::cuda>("cp.async.wait_group %0;", "n,memory", Pending) : write();
  }

 private:
  static bool has_engine() { return on(target::cuda, 800); }

  void write() {
#pragma unroll
    for (std::uint32_t i = 0; i < Held; ++i)
      if (i < count_) *targets_[i] = vectors_[i];
    count_ = 0;
  }

  std::uint32_t count_ = 0;
  vector* targets_[Held] = {};
  vector vectors_[Held] = {};
};

}  // namespace weft
