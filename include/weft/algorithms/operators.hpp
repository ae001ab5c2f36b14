// Users' callables as kernels hold them, and the types in which they accumulate.
#pragma once

#include <weft/algorithms/plan.hpp>

#include <functional>
#include <limits>
#include <type_traits>

namespace weft::detail::algorithms {

template <class Function> struct callable {
  static_assert(std::is_class_v<Function>,
                "weft: a device cannot call through a pointer; give the algorithm a lambda that calls the function");
  static_assert(device_copyable<Function>,
                "weft: an operator's captures must be trivially copy-constructible and destructible; capture a "
                "buffer's span() or data() in place of a container");

  template <class... Arguments> auto operator()(const Arguments&... arguments) const { return function(arguments...); }

  mutable Function function;
};

template <class T, class Op> struct combiner {
  T operator()(const T& earlier, const T& later) const { return static_cast<T>(op(earlier, later)); }

  callable<Op> op;
};

/// A commutative operator lets each lane keep a total of its own.
template <class Op> inline constexpr bool commutes = false;
template <class T, template <class> class Op, class Operand>
inline constexpr bool commutes<combiner<T, Op<Operand>>> =
    std::is_arithmetic_v<T> && (std::is_void_v<Operand> || std::is_same_v<Operand, T>) &&
    (std::is_same_v<Op<Operand>, std::plus<Operand>> || std::is_same_v<Op<Operand>, std::multiplies<Operand>> ||
     std::is_same_v<Op<Operand>, std::bit_and<Operand>> || std::is_same_v<Op<Operand>, std::bit_or<Operand>> ||
     std::is_same_v<Op<Operand>, std::bit_xor<Operand>>);

using count_adder = combiner<size_t, std::plus<>>;

template <class T> inline constexpr bool is_small_float = false;
template <class Format> inline constexpr bool is_small_float<small_float<Format>> = true;

template <class T>
concept any_float = std::is_floating_point_v<T> || is_small_float<T>;

template <class T>
concept number = std::is_integral_v<T> || any_float<T>;

template <class Init, class Element> constexpr auto accumulator() {
  if constexpr (is_small_float<Init> && is_small_float<Element> && !std::is_same_v<Init, Element>) {
    return std::type_identity<float>{};
  } else if constexpr (number<Init> && number<Element>) {
    return std::common_type<Init, Element>{};
  } else if constexpr (number<Init> && std::is_convertible_v<Init, Element> && !std::is_convertible_v<Element, Init>) {
    return std::type_identity<Element>{};  // As for complex numbers and 0.
  } else {
    return std::type_identity<Init>{};
  }
}

template <class Init, class Element> using accumulator_of = decltype(accumulator<Init, Element>())::type;

/// Whether `To` holds every value of `From`.
template <class From, class To> constexpr bool widens() {
  if constexpr (number<From> && number<To>) {
    using from = std::numeric_limits<From>;
    using to = std::numeric_limits<To>;
    return to::digits >= from::digits && to::max_exponent >= from::max_exponent && (to::is_signed || !from::is_signed);
  } else {
    return false;
  }
}

/// Maps of a `source`, which take an item and its index.
template <class T> struct convert_to {
  template <class Item> T operator()(const Item& item, size_t /*index*/) const { return static_cast<T>(item); }
};

template <class T, class Function> struct apply {
  template <class Item> T operator()(const Item& item, size_t /*index*/) const {
    return static_cast<T>(function(item));
  }

  callable<Function> function;
};

template <class T, class Second, class Function> struct apply_with {
  template <class Item> T operator()(const Item& item, size_t index) const {
    return static_cast<T>(function(item, second[index]));
  }

  const Second* second;
  callable<Function> function;
};

template <class Function, class... Ranges>
using result_of = std::remove_cvref_t<std::invoke_result_t<Function&, const value_of<Ranges>&...>>;

}  // namespace weft::detail::algorithms
