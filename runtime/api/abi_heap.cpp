// The entry points for a device's heap and stack limit.
#include "runtime/api/entry_points.hpp"
#include "runtime/memory/heap.hpp"

#include <weft/contract/abi.hpp>

namespace weft::detail::abi {

status heap_size(device* handle, std::uint64_t* bytes) noexcept {
  return guarded([&] { *bytes = runtime::heap_of(from(handle)).size(); });
}

status set_heap_size(device* handle, std::uint64_t bytes) noexcept {
  return may_block([&] { runtime::heap_of(from(handle)).set_size(bytes); });
}

status stack_limit(device* handle, std::uint64_t* bytes) noexcept {
  return guarded([&] { *bytes = runtime::heap_of(from(handle)).stack_limit(); });
}

status set_stack_limit(device* handle, std::uint64_t bytes) noexcept {
  return may_block([&] { runtime::heap_of(from(handle)).set_stack_limit(bytes); });
}

}  // namespace weft::detail::abi
