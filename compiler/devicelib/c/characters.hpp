// The classes of characters in the C locale.
#pragma once

namespace weft::devicelib {

constexpr bool is_within(int c, int first, int last) { return c >= first && c <= last; }
constexpr bool is_upper(int c) { return is_within(c, 'A', 'Z'); }
constexpr bool is_lower(int c) { return is_within(c, 'a', 'z'); }
constexpr bool is_digit(int c) { return is_within(c, '0', '9'); }
constexpr bool is_space(int c) { return c == ' ' || is_within(c, '\t', '\r'); }
constexpr int to_lower(int c) { return is_upper(c) ? c - 'A' + 'a' : c; }
constexpr int to_upper(int c) { return is_lower(c) ? c - 'a' + 'A' : c; }

/// Returns a digit's value in any base up to 36, or 36 if the character is no digit.
constexpr int digit_value(int c) { return is_digit(c) ? c - '0' : is_lower(to_lower(c)) ? to_lower(c) - 'a' + 10 : 36; }

}  // namespace weft::devicelib
