// A barrier in shared memory that counts threads' arrivals and copies' bytes.
#pragma once

#include <weft/hopper/instruction.hpp>

namespace weft::hopper {

/// A barrier in shared memory that counts the arrivals of threads and the bytes of copies. A phase ends when all its
/// arrivals and all its expected bytes have come, and the next phase then starts.
class mbarrier {
 public:
  /// Sets the number of arrivals in each phase. One thread calls it, and a barrier of the group or the cluster must
  /// follow.
  void init(std::uint32_t arrivals) {
    detail::hopper::emit(
        "mbarrier.init.shared::cta.b64 [%0], %1;\n\tfence.mbarrier_init.release.cluster;\n\t"
        "fence.proxy.async.shared::cta;",
        "s,r,memory", this, arrivals);
  }

  /// Counts one arrival in the current phase, without waiting.
  void arrive() { detail::hopper::emit("mbarrier.arrive.shared::cta.b64 _, [%0];", "s,memory", this); }

  /// Counts one arrival, and makes the current phase also wait for copies of this many bytes.
  void arrive_expecting(std::uint32_t bytes) {
    detail::hopper::emit("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;", "s,r,memory", this, bytes);
  }

  /// Counts one arrival at the corresponding barrier in the cluster's group with this rank. The arrival does not make
  /// this thread's writes visible to that group.
  void arrive_in(std::uint32_t rank) {
    detail::hopper::emit(
        "{ .reg .b32 twin; mapa.shared::cluster.u32 twin, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [twin]; }",
        "s,r,memory", this, rank);
  }

  /// Waits for the end of the latest phase whose number has the same parity as `phase`. Phases are numbered from 0, and
  /// phase -1 counts as ended from the start.
  void wait(std::uint32_t phase) {
    detail::hopper::emit(
        "{ .reg .pred ended; again: mbarrier.try_wait.parity.shared::cta.b64 ended, [%0], %1; @!ended bra again; }",
        "s,r,memory", this, phase % 2);
  }

 private:
  [[maybe_unused]] std::uint64_t state_;
};

}  // namespace weft::hopper
