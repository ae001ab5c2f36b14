// The bytes that a kernel receives.
#pragma once

#include "runtime/launch/kernel.hpp"

namespace weft::runtime {

/// A launch's arguments, followed by what the runtime adds: variables' addresses and the kernel's implicit arguments.
class ArgumentBlock {
 public:
  ArgumentBlock(detail::abi::kernel& code, Device& device, const void* given)
      : given_(static_cast<const std::byte*>(given)) {
    const image::Kernel& kernel = decoded_kernel(code);
    if (kernel.variable_count != 0 || !kernel.implicit_arguments.empty()) extend(kernel, code.variables, device);
  }

  const std::byte* data() const { return extended_.empty() ? given_ : extended_.data(); }

 private:
  void extend(const image::Kernel& kernel, const detail::abi::variable* variables, Device& device);
  void set_address(std::uint64_t offset, Address address);

  const std::byte* given_;
  std::vector<std::byte> extended_;
};

}  // namespace weft::runtime
