// Quotients and remainders of 32-bit integers, from an estimate of the divisor's reciprocal. The functions have the
// names of LLVM's instructions.
#include "compiler/devicelib/math/operations.hpp"

namespace {

using std::uint32_t;

uint32_t high_product(uint32_t a, uint32_t b) { return std::uint64_t{a} * b >> 32; }

uint32_t quotient_of(uint32_t dividend, uint32_t divisor) {
  // The factor keeps the estimate of 2^32 / divisor too low. After a Newton step it lacks less than 2.
  constexpr float nearly_2_to_32 = 0x1p32F - 0x1p12F;
  const auto estimate = static_cast<uint32_t>(loose_dividef(nearly_2_to_32, static_cast<float>(divisor)));
  const uint32_t reciprocal = estimate + high_product(estimate, -divisor * estimate);
  const uint32_t quotient = high_product(dividend, reciprocal), rest = dividend - quotient * divisor;
  return quotient + (rest >= divisor ? (rest - divisor >= divisor ? 2 : 1) : 0);
}

uint32_t with_sign(uint32_t value, std::int32_t sign) { return sign < 0 ? -value : value; }

std::int32_t signed_quotient_of(std::int32_t dividend, std::int32_t divisor) {
  return static_cast<std::int32_t>(
      with_sign(quotient_of(with_sign(dividend, dividend), with_sign(divisor, divisor)), dividend ^ divisor));
}

}  // namespace

extern "C" {

uint32_t weft_c_integer_udiv(uint32_t a, uint32_t b) { return quotient_of(a, b); }
uint32_t weft_c_integer_urem(uint32_t a, uint32_t b) { return a - quotient_of(a, b) * b; }
std::int32_t weft_c_integer_sdiv(std::int32_t a, std::int32_t b) { return signed_quotient_of(a, b); }
std::int32_t weft_c_integer_srem(std::int32_t a, std::int32_t b) { return a - signed_quotient_of(a, b) * b; }
}
