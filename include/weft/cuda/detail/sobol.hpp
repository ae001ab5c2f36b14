// Sobol' sequences. Their polynomials are Joe and Kuo's, but the first direction numbers are drawn at random where
// cuRAND has a table, so only the first two dimensions are sure to have cuRAND's points.
#pragma once
#pragma GCC system_header

#include "randomness.hpp"

namespace weft::detail::cuda {

/// Each bit of the index's Gray code chooses a direction, so a point differs from the one before by just one.
template <class Word> Word sobol_point(const Word* directions, Word index) {
  Word point = 0;
  for (Word code = index ^ index >> 1; code != 0; code &= code - 1) point ^= directions[__builtin_ctzg(code)];
  return point;
}

template <class Word> struct sobol_state {
  static constexpr int bits = 8 * sizeof(Word);

  void seek(Word index) { i = index, x = c ^ sobol_point(direction_vectors, index); }
  Word next() {
    const Word point = x;
    x ^= direction_vectors[__builtin_ctzg(++i, bits - 1)];
    return point;
  }

  Word i, x, c;  ///< the index, the point, and the bits that scrambling inverts
  Word direction_vectors[bits];
};

/// Maps a point into (0, 1].
template <class T, class Word> T uniform_of_point(Word point) {
  if constexpr (sizeof(T) == 4) return unsigned(point >> (8 * sizeof(Word) - 32)) * 0x1p-32F + 0x1p-33F;
  return sizeof(Word) == 4 ? (point + 1.0) * 0x1p-32 : (point >> 11) * 0x1p-53 + 0x1p-54;
}

/// Inverts the normal distribution, since the Box-Muller method would spoil the points' evenness.
template <class T, class Word> T normal_of_point(Word point) {
  const bool is_upper = point >> (8 * sizeof(Word) - 1);
  const Word from_end = is_upper ? ~point : point;
  const T tail = sizeof(T) == 8 && sizeof(Word) == 4 ? (from_end + T(0.5)) * T(0x1p-32) : uniform_of_point<T>(from_end);
  const T x = normal_with_tail(tail);
  return is_upper ? x : -x;
}

/// Whether the powers of x, modulo this polynomial over GF(2), are all the remainders but 0.
inline bool is_primitive(unsigned polynomial) {
  const int degree = 31 - __builtin_clz(polynomial);
  const auto times_x = [=](unsigned a) { return a << 1 ^ (polynomial & -(a >> (degree - 1))); };
  const auto power_of_x = [=](unsigned exponent) {
    unsigned power = 1;
    for (int bit = 31 - __builtin_clz(exponent); bit >= 0; --bit) {
      unsigned square = 0;
      for (int i = degree - 1; i >= 0; --i) square = times_x(square) ^ (power & -(power >> i & 1));
      power = exponent >> bit & 1 ? times_x(square) : square;
    }
    return power;
  };
  const unsigned period = (1U << degree) - 1;
  if ((degree > 1 && __builtin_parity(polynomial) == 0) || power_of_x(period) != 1) return false;
  unsigned rest = period;
  for (unsigned prime = 3; prime * prime <= rest; prime += 2)
    for (; rest % prime == 0; rest /= prime)
      if (power_of_x(period / prime) == 1) return false;
  return rest == 1 || power_of_x(period / rest) != 1;
}

/// Writes one vector for each bit of a `Word`, for each dimension.
template <class Word> void compute_direction_vectors(Word* v, size_t dimensions) {
  constexpr int bits = 8 * sizeof(Word);
  for (int i = 0; i < bits; ++i) v[i] = Word(1) << (bits - 1 - i);
  for (unsigned polynomial = 3; dimensions > 1; polynomial += 2) {
    if (!is_primitive(polynomial)) continue;
    v += bits, --dimensions;
    const int degree = 31 - __builtin_clz(polynomial);
    for (int i = 0; i < degree; ++i) v[i] = Word(mixed(polynomial * 32 + i) | 1) << (bits - 1 - i);
    for (int i = degree; i < bits; ++i) {
      v[i] = v[i - degree] >> degree;
      for (int back = 1; back <= degree; ++back)
        if (polynomial >> (degree - back) & 1) v[i] ^= v[i - back];
    }
  }
}

template <class Word> Word scramble_constant(size_t dimension) { return mixed(~dimension) >> (64 - 8 * sizeof(Word)); }

}  // namespace weft::detail::cuda
