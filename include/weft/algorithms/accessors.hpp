// How a kernel reaches the items of a range. An accessor is a pointer, or a small object that likewise has `[index]`
// and
// `+ offset`. It is copyable as bytes, and may not be assignable.
#pragma once

#include <weft/algorithms/config.hpp>

#include <functional>
#include <tuple>

namespace weft::detail::algorithms {

using std::ptrdiff_t;

template <class Accessor> struct accessor_item : std::type_identity<typename Accessor::value_type> {};
template <class T> struct accessor_item<T*> : std::remove_const<T> {};

/// The type that holds a copy of an accessor's item.
template <class Accessor> using item_of = accessor_item<std::remove_cvref_t<Accessor>>::type;

template <class Accessor> using reference_of = decltype(std::declval<const Accessor&>()[0]);

/// The accessor of a span or of an operand.
template <class Operand> using accessor_in = std::remove_cvref_t<decltype(std::declval<const Operand&>().data())>;

template <class Operand> using item_in = item_of<accessor_in<Operand>>;

template <class Reference> inline constexpr bool is_writable = false;
template <class T> inline constexpr bool is_writable<T&> = !std::is_const_v<T>;
template <class... T> inline constexpr bool is_writable<std::tuple<T...>> = (is_writable<T> && ...);
template <class A, class B> inline constexpr bool is_writable<std::pair<A, B>> = is_writable<A> && is_writable<B>;

template <class Accessor, class Index> item_of<Accessor> load_item(const Accessor& from, Index index) {
  return from[index];
}

template <class Accessor, class Index> void store_item(const Accessor& to, Index index, const item_of<Accessor>& item) {
  if constexpr (std::is_reference_v<reference_of<Accessor>>) {
    overwrite(to[index], item);
  } else {
    to[index] = item;
  }
}

/// Calls `visit(pointer, step)` for each array that is known to lie beneath an accessor. Item `i` uses
/// `pointer[i * step]`.
template <class Accessor, class Visit> void visit_arrays(Accessor& items, ptrdiff_t step, const Visit& visit) {
  if constexpr (std::is_pointer_v<Accessor>) {
    visit(items, step);
  } else if constexpr (requires { items.visit(step, visit); }) {
    items.visit(step, visit);
  }
}

/// Whether an accessor may use memory that `visit_arrays` does not find.
template <class Accessor> inline constexpr bool hides_arrays = true;
template <class T> inline constexpr bool hides_arrays<T*> = false;

/// Whether any array is known to lie beneath an accessor.
template <class Accessor> inline constexpr bool has_arrays = std::is_pointer_v<Accessor>;

/// The values that rise by one from `first`.
template <class T> struct counting {
  using value_type = T;

  T operator[](ptrdiff_t index) const {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(static_cast<unsigned_of<sizeof(T)>>(first) + static_cast<unsigned_of<sizeof(T)>>(index));
    } else {
      return static_cast<T>(first + index);
    }
  }
  counting operator+(ptrdiff_t offset) const { return {(*this)[offset]}; }

  T first;
};

template <class T> inline constexpr bool hides_arrays<counting<T>> = false;

/// Every `step`th item of another accessor. A negative step goes backwards.
template <class Base> struct strided {
  using value_type = item_of<Base>;

  decltype(auto) operator[](ptrdiff_t index) const { return base[index * step]; }
  strided operator+(ptrdiff_t offset) const { return {base + offset * step, step}; }
  template <class Visit> void visit(ptrdiff_t outer, const Visit& use) { visit_arrays(base, outer * step, use); }

  Base base;
  ptrdiff_t step;
};

template <class Base> inline constexpr bool hides_arrays<strided<Base>> = hides_arrays<Base>;
template <class Base> inline constexpr bool has_arrays<strided<Base>> = has_arrays<Base>;

/// The results of a function, or of a pointer to a member, on the items of another accessor.
template <class Base, class Function> struct transformed {
  static_assert(device_copyable<Function>,
                "weft: the captures of a view's function must be copyable as bytes; capture a "
                "buffer's span() or data() in place of a container");

  using result = std::invoke_result_t<Function&, reference_of<Base>>;
  using value_type = copy_of<result>;
  /// Whether the result may refer to a part of a temporary item.
  static constexpr bool may_dangle =
      std::is_rvalue_reference_v<result> ||
      (std::is_class_v<reference_of<Base>> && std::is_const_v<std::remove_reference_t<result>>);

  std::conditional_t<may_dangle, value_type, result> operator[](ptrdiff_t index) const {
    return std::invoke(function, base[index]);
  }
  transformed operator+(ptrdiff_t offset) const { return {base + offset, function}; }
  template <class Visit> void visit(ptrdiff_t step, const Visit& use) { visit_arrays(base, step, use); }

  Base base;
  mutable Function function;
};

// A function reaches other memory through its captures or, if it is given mere indices, through globals.
template <class Base, class Function>
inline constexpr bool hides_arrays<transformed<Base, Function>> =
    hides_arrays<Base> || !has_arrays<Base> ||
    !(std::is_empty_v<Function> || std::is_member_object_pointer_v<Function>);
template <class Base, class Function> inline constexpr bool has_arrays<transformed<Base, Function>> = has_arrays<Base>;

/// Tuples of the items that several accessors have at one index.
template <class... Parts> struct zipped {
  using value_type = std::tuple<item_of<Parts>...>;

  auto operator[](ptrdiff_t index) const {
    return std::apply([&](const Parts&... part) { return std::tuple<reference_of<Parts>...>(part[index]...); }, parts);
  }
  zipped operator+(ptrdiff_t offset) const {
    return std::apply([&](const Parts&... part) { return zipped{std::tuple<Parts...>(part + offset...)}; }, parts);
  }
  template <class Visit> void visit(ptrdiff_t step, const Visit& use) {
    std::apply([&](Parts&... part) { (visit_arrays(part, step, use), ...); }, parts);
  }

  std::tuple<Parts...> parts;
};

template <class... Parts> zipped<Parts...> zip_of(const Parts&... parts) { return {std::tuple<Parts...>(parts...)}; }

template <class... Parts> inline constexpr bool hides_arrays<zipped<Parts...>> = (hides_arrays<Parts> || ...);
template <class... Parts> inline constexpr bool has_arrays<zipped<Parts...>> = (has_arrays<Parts> || ...);

}  // namespace weft::detail::algorithms
