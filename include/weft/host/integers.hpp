// Integer conversions that throw where the language would wrap.
#pragma once

#include <weft/contract/error.hpp>

#include <cstddef>
#include <limits>
#include <string>
#include <type_traits>

namespace weft {

/// An integer type, or an enumeration that converts to an integer without a cast.
template <class T>
concept integer_like = std::numeric_limits<T>::is_integer || (std::is_enum_v<T> && std::is_convertible_v<T, int>);

namespace detail {

template <class T> constexpr bool is_negative(T value) {
  if constexpr (std::numeric_limits<T>::is_signed) return value < 0;
  return false;
}

template <class T> std::string decimal(T value) {
  std::string digits;
  T rest = value;
  do {
    const int digit = static_cast<int>(rest % 10);
    digits.insert(digits.begin(), static_cast<char>('0' + (digit < 0 ? -digit : digit)));
    rest /= 10;
  } while (rest != 0);
  return is_negative(value) ? "-" + digits : digits;
}

template <class To, class From> [[noreturn, gnu::cold, gnu::noinline]] void out_of_range(const char* what, From value) {
  throw error(errc::invalid_argument, what + (" is " + decimal(value)) + ", which is outside the range " +
                                          decimal(+std::numeric_limits<To>::min()) + " to " +
                                          decimal(+std::numeric_limits<To>::max()));
}

template <class To, integer_like From> constexpr To checked_cast(From from, const char* what) {
  const auto value = +from;  // Promotes enumerations, characters and bool.
  const auto converted = static_cast<To>(value);
  if (static_cast<decltype(value)>(converted) != value || is_negative(converted) != is_negative(value))
    out_of_range<To>(what, value);
  return converted;
}

}  // namespace detail

/// A function parameter that accepts a size of any integer type.
class size_argument {
 public:
  /// Takes a size, and throws `errc::invalid_argument` if it is negative.
  template <integer_like T>
  constexpr size_argument(T value) : value_(detail::checked_cast<std::size_t>(value, "a size")) {}
  /// Returns the size.
  constexpr operator std::size_t() const noexcept { return value_; }

 private:
  std::size_t value_;
};

}  // namespace weft
