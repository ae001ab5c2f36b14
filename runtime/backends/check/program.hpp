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
  backend::IfSupported<std::uint32_t> concurrent_groups(std::uint32_t group_threads,
                                                        std::uint32_t /*dynamic_shared_bytes*/,
                                                        std::uint32_t /*compute_units*/) override {
    return max_resident_groups(group_threads);
  }
  void run(const backend::Launch& submitted, cpu::Workers workers) override;
  std::optional<std::string> take_failure(std::uint32_t text) override;

 private:
  /// Runs the launch. If the kernel seems to rely on the device's subgroup size, it first tries other sizes.
  std::optional<Launch::Failure> run_checked(const backend::Launch& launch);

  DeviceState& device_;
  image::CheckProgram program_;
  os::Pages code_;
  std::optional<cpu::DebuggerEntry> shown_;

  std::mutex mutex_;
  std::map<std::uint32_t, std::string> findings_;  ///< by the number of their launch
};

}  // namespace weft::runtime::check
