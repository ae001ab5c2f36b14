#include "runtime/backends/check/journal.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace weft::runtime::check {
namespace {

std::uint8_t& byte_at(Address address) { return *reinterpret_cast<std::uint8_t*>(address); }

/// Small integers are not normal as floating-point numbers, so they must be equal.
template <class Bits, class Float> bool is_close(Bits a, Bits b, Float tolerance) {
  const auto x = std::bit_cast<Float>(a), y = std::bit_cast<Float>(b);
  return a == b ||
         (std::isnormal(x) && std::isnormal(y) && std::abs(x - y) <= tolerance * std::max(std::abs(x), Float{1}));
}

bool is_close(std::uint64_t a, std::uint64_t b) {
  const auto halves = [&](int shift) { return is_close<std::uint32_t>(a >> shift, b >> shift, 1e-3F); };
  return (halves(0) && halves(32)) || is_close(a, b, 1e-10);
}

}  // namespace

void Journal::before_write(const Object& object, Address address, std::uint64_t bytes) {
  for (Address each = address; each < address + bytes; ++each) {
    const std::size_t index = each % word_bytes;
    Word& word = words_[each - index];
    if (word.shadow[index] != nullptr) continue;
    word.shadow[index] = object.written + (each - object.start);
    word.was_written[index] = *word.shadow[index];
    word.before[index] = byte_at(each);
  }
}

void Journal::close() {
  for (auto& [address, word] : words_)
    for (std::size_t i = 0; i < word_bytes; ++i)
      if (word.shadow[i] != nullptr) word.after[i] = byte_at(address + i);
}

void Journal::undo() const {
  for (const auto& [address, word] : words_) {
    for (std::size_t i = 0; i < word_bytes; ++i) {
      if (word.shadow[i] == nullptr) continue;
      byte_at(address + i) = word.before[i];
      *word.shadow[i] = word.was_written[i];
    }
  }
}

Journal::Bytes Journal::final_value(Address address, const Word& in_other_run) const {
  Bytes value = in_other_run.before;
  const auto found = words_.find(address);
  for (std::size_t i = 0; found != words_.end() && i < word_bytes; ++i)
    if (found->second.shadow[i] != nullptr) value[i] = found->second.after[i];
  return value;
}

bool Journal::agrees_with(const Journal& other) const {
  const auto covers = [](const Journal& one, const Journal& another) {
    return std::ranges::all_of(one.words_, [&](const auto& entry) {
      const auto& [address, word] = entry;
      const auto theirs = another.words_.find(address);
      return is_close(std::bit_cast<std::uint64_t>(
                          one.final_value(address, theirs != another.words_.end() ? theirs->second : word)),
                      std::bit_cast<std::uint64_t>(another.final_value(address, word)));
    });
  };
  return covers(*this, other) && covers(other, *this);
}

}  // namespace weft::runtime::check
