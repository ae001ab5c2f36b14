// The form in which a standard algorithm's iterators and functions go to a kernel. Each one that cannot go there
// becomes a type that cannot be copied as bytes, and so does any lambda that captures it.
#pragma once

#include <weft/algorithms.hpp>

#include <functional>
#include <iterator>
#include <vector>

namespace weft::detail::stdpar {

template <class... T>
concept plain = ((std::is_trivially_copy_constructible_v<T> && std::is_trivially_destructible_v<T>) && ...);

struct stays_on_host {
  stays_on_host() = default;
  stays_on_host(const stays_on_host& /*other*/) {}
};

template <class Iterator> using value_of = std::iterator_traits<Iterator>::value_type;
template <class Iterator> using difference_of = std::iterator_traits<Iterator>::difference_type;

/// Programs' own counting iterators seldom have all that the concept asks for, and views' lack the category.
template <class Iterator>
concept random_access =
    std::random_access_iterator<Iterator> ||
    std::is_base_of_v<std::random_access_iterator_tag, typename std::iterator_traits<Iterator>::iterator_category>;

template <class Iterator> size_t count_of(const Iterator& first, const Iterator& last) {
  if constexpr (random_access<Iterator>) {
    return static_cast<size_t>(last - first);
  } else {
    return static_cast<size_t>(std::distance(first, last));
  }
}

template <class Size> size_t count_of(const Size& count) {
  const auto number = static_cast<long long>(count);
  return number > 0 ? static_cast<size_t>(number) : 0;
}

template <class Iterator> Iterator advanced(Iterator at, size_t count) {
  if constexpr (!random_access<Iterator>) {
    for (; count != 0; --count) ++at;
  } else if constexpr (requires { at += difference_of<Iterator>(); }) {
    at += static_cast<difference_of<Iterator>>(count);
  } else {
    return at + static_cast<difference_of<Iterator>>(count);
  }
  return at;
}

/// The bytes of an iterator that has a written copy constructor, as libstdc++'s reverse iterators do. A kernel runs
/// that constructor on them, while the original is still alive.
template <class Iterator> struct iterator_bytes {
  iterator_bytes(const Iterator& original) {
    __builtin_memcpy(bytes, static_cast<const void*>(&original), sizeof bytes);
  }
  operator const Iterator&() const { return *reinterpret_cast<const Iterator*>(bytes); }

  alignas(Iterator) std::byte bytes[sizeof(Iterator)];
};

/// `*cursor[i]` is element `i`. The iterator in between lives until the end of the expression, since it may hold what
/// the element refers to.
template <class Iterator> struct cursor {
  Iterator operator[](size_t index) const { return stdpar::advanced<Iterator>(first, index); }

  std::conditional_t<!plain<Iterator> && std::is_trivially_destructible_v<Iterator>, iterator_bytes<Iterator>, Iterator>
      first;
};

template <class Iterator> struct host_cursor : cursor<Iterator>, stays_on_host {};

template <class Iterator> auto reading(const Iterator& first) {
  if constexpr (std::contiguous_iterator<Iterator>) {
    return cursor<decltype(std::to_address(first))>{std::to_address(first)};
  } else if constexpr (random_access<Iterator>) {
    return cursor<Iterator>{first};
  } else {
    return host_cursor<Iterator>{{first}, {}};
  }
}

/// Neighbouring elements of a `std::vector<bool>` share a word, so threads cannot write them independently.
template <class Iterator> auto writing(const Iterator& first) {
  if constexpr (requires { (*first).flip(); } && std::is_same_v<value_of<Iterator>, bool>) {
    return host_cursor<Iterator>{{first}, {}};
  } else {
    return stdpar::reading(first);
  }
}

/// Each thread has its own copy of a function, whose call need not be const.
template <class Function> struct copied_function {
  template <class... Arguments> decltype(auto) operator()(Arguments&&... arguments) const {
    return function(std::forward<Arguments>(arguments)...);
  }

  mutable Function function;
};

/// Returns a function as a kernel takes it. One that owns memory or is large stays on the caller's stack.
template <class Function> auto hold(Function& function) {
  if constexpr (plain<Function> && sizeof(Function) <= 1024) {
    return copied_function<Function>{function};
  } else {
    return copied_function<std::reference_wrapper<Function>>{function};
  }
}

template <class Op, class T, template <class> class... Functors>
concept one_of = ((std::is_same_v<Op, Functors<T>> || std::is_same_v<Op, Functors<void>>) || ...);

/// As `hold`, but leaves alone the standard's operators on numbers, for which Weft has faster kernels.
template <class T, class Op> auto hold_operator(Op& op) {
  if constexpr (std::is_arithmetic_v<T> &&
                (one_of<Op, T, std::plus, std::multiplies, std::bit_and, std::bit_or, std::bit_xor, std::less,
                        std::greater, std::equal_to> ||
                 std::is_same_v<Op, std::ranges::less> || std::is_same_v<Op, std::ranges::greater>)) {
    return op;
  } else {
    return stdpar::hold(op);
  }
}

/// Returns the elements as one of Weft's ranges.
template <class Iterator> auto values(const cursor<Iterator>& from, size_t count) {
  if constexpr (std::is_pointer_v<Iterator>) {
    return std::span(from.first, count);
  } else {
    return views::tabulate(count, [from](size_t i) -> value_of<Iterator> { return *from[i]; });
  }
}

template <class Iterator, class T>
concept points_to = std::is_same_v<Iterator, T*>;

}  // namespace weft::detail::stdpar
