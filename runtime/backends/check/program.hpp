// A kernel's unoptimised code, and the findings that the host has not yet read.
#pragma once

#include "runtime/backends/check/launch.hpp"
#include "runtime/backends/cpu/debugger_entry.hpp"
#include "runtime/backends/cpu/stream.hpp"

namespace weft::runtime::check {

class Program final : public cpu::Runnable {
 public:
  Program(const image::Kernel& kernel, const image::Variant& variant, DeviceState& device);

  bool is_short(const backend::Launch& /*launch*/) const override { return false; }
  void run(const backend::Launch& launch, cpu::WorkerPool& pool) override;
  std::optional<std::string> take_failure(std::uint32_t text) override;

 private:
  DeviceState& device_;
  image::CheckProgram program_;
  os::Pages code_;
  std::optional<cpu::DebuggerEntry> shown_;

  std::mutex mutex_;
  std::map<std::uint32_t, std::string> findings_;  ///< by the number of their launch
};

}  // namespace weft::runtime::check
