// The views that C++20 lacks: zip, stride and tabulate. They mix with the standard ones, and take buffers too.
#pragma once

#include <weft/algorithms/items.hpp>
#include <weft/algorithms/unwrap.hpp>

#include <compare>

namespace weft::detail::algorithms {

/// An iterator that holds its accessor as bytes, which makes it assignable even if the accessor holds a lambda.
template <class Accessor> class accessor_iterator {
 public:
  using reference = reference_of<Accessor>;
  // Before C++23, a tuple of const references has no common reference with a tuple of values.
  using value_type = std::conditional_t<std::common_reference_with<reference&&, item_of<Accessor>&>, item_of<Accessor>,
                                        std::remove_cvref_t<reference>>;
  using difference_type = ptrdiff_t;
  using iterator_category = std::random_access_iterator_tag;

  accessor_iterator() = default;
  explicit accessor_iterator(const Accessor& items) { items_.set(0, items); }

  Accessor accessor() const { return items_[0] + index_; }

  reference operator*() const { return items_[0][index_]; }
  reference operator[](ptrdiff_t offset) const { return items_[0][index_ + offset]; }

  accessor_iterator& operator+=(ptrdiff_t offset) {
    index_ += offset;
    return *this;
  }
  accessor_iterator& operator-=(ptrdiff_t offset) { return *this += -offset; }
  accessor_iterator& operator++() { return *this += 1; }
  accessor_iterator& operator--() { return *this -= 1; }
  accessor_iterator operator++(int) { return std::exchange(*this, *this + 1); }
  accessor_iterator operator--(int) { return std::exchange(*this, *this - 1); }

  friend accessor_iterator operator+(accessor_iterator at, ptrdiff_t offset) { return at += offset; }
  friend accessor_iterator operator+(ptrdiff_t offset, accessor_iterator at) { return at += offset; }
  friend accessor_iterator operator-(accessor_iterator at, ptrdiff_t offset) { return at -= offset; }
  friend ptrdiff_t operator-(const accessor_iterator& a, const accessor_iterator& b) { return a.index_ - b.index_; }
  friend bool operator==(const accessor_iterator& a, const accessor_iterator& b) { return a.index_ == b.index_; }
  friend auto operator<=>(const accessor_iterator& a, const accessor_iterator& b) { return a.index_ <=> b.index_; }

 private:
  raw_array<Accessor, 1> items_ = {};
  ptrdiff_t index_ = 0;
};

template <class Accessor> auto view_of(const Accessor& items, size_t size) {
  const accessor_iterator<Accessor> first(items);
  return std::ranges::subrange(first, first + static_cast<ptrdiff_t>(size));
}

template <class Range> auto borrowed_accessor(Range&& range) {
  static_assert(std::is_lvalue_reference_v<Range> || !(any_buffer<Range> || requires {
                  typename std::remove_cvref_t<Range>::allocator_type;
                }), "weft: a view does not own its elements; keep the buffer or container in a variable");
  return accessor_of(range);
}

struct stride_adaptor {
  size_t step;
};

}  // namespace weft::detail::algorithms

namespace weft::views {

/// Returns the range whose element `i` is `function(i)`. If the function returns a reference, it can be an output.
template <class Function> auto tabulate(size_argument count, Function function) {
  using namespace detail::algorithms;
  return view_of(transformed<counting<size_t>, Function>{{0}, function}, count);
}

/// Returns the range whose element `i` is a `std::tuple` of each range's element `i`. It is as long as the shortest.
template <any_range First, any_range... Others> auto zip(First&& first, Others&&... others) {
  using namespace detail::algorithms;
  const size_t size = std::min({size_of(first), size_of(others)...});
  return view_of(
      zip_of(borrowed_accessor(std::forward<First>(first)), borrowed_accessor(std::forward<Others>(others))...), size);
}

/// Returns every `step`th element of a range, from its first. Throws if `step` is 0.
template <any_range Range> auto stride(Range&& range, size_argument step) {
  using namespace detail::algorithms;
  if (step == 0) throw error(errc::invalid_argument, "weft::views::stride: the step is 0");
  const size_t size = size_of(range);
  auto items = borrowed_accessor(std::forward<Range>(range));
  return view_of(strided<decltype(items)>{items, static_cast<ptrdiff_t>(min_of(size, step))}, divide_up(size, step));
}

/// Returns an adaptor that applies `stride` to the range on the left of a `|`.
inline auto stride(size_argument step) { return detail::algorithms::stride_adaptor{step}; }

}  // namespace weft::views

namespace weft::detail::algorithms {

template <any_range Range> auto operator|(Range&& range, const stride_adaptor& adaptor) {
  return weft::views::stride(std::forward<Range>(range), adaptor.step);
}

}  // namespace weft::detail::algorithms
