#include "runtime/launch/argument_block.hpp"

#include "contract/host_object.hpp"
#include "runtime/memory/heap.hpp"
#include "runtime/memory/variables.hpp"

#include <cstdlib>
#include <cstring>

namespace weft::runtime {
namespace {

using Kind = image::ImplicitArgument::Kind;

image::HostObject& host_object_of(const detail::abi::variable& variable) {
  return *static_cast<image::HostObject*>(const_cast<void*>(variable.initial));
}

/// Initialises the local statics. One's initialiser may write any variable, so this comes before any is read.
void run_initialisers(const image::Kernel& kernel, const detail::abi::variable* variables) {
  for (const image::ImplicitArgument& argument : kernel.implicit_arguments) {
    if (!argument.names_host_object() || argument.kind == Kind::host_address) continue;
    if (const auto initialise = host_object_of(variables[argument.variable]).initialise) initialise();
  }
}

std::vector<image::HostObject*> holders_of_pointers(const image::Kernel& kernel,
                                                    const detail::abi::variable* variables) {
  std::vector<image::HostObject*> holders;
  for (const image::ImplicitArgument& argument : kernel.implicit_arguments) {
    if (!argument.names_host_object() || argument.kind == Kind::host_address) continue;
    image::HostObject& object = host_object_of(variables[argument.variable]);
    if (object.address != nullptr && object.run_count != 0) holders.push_back(&object);
  }
  return holders;
}

/// Draws from `rand`, so that `srand` decides what a kernel's own calls of `rand` return.
std::uint64_t draw_seed() {
  const auto high = static_cast<std::uint64_t>(std::rand());
  return high << 32 | static_cast<std::uint64_t>(std::rand());
}

}  // namespace

void ArgumentBlock::extend(const image::Kernel& kernel, const detail::abi::kernel& code, Queue& queue) {
  const detail::abi::variable* const variables = code.variables;
  if (kernel.argument_bytes > small_.size()) large_.resize(kernel.argument_bytes);
  std::byte* const block = large_.empty() ? small_.data() : large_.data();
  std::memcpy(block, std::exchange(data_, block), kernel.given_bytes);
  std::memset(block + kernel.given_bytes, 0, kernel.argument_bytes - kernel.given_bytes);
  const auto set_address = [&](std::uint64_t offset, Address address) {
    std::memcpy(block + offset, &address, sizeof address);
  };

  for (std::uint32_t i = 0; i < kernel.variable_count; ++i)
    set_address(round_up(kernel.given_bytes, sizeof(Address)) + i * sizeof(Address),
                address_on(queue.device(), variables[i]));
  run_initialisers(kernel, variables);
  const std::vector<image::HostObject*> holders = holders_of_pointers(kernel, variables);
  HostVariables& host = host_variables_.emplace(kernel, queue, holders);
  for (const image::ImplicitArgument& argument : kernel.implicit_arguments) {
    switch (argument.kind) {
      case Kind::stack_heap:
      case Kind::heap: set_address(argument.offset, heap_of(queue.device()).address()); break;
      case Kind::random_seed: set_address(argument.offset, draw_seed()); break;
      case Kind::host_address: set_address(argument.offset, address_of(variables[argument.variable].initial)); break;
      case Kind::host_strays:
        set_address(argument.offset, host.strays_of(host_object_of(variables[argument.variable])));
        break;
      case Kind::host_value:
        host.write_value(host_object_of(variables[argument.variable]), block + argument.offset);
        break;
      case Kind::host_constant:
      case Kind::host_snapshot:
        set_address(argument.offset, host.address_of_copy(host_object_of(variables[argument.variable])));
        break;
    }
  }
  if (!kernel.host_access.is_enabled) return;
  host_copies_.emplace(kernel, code.image, queue, block);
  may_be_writing_small_blocks |= !holders.empty();  // Nothing says which of the globals' pointers it writes through.
}

}  // namespace weft::runtime
