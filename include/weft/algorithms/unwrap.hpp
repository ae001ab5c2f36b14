// Turns a range into an accessor. A standard view and its iterators may point to objects on the host's stack, so the
// common views are taken apart down to the arrays beneath them. Nothing here reads an element.
#pragma once

#include <weft/algorithms/accessors.hpp>

#include <ranges>

namespace weft::detail::algorithms {

template <any_range Range> size_t size_of(Range& range) {
  if constexpr (any_buffer<Range> || any_view<std::remove_const_t<Range>>) {
    return range.size();
  } else {
    return static_cast<size_t>(std::ranges::size(range));
  }
}

/// Returns the member of a standard view that is a `T` or wraps one. The standard gives no access to a view's function,
/// but this builtin passes on the address of every member that is a class.
template <class T, class View> const T& member_of(const View& view) {
  const T* found = nullptr;
  const auto consider = [&]<class Member>(const Member& member) {
    if constexpr (std::is_pointer_v<Member> && std::is_class_v<std::remove_pointer_t<Member>>) {
      if constexpr (std::is_same_v<Member, const T*>) {
        found = member;
      } else if constexpr (requires { requires std::is_same_v<decltype(**member), const T&>; }) {
        found = std::addressof(**member);
      }
    }
  };
  // NOLINTNEXTLINE(readability-redundant-parentheses): they are in what the builtin expands to
  __builtin_dump_struct(&view, [&](const auto&... printed) { (consider(printed), ...); });
  if (found == nullptr) throw error(errc::unsupported, "weft cannot take this standard library's views apart");
  return *found;
}

/// The accessor of a range that Weft does not know, through its iterator.
template <class Iterator> struct iterated {
  using value_type = copy_of<std::iter_value_t<Iterator>>;

  decltype(auto) operator[](ptrdiff_t index) const { return first[index]; }
  iterated operator+(ptrdiff_t offset) const { return {first + offset}; }

  Iterator first;
};

/// The accessor of a view that Weft does not know. Its iterators may point to the view, so the kernel gets a copy.
template <class View> struct copied_view {
  using value_type = value_type_of<View>;

  decltype(auto) operator[](ptrdiff_t index) const { return std::ranges::begin(view)[start + index]; }
  copied_view operator+(ptrdiff_t offset) const { return {view, start + offset}; }

  mutable View view;
  ptrdiff_t start = 0;
};

template <class Accessor> strided<Accessor> reversed(const Accessor& items, size_t size) {
  return {items + static_cast<ptrdiff_t>(size == 0 ? 0 : size - 1), -1};
}

template <class Iterator> auto accessor_at(const Iterator& first) {
  if constexpr (std::contiguous_iterator<Iterator>) {
    return std::to_address(first);
  } else if constexpr (requires { first.accessor(); }) {
    return first.accessor();
  } else if constexpr (requires { requires std::is_same_v<Iterator, std::reverse_iterator<decltype(first.base())>>; }) {
    return strided<decltype(accessor_at(first.base()))>{accessor_at(first.base()) + -1, -1};
  } else {
    return iterated<Iterator>{first};
  }
}

/// Each specialisation's `unwrap` returns the accessor of one kind of view.
template <class View> struct view_parts {
  template <class Range> static auto unwrap(Range& range) {
    if constexpr (requires { typename View::allocator_type; }) {
      static_assert(may_be_unified<typename View::allocator_type>,
                    "weft: this range's elements are in host memory; copy them to a weft::buffer and pass that");
      return accessor_at(std::ranges::begin(range));
    } else if constexpr (std::ranges::enable_borrowed_range<View>) {
      return accessor_at(std::ranges::begin(range));
    } else {
      static_assert(device_copyable<View>, "weft: a view of your own must be copyable as bytes");
      return copied_view<View>{range};
    }
  }
};

template <class Range> auto accessor_of(Range& range) {
  using plain = std::remove_const_t<Range>;
  if constexpr (contiguous_storage<Range>) {
    static_assert(!host_container<Range> || std::ranges::enable_view<plain>,
                  "weft: this range's elements are in host memory; copy them to a weft::buffer and pass that");
    return span_of(range).data();
  } else {
    return view_parts<plain>::unwrap(range);
  }
}

template <class View> auto accessor_of_base(const View& view) {
  static_assert(
      requires { view.base(); }, "weft: this view owns its container; keep the container in a variable of its own");
  auto&& base = view.base();
  return accessor_of(base);
}

struct as_its_base {
  template <class View> static auto unwrap(const View& view) { return accessor_of_base(view); }
};

template <class Base> struct view_parts<std::ranges::ref_view<Base>> : as_its_base {};
template <class Base> struct view_parts<std::ranges::take_view<Base>> : as_its_base {};
template <class Base> struct view_parts<std::ranges::common_view<Base>> : as_its_base {};

template <class T, layout Layout> struct view_parts<view<T, 1, Layout>> {
  static auto unwrap(const view<T, 1, Layout>& items) {
    if constexpr (Layout == layout::rows) {
      return items.data();
    } else {
      return strided<T*>{items.data(), items.stride(0)};
    }
  }
};

template <class T, class Bound> struct view_parts<std::ranges::iota_view<T, Bound>> {
  static counting<T> unwrap(const std::ranges::iota_view<T, Bound>& view) { return {*view.begin()}; }
};

template <class Base, class Function> struct view_parts<std::ranges::transform_view<Base, Function>> {
  static auto unwrap(const std::ranges::transform_view<Base, Function>& view) {
    return transformed<decltype(accessor_of_base(view)), Function>{accessor_of_base(view), member_of<Function>(view)};
  }
};

template <class Base> struct view_parts<std::ranges::drop_view<Base>> {
  template <class View> static auto unwrap(View& view) {
    Base base = view.base();
    return accessor_of(base) + static_cast<ptrdiff_t>(size_of(base) - size_of(view));
  }
};

template <class Base> struct view_parts<std::ranges::reverse_view<Base>> {
  template <class View> static auto unwrap(View& view) { return reversed(accessor_of_base(view), size_of(view)); }
};

template <size_t N> struct element_at {
  template <class Tuple> decltype(auto) operator()(Tuple&& tuple) const {
    return std::get<N>(std::forward<Tuple>(tuple));
  }
};

template <class Base, size_t N> struct view_parts<std::ranges::elements_view<Base, N>> {
  static auto unwrap(const std::ranges::elements_view<Base, N>& view) {
    return transformed<decltype(accessor_of_base(view)), element_at<N>>{accessor_of_base(view), {}};
  }
};

#ifdef __cpp_lib_ranges_zip
template <class... Bases> struct view_parts<std::ranges::zip_view<Bases...>> {
  static auto unwrap(const std::ranges::zip_view<Bases...>& view) {
    std::tuple<Bases...> bases = member_of<std::tuple<Bases...>>(view);
    return std::apply([](Bases&... base) { return zip_of(accessor_of(base)...); }, bases);
  }
};
#endif

#ifdef __cpp_lib_ranges_stride
template <class Base> struct view_parts<std::ranges::stride_view<Base>> {
  static auto unwrap(const std::ranges::stride_view<Base>& view) {
    return strided<decltype(accessor_of_base(view))>{accessor_of_base(view), static_cast<ptrdiff_t>(view.stride())};
  }
};
#endif

}  // namespace weft::detail::algorithms
