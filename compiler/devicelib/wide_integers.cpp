// Conversions between floating point and 128-bit integers, which GPU back ends lack.
#include <cstdint>

namespace {

using Signed = __int128;
using Unsigned = unsigned __int128;

template <class Real> Real to_real(Unsigned value) {
  const auto high = static_cast<std::uint64_t>(value >> 64);
  if (high == 0) return static_cast<Real>(static_cast<std::uint64_t>(value));
  // The top 64 bits round as the whole does, if their last says whether any below them is set.
  const int shift = 64 - __builtin_clzll(high);
  const std::uint64_t top = static_cast<std::uint64_t>(value >> shift) | (value << (128 - shift) != 0 ? 1 : 0);
  return static_cast<Real>(top) * static_cast<Real>(std::uint64_t{1} << (shift - 1)) * 2;
}

template <class Real> Real to_real(Signed value) {
  const auto bits = static_cast<Unsigned>(value);
  return value < 0 ? -to_real<Real>(-bits) : to_real<Real>(bits);
}

template <class Real> Unsigned to_unsigned(Real value) {
  constexpr Real two_to_64 = 0x1p64;
  const auto high = static_cast<std::uint64_t>(value / two_to_64);
  return Unsigned{high} << 64 | static_cast<std::uint64_t>(value - static_cast<Real>(high) * two_to_64);
}

template <class Real> Signed to_signed(Real value) { return value < 0 ? -to_unsigned(-value) : to_unsigned(value); }

}  // namespace

extern "C" {
void weft_packed_int128_to_float(const Signed* in, float* out) { *out = to_real<float>(*in); }
void weft_packed_int128_to_double(const Signed* in, double* out) { *out = to_real<double>(*in); }
void weft_packed_uint128_to_float(const Unsigned* in, float* out) { *out = to_real<float>(*in); }
void weft_packed_uint128_to_double(const Unsigned* in, double* out) { *out = to_real<double>(*in); }
void weft_packed_float_to_int128(const float* in, Signed* out) { *out = to_signed(*in); }
void weft_packed_double_to_int128(const double* in, Signed* out) { *out = to_signed(*in); }
void weft_packed_float_to_uint128(const float* in, Unsigned* out) { *out = to_unsigned(*in); }
void weft_packed_double_to_uint128(const double* in, Unsigned* out) { *out = to_unsigned(*in); }
}
