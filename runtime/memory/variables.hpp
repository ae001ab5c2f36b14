// Each device's copy of a program's `global_variable`s and `constant_variable`s.
#pragma once

#include "runtime/core/device.hpp"

namespace weft::runtime {

/// Returns a variable's address on a device. The first call allocates and initialises the copy, which is never freed.
Address address_on(Device& device, const detail::abi::variable& variable);

/// A launch's arguments, followed by the addresses of any variables that its kernel uses.
class ArgumentBlock {
 public:
  ArgumentBlock(detail::abi::kernel& code, Device& device, const void* given)
      : given_(static_cast<const std::byte*>(given)) {
    if (code.variables != nullptr) extend(code, device);
  }

  const std::byte* data() const { return extended_.empty() ? given_ : extended_.data(); }

 private:
  void extend(detail::abi::kernel& code, Device& device);

  const std::byte* given_;
  std::vector<std::byte> extended_;
};

}  // namespace weft::runtime
