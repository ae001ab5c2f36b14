// Copies from buffers to shared memory that overlap with a thread's other work.
#pragma once

#include <weft/kernel/assembly.hpp>
#include <weft/kernel/reflection.hpp>
#include <weft/kernel/vec.hpp>

#include <cstdint>

namespace weft {

/// One thread's copies of 16 bytes each. A copy may write its destination at any time until a `wait` covers it, and
/// other threads see it after a barrier that follows.
///
/// NVIDIA's GPUs from sm_80 have an engine for this. Elsewhere up to `Held` copies wait in registers, and any `wait`
/// writes them all. Make that the number in a stage.
template <std::uint32_t Held = 4> class async_copy {
  static_assert(Held != 0, "weft: an async_copy holds at least one copy");
  using vector = vec<std::uint32_t, 4>;

 public:
  static constexpr std::uint32_t bytes = sizeof(vector);

  async_copy() = default;
  async_copy(const async_copy&) = delete;
  async_copy& operator=(const async_copy&) = delete;
  ~async_copy() = default;

  /// Both addresses are multiples of 16. If it is not `wanted`, nothing is read and the bytes become zeros.
  template <class T> void start(T* to_shared, const T* from_buffer, bool wanted = true) {
    if (has_engine())
      return assembly<target::cuda>("cp.async.cg.shared.global [%0], [%1], 16, %2;", "s,l,r,memory", to_shared,
                                    from_buffer, wanted ? bytes : 0);
    if (count_ == Held) write();
    // The earlier ones move up, since a variable index would put them all in memory.
#pragma unroll
    for (std::uint32_t i = Held - 1; i != 0; --i) {
      targets_[i] = targets_[i - 1];
      vectors_[i] = vectors_[i - 1];
    }
    targets_[0] = reinterpret_cast<vector*>(to_shared);
    vectors_[0] = wanted ? *reinterpret_cast<const vector*>(from_buffer) : vector{};
    ++count_;
  }

  /// Ends a stage: the copies since the last `commit`, which may be none.
  void commit() {
    if (has_engine()) assembly<target::cuda>("cp.async.commit_group;", "memory");
  }

  /// Returns when all but the newest `Pending` stages have arrived.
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
