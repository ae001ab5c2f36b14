// What std::complex calls in the C library and the compiler's runtime, in terms of real functions.
#include <cmath>
#include <limits>
#include <numbers>

namespace {

template <class T> struct Complex {
  T re, im;

  bool is_infinite() const { return std::isinf(re) || std::isinf(im); }
  bool is_finite() const { return std::isfinite(re) && std::isfinite(im); }
  bool is_nan() const { return std::isnan(re) && std::isnan(im); }
  Complex times(Complex b) const { return {re * b.re - im * b.im, re * b.im + im * b.re}; }
  Complex scaled(T factor) const { return {re * factor, im * factor}; }
  Complex conjugate() const { return {re, -im}; }
  Complex times_i() const { return {-im, re}; }
  Complex over_i() const { return {im, -re}; }

  /// A finite number that points the same way, even if this one is infinite or partly NaN.
  Complex direction() const {
    const auto part = [&](T x) { return is_infinite() || std::isnan(x) ? std::copysign(T(std::isinf(x)), x) : x; };
    return {part(re), part(im)};
  }
};

template <class T> constexpr T infinity = std::numeric_limits<T>::infinity();

// C's Annex G: a result that should be infinite or zero is so, even where the formula gives NaN.
template <class T> Complex<T> multiply(Complex<T> a, Complex<T> b) {
  const Complex<T> product = a.times(b);
  if (!product.is_nan() || (!a.is_infinite() && !b.is_infinite())) return product;
  return a.direction().times(b.direction()).scaled(infinity<T>);
}

template <class T> Complex<T> divide(Complex<T> a, Complex<T> b) {
  if (b.re == 0 && b.im == 0) return a.scaled(std::copysign(infinity<T>, b.re));
  if (b.is_infinite() && a.is_finite()) return a.times(b.direction().conjugate()).scaled(0);
  if (a.is_infinite() && b.is_finite()) return a.direction().times(b.conjugate()).scaled(infinity<T>);
  // Smith's method: dividing by the larger part keeps the intermediate values in range.
  if (std::fabs(b.re) < std::fabs(b.im)) {
    a = a.over_i();
    b = b.over_i();
  }
  const T ratio = b.im / b.re, denominator = b.re + b.im * ratio;
  return {(a.re + a.im * ratio) / denominator, (a.im - a.re * ratio) / denominator};
}

template <class T> Complex<T> exponential(Complex<T> z) {
  const T radius = std::exp(z.re);
  return z.im == 0 ? Complex<T>{radius, z.im} : Complex<T>{radius * std::cos(z.im), radius * std::sin(z.im)};
}

template <class T> Complex<T> logarithm(Complex<T> z) {
  const T radius = std::hypot(z.re, z.im), angle = std::atan2(z.im, z.re);
  if (!(radius > T(0.7) && radius < T(1.4))) return {std::log(radius), angle};
  // Near the unit circle the radius has rounded away what its logarithm is made of.
  const T larger = std::fmax(std::fabs(z.re), std::fabs(z.im)), smaller = std::fmin(std::fabs(z.re), std::fabs(z.im));
  return {std::log1p(std::fma(smaller, smaller, (larger - 1) * (larger + 1))) / 2, angle};
}

template <class T> Complex<T> square_root(Complex<T> z) {
  if (std::isinf(z.im)) return {infinity<T>, z.im};
  if (z.re == 0 && z.im == 0) return {0, z.im};
  const T larger = std::sqrt(std::fabs(z.re) / 2 + std::hypot(z.re / 2, z.im / 2)), smaller = z.im / larger / 2;
  return z.re >= 0 ? Complex<T>{larger, smaller} : Complex<T>{std::fabs(smaller), std::copysign(larger, z.im)};
}

template <class T> Complex<T> hyperbolic_sine(Complex<T> z) {
  return {std::sinh(z.re) * std::cos(z.im), z.im == 0 ? z.im : std::cosh(z.re) * std::sin(z.im)};
}

template <class T> Complex<T> hyperbolic_cosine(Complex<T> z) {
  return {std::cosh(z.re) * std::cos(z.im),
          z.im == 0 ? z.im * std::copysign(T(1), z.re) : std::sinh(z.re) * std::sin(z.im)};
}

/// Computes tanh by the addition formula, whose terms stay finite where sinh and cosh do not.
template <class T> Complex<T> hyperbolic_tangent(Complex<T> z) {
  const T a = std::tanh(z.re), b = std::tan(z.im), secant = 1 / std::cosh(z.re), denominator = 1 + a * a * b * b;
  return {a * (1 + b * b) / denominator, b * secant * secant / denominator};
}

/// Whether z is so large that 1 is negligible beside its square, and Kahan's formulas would overflow.
template <class T> bool is_huge(Complex<T> z) {
  return std::fmax(std::fabs(z.re), std::fabs(z.im)) > 1 / std::numeric_limits<T>::epsilon();
}

/// The logarithm of twice the magnitude.
template <class T> T doubled_logarithm(Complex<T> z) {
  return std::log(std::hypot(z.re / 2, z.im / 2)) + 2 * std::numbers::ln2_v<T>;
}

// Kahan's formulas, which keep the side of each branch cut that the sign of a zero gives.
template <class T> Complex<T> arc_sine(Complex<T> z) {
  if (is_huge(z)) return {std::atan2(z.re, std::fabs(z.im)), std::copysign(doubled_logarithm(z), z.im)};
  const Complex<T> a = square_root<T>({1 - z.re, -z.im}), b = square_root<T>({1 + z.re, z.im});
  return {std::atan2(z.re, a.times(b).re), std::asinh(a.conjugate().times(b).im)};
}

template <class T> Complex<T> arc_cosine(Complex<T> z) {
  if (is_huge(z)) return {std::atan2(std::fabs(z.im), z.re), std::copysign(doubled_logarithm(z), -z.im)};
  const Complex<T> a = square_root<T>({1 - z.re, -z.im}), b = square_root<T>({1 + z.re, z.im});
  return {2 * std::atan2(a.re, b.re), std::asinh(b.conjugate().times(a).im)};
}

template <class T> Complex<T> area_cosine(Complex<T> z) {
  const Complex<T> angle = arc_cosine(z);
  return {std::fabs(angle.im), std::copysign(angle.re, z.im)};
}

template <class T> Complex<T> area_tangent(Complex<T> z) {
  const T x = std::fabs(z.re), y = z.im;
  if (is_huge(z)) {
    const T radius = std::hypot(x / 2, y / 2);
    return {std::copysign(z.is_infinite() ? 0 : x / 4 / radius / radius, z.re),
            std::copysign(std::numbers::pi_v<T> / 2, y)};
  }
  const T distance = std::hypot(1 - x, y);
  const T real = distance < T(0.5) ? (std::log(std::hypot(1 + x, y)) - std::log(distance)) / 2
                                   : std::log1p(4 * x / distance / distance) / 4;
  return {std::copysign(real, z.re), std::atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2};
}

template <class T> Complex<T> projection(Complex<T> z) {
  return z.is_infinite() ? Complex<T>{infinity<T>, std::copysign(T(0), z.im)} : z;
}

}  // namespace

#define WEFT_COMPLEX(name, T, result) \
  void weft_packed_##name(const Complex<T>* z, void* out) { *static_cast<decltype(result)*>(out) = result; }

#define WEFT_COMPLEX_FUNCTIONS(T, suffix)                                     \
  WEFT_COMPLEX(cabs##suffix, T, std::hypot(z->re, z->im))                     \
  WEFT_COMPLEX(carg##suffix, T, std::atan2(z->im, z->re))                     \
  WEFT_COMPLEX(cexp##suffix, T, exponential(*z))                              \
  WEFT_COMPLEX(clog##suffix, T, logarithm(*z))                                \
  WEFT_COMPLEX(cpow##suffix, T, exponential(multiply(z[1], logarithm(z[0])))) \
  WEFT_COMPLEX(cproj##suffix, T, projection(*z))                              \
  WEFT_COMPLEX(casin##suffix, T, arc_sine(*z))                                \
  WEFT_COMPLEX(cacos##suffix, T, arc_cosine(*z))                              \
  WEFT_COMPLEX(catan##suffix, T, area_tangent(z->times_i()).over_i())         \
  WEFT_COMPLEX(casinh##suffix, T, arc_sine(z->times_i()).over_i())            \
  WEFT_COMPLEX(cacosh##suffix, T, area_cosine(*z))                            \
  WEFT_COMPLEX(catanh##suffix, T, area_tangent(*z))                           \
  WEFT_COMPLEX(csqrt##suffix, T, square_root(*z))                             \
  WEFT_COMPLEX(csinh##suffix, T, hyperbolic_sine(*z))                         \
  WEFT_COMPLEX(ccosh##suffix, T, hyperbolic_cosine(*z))                       \
  WEFT_COMPLEX(ctanh##suffix, T, hyperbolic_tangent(*z))                      \
  WEFT_COMPLEX(csin##suffix, T, hyperbolic_sine(z->times_i()).over_i())       \
  WEFT_COMPLEX(ccos##suffix, T, hyperbolic_cosine(z->times_i()))              \
  WEFT_COMPLEX(ctan##suffix, T, hyperbolic_tangent(z->times_i()).over_i())

#define WEFT_COMPLEX_OPERATORS(T, suffix)              \
  WEFT_COMPLEX(__mul##suffix, T, multiply(z[0], z[1])) \
  WEFT_COMPLEX(__div##suffix, T, divide(z[0], z[1]))

extern "C" {
WEFT_COMPLEX_OPERATORS(float, sc3)
WEFT_COMPLEX_FUNCTIONS(float, f)
WEFT_COMPLEX_OPERATORS(double, dc3)
WEFT_COMPLEX_FUNCTIONS(double, )
// The suffix names the format, so that a kernel for a host with another one finds no function here.
#if __LDBL_MANT_DIG__ == 64
WEFT_COMPLEX_OPERATORS(long double, xc3_x87)
WEFT_COMPLEX_FUNCTIONS(long double, l_x87)
#elif __LDBL_MANT_DIG__ == 113
WEFT_COMPLEX_OPERATORS(long double, tc3_binary128)
WEFT_COMPLEX_FUNCTIONS(long double, l_binary128)
#endif
}
