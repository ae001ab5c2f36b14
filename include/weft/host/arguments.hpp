// Turns a kernel and its arguments into one callable object, which is the argument block.
#pragma once

#include <weft/host/integers.hpp>
#include <weft/host/ranges.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace weft::detail {

template <class... T> struct type_list {};

template <class Function> struct signature {};
template <class Result, bool NoThrow, class... P> struct signature<Result (*)(P...) noexcept(NoThrow)> {
  using result = Result;
  using parameters = type_list<P...>;
};
template <class Result, class Class, bool NoThrow, class... P>
struct signature<Result (Class::*)(P...) noexcept(NoThrow)> : signature<Result (*)(P...)> {};
template <class Result, class Class, bool NoThrow, class... P>
struct signature<Result (Class::*)(P...) const noexcept(NoThrow)> : signature<Result (*)(P...)> {};
template <class Callable>
  requires requires { &Callable::operator(); }
struct signature<Callable> : signature<decltype(&Callable::operator())> {};

/// The type that a kernel's `auto` parameter receives for an argument: a span for a buffer, and otherwise its own type.
template <class Argument> struct deduced {
  using type = std::decay_t<Argument>;
};
template <any_buffer Argument> struct deduced<Argument> {
  using type = std::span<element_type_of<Argument>>;
};

template <class Kernel, class... Arguments> constexpr auto parameters_of() {
  if constexpr (requires { typename signature<Kernel>::parameters; }) {
    static_assert(std::is_void_v<typename signature<Kernel>::result>, "weft: a kernel returns void");
    return typename signature<Kernel>::parameters{};
  } else {
    return type_list<typename deduced<Arguments>::type...>{};
  }
}

template <class Argument, class Value> constexpr bool converts_to() {
  if constexpr (any_buffer<Argument>) {
    return std::is_convertible_v<std::span<element_type_of<Argument>>, Value> ||
           (std::is_convertible_v<element_type_of<Argument>*, Value> && !std::is_arithmetic_v<Value>);
  } else {
    return std::is_convertible_v<Argument, Value>;
  }
}

/// Whether a kernel's parameter accepts an argument. If not, it fails with one short message and returns false, so that
/// no other error follows.
template <std::size_t Position, class Parameter, class Argument> constexpr bool accepts() {
  using value = std::remove_cvref_t<Parameter>;
  constexpr bool by_value =
      !std::is_lvalue_reference_v<Parameter> || std::is_const_v<std::remove_reference_t<Parameter>>;
  constexpr bool copyable = device_copyable<value> && !std::is_array_v<value>;
  constexpr bool on_host = host_container<Argument> && !std::is_same_v<std::remove_cvref_t<Argument>, value>;
  static_assert(by_value, "weft: a kernel cannot take a non-const reference; pass a pointer or span into a buffer");
  static_assert(!by_value || copyable,
                "weft: a kernel's parameter must be copyable as bytes; take a std::span "
                "in place of a container or a weft::buffer");
  static_assert(!by_value || !copyable || !on_host,
                "weft: this argument's elements are in host memory; copy them to a weft::buffer and pass that");
  static_assert(!by_value || !copyable || on_host || converts_to<Argument, value>(),
                "weft: this argument does not convert to the kernel's parameter");
  return by_value && copyable && !on_host && converts_to<Argument, value>();
}

template <std::size_t Position> struct argument_name {
  static constexpr char text[] = {'a',
                                  'r',
                                  'g',
                                  'u',
                                  'm',
                                  'e',
                                  'n',
                                  't',
                                  ' ',
                                  static_cast<char>('0' + (Position < 10 ? Position : Position / 10 % 10)),
                                  static_cast<char>(Position < 10 ? 0 : '0' + Position % 10),
                                  0};
};

template <std::size_t Position, class Value, class Argument> Value convert(Argument&& argument) {
  if constexpr (any_buffer<Argument>) {
    if constexpr (std::is_convertible_v<std::span<element_type_of<Argument>>, Value>) {
      return argument.span();
    } else {
      return argument.data();
    }
  } else if constexpr (integer_like<std::remove_cvref_t<Argument>> && std::numeric_limits<Value>::is_integer &&
                       !std::is_same_v<Value, bool>) {
    return checked_cast<Value>(argument, argument_name<Position>::text);
  } else {
    return std::forward<Argument>(argument);
  }
}

template <std::size_t Index, class Value> struct stored_argument {
  Value value;
};

/// Stands for a kernel that is known at compile time, and takes no room in the block.
template <auto Kernel> struct named_kernel {
  template <class... Values> void operator()(Values&&... values) const { Kernel(std::forward<Values>(values)...); }
};

template <class Kernel, class Indices, class... Values> struct bound_kernel;

template <class Kernel, std::size_t... Index, class... Values>
struct bound_kernel<Kernel, std::index_sequence<Index...>, Values...> : stored_argument<Index, Values>... {
  void operator()() { kernel(static_cast<Values&&>(this->stored_argument<Index, Values>::value)...); }

  [[no_unique_address]] Kernel kernel;
};

/// What `bind` returns after a compile error, so that no other error follows.
struct rejected_kernel {
  void operator()() const {}
};

template <class Kernel, class... Parameters, std::size_t... Index, class... Arguments>
auto bind(const Kernel& kernel, type_list<Parameters...>, std::index_sequence<Index...> indices,
          Arguments&&... arguments) {
  if constexpr (sizeof...(Parameters) != sizeof...(Arguments)) {
    static_assert(sizeof...(Parameters) == sizeof...(Arguments), "weft: wrong number of arguments for this kernel");
    return rejected_kernel{};
  } else if constexpr ((accepts<Index + 1, Parameters, Arguments>() && ...)) {
    return bound_kernel<Kernel, decltype(indices), std::remove_cvref_t<Parameters>...>{
        {convert<Index + 1, std::remove_cvref_t<Parameters>>(std::forward<Arguments>(arguments))}..., kernel};
  } else {
    return rejected_kernel{};
  }
}

template <auto Kernel, class... Arguments> auto bind_function(Arguments&&... arguments) {
  return detail::bind(named_kernel<Kernel>{}, parameters_of<std::remove_const_t<decltype(Kernel)>, Arguments...>(),
                      std::index_sequence_for<Arguments...>{}, std::forward<Arguments>(arguments)...);
}

template <class Kernel, class... Arguments> auto bind_object(const Kernel& kernel, Arguments&&... arguments) {
  return detail::bind(kernel, parameters_of<Kernel, Arguments...>(), std::index_sequence_for<Arguments...>{},
                      std::forward<Arguments>(arguments)...);
}

template <class Kernel, class... Parameters>
bound_kernel<Kernel, std::index_sequence_for<Parameters...>, std::remove_cvref_t<Parameters>...> block_with(
    type_list<Parameters...>);

/// The types that `bind_function` and `bind_object` return for a kernel with no `auto` parameters.
template <auto Kernel>
using block_of_function =
    decltype(block_with<named_kernel<Kernel>>(parameters_of<std::remove_const_t<decltype(Kernel)>>()));
template <class Kernel> using block_of_object = decltype(block_with<Kernel>(parameters_of<Kernel>()));

template <class Kernel> constexpr bool is_launchable() {
  constexpr bool object = std::is_class_v<Kernel>;
  static_assert(object,
                "weft: name a function as a template argument, as in q.launch<function>(grid, ...), or call "
                "it from a lambda");
  static_assert(!object || device_copyable<Kernel>,
                "weft: a kernel's captures must be copyable as bytes; capture a buffer's "
                "span() or data() in place of a container");
  return object && device_copyable<Kernel>;
}

}  // namespace weft::detail
