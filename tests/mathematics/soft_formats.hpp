// The host's own type for each software format, and operands to try them with.
#pragma once

#include "compiler/devicelib/math/soft_format.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <cstring>
#include <random>
#include <vector>

#if defined(__x86_64__) && __has_include(<bits/floatn.h>)
using Quadruple = __float128;
#define WEFT_HAS_X87
#define WEFT_HAS_QUADRUPLE
#elif __LDBL_MANT_DIG__ == 113
using Quadruple = long double;
#define WEFT_HAS_QUADRUPLE
#endif

namespace weft_test {

template <class F, class HostType> struct OnHost {
  using Format = F;
  using Real = HostType;
  using Word = F::Word;

  static Real real(Word bits) {
    Real x;
    std::memcpy(&x, &bits, sizeof x);
    return x;
  }

  static Word bits(Real x) {
    Word word = 0;
    std::memcpy(&word, &x, sizeof x);
    return word & (2 * F::expanded(F::sign) - 1);
  }

  static bool is_nan(Word x) { return F::compact(x) % F::sign > F::infinity; }

  /// The number of steps from one number to another. Two NaNs count as equal, and two zeros of unlike signs do not.
  static Word distance(Word a, Word b) {
    if (is_nan(a) || is_nan(b)) return is_nan(a) == is_nan(b) ? 0 : ~Word{0};
    return F::compact(std::max(a, b)) - F::compact(std::min(a, b));
  }

  static std::string text(Word x) {
    std::ostringstream out;
    out << static_cast<long double>(real(x)) << std::hex << " (" << upper_half(Uint128{x}) << ':'
        << lower_half(Uint128{x}) << ')';
    return out.str();
  }

  /// Seeded: special values, and then numbers of any size, of modest sizes, and next to whole numbers. Many have long
  /// runs of equal bits, which makes ties and carries likely.
  static std::vector<Word> operands(std::uint32_t seed, int rounds) {
    std::vector<Word> special = {0, 1, F::expanded(F::unit - 1), F::expanded(F::unit), F::nan()};
    special.insert(special.end(), {F::expanded(F::infinity - 1), F::expanded(F::infinity)});
    for (const double x : {0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 10.0, 1000.0}) special.push_back(bits(x));
    // Two seeds that differ in their last bit give all pairs of them.
    std::vector<Word> all;
    const std::size_t count = 2 * special.size();
    for (std::size_t i = 0; i < count * count; ++i) {
      const std::size_t index = seed % 2 == 0 ? i % count : i / count;
      all.push_back(index % 2 == 0 ? special[index / 2] : F::negated(special[index / 2]));
    }

    std::mt19937_64 random(seed);
    const auto number = [&](int first_field, int fields) {
      const Uint128 upper = random();
      Word fraction = static_cast<Word>(upper << 64 | random());
      const Word run = (Word{1} << random() % F::digits) - 1;
      const Word choices[] = {fraction, fraction, fraction & ~run, fraction | run, fraction & run, fraction | ~run};
      fraction = choices[random() % std::size(choices)] % F::unit;
      const Word field = first_field + random() % fields;
      return F::expanded(field * F::unit | fraction | (random() % 2 == 0 ? 0 : F::sign));
    };
    if (std::getenv("WEFT_FULL_TESTS") != nullptr) rounds *= 10;
    for (int round = 0; round < rounds; ++round) {
      all.insert(all.end(), {number(0, F::max_field), number(0, 3), number(F::bias - 1, 3), number(F::bias - 4, 9),
                             number(F::bias, 14), number(F::bias - 2 * F::digits, 4 * F::digits)});
      std::shuffle(all.end() - 6, all.end(), random);
    }
    return all;
  }
};

}  // namespace weft_test
