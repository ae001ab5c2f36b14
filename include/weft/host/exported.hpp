// Marks kernels for `weft module` to collect.
#pragma once

#include <weft/host/loaded_kernel.hpp>

namespace weft {

/// The name of an exported kernel, as a template argument. A string literal converts to it.
template <std::size_t Size> struct export_name {
  static_assert(Size > 1, "weft: an exported kernel needs a name");

  /// Copies a string literal, which must not be empty.
  constexpr export_name(const char (&given)[Size]) {
    for (std::size_t i = 0; i < Size; ++i) text[i] = given[i];
  }

  /// The name, with its terminating zero.
  char text[Size] = {};
};

namespace detail {

/// A tuple whose members' offsets are known at compile time.
template <class... Values> struct value_list {
  template <auto Kernel, class... Earlier> void call(Earlier&... earlier) { Kernel(std::move(earlier)...); }
  static constexpr void describe(abi::parameter* /*next*/, std::size_t /*offset*/) {}
};

template <class First, class... Rest> struct value_list<First, Rest...> {
  template <auto Kernel, class... Earlier> void call(Earlier&... earlier) {
    rest.template call<Kernel>(earlier..., first);
  }

  static constexpr void describe(abi::parameter* next, std::size_t offset) {
    constexpr std::size_t alignment = alignof(value_list<Rest...>);
    *next = {type_of<First>, static_cast<std::uint32_t>(offset)};
    value_list<Rest...>::describe(next + 1, offset + (sizeof(First) + alignment - 1) / alignment * alignment);
  }

  First first;
  value_list<Rest...> rest;
};

template <auto Kernel, class... Values> struct exported_block {
  void operator()() { values.template call<Kernel>(); }

  value_list<Values...> values;
};

/// The types and offsets of a kernel's parameters. The array has a spare element, since it cannot be empty.
template <class... Values> struct parameter_table {
  constexpr parameter_table() { value_list<Values...>::describe(all, 0); }

  abi::parameter all[sizeof...(Values) + 1] = {};
};

template <export_name Name, auto Kernel, class... Parameters> abi::kernel* export_with(type_list<Parameters...>) {
  if constexpr ((accepts<1, Parameters, std::remove_cvref_t<Parameters>>() && ...)) {
    using block = exported_block<Kernel, std::remove_cvref_t<Parameters>...>;
    static constexpr auto name = Name;
    static constexpr parameter_table<std::remove_cvref_t<Parameters>...> table;
    return builtin::kernel(&entry<block>, sizeof(block), alignof(block), name.text, table.all, sizeof...(Parameters));
  }
  return nullptr;
}

}  // namespace detail

/// Puts a kernel into the object file under a name, for `weft module` to collect. Instantiate it explicitly, as in
/// `template class weft::exported<"blur", blur<3>>;`.
template <export_name Name, auto Kernel> class exported {
  [[gnu::used]] static detail::abi::kernel* code() {
    return detail::export_with<Name, Kernel>(detail::parameters_of<std::remove_const_t<decltype(Kernel)>>());
  }
};

}  // namespace weft
