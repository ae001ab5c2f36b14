#pragma once
#include <weft/contract/abi.hpp>
#pragma GCC visibility push(default)
namespace weft::detail::abi {
status heap_size(device* handle, std::uint64_t* bytes) noexcept;
status set_heap_size(device* handle, std::uint64_t bytes) noexcept;
status stack_limit(device* handle, std::uint64_t* bytes) noexcept;
status set_stack_limit(device* handle, std::uint64_t bytes) noexcept;
}  // namespace weft::detail::abi
#pragma GCC visibility pop
