// The C library's functions on integers: division, parsing, bits, and the rand48 generators that keep no state.
#include "compiler/devicelib/c/characters.hpp"
#include "compiler/devicelib/c/error_number.hpp"

#include <cstdint>

using std::int64_t;
using std::uint16_t;
using std::uint32_t;
using std::uint64_t;
using namespace weft::devicelib;

namespace {

using Byte = unsigned char;

/// Parses as strtol or strtoul does. C23 added the prefix "0b".
uint64_t parse(const Byte* text, const Byte** end, int base, bool is_signed, bool knows_binary) {
  if (base < 0 || base == 1 || base > 36) {
    set_errno(invalid_argument);
    return 0;
  }
  const Byte* next = text;
  while (is_space(*next)) ++next;
  const bool is_negative = *next == '-';
  if (is_negative || *next == '+') ++next;
  if (*next == '0') {
    const int letter = to_lower(next[1]), named = letter == 'x' ? 16 : knows_binary && letter == 'b' ? 2 : 0;
    if (named != 0 && (base == 0 || base == named) && digit_value(next[2]) < named) {
      base = named;
      next += 2;
    }
  }
  if (base == 0) base = *next == '0' ? 8 : 10;

  const uint64_t limit = !is_signed ? UINT64_MAX : is_negative ? uint64_t{1} << 63 : INT64_MAX;
  const Byte* const first_digit = next;
  uint64_t value = 0;
  bool overflows = false;
  for (; digit_value(*next) < base; ++next) {
    // In halves, since some devices multiply wide numbers slowly.
    const uint64_t low = (value & UINT32_MAX) * base + digit_value(*next), high = (value >> 32) * base + (low >> 32);
    value = high << 32 | (low & UINT32_MAX);
    overflows |= high > UINT32_MAX || value > limit;
  }
  if (end != nullptr) *end = next == first_digit ? text : next;
  if (overflows) set_errno(out_of_range);
  return overflows ? limit : is_negative ? 0 - value : value;
}

/// Steps the linear congruential generator that POSIX specifies, and returns its 48 bits.
uint64_t step(uint16_t* state) {
  const uint64_t before = uint64_t{state[2]} << 32 | uint64_t{state[1]} << 16 | state[0];
  const uint64_t after = (before * 0x5deece66d + 0xb) & ((uint64_t{1} << 48) - 1);
  for (int part = 0; part < 3; ++part) state[part] = static_cast<uint16_t>(after >> (16 * part));
  return after;
}

}  // namespace

struct Division {
  int quotient, remainder;
};
struct LongDivision {
  int64_t quotient, remainder;
};

// NOLINTBEGIN(bugprone-reserved-identifier): the names end in those of the C library
extern "C" {

Division weft_early_div(int a, int b) { return {a / b, a % b}; }
LongDivision weft_early_ldiv(int64_t a, int64_t b) { return {a / b, a % b}; }
LongDivision weft_early_lldiv(int64_t a, int64_t b) { return {a / b, a % b}; }
LongDivision weft_early_imaxdiv(int64_t a, int64_t b) { return {a / b, a % b}; }
int64_t weft_early_imaxabs(int64_t a) { return a < 0 ? -a : a; }

#define WEFT_DEFINE_PARSER(name, is_signed)                                           \
  uint64_t weft_early_##name(const Byte* text, const Byte** end, int base) {          \
    return parse(text, end, base, is_signed, false);                                  \
  }                                                                                   \
  uint64_t weft_early___isoc23_##name(const Byte* text, const Byte** end, int base) { \
    return parse(text, end, base, is_signed, true);                                   \
  }
WEFT_DEFINE_PARSER(strtol, true)
WEFT_DEFINE_PARSER(strtoll, true)
WEFT_DEFINE_PARSER(strtoimax, true)
WEFT_DEFINE_PARSER(strtoul, false)
WEFT_DEFINE_PARSER(strtoull, false)
WEFT_DEFINE_PARSER(strtoumax, false)

uint64_t weft_early_atol(const Byte* text) { return parse(text, nullptr, 10, true, false); }
uint64_t weft_early_atoll(const Byte* text) { return weft_early_atol(text); }
int weft_early_atoi(const Byte* text) { return static_cast<int>(weft_early_atol(text)); }

int weft_early_ffs(int bits) { return __builtin_ffs(bits); }
int weft_early_ffsl(int64_t bits) { return __builtin_ffsll(bits); }
int weft_early_ffsll(int64_t bits) { return __builtin_ffsll(bits); }
uint32_t weft_early_htonl(uint32_t value) { return __builtin_bswap32(value); }
uint32_t weft_early_ntohl(uint32_t value) { return __builtin_bswap32(value); }
uint16_t weft_early_htons(uint16_t value) { return __builtin_bswap16(value); }
uint16_t weft_early_ntohs(uint16_t value) { return __builtin_bswap16(value); }

double weft_early_erand48(uint16_t* state) {
  // The bits become the fraction of a number between 1 and 2, which is exact and needs no conversion.
  return __builtin_bit_cast(double, uint64_t{0x3ff} << 52 | step(state) << 4) - 1;
}
int64_t weft_early_nrand48(uint16_t* state) { return static_cast<int64_t>(step(state) >> 17); }
int64_t weft_early_jrand48(uint16_t* state) { return static_cast<std::int32_t>(step(state) >> 16); }
}
// NOLINTEND(bugprone-reserved-identifier)
