// A kernel's machine code, and running a grid of it.
#pragma once

#include "runtime/backends/cpu/debugger_entry.hpp"
#include "runtime/backends/cpu/stream.hpp"

#include <optional>

namespace weft::runtime::cpu {

class Program final : public Runnable {
 public:
  Program(const image::Kernel& kernel, const image::Variant& variant);

  bool is_short(const backend::Launch& launch) const override;
  backend::IfSupported<std::uint32_t> concurrent_groups(std::uint32_t /*group_threads*/,
                                                        std::uint32_t /*dynamic_shared_bytes*/,
                                                        std::uint32_t compute_units) override {
    return compute_units;
  }
  void run(const backend::Launch& submitted, Workers workers) override;

 private:
  class Grid;

  image::CpuVectors vectors_;
  os::Pages code_;
  std::optional<DebuggerEntry> shown_;
  image::CpuEntry entry_ = nullptr;
  std::atomic<std::uint64_t> max_short_threads_ = 0;  ///< the largest grid that earlier launches have shown to be short
};

}  // namespace weft::runtime::cpu
