// Where Hopper's instructions exist. A kernel that reaches one on any other device is not compiled for that device.
#pragma once

#include <weft/host/device.hpp>
#include <weft/kernel/assembly.hpp>
#include <weft/kernel/reflection.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace weft::hopper {

/// Returns whether the calling kernel runs on a GPU that supports all of `weft::hopper`. Later GPUs support all but the
/// warpgroup functions.
inline bool available() { return on(target::cuda, 900) && !on(target::cuda, 1000); }
/// Returns whether a device supports all of `weft::hopper`.
inline bool available(const device& where) { return where.target() == target::cuda && where.version() / 100 == 9; }

}  // namespace weft::hopper

namespace weft::detail::hopper {

/// Whether the kernel is being compiled for sm_90 or later. For any other device, it leaves the kernel without code.
inline bool from_sm_90() {
  if (on(target::cuda, 900)) return true;
  builtin::unavailable("it uses weft::hopper, which takes an NVIDIA GPU of sm_90 or later");
  return false;
}

/// Whether the kernel is being compiled for sm_90 itself. For any other device, it leaves the kernel without code.
inline bool on_sm_90() {
  if (weft::hopper::available()) return true;
  builtin::unavailable("it uses the warpgroup functions of weft::hopper, which take an NVIDIA GPU of sm_90");
  return false;
}

template <class... Operands> void emit(const char* text, const char* constraints, Operands&&... operands) {
  if (from_sm_90()) assembly<target::cuda>(text, constraints, std::forward<Operands>(operands)...);
}

/// An instruction's text, or its constraints, put together at compile time.
struct text {
  constexpr text& operator<<(std::string_view more) {
    for (const char letter : more) letters[size++] = letter;
    return *this;
  }
  constexpr text& operator<<(std::size_t number) {
    if (number >= 10) *this << number / 10;
    letters[size++] = static_cast<char>('0' + number % 10);
    return *this;
  }
  /// Appends a list of `count` operands from `first` on, such as "{%3, %4}".
  constexpr text& list(std::size_t first, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) *this << (i == 0 ? "{%" : ", %") << first + i;
    return *this << "}";
  }
  constexpr text& repeat(std::string_view more, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) *this << more;
    return *this;
  }

  char letters[1024] = {};
  std::size_t size = 0;
};

}  // namespace weft::detail::hopper
