// What std::complex calls in the C library and the compiler's runtime, in terms of real functions.
#include <cmath>
#include <limits>

namespace {

template <class T> struct Complex {
  T re, im;

  bool is_infinite() const { return std::isinf(re) || std::isinf(im); }
  bool is_finite() const { return std::isfinite(re) && std::isfinite(im); }
  bool is_nan() const { return std::isnan(re) && std::isnan(im); }
  Complex times(Complex b) const { return {re * b.re - im * b.im, re * b.im + im * b.re}; }
  Complex scaled(T factor) const { return {re * factor, im * factor}; }
  Complex conjugate() const { return {re, -im}; }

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
    a = {a.im, -a.re};
    b = {b.im, -b.re};
  }
  const T ratio = b.im / b.re, denominator = b.re + b.im * ratio;
  return {(a.re + a.im * ratio) / denominator, (a.im - a.re * ratio) / denominator};
}

template <class T> Complex<T> exponential(Complex<T> z) {
  const T radius = std::exp(z.re);
  return z.im == 0 ? Complex<T>{radius, z.im} : Complex<T>{radius * std::cos(z.im), radius * std::sin(z.im)};
}

}  // namespace

#define WEFT_COMPLEX_FUNCTIONS(T, mode, suffix)                                                             \
  void weft_packed___mul##mode##3(const Complex<T>* in, Complex<T>* out) { *out = multiply(in[0], in[1]); } \
  void weft_packed___div##mode##3(const Complex<T>* in, Complex<T>* out) { *out = divide(in[0], in[1]); }   \
  void weft_packed_cexp##suffix(const Complex<T>* in, Complex<T>* out) { *out = exponential(*in); }         \
  void weft_packed_cabs##suffix(const Complex<T>* in, void* out) {                                          \
    *static_cast<T*>(out) = std::hypot(in->re, in->im);                                                     \
  }                                                                                                         \
  void weft_packed_carg##suffix(const Complex<T>* in, void* out) { *static_cast<T*>(out) = std::atan2(in->im, in->re); }

extern "C" {
WEFT_COMPLEX_FUNCTIONS(float, sc, f)
WEFT_COMPLEX_FUNCTIONS(double, dc, )
}
