// What a launch has written to global memory, so that it can be undone and compared with another run of that launch.
#pragma once

#include "runtime/backends/check/object.hpp"

#include <array>

namespace weft::runtime::check {

class Journal {
 public:
  /// Notes the bytes that a write is about to change.
  void before_write(const Object& object, Address address, std::uint64_t bytes);
  /// Notes the final values. The launch must still have its buffers open.
  void close();
  /// Puts back the old values, after `close`.
  void undo() const;

  /// Returns whether both runs left the same memory, apart from the rounding of sums that were taken in another order.
  bool agrees_with(const Journal& other) const;

 private:
  static constexpr std::size_t word_bytes = 8;
  using Bytes = std::array<std::uint8_t, word_bytes>;

  struct Word {
    Bytes before = {}, after = {}, was_written = {};
    std::array<std::uint8_t*, word_bytes> shadow = {};  ///< null for a byte that the launch has not changed
  };

  Bytes final_value(Address address, const Word& in_other_run) const;

  std::unordered_map<Address, Word> words_;
};

}  // namespace weft::runtime::check
