// The runtime's part in `all_reduce`, `broadcast` and `all_gather`.
#pragma once

#include <weft/contract/abi.hpp>

#include <cstddef>
#include <cstdint>

#pragma GCC visibility push(default)
namespace weft::detail::abi {

struct exchange {
  enum class operation : std::uint8_t { sum, product, broadcast, gather };

  /// One queue, with ranges on its device that the headers have checked.
  struct member {
    abi::queue* queue;
    const void* input;
    void* output;
  };

  operation what;
  abi::number number;  ///< For a sum or product, an integer or `floating`, of 4 or 8 bytes.
  std::size_t element_bytes;
  std::size_t count;  ///< The number of elements of each input, which is not 0.
  std::size_t root;
  const member* members;
  std::size_t member_count;
};

/// Hands an exchange to the vendor's library, such as NCCL, and sets `done` to whether there is one for these queues.
status exchange_by_vendor(const exchange* described, bool* done) noexcept;

}  // namespace weft::detail::abi
#pragma GCC visibility pop
