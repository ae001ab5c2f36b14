// Thrust's pointers and iterators. An iterator says whether its elements are on the device.
#pragma once
#pragma GCC system_header

#include "../cuda_runtime.h"
#include "on_queue.hpp"
#include "thrust_functions.hpp"

#define THRUST_VERSION 200800

namespace thrust {

using std::advance, std::distance, std::iterator_traits, std::make_reverse_iterator, std::reverse_iterator;

template <class Iterator> struct iterator_difference {
  using type = typename std::iterator_traits<Iterator>::difference_type;
};
template <class Iterator> struct iterator_value {
  using type = typename std::iterator_traits<Iterator>::value_type;
};

using system_error = weft::error;

namespace detail {

/// Where an iterator's elements are. One that computes them suits either side.
enum class side : unsigned char { any, host, device };

template <class Iterator> inline constexpr side side_of = side::host;
template <class Iterator>
  requires requires { Iterator::weft_side; }
inline constexpr side side_of<Iterator> = Iterator::weft_side;
template <class Iterator> inline constexpr side side_of<std::reverse_iterator<Iterator>> = side_of<Iterator>;

template <class... Iterators> inline constexpr side common_side = (std::max)({side::any, side_of<Iterators>...});

/// Returns the iterator that a kernel uses, in which each `device_ptr` has become a plain pointer.
template <class Iterator> auto raw(Iterator given) {
  if constexpr (requires { given.weft_raw(); }) {
    return given.weft_raw();
  } else {
    return given;
  }
}
template <class Iterator> auto raw(std::reverse_iterator<Iterator> given) {
  return std::reverse_iterator(raw(given.base()));
}

/// Makes a random-access iterator of a class that has `operator[]`, `advance` and `distance_from`.
template <class Self, class Value, class Reference, side Side> struct facade {
  using value_type = Value;
  using reference = Reference;
  using pointer = void;
  using difference_type = std::ptrdiff_t;
  using iterator_category = std::random_access_iterator_tag;
  static constexpr side weft_side = Side;

  Reference operator*() const { return static_cast<const Self&>(*this)[0]; }
  Self& operator+=(std::ptrdiff_t steps) { return static_cast<Self&>(*this).advance(steps), static_cast<Self&>(*this); }
  Self& operator-=(std::ptrdiff_t steps) { return *this += -steps; }
  Self& operator++() { return *this += 1; }
  Self& operator--() { return *this += -1; }
  Self operator++(int) { return (*this += 1) - 1; }
  Self operator--(int) { return (*this += -1) + 1; }
  friend Self operator+(Self start, std::ptrdiff_t steps) { return start += steps; }
  friend Self operator+(std::ptrdiff_t steps, Self start) { return start += steps; }
  friend Self operator-(Self start, std::ptrdiff_t steps) { return start -= steps; }
  friend std::ptrdiff_t operator-(const Self& end, const Self& start) { return end.distance_from(start); }
  friend bool operator==(const Self& x, const Self& y) { return x - y == 0; }
  friend auto operator<=>(const Self& x, const Self& y) { return x - y <=> 0; }
};

/// A tuple of references that can be assigned to even as a temporary.
template <class... References> struct references : std::tuple<References...> {
  using std::tuple<References...>::tuple;
  template <class Values> void operator=(const Values& values) const {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      ((std::get<I>(*this) = std::get<I>(values)), ...);
    }(std::index_sequence_for<References...>());
  }
  void operator=(const references& other) const { this->template operator= <references>(other); }
};

struct nothing {
  void operator=(const auto& /*discarded*/) const {}
};

template <class Function, class Iterator> struct sink {
  void operator=(const auto& given) const { *item = Function(function)(given); }
  Iterator item;
  Function function;
};

}  // namespace detail

template <class T> class device_ptr;

/// An element on the device, which the host reads and writes with a copy.
template <class T> class device_reference {
  using value = std::remove_const_t<T>;

 public:
  explicit device_reference(T* address) : address_(address) {}
  device_reference(const device_reference&) = default;

  operator value() const {
    if (!weft::on(weft::target::host)) return *address_;
    return weft::queue_of(nullptr).read(std::span<const value>(address_, 1)).front();
  }
  const device_reference& operator=(const value& given) const {
    weft::on(weft::target::host) ? weft::queue_of(nullptr).copy(std::span(&given, 1), std::span(address_, 1))
                                 : void(*address_ = given);
    return *this;
  }
  const device_reference& operator=(const device_reference& other) const { return *this = value(other); }
  const device_reference& operator+=(const value& more) const { return *this = value(*this) + more; }
  const device_reference& operator-=(const value& fewer) const { return *this = value(*this) - fewer; }
  const device_reference& operator*=(const value& factor) const { return *this = value(*this) * factor; }
  const device_reference& operator/=(const value& divisor) const { return *this = value(*this) / divisor; }
  const device_reference& operator++() const { return *this += 1; }
  const device_reference& operator--() const { return *this -= 1; }
  value operator++(int) const {
    const value old = *this;
    return *this = old + 1, old;
  }
  device_ptr<T> operator&() const { return device_ptr<T>(address_); }

 private:
  T* address_;
};

namespace detail {

/// An argument such as `vector[0]` is read once, before any kernel starts.
template <class T> T loaded(const T& value) { return value; }
template <class T> std::remove_const_t<T> loaded(const device_reference<T>& element) { return element; }

}  // namespace detail

template <class T>
class device_ptr
    : public detail::facade<device_ptr<T>, std::remove_const_t<T>, device_reference<T>, detail::side::device> {
 public:
  device_ptr() = default;
  device_ptr(std::nullptr_t) {}
  explicit device_ptr(T* address) : address_(address) {}
  template <class U>
    requires std::is_convertible_v<U*, T*>
  device_ptr(device_ptr<U> other) : address_(other.get()) {}

  T* get() const { return address_; }
  T* weft_raw() const { return address_; }
  explicit operator bool() const { return address_ != nullptr; }
  device_reference<T> operator[](std::ptrdiff_t index) const { return device_reference<T>(address_ + index); }
  void advance(std::ptrdiff_t steps) { address_ += steps; }
  std::ptrdiff_t distance_from(device_ptr start) const { return address_ - start.address_; }

 private:
  T* address_ = nullptr;
};

template <class T> device_ptr<T> device_pointer_cast(T* address) { return device_ptr<T>(address); }
template <class T> device_ptr<T> device_pointer_cast(device_ptr<T> address) { return address; }
template <class T> T& raw_reference_cast(device_reference<T> element) { return *(&element).get(); }
template <class Pointer> auto raw_pointer_cast(Pointer address) { return detail::raw(address); }

template <class T> struct counting_iterator : detail::facade<counting_iterator<T>, T, T, detail::side::any> {
  explicit counting_iterator(T first = T()) : number(first) {}
  T operator[](std::ptrdiff_t index) const { return T(number + index); }
  void advance(std::ptrdiff_t steps) { number += steps; }
  std::ptrdiff_t distance_from(const counting_iterator& start) const {
    return std::ptrdiff_t(number) - std::ptrdiff_t(start.number);
  }
  T number;
};

template <class T> struct constant_iterator : detail::facade<constant_iterator<T>, T, T, detail::side::any> {
  explicit constant_iterator(T each = T()) : value(each) {}
  T operator[](std::ptrdiff_t /*index*/) const { return value; }
  void advance(std::ptrdiff_t steps) { position += steps; }
  std::ptrdiff_t distance_from(const constant_iterator& start) const { return position - start.position; }
  T value;
  std::ptrdiff_t position = 0;
};

template <class Function, class Iterator,
          class Result = std::decay_t<std::invoke_result_t<Function&, weft::detail::cuda::value_of<Iterator>>>>
struct transform_iterator
    : detail::facade<transform_iterator<Function, Iterator, Result>, Result, Result, detail::side_of<Iterator>> {
  transform_iterator() = default;
  transform_iterator(Iterator first, Function mapping = Function()) : items(first), function(mapping) {}
  Iterator base() const { return items; }
  auto weft_raw() const {
    return transform_iterator<Function, decltype(detail::raw(items)), Result>(detail::raw(items), function);
  }
  Result operator[](std::ptrdiff_t index) const {
    return Function(function)(weft::detail::cuda::value_of<Iterator>(items[index]));
  }
  void advance(std::ptrdiff_t steps) { items += steps; }
  std::ptrdiff_t distance_from(const transform_iterator& start) const { return items - start.items; }
  Iterator items;
  Function function;
};

/// Writes `function(x)` when it is given `x`.
template <class Function, class Iterator>
struct transform_output_iterator : detail::facade<transform_output_iterator<Function, Iterator>, void,
                                                  detail::sink<Function, Iterator>, detail::side_of<Iterator>> {
  transform_output_iterator(Iterator first, Function mapping) : items(first), function(mapping) {}
  auto weft_raw() const {
    return transform_output_iterator<Function, decltype(detail::raw(items))>(detail::raw(items), function);
  }
  detail::sink<Function, Iterator> operator[](std::ptrdiff_t index) const { return {items + index, function}; }
  void advance(std::ptrdiff_t steps) { items += steps; }
  std::ptrdiff_t distance_from(const transform_output_iterator& start) const { return items - start.items; }
  Iterator items;
  Function function;
};

template <class = void>
struct discard_iterator : detail::facade<discard_iterator<>, detail::nothing, detail::nothing, detail::side::any> {
  explicit discard_iterator(std::ptrdiff_t first = 0) : position(first) {}
  detail::nothing operator[](std::ptrdiff_t /*index*/) const { return {}; }
  void advance(std::ptrdiff_t steps) { position += steps; }
  std::ptrdiff_t distance_from(const discard_iterator& start) const { return position - start.position; }
  std::ptrdiff_t position;
};

template <class Items, class Indices>
struct permutation_iterator
    : detail::facade<permutation_iterator<Items, Indices>, weft::detail::cuda::value_of<Items>,
                     typename std::iterator_traits<Items>::reference, detail::common_side<Items, Indices>> {
  permutation_iterator(Items first, Indices order) : items(first), indices(order) {}
  auto weft_raw() const {
    return permutation_iterator<decltype(detail::raw(items)), decltype(detail::raw(indices))>(detail::raw(items),
                                                                                              detail::raw(indices));
  }
  typename std::iterator_traits<Items>::reference operator[](std::ptrdiff_t index) const {
    return items[weft::detail::cuda::value_of<Indices>(indices[index])];
  }
  void advance(std::ptrdiff_t steps) { indices += steps; }
  std::ptrdiff_t distance_from(const permutation_iterator& start) const { return indices - start.indices; }
  Items items;
  Indices indices;
};

template <class Tuple> struct zip_iterator;
template <class... Each>
struct zip_iterator<tuple<Each...>>
    : detail::facade<zip_iterator<tuple<Each...>>, tuple<weft::detail::cuda::value_of<Each>...>,
                     detail::references<typename std::iterator_traits<Each>::reference...>,
                     detail::common_side<Each...>> {
  zip_iterator() = default;
  zip_iterator(tuple<Each...> firsts) : iterators(firsts) {}
  tuple<Each...> get_iterator_tuple() const { return iterators; }
  auto weft_raw() const {
    return std::apply(
        [](auto... each) {
          return zip_iterator<tuple<decltype(detail::raw(each))...>>(make_tuple(detail::raw(each)...));
        },
        iterators);
  }
  auto operator[](std::ptrdiff_t index) const {
    return std::apply(
        [index](auto... each) {
          return detail::references<typename std::iterator_traits<Each>::reference...>(each[index]...);
        },
        iterators);
  }
  void advance(std::ptrdiff_t steps) {
    std::apply([steps](auto&... each) { ((each += steps), ...); }, iterators);
  }
  std::ptrdiff_t distance_from(const zip_iterator& start) const { return get<0>(iterators) - get<0>(start.iterators); }
  tuple<Each...> iterators;
};

template <class T> auto make_counting_iterator(T first) { return counting_iterator<T>(first); }
template <class T> auto make_constant_iterator(T value) { return constant_iterator<T>(value); }
template <class Iterator, class Function> auto make_transform_iterator(Iterator first, Function function) {
  return transform_iterator<Function, Iterator>(first, function);
}
template <class Iterator, class Function> auto make_transform_output_iterator(Iterator first, Function function) {
  return transform_output_iterator<Function, Iterator>(first, function);
}
inline discard_iterator<> make_discard_iterator(std::ptrdiff_t first = 0) { return discard_iterator<>(first); }
template <class Items, class Indices> auto make_permutation_iterator(Items items, Indices indices) {
  return permutation_iterator<Items, Indices>(items, indices);
}
template <class... Each> auto make_zip_iterator(tuple<Each...> firsts) { return zip_iterator<tuple<Each...>>(firsts); }
template <class... Each> auto make_zip_iterator(Each... firsts) {
  return zip_iterator<tuple<Each...>>(make_tuple(firsts...));
}

}  // namespace thrust
