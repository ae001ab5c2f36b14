// Thrust's tuples and function objects.
#pragma once
#pragma GCC system_header

#include "../cuda/functional"

#include <algorithm>
#include <tuple>
#include <utility>

namespace thrust {

using std::bit_and, std::bit_or, std::bit_xor, std::divides, std::minus, std::modulus, std::multiplies, std::negate,
    std::plus;
using std::equal_to, std::greater, std::greater_equal, std::less, std::less_equal, std::not_equal_to;
using std::get, std::make_pair, std::make_tuple, std::pair, std::tie, std::tuple, std::tuple_element, std::tuple_size;
using std::logical_and, std::logical_not, std::logical_or, std::not_fn;
using std::max, std::min, std::swap, ::cuda::maximum, ::cuda::minimum;

template <class T> struct identity {
  T operator()(const T& x) const { return x; }
};
template <class Argument, class Result> struct unary_function {
  using argument_type = Argument;
  using result_type = Result;
};
template <class First, class Second, class Result> struct binary_function {
  using result_type = Result;
};

/// Calls a function with the elements of a tuple.
template <class Function> struct zip_function {
  template <class... Each> decltype(auto) operator()(const tuple<Each...>& row) const {
    return std::apply(Function(function), row);
  }
  Function function;
};
template <class Function> zip_function<Function> make_zip_function(Function function) { return {function}; }

namespace placeholders {

/// A function object that operators combine with others, and with constants.
template <class Function> struct expression {
  template <class... Arguments> decltype(auto) operator()(Arguments&&... arguments) const {
    return function(arguments...);
  }
  Function function;
};

template <class T> inline constexpr bool is_expression = false;
template <class Function> inline constexpr bool is_expression<expression<Function>> = true;

template <class T> decltype(auto) evaluate(const T& operand, auto&... arguments) {
  if constexpr (is_expression<T>) {
    return operand(arguments...);
  } else {
    return operand;
  }
}

template <int Index> struct argument {
  auto& operator()(auto&... arguments) const { return get<Index>(std::tie(arguments...)); }
};
inline constexpr expression<argument<0>> _1;
inline constexpr expression<argument<1>> _2;
inline constexpr expression<argument<2>> _3;
inline constexpr expression<argument<3>> _4;

#define WEFT_THRUST_UNARY(sign)                                                  \
  template <class F> auto operator sign(expression<F> x) {                       \
    return expression{[x](auto&... arguments) { return sign x(arguments...); }}; \
  }
#define WEFT_THRUST_BINARY(sign)                                                                          \
  template <class X, class Y>                                                                             \
    requires(is_expression<X> || is_expression<Y>)                                                        \
  auto operator sign(X x, Y y) {                                                                          \
    return expression{                                                                                    \
        [x, y](auto&... arguments) { return evaluate(x, arguments...) sign evaluate(y, arguments...); }}; \
  }
#define WEFT_THRUST_WITH_AND_WITHOUT_EQUALS(sign) WEFT_THRUST_BINARY(sign) WEFT_THRUST_BINARY(sign## =)
WEFT_THRUST_UNARY(-)
WEFT_THRUST_UNARY(!)
WEFT_THRUST_UNARY(~)
WEFT_THRUST_WITH_AND_WITHOUT_EQUALS(+)
WEFT_THRUST_WITH_AND_WITHOUT_EQUALS(-)
WEFT_THRUST_WITH_AND_WITHOUT_EQUALS(*)
WEFT_THRUST_WITH_AND_WITHOUT_EQUALS(/)
WEFT_THRUST_WITH_AND_WITHOUT_EQUALS(%)
WEFT_THRUST_WITH_AND_WITHOUT_EQUALS(&)
WEFT_THRUST_WITH_AND_WITHOUT_EQUALS(|)
WEFT_THRUST_WITH_AND_WITHOUT_EQUALS(^)
WEFT_THRUST_WITH_AND_WITHOUT_EQUALS(<<)
WEFT_THRUST_WITH_AND_WITHOUT_EQUALS(>>)
WEFT_THRUST_WITH_AND_WITHOUT_EQUALS(<)
WEFT_THRUST_WITH_AND_WITHOUT_EQUALS(>)
WEFT_THRUST_BINARY(==)
WEFT_THRUST_BINARY(!=)
WEFT_THRUST_BINARY(&&)
WEFT_THRUST_BINARY(||)
#undef WEFT_THRUST_WITH_AND_WITHOUT_EQUALS
#undef WEFT_THRUST_BINARY
#undef WEFT_THRUST_UNARY

}  // namespace placeholders

}  // namespace thrust
