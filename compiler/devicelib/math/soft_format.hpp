// The encodings of floating-point numbers, as integers.
#pragma once

#include "compiler/devicelib/math/soft_number.hpp"

/// A binary format of IEEE 754. With `StoresUnit`, the significand's first bit is stored too, as x87 does.
template <class WordType, int Digits, int ExponentBits, bool StoresUnit = false> struct SoftFormat {
  using Word = WordType;
  using Number = Soft<Word>;

  static constexpr int digits = Digits, max_field = (1 << ExponentBits) - 1, bias = max_field / 2;
  static constexpr int guard_bits = Number::point + 1 - Digits;
  // These three describe the `compact` encoding.
  static constexpr Word unit = Word{1} << (Digits - 1), infinity = unit * max_field, sign = infinity + unit;

  /// Drops the first bit of the significand, so that neighbouring numbers have neighbouring encodings.
  static constexpr Word compact(Word bits) { return StoresUnit ? bits >> Digits << (Digits - 1) | bits % unit : bits; }

  static constexpr Word expanded(Word bits) {
    return StoresUnit ? bits >> (Digits - 1) << Digits | ((bits & infinity) != 0 ? unit : 0) | bits % unit : bits;
  }

  static constexpr Word nan() { return expanded(infinity | unit / 2); }
  static constexpr Word negated(Word bits) { return bits ^ expanded(sign); }

  /// Decodes a number, and leaves a denormal or a zero with the smallest normal exponent.
  static constexpr Number unpack_as_stored(Word bits) {
    bits = compact(bits);
    const int field = static_cast<int>(bits >> (Digits - 1)) & max_field;
    const Word fraction = bits % unit;
    const int special = fraction == 0 ? infinite_exponent : nan_exponent;
    return {(fraction | (field != 0 ? unit : 0)) << guard_bits,
            field == max_field ? special : std::max(field, 1) - bias, (bits & sign) != 0};
  }

  static constexpr Number unpack(Word bits) {
    const Number x = unpack_as_stored(bits);
    return x.significand >> Number::point != 0 ? x : Number::normalised(x.significand, x.exponent, x.is_negative);
  }

  /// Rounds to nearest, and ties to even.
  static constexpr Word pack(Number x) {
    const int field = x.exponent + bias;
    const Word bits = field < 1 ? shift_right_sticky(x.significand, 1 - field) : x.significand;
    const Word rounded = (bits + (Word{1} << (guard_bits - 1)) - 1 + (bits >> guard_bits & 1)) >> guard_bits;
    // The significand's first bit adds one to the field, and so does a carry out of it.
    const Word magnitude =
        field >= max_field ? infinity : static_cast<unsigned>(std::max(field - 1, 0)) * unit + rounded;
    return expanded(magnitude | (x.is_negative ? sign : 0));
  }

  /// Does what `pack` does, but keeps a NaN's sign and the start of its payload.
  static constexpr Word pack_any(Number x) {
    if (!x.is_nan()) return pack(x);
    return expanded((x.is_negative ? sign : 0) | (x.significand >> guard_bits) % unit) | nan();
  }
};

using Binary16 = SoftFormat<std::uint64_t, 11, 5>;
using Bfloat16 = SoftFormat<std::uint64_t, 8, 8>;
using Binary32 = SoftFormat<std::uint64_t, 24, 8>;
using Binary64 = SoftFormat<std::uint64_t, 53, 11>;
using X87 = SoftFormat<Uint128, 64, 15, true>;
using Binary128 = SoftFormat<Uint128, 113, 15>;
