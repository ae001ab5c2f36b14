// A GPU's primary context, which Weft shares with the CUDA runtime and its libraries.
#pragma once

#include "runtime/backends/common/cuda_style/context.hpp"
#include "runtime/backends/cuda/driver.hpp"

namespace weft::runtime::cuda {

class Context : public cuda_style::Context<Driver> {
 public:
  Context(const Driver& driver, DeviceHandle device, int ordinal, backend::Device& owner, std::string name)
      : cuda_style::Context<Driver>(driver, nullptr, ordinal, owner, std::move(name)), device_(device) {}

  /// Retains the primary context, and must precede any `call`. It costs time and memory, so listing devices does not do
  /// it.
  void open();

 private:
  const DeviceHandle device_;
  std::mutex opening_;
};

}  // namespace weft::runtime::cuda
