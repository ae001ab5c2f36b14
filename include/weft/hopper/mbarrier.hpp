// A barrier in shared memory that counts threads' arrivals and copies' bytes.
#pragma once

#include <weft/hopper/instruction.hpp>

namespace weft::hopper {

/// A phase ends when all its arrivals and all the bytes expected in it have come, and the next one then starts.
class mbarrier {
 public:
  /// One thread calls this, and a barrier of the group or the cluster follows.
  void init(std::uint32_t arrivals) {
    detail::hopper::emit(
        "mbarrier.init.shared::cta.b64 [%0], %1;\n\tfence.mbarrier_init.release.cluster;\n\t"
        "fence.proxy.async.shared::cta;",
        "s,r,memory", this, arrivals);
  }

  void arrive() { detail::hopper::emit("mbarrier.arrive.shared::cta.b64 _, [%0];", "s,memory", this); }

  /// Also makes the phase wait for copies of this many bytes.
  void arrive_expecting(std::uint32_t bytes) {
    detail::hopper::emit("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;", "s,r,memory", this, bytes);
  }

  /// Arrives at this barrier's twin in a group of the cluster. That does not publish the thread's writes to it.
  void arrive_in(std::uint32_t rank) {
    detail::hopper::emit(
        "{ .reg .b32 twin; mapa.shared::cluster.u32 twin, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [twin]; }",
        "s,r,memory", this, rank);
  }

  /// Waits for the end of the latest phase whose number, from 0, is as odd as `phase`. At first phase -1 has ended.
  void wait(std::uint32_t phase) {
    detail::hopper::emit(
        "{ .reg .pred ended; again: mbarrier.try_wait.parity.shared::cta.b64 ended, [%0], %1; @!ended bra again; }",
        "s,r,memory", this, phase % 2);
  }

 private:
  [[maybe_unused]] std::uint64_t state_;
};

}  // namespace weft::hopper
