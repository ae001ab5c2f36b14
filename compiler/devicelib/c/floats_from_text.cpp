// strtod and its kin in the C locale. They round correctly, and use only integers.
#include "compiler/devicelib/c/characters.hpp"
#include "compiler/devicelib/c/error_number.hpp"

#include <cstdint>

using std::int64_t;
using std::uint32_t;
using std::uint64_t;
using namespace weft::devicelib;

namespace {

using Byte = unsigned char;

/// No tie between two doubles has more significant digits, in decimal and in hexadecimal.
constexpr int max_decimal_digits = 768, max_hexadecimal_digits = 16;
/// Beyond ten to this power and its inverse, every format has overflowed or underflowed.
constexpr int max_magnitude = 330;

/// A natural number times a power of two, which may have lost low bits.
struct Number {
  /// Room for the dividend of the most digits with the lowest exponent.
  uint32_t words[(max_decimal_digits + max_magnitude) * 7 / 3 / 32 + 6];
  int size = 0;
  int64_t exponent = 0;
  bool is_inexact = false;

  void multiply_add(uint32_t factor, uint32_t carry) {
    for (int i = 0; i < size; ++i) {
      const uint64_t product = uint64_t{words[i]} * factor + carry;
      words[i] = static_cast<uint32_t>(product);
      carry = product >> 32;
    }
    if (carry != 0) words[size++] = carry;
  }

  void divide(uint32_t divisor) {
    uint64_t rest = 0;
    for (int i = size - 1; i >= 0; --i) {
      rest = rest << 32 | words[i];
      words[i] = static_cast<uint32_t>(rest / divisor);
      rest -= uint64_t{words[i]} * divisor;
    }
    if (words[size - 1] == 0) --size;
    is_inexact |= rest != 0;
  }

  /// Appends low words of zeros, and keeps the value.
  void widen_to(int wanted) {
    const int added = wanted - size;
    if (added <= 0) return;
    for (int i = wanted - 1; i >= 0; --i) words[i] = i >= added ? words[i - added] : 0;
    size = wanted;
    exponent -= 32 * added;
  }

  void scale_by_power_of_ten(int power) {
    // A factor of five has under 7/3 bits, so the quotient keeps more than 64.
    if (power < 0) widen_to(-power * 7 / 3 / 32 + 4);
    exponent += power;
    for (int left = power < 0 ? -power : power; left > 0;) {
      uint32_t factor = 1;
      for (; left > 0 && factor <= UINT32_MAX / 5; --left) factor *= 5;
      power < 0 ? divide(factor) : multiply_add(factor, 0);
    }
  }
};

struct Format {
  int fraction_bits, bias;

  uint64_t infinity() const { return static_cast<uint64_t>(2 * bias + 1) << fraction_bits; }
};

/// Returns the bits of the nearest value to a number that is not zero.
uint64_t round_to(Format format, Number& number) {
  number.widen_to(3);
  const uint32_t* const top = number.words + number.size - 3;
  const int zeros = __builtin_clz(top[2]);
  const uint64_t third = uint64_t{top[0]} << zeros;
  uint64_t bits = (uint64_t{top[2]} << 32 | top[1]) << zeros | third >> 32;
  bool is_sticky = number.is_inexact || static_cast<uint32_t>(third) != 0;
  for (const uint32_t* word = number.words; word != top; ++word) is_sticky |= *word != 0;
  bits |= is_sticky ? 1 : 0;

  const int64_t biased = number.exponent + 32 * int64_t{number.size} - zeros - 1 + format.bias;
  const int64_t dropped = 63 - format.fraction_bits + (biased < 1 ? 1 - biased : 0);
  if (biased > 2 * int64_t{format.bias} || dropped > 64) {
    set_errno(out_of_range);
    return biased > 0 ? format.infinity() : 0;
  }
  constexpr uint64_t half = uint64_t{1} << 63;
  const uint64_t kept = bits >> (dropped - 1) >> 1, rest = bits << (64 - dropped);
  // The leading bit adds one to the exponent, and so does a carry out of the fraction.
  const uint64_t result = (static_cast<uint64_t>(biased < 1 ? 0 : biased - 1) << format.fraction_bits) + kept +
                          (rest > half || (rest == half && kept % 2 != 0) ? 1 : 0);
  if (result == format.infinity() || (result >> format.fraction_bits == 0 && rest != 0)) set_errno(out_of_range);
  return result;
}

/// Skips a word in either case, which is given with its first letter in the low byte.
bool skip_word(const Byte*& next, uint64_t word) {
  const Byte* after = next;
  for (; word != 0; word >>= 8)
    if (to_lower(*after++) != static_cast<Byte>(word)) return false;
  next = after;
  return true;
}

consteval uint64_t packed(const char* word) { return *word == 0 ? 0 : packed(word + 1) << 8 | *word; }

bool starts_number(const Byte* next, int base) { return digit_value(next[*next == '.' ? 1 : 0]) < base; }

int64_t parse_exponent(const Byte*& next, int letter) {
  if (to_lower(*next) != letter) return 0;
  const bool is_negative = next[1] == '-';
  const Byte* const digits = next + (is_negative || next[1] == '+' ? 2 : 1);
  if (digit_value(*digits) >= 10) return 0;
  int64_t value = 0;
  for (next = digits; digit_value(*next) < 10; ++next)
    if (value < INT64_MAX / 100) value = value * 10 + digit_value(*next);
  return is_negative ? -value : value;
}

uint64_t parse_finite(const Byte*& next, Format format) {
  const bool is_hexadecimal = *next == '0' && to_lower(next[1]) == 'x' && starts_number(next + 2, 16);
  const int base = is_hexadecimal ? 16 : 10;
  if (is_hexadecimal) next += 2;
  Number number;
  int digits = 0;
  int64_t scale = 0;
  for (bool has_point = false; digit_value(*next) < base || (*next == '.' && !has_point); ++next) {
    if (*next == '.') {
      has_point = true;
    } else if (digits < (is_hexadecimal ? max_hexadecimal_digits : max_decimal_digits)) {
      number.multiply_add(base, digit_value(*next));
      digits += number.size != 0 ? 1 : 0;
      scale -= has_point ? 1 : 0;
    } else {
      number.is_inexact |= *next != '0';
      scale += has_point ? 0 : 1;
    }
  }
  const int64_t exponent = parse_exponent(next, is_hexadecimal ? 'p' : 'e');
  if (number.size == 0) return 0;
  if (is_hexadecimal) {
    number.exponent = exponent + 4 * scale;
  } else if (const int64_t power = exponent + scale;
             power + digits > max_magnitude || power + digits < -max_magnitude) {
    number.exponent = power + digits > 0 ? INT16_MAX : INT16_MIN;
  } else {
    number.scale_by_power_of_ten(static_cast<int>(power));
  }
  return round_to(format, number);
}

uint64_t parse(const Byte* text, const Byte** end, Format format) {
  const Byte* next = text;
  while (is_space(*next)) ++next;
  uint64_t bits = *next == '-' ? format.infinity() + (uint64_t{1} << format.fraction_bits) : 0;
  if (*next == '-' || *next == '+') ++next;
  if (starts_number(next, 10)) {
    bits |= parse_finite(next, format);
  } else if (skip_word(next, packed("inf"))) {
    skip_word(next, packed("inity"));
    bits |= format.infinity();
  } else if (skip_word(next, packed("nan"))) {
    if (*next == '(') {
      const Byte* last = next + 1;
      while (digit_value(*last) < 36 || *last == '_') ++last;
      if (*last == ')') next = last + 1;
    }
    bits |= format.infinity() | uint64_t{1} << (format.fraction_bits - 1);
  } else {
    next = text;
    bits = 0;
  }
  if (end != nullptr) *end = next;
  return bits;
}

}  // namespace

extern "C" {

double weft_early_strtod(const Byte* text, const Byte** end) {
  return __builtin_bit_cast(double, parse(text, end, {52, 1023}));
}
float weft_early_strtof(const Byte* text, const Byte** end) {
  return __builtin_bit_cast(float, static_cast<uint32_t>(parse(text, end, {23, 127})));
}
double weft_early_atof(const Byte* text) { return weft_early_strtod(text, nullptr); }
}
