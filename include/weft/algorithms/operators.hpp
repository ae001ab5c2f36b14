// Users' callables as kernels hold them, and the types in which they accumulate.
#pragma once

#include <weft/algorithms/accessors.hpp>

#include <functional>
#include <limits>
#include <type_traits>

namespace weft::detail::algorithms {

template <class Function> struct callable {
  static_assert(std::is_class_v<Function>,
                "weft: a device cannot call through a pointer; give the algorithm a lambda that calls the function");
  static_assert(device_copyable<Function>,
                "weft: an operator's captures must be copyable as bytes; capture a "
                "buffer's span() or data() in place of a container");

  template <class... Arguments> auto operator()(const Arguments&... arguments) const { return function(arguments...); }

  mutable Function function;
};

template <class T, class Op> struct combiner {
  T operator()(const T& earlier, const T& later) const { return static_cast<T>(op(earlier, later)); }

  callable<Op> op;
};

/// Whether `Op` is one of the standard library's commutative operators, either transparent or on `T`.
template <class Op, class T> inline constexpr bool is_standard_operator = false;
template <template <class> class Op, class Operand, class T>
inline constexpr bool is_standard_operator<Op<Operand>, T> =
    (std::is_void_v<Operand> || std::is_same_v<Operand, T>) &&
    (std::is_same_v<Op<Operand>, std::plus<Operand>> || std::is_same_v<Op<Operand>, std::multiplies<Operand>> ||
     std::is_same_v<Op<Operand>, std::bit_and<Operand>> || std::is_same_v<Op<Operand>, std::bit_or<Operand>> ||
     std::is_same_v<Op<Operand>, std::bit_xor<Operand>>);

/// Whether an operator commutes and cannot observe which items it is given, so that a tile may be padded. Any other
/// operator is called only on real items.
template <class Op> inline constexpr bool allows_padding = false;
template <class T, class Op>
inline constexpr bool allows_padding<combiner<T, Op>> = std::is_arithmetic_v<T> && is_standard_operator<Op, T>;

/// Whether each lane may keep a total of its own. An operator that does not commute combines only neighbouring ranges
/// of items.
template <class Op> inline constexpr bool commutes = allows_padding<Op>;

template <class Less, class Key, template <class> class Functor, class RangeFunctor>
concept is_functor =
    std::is_same_v<Less, Functor<void>> || std::is_same_v<Less, Functor<Key>> || std::is_same_v<Less, RangeFunctor>;

template <class Less, class Key>
concept ascends = is_functor<Less, Key, std::less, std::ranges::less>;

template <class Less, class Key>
concept descends = is_functor<Less, Key, std::greater, std::ranges::greater>;

using count_adder = combiner<size_t, std::plus<>>;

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
    return std::type_identity<Element>{};  // For example, complex elements with an initial value of 0.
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

/// Whether `Out` is a wider form of `T`, and a class such as a complex number or a duration.
template <class Out, class T, class Op>
concept wider_class = !number<Out> && is_standard_operator<Op, Out> && std::is_convertible_v<T, Out> &&
                      std::is_same_v<std::common_type_t<T, Out>, Out> && std::is_invocable_r_v<Out, Op, Out, Out>;

template <class T, class Out, class Op> constexpr auto widen() {
  using std::type_identity;
  if constexpr (widens<T, Out>() || wider_class<Out, T, Op>) {
    return type_identity<Out>{};
  } else if constexpr (std::is_integral_v<T> && std::is_integral_v<Out>) {
    // A wider output is unsigned here. Modular arithmetic needs no sign, but a maximum does.
    constexpr bool is_wider = std::numeric_limits<Out>::digits > std::numeric_limits<T>::digits;
    using with_sign = std::conditional_t<(sizeof(Out) < 4), std::int32_t, std::int64_t>;
    return type_identity<
        std::conditional_t<is_wider, std::conditional_t<is_standard_operator<Op, Out>, Out, with_sign>, T>>{};
  } else if constexpr (std::is_integral_v<T> && any_float<Out>) {
    return type_identity<std::conditional_t<(sizeof(T) < 8), std::int64_t, T>>{};
  } else if constexpr (is_small_float<T> && number<Out>) {
    return type_identity<float>{};
  } else {
    return type_identity<T>{};
  }
}

/// The accumulator for values of `T` whose totals go to a range `Out`. A total that would fit in that range must not
/// overflow in the accumulator.
template <class T, class Out, class Op> using widened = decltype(widen<T, value_type_of<Out>, Op>())::type;

/// The inner product's multiplication, in the type of the sum.
template <class Init> struct wide_product {
  template <class A, class B> auto operator()(const A& a, const B& b) const {
    using T = accumulator_of<Init, decltype(a * b)>;
    if constexpr (number<A> && number<B> && number<T>) {
      return static_cast<T>(static_cast<T>(a) * static_cast<T>(b));
    } else {
      return a * b;
    }
  }
};

/// A map for a `source` that converts each item to `T`.
template <class T> struct convert_to {
  template <class Item> T operator()(const Item& item, size_t /*index*/) const { return static_cast<T>(item); }
};

/// A map for a `source` that calls a function on each item.
template <class T, class Function> struct apply {
  template <class Item> T operator()(const Item& item, size_t /*index*/) const {
    return static_cast<T>(function(item));
  }

  callable<Function> function;
};

/// A map for a `source` that calls a function on each item and the matching item of a second accessor.
template <class T, class Second, class Function> struct apply_with {
  template <class Item> T operator()(const Item& item, size_t index) const {
    return static_cast<T>(function(item, static_cast<const item_of<Second>&>(second[index])));
  }

  Second second;
  callable<Function> function;
};

template <class Function, class... Ranges>
using result_of = copy_of<std::invoke_result_t<Function&, const value_type_of<Ranges>&...>>;

}  // namespace weft::detail::algorithms
