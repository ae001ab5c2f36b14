// A kernel's machine code, and running a grid of it.
#pragma once

#include "runtime/backend.hpp"
#include "runtime/backends/cpu/worker_pool.hpp"

namespace weft::runtime::cpu {

class Program final : public backend::Program {
 public:
  Program(const image::Kernel& kernel, const image::Variant& variant);

  std::uint32_t max_group_threads() const override { return image::cpu_max_group_threads; }
  const image::Kernel& kernel() const { return kernel_; }

  /// Whether a launch will probably be over before a sleeping thread could wake to help.
  bool is_brief(const backend::Launch& launch) const;
  /// Returns when every group has finished.
  void run(const backend::Launch& launch, WorkerPool& pool);

 private:
  class Grid;

  const image::Kernel& kernel_;
  image::CpuVectors vectors_;
  Pages code_;
  image::CpuEntry entry_ = nullptr;
  std::atomic<bool> small_grids_are_brief_ = false;  ///< as the last one was
};

}  // namespace weft::runtime::cpu
