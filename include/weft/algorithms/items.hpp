// Holds, loads and stores items of any type that a buffer can hold, which need not be assignable or
// default-constructible.
#pragma once

#include <weft/algorithms/accessors.hpp>
#include <weft/algorithms/operators.hpp>

#include <cstring>
#include <span>

namespace weft::detail::algorithms {

/// Uninitialised storage for `N` items.
template <class T, size_t N, size_t Alignment = alignof(T)> struct raw_array {
  T* data() { return reinterpret_cast<T*>(bytes); }
  const T& operator[](size_t i) const { return reinterpret_cast<const T*>(bytes)[i]; }
  void set(size_t i, const T& value) { overwrite(data()[i], value); }

  alignas(Alignment) std::byte bytes[sizeof(T) * N];
};

/// Neighbouring items, aligned so that one access moves them all.
template <class T, size_t N> using item_vector = raw_array<T, N, vec_alignment<T>(N)>;

/// A total that may be empty. Operators need not have an identity, so a total of no items has no value.
template <class T> class optional_total {
 public:
  optional_total() = default;
  optional_total(const T& value) : has_value_(1) { storage_.set(0, value); }

  explicit operator bool() const { return has_value_ != 0; }
  T operator*() const { return storage_[0]; }

  /// Returns `op(*this, later)`, or `later` if this total is empty.
  template <class Op> T combine(const T& later, const Op& op) const {
    if (has_value_ == 0) return later;
    return op(storage_[0], later);
  }
  template <class Op> optional_total combine(optional_total later, const Op& op) const {
    if (!later) return *this;
    return combine(*later, op);
  }

 private:
  raw_array<T, 1> storage_ = {};
  uint32_t has_value_ = 0;
};

/// Returns the first index at which a vector of `Width` items is aligned, or `Width` if there is none. It runs on the
/// host, which alone knows a buffer's address.
template <uint32_t Width, class T> uint32_t first_aligned_index(const T* data) {
  uint32_t first_aligned = 0;
  while (first_aligned < Width &&
         (reinterpret_cast<std::uintptr_t>(data) + first_aligned * sizeof(T)) % alignof(item_vector<T, Width>) != 0)
    ++first_aligned;
  return first_aligned;
}

/// The type in which a vector is loaded and stored. Narrow items move as words, since not every driver would merge
/// their accesses.
template <class T, uint32_t Width>
using transfer_unit = std::conditional_t<(sizeof(T) < 4 && sizeof(T) * Width % 4 == 0),
                                         vec<uint32_t, (sizeof(T) * Width + 3) / 4>, item_vector<T, Width>>;

template <uint32_t Width, class T> item_vector<T, Width> load_vector(const T* from) {
  const transfer_unit<T, Width> unit = *reinterpret_cast<const transfer_unit<T, Width>*>(from);
  item_vector<T, Width> vector;
  std::memcpy(&vector, &unit, sizeof vector);
  return vector;
}

template <uint32_t Width, class T> void store_vector(T* to, const item_vector<T, Width>& vector) {
  transfer_unit<T, Width> unit;
  std::memcpy(&unit, &vector, sizeof vector);
  *reinterpret_cast<transfer_unit<T, Width>*>(to) = unit;
}

template <class Function> using parameters_in = signature<Function>::parameters;

template <class Parameters> inline constexpr bool is_one_number = false;
template <class Parameter> inline constexpr bool is_one_number<type_list<Parameter>> = std::is_arithmetic_v<Parameter>;

/// Whether an accessor's function takes a copy of its item, and so cannot tell that the item came from a vector.
template <class Accessor> inline constexpr bool passes_copies = false;
template <class Base, class Function>
  requires requires { typename parameters_in<Function>; }
inline constexpr bool passes_copies<transformed<Base, Function>> =
    std::is_same_v<parameters_in<Function>, type_list<item_of<Base>>> ||
    (std::is_arithmetic_v<item_of<Base>> && is_one_number<parameters_in<Function>>);

/// Whether `load_vector` moves several of an accessor's items in one access.
template <class Accessor> inline constexpr bool loads_vectors = std::is_pointer_v<Accessor>;
template <class Base, class Function>
inline constexpr bool loads_vectors<transformed<Base, Function>> =
    loads_vectors<Base> && sizeof(item_of<Base>) <= 16 && passes_copies<transformed<Base, Function>>;
template <class... Parts> inline constexpr bool loads_vectors<zipped<Parts...>> = (loads_vectors<Parts> || ...);

template <uint32_t Width, class Accessor>
uint32_t first_aligned_index(Accessor items)
  requires std::is_class_v<Accessor>
{
  if (!loads_vectors<Accessor>) return 0;
  for (uint32_t first = 0; first < Width; ++first) {
    bool is_aligned = true;
    visit_arrays(items, 1, [&](const auto* array, ptrdiff_t step) {
      is_aligned &= step != 1 || first_aligned_index<Width>(array + first) == 0;
    });
    if (is_aligned) return first;
  }
  return Width;
}

/// Returns the vector of the items `make(0)`, `make(1)` and so on.
template <class T, uint32_t Width, class Make> item_vector<T, Width> make_vector(const Make& make) {
  item_vector<T, Width> vector;
#pragma unroll
  for (uint32_t i = 0; i < Width; ++i) vector.set(i, make(i));
  return vector;
}

/// Loads neighbouring items one by one, so they need not be aligned.
template <uint32_t Width, class Accessor> auto load_singly(const Accessor& from) {
  return make_vector<item_of<Accessor>, Width>([&](uint32_t i) { return load_item(from, i); });
}

template <uint32_t Width, class Accessor>
  requires std::is_class_v<Accessor>
item_vector<item_of<Accessor>, Width> load_vector(const Accessor& from) {
  using T = item_of<Accessor>;
  if constexpr (!loads_vectors<Accessor>) {
    return load_singly<Width>(from);
  } else if constexpr (passes_copies<Accessor>) {
    const auto items = load_vector<Width>(from.base);
    return make_vector<T, Width>([&](uint32_t i) { return from.function(items[i]); });
  } else {
    const auto zip = [](const auto&... parts) {
      return make_vector<T, Width>([&](uint32_t i) { return T(parts[i]...); });
    };
    return std::apply([&](const auto&... part) { return zip(load_vector<Width>(part)...); }, from.parts);
  }
}

/// Returns the item at `offset`, or the last of the `count` items if `offset` is past them.
template <class Accessor> item_of<Accessor> load_clamped(const Accessor& items, uint32_t offset, uint32_t count) {
  return items[min_of(offset, count - 1)];
}

/// A range whose values are `map(item, index)`.
template <class Accessor, class Map> struct source {
  using accessor = Accessor;
  using item = item_of<Accessor>;
  using value = std::invoke_result_t<Map, const item&, size_t>;

  template <uint32_t Width> source with_vector_width() const {
    return {data, size, map, first_aligned_index<Width>(data)};
  }
  value operator[](size_t index) const { return map(static_cast<const item&>(data[index]), index); }

  Accessor data;
  size_t size;
  Map map;
  uint32_t first_aligned = 0;
};

/// Returns the source over a span or an operand.
template <class Items, class Map> source<accessor_in<Items>, Map> mapped(const Items& items, const Map& map) {
  return {items.data(), items.size(), map};
}

template <class To, class Items> auto converted(const Items& items) { return mapped(items, convert_to<To>{}); }

/// A sink that stores each result at its index.
template <class Accessor> struct array_sink {
  using T = item_of<Accessor>;

  template <uint32_t Width> array_sink with_vector_width() const {
    return {data, first_aligned_index<Width>(data) == 0};
  }

  template <uint32_t Width, class Value>
  void store(const raw_array<Value, Width>& values, size_t first, size_t size) const {
    item_vector<T, Width> vector;
#pragma unroll
    for (uint32_t i = 0; i < Width; ++i) vector.set(i, static_cast<T>(values[i]));
    if constexpr (std::is_pointer_v<Accessor>)
      if (Width > 1 && is_aligned && first + Width <= size) return store_vector<Width>(data + first, vector);
#pragma unroll
    for (uint32_t i = 0; i < Width; ++i)
      if (first + i < size) store_item(data, first + i, vector[i]);
  }

  Accessor data;
  bool is_aligned = false;
};

template <class Accessor> array_sink<Accessor> sink_to(const Accessor& data) { return {data}; }

}  // namespace weft::detail::algorithms
