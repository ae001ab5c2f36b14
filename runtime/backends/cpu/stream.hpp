// Runs a queue's commands on the processor, in order and asynchronously.
#pragma once

#include "contract/dispatch.hpp"
#include "runtime/backends/backend.hpp"
#include "runtime/backends/cpu/worker_pool.hpp"

#include <cstring>

namespace weft::runtime::cpu {

/// A program that a cpu stream can run.
class Runnable : public backend::Program {
 public:
  explicit Runnable(const image::Kernel& kernel) : kernel_(kernel) {}

  std::uint32_t max_group_threads() const final { return image::max_group_threads; }
  void query_occupancy(std::uint32_t /*dynamic_shared_bytes*/, occupancy& found) final { found.resident_groups = 1; }
  const image::Kernel& kernel() const { return kernel_; }

  /// Returns whether a launch will probably finish before a sleeping thread could wake up to help.
  virtual bool is_short(const backend::Launch& launch) const = 0;
  /// Runs the grid, and returns when every group has finished.
  virtual void run(const backend::Launch& launch, Workers workers) = 0;

 private:
  const image::Kernel& kernel_;
};

/// Returns the launch as an ordinary one. If it is indirect, this reads its counts of groups.
inline backend::Launch with_known_groups(backend::Launch launch) {
  if (const Address counts = std::exchange(launch.indirect_groups, 0); counts != 0)
    std::memcpy(launch.groups.data(), reinterpret_cast<const void*>(counts), sizeof launch.groups);
  return launch;
}

std::unique_ptr<backend::Stream> make_stream(Workers workers);

}  // namespace weft::runtime::cpu
