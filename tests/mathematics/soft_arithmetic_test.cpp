// Software arithmetic gives the host's results, bit for bit, however a device's estimates err.
#include "compiler/devicelib/math/soft_operations.hpp"
#include "compiler/devicelib/math/soft_words.hpp"
#include "tests/mathematics/played_device.hpp"
#include "tests/mathematics/soft_formats.hpp"

namespace weft_test {
namespace {

/// Calls the C library's function for the type of `x`. Only glibc declares those of `Quadruple`, and only to GCC.
#if defined(WEFT_HAS_X87)
#define DECLARE_QUADRUPLE(name, ...) extern "C" Quadruple quadruple_##name(__VA_ARGS__) asm(#name "f128");
DECLARE_QUADRUPLE(sqrt, Quadruple)
DECLARE_QUADRUPLE(fma, Quadruple, Quadruple, Quadruple)
DECLARE_QUADRUPLE(trunc, Quadruple)
DECLARE_QUADRUPLE(floor, Quadruple)
DECLARE_QUADRUPLE(ceil, Quadruple)
DECLARE_QUADRUPLE(rint, Quadruple)
DECLARE_QUADRUPLE(fmod, Quadruple, Quadruple)
DECLARE_QUADRUPLE(remquo, Quadruple, Quadruple, int*)
DECLARE_QUADRUPLE(nextafter, Quadruple, Quadruple)
DECLARE_QUADRUPLE(ldexp, Quadruple, int)
#define HOST(name)                                          \
  [](auto x, auto... rest) {                                \
    if constexpr (std::is_same_v<decltype(x), Quadruple>) { \
      return quadruple_##name(x, rest...);                  \
    } else {                                                \
      return std::name(x, rest...);                         \
    }                                                       \
  }
#else
#define HOST(name) std::name
#endif

template <class H> class SoftArithmetic : public testing::Test {
 protected:
  using Word = H::Word;

  void for_all_pairs(const auto& check) {
    const std::vector<Word> xs = H::operands(2, 2000), ys = H::operands(3, 2000);
    for (const PlayedDevice& device : {played_devices[0], played_devices[1]}) {
      played_device = device;
      for (std::size_t i = 0; i < xs.size() && !HasFailure(); ++i) check(x_ = xs[i], y_ = ys[i]);
    }
  }

  void expect(const char* what, Word got, H::Real expected) const {
    EXPECT_TRUE(H::distance(got, H::bits(expected)) == 0)
        << what << " of " << H::text(x_) << " and " << H::text(y_) << " is " << H::text(got) << ", not "
        << H::text(H::bits(expected));
  }

 private:
  Word x_ = 0, y_ = 0;
};

using Formats = testing::Types<
#ifdef WEFT_HAS_X87
    OnHost<X87, long double>,
#endif
#ifdef WEFT_HAS_QUADRUPLE
    OnHost<Binary128, Quadruple>,
#endif
    OnHost<Binary64, double>>;
TYPED_TEST_SUITE(SoftArithmetic, Formats, );

TYPED_TEST(SoftArithmetic, RoundsCorrectly) {
  using H = TypeParam;
  using S = SoftOperations<typename H::Format>;
  this->for_all_pairs([&](auto x, auto y) {
    const auto a = H::real(x), b = H::real(y), product = a * b;
    this->expect("sum", S::add(x, y), a + b);
    this->expect("cancelling sum", S::add(H::bits(a + b), H::bits(-a)), (a + b) - a);
    this->expect("product", S::multiply(x, y), product);
    this->expect("quotient", S::divide(x, y), a / b);
    this->expect("nearly exact quotient", S::divide(H::bits(product), y), product / b);
    this->expect("root", S::sqrt(x), HOST(sqrt)(a));
    this->expect("nearly exact root", S::sqrt(H::bits(a * a)), HOST(sqrt)(a * a));
    for (const auto c : {-product, a, b - a}) this->expect("fma", S::fma(x, y, H::bits(c)), HOST(fma)(a, b, c));
    EXPECT_EQ(S::compare(x, y), a == b ? is_equal : a < b ? is_less : a > b ? is_greater : is_unordered);
  });
}

TEST(SoftArithmeticByWords, GivesWhatTheGeneralCodeDoes) {
  using General = SoftOperations<Binary64>;
  const std::vector<std::uint64_t> operands = OnHost<Binary64, double>::operands(4, 100);
  for (const std::uint64_t x : operands) {
    for (const std::uint64_t other : operands) {
      // The second and third are near x in size, and the last is at each distance that a sum treats differently.
      for (const std::uint64_t y : {other, General::add(other, Binary64::negated(x)), x ^ other % 4096 ^ Binary64::sign,
                                    (x & Binary64::infinity) - other % 70 * Binary64::unit + other % Binary64::unit}) {
        ASSERT_EQ(Binary64ByWords::add(x, y), General::add(x, y)) << std::hex << x << " + " << y;
        ASSERT_EQ(Binary64ByWords::multiply(x, y), General::multiply(x, y)) << std::hex << x << " * " << y;
      }
    }
  }
}

TYPED_TEST(SoftArithmetic, TakesNumbersApartExactly) {
  using H = TypeParam;
  using S = SoftOperations<typename H::Format>;
  this->for_all_pairs([&](auto x, auto y) {
    const auto a = H::real(x), b = H::real(y);
    const auto rounded = [&](Rounding rounding) { return S::round(x, static_cast<std::uint32_t>(rounding)); };
    this->expect("trunc", rounded(Rounding::towards_zero), HOST(trunc)(a));
    this->expect("floor", rounded(Rounding::down), HOST(floor)(a));
    this->expect("ceil", rounded(Rounding::up), HOST(ceil)(a));
    this->expect("rint", rounded(Rounding::to_even), HOST(rint)(a));
    this->expect("nextafter", S::next_after(x, y), HOST(nextafter)(a, b));
    const int by = static_cast<int>(y % 40'000) - 20'000;
    for (const int exponent : {by, by % 130}) this->expect("ldexp", S::scale(x, exponent), HOST(ldexp)(a, exponent));
    // The remainders of very unlike numbers take long, so only some are tried.
    if (S::exponent(x) - S::exponent(y) > 300 && x % 32 > 1) return;
    this->expect("fmod", S::reduce(x, y, S::truncated_rest), HOST(fmod)(a, b));
    int quotient = 0;
    this->expect("remainder", S::reduce(x, y, S::nearest_rest), HOST(remquo)(a, b, &quotient));
    EXPECT_EQ(static_cast<int>(S::reduce(x, y, S::nearest_quotient)), quotient % 8);
  });
}

TYPED_TEST(SoftArithmetic, Converts) {
  using H = TypeParam;
  using Real = H::Real;
  using Word = H::Word;
  using S = SoftOperations<typename H::Format>;
  const auto through = [&]<class Narrow>(Narrow /*type*/, Word x) {
    const auto narrow = static_cast<Narrow::Real>(H::real(x));
    EXPECT_TRUE(S::template convert<typename Narrow::Format>(x) == Narrow::bits(narrow)) << H::text(x);
    this->expect("widening",
                 SoftOperations<typename Narrow::Format>::template convert<typename H::Format>(Narrow::bits(narrow)),
                 narrow);
  };
  this->for_all_pairs([&](Word x, Word y) {
    through(OnHost<Binary32, float>(), x);
    through(OnHost<Binary64, double>(), x);
    for (const Word whole : {y, ~y, y >> x % bits_in<Word>}) {
      this->expect("conversion", S::from_integer(whole, 0), static_cast<Real>(whole));
      this->expect("negative conversion", S::from_integer(whole, 1), -static_cast<Real>(whole));
      const Word smaller = whole - whole / 8;
      const auto in_range = static_cast<Real>(smaller);
      EXPECT_TRUE(S::to_integer(H::bits(in_range)) == static_cast<Word>(in_range));
    }
    if (const Real a = H::real(x); a > -0x1p63 && a < 0x1p63) {
      EXPECT_EQ(static_cast<std::int64_t>(S::to_integer(x)), static_cast<std::int64_t>(a));
    }
  });
}

}  // namespace
}  // namespace weft_test
