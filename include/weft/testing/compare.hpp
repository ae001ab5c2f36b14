// Compares values and ranges, exactly or within a tolerance, and describes the first differences.
#pragma once

#include <weft/host/queue.hpp>
#include <weft/kernel/float_bits.hpp>
#include <weft/kernel/small_float.hpp>
#include <weft/testing/result.hpp>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>
#include <optional>
#include <sstream>
#include <string_view>
#include <tuple>
#include <vector>

namespace weft {
namespace test {

/// A floating-point type, whether built in or such as `half`, whose values are compared within a tolerance.
template <class T>
concept real_number = std::numeric_limits<T>::is_specialized && !std::numeric_limits<T>::is_exact;

}  // namespace test

namespace detail {

template <class T>
concept tuple_like = requires { std::tuple_size<T>::value; };

template <class T>
concept complex_number = requires(const T z) {
  { z.real() + z.imag() } -> test::real_number;
};

template <std::size_t I, class T> decltype(auto) member(const T& whole) {
  if constexpr (requires { whole.template get<I>(); }) {
    return whole.template get<I>();
  } else {
    using std::get;
    return get<I>(whole);
  }
}

/// Holds any floating-point value. NaN and the infinities are kept out of arithmetic, where -ffinite-math-only would
/// lose them.
struct wide_real {
  template <class T> static wide_real of(const T& number) {
    WEFT_PRECISE_MATH
    if constexpr (is_small_float<T> || std::is_floating_point_v<T>) {
      if (is_nan(number)) return {0, "nan"};
      if (!is_finite(number)) return {0, has_sign_bit(number) ? "-inf" : "inf"};
      return {static_cast<long double>(number), {}};
    } else {
      return of(static_cast<long double>(number));
    }
  }

  template <class T> wide_real rounded_to() const {
    WEFT_PRECISE_MATH
    return special.empty() ? of(static_cast<T>(value)) : *this;
  }

  long double value;
  std::string_view special;  ///< The name of a value that is not finite, and otherwise empty.
};

/// Returns the distance in units in the last place of `T`, or nothing if the two values disagree about being NaN or
/// infinite.
template <class T> std::optional<long double> ulps_between(const wide_real& got, const wide_real& exact) {
  WEFT_PRECISE_MATH
  using limits = std::numeric_limits<T>;
  if (got.special != exact.rounded_to<T>().special) return {};
  if (!got.special.empty()) return 0;
  const int exponent = std::max(exact.value == 0 ? 0 - (1 << 20) : std::ilogb(exact.value), limits::min_exponent - 1);
  return std::ldexp(std::abs(got.value - exact.value), limits::digits - 1 - exponent);
}

template <class T> void print(std::ostream& out, const T& value) {
  if constexpr (test::real_number<T>) {
    const wide_real wide = wide_real::of(value);
    out << std::setprecision(std::numeric_limits<T>::max_digits10);
    wide.special.empty() ? out << wide.value : out << wide.special;
  } else if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
    out << +value;
  } else if constexpr (complex_number<T>) {
    print(out, std::pair(value.real(), value.imag()));
  } else if constexpr (tuple_like<T>) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      out << '(';
      ((out << (I == 0 ? "" : ", "), print(out, member<I>(value))), ...);
      out << ')';
    }(std::make_index_sequence<std::tuple_size_v<T>>{});
  } else if constexpr (!std::is_pointer_v<T> && requires { out << value; }) {
    out << value;
  } else {
    out << "<bytes";
    for (const std::byte each : std::as_bytes(std::span(&value, 1)))
      out << ' ' << "0123456789abcdef"[static_cast<int>(each) / 16] << "0123456789abcdef"[static_cast<int>(each) % 16];
    out << '>';
  }
}

}  // namespace detail

namespace test {

/// How far a floating-point number may be from the expected one. A number passes if it is within any of the three
/// bounds. NaN equals NaN, and the two zeros are equal.
struct tolerance {
  double ulps = 0;      ///< The largest error in units in the last place.
  double absolute = 0;  ///< The largest absolute error.
  double relative = 0;  ///< The largest error as a fraction of the expected magnitude.
};

/// Returns the error in units in the last place of `got`'s type. `exact` may have a wider type. If only one of the two
/// is NaN or infinite, the error is infinite, or the largest `double` under -ffinite-math-only.
template <real_number T, class Exact> double ulp_error(const T& got, const Exact& exact) {
  using detail::wide_real;
  using bits = detail::float_bits<double>;
  constexpr auto max_error = std::bit_cast<double>(__FINITE_MATH_ONLY__ != 0 ? bits::max_finite : bits::max_number);
  const auto error = detail::ulps_between<T>(wide_real::of(got), wide_real::of(exact));
  return error && *error < max_error ? static_cast<double>(*error) : max_error;
}

/// Returns whether a value is within a tolerance of the expected one. Complex numbers, arrays, `vec`s and tuples are
/// compared member by member. Values that are not floating-point numbers must be `==`.
template <class Got, class Expected> bool is_close(const Got& got, const Expected& expected, tolerance within = {}) {
  WEFT_PRECISE_MATH
  if constexpr (real_number<Got>) {
    const auto wide = detail::wide_real::of(got), exact = detail::wide_real::of(expected);
    const auto ulps = detail::ulps_between<Got>(wide, exact);
    if (ulps && (*ulps <= within.ulps || wide.value == exact.template rounded_to<Got>().value)) return true;
    const long double error = std::abs(wide.value - exact.value);
    return wide.special.empty() && exact.special.empty() &&
           (error <= within.absolute || error <= within.relative * std::abs(exact.value));
  } else if constexpr (detail::complex_number<Got>) {
    within.absolute = std::max<double>(within.absolute, within.relative * std::hypot(expected.real(), expected.imag()));
    return is_close(got.real(), expected.real(), within) && is_close(got.imag(), expected.imag(), within);
  } else if constexpr (detail::tuple_like<Got>) {
    static_assert(std::tuple_size_v<Got> == std::tuple_size_v<Expected>,
                  "weft: these have different numbers of members");
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return (test::is_close(detail::member<I>(got), detail::member<I>(expected), within) && ...);
    }(std::make_index_sequence<std::tuple_size_v<Got>>{});
  } else {
    return got == expected;
  }
}

}  // namespace test

namespace detail {

/// Compares two ranges and describes the first differences. `name(out, i)` prints the name of element `i`.
template <class Got, class Expected, class Name>
test::result compare_elements(const Got& got, const Expected& expected, test::tolerance within, const Name& name) {
  constexpr std::size_t max_shown = 5;
  if (std::size(got) != std::size(expected))
    return test::result::failure("there are " + std::to_string(std::size(got)) + " elements, not " +
                                 std::to_string(std::size(expected)));
  std::ostringstream shown;
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < std::size(got); ++i) {
    if (test::is_close(got[i], expected[i], within) || ++wrong > max_shown) continue;
    name(shown << "\n  ", i);
    print(shown << " is ", got[i]);
    print(shown << ", not ", expected[i]);
    if constexpr (test::real_number<std::remove_cvref_t<decltype(got[i])>>)
      shown << " (" << std::setprecision(3) << test::ulp_error(got[i], expected[i]) << " ULP)";
  }
  if (wrong == 0) return {};
  return test::result::failure(std::to_string(wrong) + " of " + std::to_string(std::size(got)) +
                               (wrong > max_shown ? " differ, starting with:" : " differ:") + shown.str());
}

}  // namespace detail

namespace test {

/// Compares two ranges on the host element by element, and describes the first differences. The expected elements may
/// have a wider type.
template <class Got, class Expected> result compare(const Got& got, const Expected& expected, tolerance within = {}) {
  static_assert(!any_buffer<Got> && !any_buffer<Expected>, "weft: pass the queue first to compare a buffer");
  return detail::compare_elements(got, expected, within,
                                  [](std::ostream& out, std::size_t i) { out << "element " << i; });
}

/// Waits for the queue, and compares two buffers, slices of buffers or contiguous host ranges element by element.
template <contiguous_storage Got, contiguous_storage Expected>
result compare(const queue& q, Got&& got, Expected&& expected, tolerance within = {}) {
  return test::compare(q.read(got), q.read(expected), within);
}

}  // namespace test
}  // namespace weft
