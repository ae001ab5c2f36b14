// Where libclc answers a zero, an infinity, a NaN or a huge argument otherwise than the host does.
#include <cmath>
#include <limits>

extern "C" {

double libclc_sin(double x);
double libclc_tan(double x);
double libclc_asin(double x);
double libclc_atan(double x);
double libclc_expm1(double x);
double libclc_erf(double x);
double libclc_pow(double x, double y);
int libclc_ilogb(double x);
int libclc_ilogbf(float x);
float libclc_lgammaf(float x);
}

namespace {

constexpr int most = std::numeric_limits<int>::max(), least = std::numeric_limits<int>::min();

double keeping_zero(double x, double result) { return x == 0 ? x : result; }

int above_least(int exponent) { return exponent == least ? -most : exponent; }

}  // namespace

extern "C" {

double weft_c_sin(double x) { return keeping_zero(x, libclc_sin(x)); }
double weft_c_tan(double x) { return keeping_zero(x, libclc_tan(x)); }
double weft_c_asin(double x) { return keeping_zero(x, libclc_asin(x)); }
double weft_c_atan(double x) { return keeping_zero(x, libclc_atan(x)); }
double weft_c_expm1(double x) { return keeping_zero(x, libclc_expm1(x)); }
double weft_c_erf(double x) { return keeping_zero(x, libclc_erf(x)); }

// libclc limits y log x but not its low part, which spoils the result far out of range. There, a base
// of zero or infinity has the same power.
double weft_c_pow(double x, double y) {
  constexpr double far = 2000;
  if (std::fabs(y) > far) [[unlikely]] {
    const double excess = std::fabs(x) - 1;
    if (std::fabs(excess * y) > far && (x > 0 || y == std::trunc(y)))
      x = std::copysign(excess > 0 ? std::numeric_limits<double>::infinity() : 0, x);
  }
  return libclc_pow(x, y);
}

// libclc's reflection formula underflows next to zero, where the function is even.
float weft_c_lgammaf(float x) { return libclc_lgammaf(x > -0x1p-30F || std::isinf(x) ? std::fabs(x) : x); }

// FP_ILOGB0 and FP_ILOGBNAN are INT_MIN on x86 and macOS, and -INT_MAX and INT_MAX elsewhere.
// libclc has one of each.
int weft_c_ilogb(double x) { return above_least(libclc_ilogb(x)); }
int weft_c_ilogbf(float x) { return above_least(libclc_ilogbf(x)); }
int weft_x86_ilogb(double x) { return std::isnan(x) ? least : libclc_ilogb(x); }
int weft_x86_ilogbf(float x) { return std::isnan(x) ? least : libclc_ilogbf(x); }
}
