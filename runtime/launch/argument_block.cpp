#include "runtime/launch/argument_block.hpp"

#include "runtime/memory/heap.hpp"
#include "runtime/memory/variables.hpp"

#include <cstring>

namespace weft::runtime {

void ArgumentBlock::extend(const image::Kernel& kernel, const detail::abi::variable* variables, Device& device) {
  extended_.resize(kernel.argument_bytes);
  std::memcpy(extended_.data(), given_, kernel.given_bytes);
  for (std::uint32_t i = 0; i < kernel.variable_count; ++i)
    set_address(round_up(kernel.given_bytes, sizeof(Address)) + i * sizeof(Address), address_on(device, variables[i]));
  for (const image::ImplicitArgument& argument : kernel.implicit_arguments) {
    if (argument.kind == image::ImplicitArgument::Kind::heap) set_address(argument.offset, heap_of(device).address());
    if (argument.kind == image::ImplicitArgument::Kind::host_address)
      set_address(argument.offset, address_of(variables[argument.variable].initial));
  }
}

void ArgumentBlock::set_address(std::uint64_t offset, Address address) {
  std::memcpy(extended_.data() + offset, &address, sizeof address);
}

}  // namespace weft::runtime
