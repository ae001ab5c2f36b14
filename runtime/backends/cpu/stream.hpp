// Runs a queue's commands on the processor, in order and asynchronously.
#pragma once

#include "runtime/backends/backend.hpp"
#include "runtime/backends/cpu/worker_pool.hpp"

namespace weft::runtime::cpu {

/// A program that a cpu stream can run.
class Runnable : public backend::Program {
 public:
  explicit Runnable(const image::Kernel& kernel) : kernel_(kernel) {}

  std::uint32_t max_group_threads() const final { return image::cpu_max_group_threads; }
  void query_occupancy(std::uint32_t /*dynamic_shared_bytes*/, occupancy& found) final { found.resident_groups = 1; }
  const image::Kernel& kernel() const { return kernel_; }

  /// Returns whether a launch will probably finish before a sleeping thread could wake up to help.
  virtual bool is_short(const backend::Launch& launch) const = 0;
  /// Runs the grid, and returns when every group has finished.
  virtual void run(const backend::Launch& launch, WorkerPool& pool) = 0;

 private:
  const image::Kernel& kernel_;
};

std::unique_ptr<backend::Stream> make_stream(WorkerPool& pool);

}  // namespace weft::runtime::cpu
