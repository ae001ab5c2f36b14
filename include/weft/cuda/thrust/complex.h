// Thrust's complex numbers are the standard library's.
#pragma once
#pragma GCC system_header

#include <complex>

namespace thrust {

using std::abs, std::arg, std::complex, std::conj, std::norm, std::polar, std::proj;
using std::acos, std::asin, std::atan, std::cos, std::sin, std::tan;
using std::acosh, std::asinh, std::atanh, std::cosh, std::sinh, std::tanh;
using std::exp, std::log, std::log10, std::pow, std::sqrt;

}  // namespace thrust
